"""For each exercise of each lesson, in order: right answers as students would type them, and plausible wrong ones."""


def number(name, right, wrong):
    return [f"{name} := {x}" for x in right.split(" | ")], [f"{name} := {x}" for x in wrong.split(" | ")]


def matrix(name, right, wrong):
    return tuple([f'{name} := linalg.Parse("{x}")' for x in texts.split(" | ")] for texts in (right, wrong))


TALLY = "func tally(t cuda.Thread, digits []float64, counts []int) { if t.Global() < len(digits) { %s } }"

ANSWERS = {
    "01": [number("bonds", "90 | w.Pow(2).Sum().Div(2)", "180 | 60 | w.Sum().Float()")],
    "02": [
        matrix("F", "0, 1; 1, 0", "0 -1; 1 0 | 0 -1; -1 0"),
        number("weights", '[]int{3, -1} | linalg.Parse("3 -1") | linalg.Parse("3; -1")', "linalg.Vector(-1, 3)"),
    ],
    "03": [
        number("c", "11 | 11.0 | 2*3 + 5", "8 | 11.1"),
        matrix("E", "[[1,0,0],[-2,1,0],[1,0,1]]", "1 0 0; 2 1 0; -1 0 1 | 1 -2 1; 0 1 0; 0 0 1"),
    ],
    "04": [
        number("b", '[]int{1, 0, 0} | "0; 0; 1" | linalg.Vector(0.1, 0, 0)', "linalg.Zeros(3) | A.Col(1)"),
        matrix("N", "1 0 -1/3; 0 1 -2/3 | 1 1 -1; 2 -1 0", "1 2 3; 2 4 6 | 2 -1 0; 4 -2 0 | 2 -1 0; 3 0 -1; 0 0 0"),
    ],
    "05": [
        number("P", "design.MatMul(linalg.Pinv(design))", "design.MatMul(design.T())"),
        number("g", "9.77 | 9.771 | linalg.Polyfit(times, heights, 2).Index(0).Mul(-2)", "9.8 | 10 | -9.77 | 4.886"),
    ],
    "06": [
        matrix("B", "7 -4; 8 -5", "3 0; 0 -1 | 7 8; -4 -5"),
        number("a, b", "-0.4, 1.4 | -2.0/5, 7.0/5", "-2/5, 7/5 | 0.4, -1.4"),
    ],
    "07": [
        number("working", "0.8 | 4.0 / 5", "0.2 | 0.9 | 80 | 4 / 5"),
        number(
            "direct",
            "linalg.Solve(linalg.Eye(n).Sub(S.Mul(0.85)), linalg.Ones(n, 1).Mul(0.15).Div(n))",
            "linalg.Solve(linalg.Eye(n).Sub(S.Mul(0.85)), linalg.Ones(n).Mul(0.15))",
        ),
    ],
    "08": [
        number("root", "Q.MatMul(linalg.Diag(w.Sqrt())).MatMul(Q.T()) | linalg.Sqrtm(A)", "linalg.Cholesky(A)"),
        matrix("H", "0 1 1 0; 1 0 1 0; 1 1 0 0; 0 0 0 0", "0 1 0; 1 0 1; 0 1 0 | 0 1 0 0; 1 0 0 0; 0 0 0 0; 0 0 0 0"),
    ],
    "09": [
        number("k", "20 | 20.0 | s.Greater(0.01 * s.At(0)).Sum()", "19 | 21"),
        (["nearest, _ := linalg.Polar(A)"], ["nearest, _ := linalg.QR(A)"]),
        number("variances", "sigma.Mul(sigma).Div(149)", "sigma.Pow(2) | sigma.Pow(2).Div(150)"),
    ],
    "10": [
        number("worst", "linalg.Vector(0.029, -0.329, 0.791, -0.515) | U.Slice(`:, 3:`).Neg()", "U.Col(0) | U.Col(2)"),
        number("size", "6 | 6.0", "5 | 7"),
    ],
    "11": [
        number("mu", "3 | 2.5 | 2", "5 | -1"),
        matrix("stuck", "1 1; 1 -1 | 0 2; 2 0", "1 0; 0 -1 | 0 -1; 1 0"),
    ],
    "12": [
        number("delta", "1.0 / 1024 | 0.000977 | -0x1p-10", "1 / 1024 | 0.05 | 1.0 / 512"),
        number("smallest", "0.0166 | linalg.Svdvals(G.Sub(linalg.Eye(n).Mul(2 + 2i))).Min()", "0.01 | 60.27"),
    ],
    "13": [
        number("n", "121.2 | 121.21 | 121 | 122", "120 | 80.8 | 40.4"),
        number(
            "relative",
            "linalg.Norm(product.Sub(single.MatMul(single))).Div(linalg.Norm(product))",
            "1e-6 | linalg.Float32.Eps() / 2 | linalg.Norm(single.MatMul(single).Sub(product))",
        ),
    ],
    "14": [
        number("share", "0.63 | curvature.Prod(linalg.Axis(-1)).Less(0).Mean()", "0.37 | 63"),
        number("closest", "0.133 | 0.1328", "0 | 0.1"),
    ],
    "15": [
        (
            ["w, V := linalg.Eig(yearly)\nmonthly := V.Mul(w.Pow(1.0 / 12)).MatMul(linalg.Inv(V))"],
            ["monthly := yearly.Pow(1.0 / 12)"],
        ),
        number("Q", "linalg.Orth(B.Sub(linalg.Eye(3).Mul(3)))", "linalg.Eye(3).Slice(`:, 1:`)"),
        number("X", "linalg.Sylvester(S.Neg(), M, C)", "linalg.Sylvester(S, M, C)"),
    ],
    "16": [
        (
            [
                "kept := terms.Copy()\nkept.Put(terms.Abs().Less(terms.Abs().Sort().At(-2)), 0)\n"
                "recovered := linalg.IRFFT(kept, samples)"
            ],
            ["recovered := linalg.IRFFT(terms, samples)"],
        ),
        number("binomials", "linalg.IFFT(linalg.FFT(factor).Pow(7))", "linalg.IFFT(linalg.FFT(factor).Mul(7))"),
        number("eigenvalues", "theta.Div(2).Sin().Pow(2).Mul(4)", "theta.Cos().Neg().Add(2)"),
    ],
    "17": [
        number("T", "sparse.Diags(50, 50, []int{0, 1, -1}, 2, -1, -1)", "sparse.Diags(50, 50, []int{0, 1}, 2, -1)"),
        (
            ["var order []int\nfor i := 30; i >= 0; i-- { order = append(order, i) }"],
            ["order := linalg.Concatenate([]*linalg.Array{children, linalg.Zeros(1, linalg.Int64)})"],
        ),
        number("strip", "sparse.Laplacian2D(50, 4)", "sparse.Laplacian2D(20, 10)"),
    ],
    "18": [
        number(
            "product",
            "func(v *linalg.Array) *linalg.Array { return u.Mul(linalg.Dot(v, u).Float()).Add(v) }",
            "func(v *linalg.Array) *linalg.Array { return v.Add(u.Mul(u).Mul(v)) }",
        ),
        number("M", "sparse.Jacobi(uneven) | sparse.IncompleteCholesky(uneven)", "units"),
        number("ratio", "1.58 | lowest.Index(1).Div(lowest.Index(0)).Sqrt()", "2.5 | 1.6"),
    ],
    "19": [
        number("intensity", "0.17 | 0.167 | 1.0 / 6", "0.25 | 1 / 6 | 0.083"),
        number("width", "80 | 80.0 | 4 * 20", "20 | 40"),
        (
            [TALLY % "cuda.AtomicAdd(&counts[int(digits[t.Global()])], 1)"],
            [TALLY % "counts[int(digits[t.Global()])] += 1", TALLY % "cuda.AtomicAdd(&counts[t.Global()], 1)"],
        ),
    ],
    "20": [
        number("turns", "4 | 4.0 | linalg.From(4)", "5 | 3"),
        number("limit", "1e7 | 8000000 | 1 << 23 | linalg.From(2).Pow(23)", "1e6 | 1e8 | linalg.Float32.Eps()"),
        (
            ["unit := huge.Div(1e6)\nsquare := linalg.MatMul(unit, unit, linalg.HalfPrecision).Mul(1e12)"],
            [
                "square := huge.MatMul(huge)",
                "unit := huge.Div(1e6)\nsquare := linalg.MatMul(unit, unit, linalg.HalfPrecision).Mul(1e6)",
            ],
        ),
    ],
}
