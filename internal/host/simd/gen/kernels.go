package main

// kernel is a field of simd.Kernels or simd.Group. R in its signature is the target's real type.
type kernel struct {
	name, signature string
	body            func()
	scope           scope
}

// scope says for which targets a kernel is written. Zero means all.
type scope uint8

const (
	doubles   scope = 1 << iota
	reals           // a group of complex matrices uses the real kernel, on twice the rows
	complexes       // only for complex matrices
	native          // left out of a browser's module, as simd.Complete says
)

var kernels = []kernel{
	{"Add", binarySignature, elementwise(add), 0},
	{"Sub", binarySignature, elementwise(sub), 0},
	{"Mul", binarySignature, elementwise(mul), 0},
	{"Div", binarySignature, elementwise(div), 0},
	{"Maximum", binarySignature, elementwise(maximum), 0},
	{"Minimum", binarySignature, elementwise(minimum), 0},
	{"Pow", binarySignature, binary(pow), 0},
	{"Atan2", binarySignature, binary(atan2), 0},
	{"Mod", binarySignature, binary(mod), 0},

	{"Neg", unarySignature, brief(neg), 0},
	{"Abs", unarySignature, brief(abs), 0},
	{"Sign", unarySignature, brief(sign), 0},
	{"Floor", unarySignature, brief(floor), 0},
	{"Ceil", unarySignature, brief(ceil), 0},
	{"Round", unarySignature, brief(nearest), 0},
	{"Sqrt", unarySignature, brief(sqrt), 0},
	{"Exp", unarySignature, unary(exp), 0},
	{"Expm1", unarySignature, unary(expm1), 0},
	{"Sinh", unarySignature, unary(sinh), 0},
	{"Cosh", unarySignature, unary(cosh), 0},
	{"Tanh", unarySignature, unary(tanh), 0},
	{"Erf", unarySignature, unary(erf), 0},
	{"Log", unarySignature, unary(log), 0},
	{"Log2", unarySignature, unary(log2), 0},
	{"Log10", unarySignature, unary(log10), 0},
	{"Log1p", unarySignature, unary(log1p), 0},
	{"Asinh", unarySignature, unary(asinh), native},
	{"Sin", unarySignature, unary(sin), 0},
	{"Cos", unarySignature, unary(cos), 0},
	{"Tan", unarySignature, unary(tan), 0},
	{"Asin", unarySignature, unary(asin), 0},
	{"Acos", unarySignature, unary(acos), 0},
	{"Atan", unarySignature, unary(atan), 0},

	{"Axpy", "(n int, alpha R, x, y *R)", axpy, 0},
	{"Dot", "(n int, x, y *R) R", dot, 0},
	{"Sum", "(n int, x *R) R", sumOf(func(x vector) vector { return x }), 0},
	{"SumAbs", "(n int, x *R) R", sumOf(abs), 0},
	{"Prefetch", "(bytes int, x *byte)", prefetch, native | doubles},
	{"Transpose", "(dst *R, dstStep int, src *R, srcStep, rows, cols int)", transpose, 0},

	{"Pack", "(dst, src *R, srcStep, rows, depth int)", pack, 0},
	{"Tile", "(rows, cols, depth int, alpha R, a, b *R, bDown, bAcross int, keep bool, c *R, cStep int)", tile, 0},
	{"SmallProducts", smallProductsSignature, smallProducts, native},
	{"Substitute", "(n int, t *R, down, across int, unit bool, x *R, xStep int)", substitute, 0},
	{"SymmetricColumn", "(n, lead int, col, v, p, x, y *R, v0, p0, x0 R) R", symmetricColumn, doubles},
	{"BidiagonalColumns", "(n, lead int, col, next, u, w, y *R, u0, w0, y0 R) R", bidiagonalColumns, native | doubles},
	{"Rotate", "(n int, pairs, z *R, step int)", rotateStrip, doubles},
	{"Butterflies4", "(groups, run int, y, x, twiddles *R)", butterflies4, native},
	{"Butterflies", "(radix, groups, run int, y, x, twiddles, factors *R)", butterflies, native},
}

var groupKernels = []kernel{
	{"Gather", "(a *R, places *int, count int, lines *R, step int)", gather, reals},
	{"Scatter", "(a *R, places *int, count int, lines *R, step int)", scatter, reals},
	{"Identity", "(a *R, n, step int)", identity, 0},
	{"Norm1", "(a *R, n, cols int, norm *R)", norm1, 0},
	{"Eliminate", "(a *R, n, cols int, sign *R)", eliminate, 0},
	{"BackSubstitute", "(a *R, n, cols int)", backSubstitute, 0},
	{"InverseBound", "(a *R, n int, work, bound *R)", inverseBound, doubles},
	{"Determinant", "(a *R, n int, sign *R) int", determinant, 0},
	{"Asymmetric", "(a *R, n int, tol R) int", asymmetric, 0},
	{"Cholesky", "(a *R, n int) int", cholesky, 0},

	{"Triangularise", "(a *R, n, steps, cols int) int", triangularise, doubles},
	{"Normalise", "(a *R, count int, scale *R) int", normalise, doubles | reals},
	{"Tridiagonalise", "(a *R, n int, d, e, tau, work *R)", tridiagonalise, doubles},
	{"FormQ", "(a *R, n int, tau *R)", formQ, doubles},
	{"Diagonalise", "(d, e *R, n int, z *R, rows int) int", diagonalise, doubles | reals},
	{"Orthogonalise", "(a *R, m, n, rows int, tol R) int", orthogonalise, doubles},
	{"Lengths", "(a *R, m, n, rows int, s *R) int", lengths, doubles | reals},
	{"Sort", "(w *R, n int, order R, scale, z *R, rows int)", sortColumns, doubles | reals},
	{"Imbalanced", "(a *R, n, rows int) int", imbalanced, doubles | complexes},
	{"Schur", "(a *R, n, rows int) int", schur, doubles | complexes},
	{"Eigenvectors", "(a *R, n int, v, work *R)", eigenvectors, doubles | complexes},
}

const (
	unarySignature         = "(n int, out, x *R)"
	binarySignature        = "(n int, out, x *R, xStep int, y *R, yStep int)"
	smallProductsSignature = "(count, m, n, k int, alpha R, a *R, aAcross, aNext int, " +
		"b *R, bDown, bAcross, bNext int, c *R, cAcross, cNext int, bypass bool)"
)

// satisfied returns the limits of scope that the target meets.
func satisfied() scope {
	s := reals
	if on.size == 8 {
		s |= doubles
	}
	if isComplex() {
		s |= complexes
	}
	if !frugal() {
		s |= native
	}
	return s
}
