package steps_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/gallery"
	"github.com/eigenpad/eigenpad/linalg/steps"
)

func ExampleSolve() {
	fmt.Println(steps.Solve("0 2 1; 3 6 0", "1; 2"))
	// Output:
	// Reduce the augmented matrix [A | b].
	//
	// [ 0  2  1  |  1 ]
	// [ 3  6  0  |  2 ]
	//
	// R1 ↔ R2
	// [ 3  6  0  |  2 ]
	// [ 0  2  1  |  1 ]
	//
	// R1 ← (1/3)R1
	// R2 ← (1/2)R2
	// [ 1  2    0  |  2/3 ]
	// [ 0  1  1/2  |  1/2 ]
	//
	// R1 ← R1 - 2R2
	// [ 1  0   -1  |  -1/3 ]
	// [ 0  1  1/2  |   1/2 ]
	//
	// There are infinitely many solutions, one for each choice of x₃.
	//
	//     [ -1/3 ]      [    1 ]
	// x = [  1/2 ] + x3 [ -1/2 ]
	//     [    0 ]      [    1 ]
}

func TestWhatIsSaid(t *testing.T) {
	for want, w := range map[string]*steps.Working{
		"Row 2 says 0 = 1, so there is no solution": steps.Solve("1 2; 3 6", []int{1, 4}),
		"exactly one solution":                      steps.Solve("1 2; 3 4", "5 6"),
		"singular":                                  steps.Inverse("1 2; 2 4"),
		"det A = (-1) · 3 · (1/2) = -3/2":           steps.Det("0 0.5; 3 1"),
		"λ³ - 4λ² + 5λ - 2 = (λ - 1)² (λ - 2)":      steps.CharPoly("1 1 0; 0 1 0; 0 0 2"),
		"Eigenvalues: 2, about 0.5858, about 3.414": steps.CharPoly(gallery.Laplacian(3)),
		"p(λ) = λ² + 1\n":                           steps.CharPoly("0 -1; 1 0"),
		"Nothing is left of column 2":               steps.GramSchmidt("1 2; 1 2"),
		"q1 = 1/5 [ 3 ]":                            steps.GramSchmidt("3; 4"),
		"N(A) = {0}":                                steps.Subspaces("1"),
		"Pivot columns: none":                       steps.RREF("0 0"),
		"|λ₂/λ₁| = 0.3333":                          steps.PowerIteration("2 1; 1 2", "1 0", 5),
		"need not settle":                           steps.PowerIteration("0 1; 1 0", "1 0", 5),
		"the iteration ends":                        steps.PowerIteration("0 1; 0 0", "0 1", 5),
	} {
		if !strings.Contains(w.String(), want) {
			t.Errorf("%q is not in\n%v", want, w)
		}
	}
}

func TestFractionsAreExact(t *testing.T) {
	// The inverse of Hilbert's matrix has n² in its corner; float64 gets no digit of it right at 12.
	if got := steps.Inverse(gallery.Hilbert(12)).Exact("inverse")[0][0]; got.RatString() != "144" {
		t.Errorf("got %v", got)
	}
	for want, v := range map[string]any{
		"1/10": 0.1, "-22/7": -22.0 / 7, "1/3": float32(1.0 / 3), "1/100000000000000000000": 1e-20,
		"4611686018427387905": 1<<62 + 1, "123456789012345": 123456789012345.0,
	} {
		if got := steps.Det(linalg.From(v).Reshape(1, 1)).Exact("det")[0][0]; got.RatString() != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestResultsAgreeWithLinalg(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("6")
	}
	rapid.Check(t, func(t *rapid.T) {
		draw := func(m, n int) *linalg.Array {
			entries := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0, 0, 1, -1, 2, 0.5, -3}), m*n, m*n).Draw(t, "entries")
			return linalg.Vector(entries...).Reshape(m, n)
		}
		same := func(what string, got, want any) {
			if !linalg.AllClose(got, want, linalg.Tolerance(1e-10), linalg.AbsTolerance(1e-10)) {
				t.Fatalf("%s: got %v, want %v", what, got, want)
			}
		}
		m, n := rapid.IntRange(1, 5).Draw(t, "m"), rapid.IntRange(1, 5).Draw(t, "n")
		A, b, S := draw(m, n), draw(m, 1), draw(n, n)
		rank := linalg.Rank(A).Int()

		lu := steps.LU(A)
		L, U := lu.Result("L"), lu.Result("U")
		same("P L U", lu.Result("P").MatMul(linalg.Tril(L)).MatMul(linalg.Triu(U)), A)
		spaces := steps.Subspaces(A)
		same("R", spaces.Result("R"), steps.RREF(A).Result("R"))
		same("C R", spaces.Result("column").MatMul(spaces.Result("row").T()), A)
		same("null", A.MatMul(spaces.Result("null")), 0)
		same("left null", A.T().MatMul(spaces.Result("left null")), 0)
		same("dimensions", []int{spaces.Result("rank").Int(), spaces.Result("null").Dim(1), spaces.Result("left null").Dim(1)}, []int{rank, n - rank, m - rank})
		Q := steps.GramSchmidt(A).Result("Q")
		same("QᵀQ", Q.T().MatMul(Q), linalg.Eye(rank))
		same("QQᵀA", Q.MatMul(Q.T()).MatMul(A), A)
		if solved := steps.Solve(A, b); solved.Has("x") {
			same("A x", A.MatMul(solved.Result("x")), b.Col(0))
		} else {
			same("rank of [A b]", linalg.Rank(linalg.Concatenate([]*linalg.Array{A, b}, linalg.Axis(1))), rank+1)
		}

		same("det", steps.Det(S).Result("det"), linalg.Det(S))
		if inverse := steps.Inverse(S); inverse.Has("inverse") {
			same("inverse", inverse.Result("inverse").MatMul(S), linalg.Eye(n))
		} else {
			same("singular", linalg.Det(S), 0)
		}
		p := steps.CharPoly(S).Result("coefficients")
		for x := range n + 1 {
			same("p(x)", gallery.Vandermonde([]int{x}, n+1).MatMul(p.Slice("::-1")), linalg.Det(linalg.Eye(n).Mul(x).Sub(S)))
		}
	})
}

func TestIterationsConverge(t *testing.T) {
	A, want := gallery.WithSpectrum([]float64{-1, 2, 4, 8}, linalg.NewRandom(1)), []float64{-1, 2, 4, 8}
	for name, c := range map[string]struct {
		w    *steps.Working
		most int
	}{"QR": {steps.QRAlgorithm(A, 60), 61}, "shifted": {steps.ShiftedQR(A, 60), 12}, "Jacobi": {steps.Jacobi(A, 60), 7}} {
		got, errs := c.w.Result("A").Diagonal().Sort(), c.w.Result("errors")
		if linalg.Norm(got.Sub(want)).Float() > 1e-13 || errs.Size() > c.most || errs.At(-1) > 1e-14 {
			t.Errorf("%s: got %v, with errors %v", name, got, errs)
		}
	}
	jacobi := steps.Jacobi(A, 10)
	if V := jacobi.Result("V"); linalg.Norm(A.MatMul(V).Sub(V.MatMul(jacobi.Result("A")))).Float() > 1e-13 {
		t.Errorf("got %v", V)
	}
	if got := steps.PowerIteration(A, "1 0 0 0", 40).Result("value").Float(); math.Abs(got-8) > 1e-13 {
		t.Errorf("got %v", got)
	}
}

func TestMisuse(t *testing.T) {
	for cause, f := range map[string]func(){
		"no short fraction":  func() { steps.RREF([]float64{math.Sqrt2}) },
		"1 to 12 rows":       func() { steps.RREF(linalg.Eye(13)) },
		"real matrix":        func() { steps.LU("1 i") },
		"NaN":                func() { steps.LU([]float64{math.NaN()}) },
		"square":             func() { steps.Det("1 2") },
		"each of 2":          func() { steps.Solve("1; 2", "1 2 3") },
		"not symmetric":      func() { steps.Jacobi("1 2; 3 4", 3) },
		"not all zero":       func() { steps.PowerIteration("1", "0", 3) },
		`only ["rank"]`:      func() { steps.Inverse("0").Result("inverse") },
		"in floating point":  func() { steps.GramSchmidt("1").Exact("Q") },
		"need 1 to 1000 ste": func() { steps.QRAlgorithm("1", 0) },
	} {
		var e *linalg.Error
		if err := linalg.Try(f); !errors.As(err, &e) || !strings.HasPrefix(e.Op, "steps.") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
	}
	w := steps.Det("2")
	if w.Exact("det")[0][0].SetInt64(5); w.Exact("det")[0][0].Cmp(big.NewRat(2, 1)) != 0 {
		t.Error("a result was changed from outside")
	}
}
