package conformance

import (
	"math"
	"math/cmplx"

	"github.com/eigenpad/eigenpad/linalg"
)

// matrix is the suite's own row-major matrix, too plain to be wrong.
type matrix struct {
	m, n int
	data []complex128
}

func build(m, n int, f func(i, j int) complex128) matrix {
	a := matrix{m, n, make([]complex128, m*n)}
	for k := range a.data {
		a.data[k] = f(k/n, k%n)
	}
	return a
}

// get fetches a matrix. A vector or a number is one column.
func get(a *linalg.Array) matrix {
	if a.NDim() < 2 {
		return matrix{a.Size(), 1, a.Complexes()}
	}
	return matrix{a.Dim(0), a.Dim(1), a.Complexes()}
}

func column(values ...complex128) matrix { return matrix{len(values), 1, values} }

func when(condition bool, z complex128) complex128 {
	if condition {
		return z
	}
	return 0
}

func identity(n int) matrix { return build(n, n, func(i, j int) complex128 { return when(i == j, 1) }) }

// diagonal returns the m×n matrix with the values on its diagonal.
func diagonal(m, n int, values matrix) matrix {
	return build(m, n, func(i, j int) complex128 {
		if i != j {
			return 0
		}
		return values.data[i]
	})
}

func (a matrix) at(i, j int) complex128 { return a.data[i*a.n+j] }

func (a matrix) each(f func(z complex128) complex128) matrix {
	return build(a.m, a.n, func(i, j int) complex128 { return f(a.at(i, j)) })
}

func (a matrix) scaled(alpha complex128) matrix {
	return a.each(func(z complex128) complex128 { return alpha * z })
}

func (a matrix) transposed() matrix {
	return build(a.n, a.m, func(i, j int) complex128 { return a.at(j, i) })
}

func (a matrix) adjoint() matrix { return a.transposed().each(cmplx.Conj) }

func (a matrix) columns(lo, hi int) matrix {
	return build(a.m, hi-lo, func(i, j int) complex128 { return a.at(i, lo+j) })
}

func (a matrix) plus(b matrix) matrix {
	if a.m != b.m || a.n != b.n {
		panic("conformance: a result has the wrong shape")
	}
	return build(a.m, a.n, func(i, j int) complex128 { return a.at(i, j) + b.at(i, j) })
}

func (a matrix) minus(b matrix) matrix { return a.plus(b.scaled(-1)) }

func (a matrix) times(b matrix) matrix {
	if a.n != b.m {
		panic("conformance: a result has the wrong shape")
	}
	return build(a.m, b.n, func(i, j int) (sum complex128) {
		for k := range a.n {
			sum += a.at(i, k) * b.at(k, j)
		}
		return sum
	})
}

// norm is the 1-norm, which is NaN if any element is.
func (a matrix) norm() (largest float64) {
	for j := range a.n {
		sum := 0.0
		for i := range a.m {
			sum += cmplx.Abs(a.at(i, j))
		}
		largest = max(largest, sum)
	}
	return largest
}

// triangle returns the lower or upper triangle, with fill in the rest.
func (a matrix) triangle(part linalg.Flag, fill complex128) matrix {
	return build(a.m, a.n, func(i, j int) complex128 {
		if i != j && (i > j) != (part == linalg.Lower) {
			return fill
		}
		return a.at(i, j)
	})
}

func (a matrix) with(i, j int, z complex128) matrix {
	b := a.scaled(1)
	b.data[i*a.n+j] = z
	return b
}

var (
	nan = complex(math.NaN(), 0)
	inf = complex(math.Inf(1), 0)
)

// rounded returns what a becomes in the suite's dtype.
func (s *suite) rounded(a matrix) matrix {
	return a.each(func(z complex128) complex128 {
		if !s.dtype.IsComplex() {
			z = complex(real(z), 0)
		}
		if s.single() {
			z = complex128(complex64(z))
		}
		return z
	})
}

// number returns a scalar that the dtype holds only roughly, unless it is a double.
func (s *suite) number() complex128 {
	return complex(s.rng.NormFloat64(), real(when(s.dtype.IsComplex(), complex(s.rng.NormFloat64(), 0))))
}

func (s *suite) general(m, n int) matrix {
	return s.rounded(build(m, n, func(int, int) complex128 { return s.number() }))
}

// unitary returns a product of three reflections.
func (s *suite) unitary(n int) matrix {
	q := identity(n)
	for range min(n, 3) {
		v := s.general(n, 1)
		q = q.minus(v.times(v.adjoint().times(q)).scaled(2 / v.adjoint().times(v).at(0, 0)))
	}
	return q
}

// spectrum returns value(k) for k in [0, n).
func spectrum(n int, value func(k int) float64) matrix {
	return build(n, 1, func(k, _ int) complex128 { return complex(value(k), 0) })
}

func (s *suite) withSingularValues(m, n int, value func(k int) float64) matrix {
	return s.rounded(s.unitary(m).times(diagonal(m, n, spectrum(min(m, n), value))).times(s.unitary(n)))
}

func (s *suite) withEigenvalues(n int, value func(k int) float64) matrix {
	q := s.unitary(n)
	return s.hermitianPart(q.times(diagonal(n, n, spectrum(n, value))).times(q.adjoint()))
}

func (s *suite) hermitianPart(a matrix) matrix { return s.rounded(a.plus(a.adjoint()).scaled(0.5)) }

// regular returns a square matrix that is well conditioned but needs pivoting.
func (s *suite) regular(n int) matrix {
	a := s.withSingularValues(n, n, func(k int) float64 { return float64(1 + k%4) })
	return build(n, n, func(i, j int) complex128 { return a.at((i+1)%n, j) })
}

func (s *suite) positive(n int) matrix {
	return s.withEigenvalues(n, func(k int) float64 { return float64(1 + k%5) })
}

// triangular returns a matrix either of whose triangles is well conditioned.
func (s *suite) triangular(n int) matrix {
	return s.rounded(s.general(n, n).scaled(complex(0.3/float64(n), 0)).plus(identity(n).scaled(2)))
}

// The orders straddle the sizes at which backends change algorithm.
var (
	orders     = []int{1, 2, 3, 8, 13, 33, 70}
	rectangles = [][2]int{{1, 1}, {1, 4}, {5, 1}, {3, 3}, {8, 5}, {5, 9}, {33, 33}, {70, 35}, {20, 67}}
	parts      = []linalg.Flag{linalg.Lower, linalg.Upper}
)

// testMatrices returns m×n matrices of the kinds that trouble factorisations.
func (s *suite) testMatrices(m, n int) []matrix {
	k := min(m, n)
	all := []matrix{
		s.withSingularValues(m, n, func(i int) float64 { return float64(1 + i%2) }),
		s.withSingularValues(m, n, func(i int) float64 { return math.Pow(s.eps, float64(i)/float64(k)) }),
		s.rounded(s.general(m, (k+1)/2).times(s.general((k+1)/2, n))),
		build(m, n, func(int, int) complex128 { return 0 }),
		build(m, n, func(int, int) complex128 { return 1 }),
	}
	for _, scale := range s.scales() {
		all = append(all, s.general(m, n).scaled(complex(scale, 0)))
	}
	return all
}
