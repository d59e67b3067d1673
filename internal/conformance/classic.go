package conformance

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/blas"
	"github.com/eigenpad/eigenpad/linalg/lapack"
)

// number returns a routine's scalar result, as a matrix.
func number[T int | float64 | complex128](s *suite) func(T, error) matrix {
	return func(x T, err error) matrix {
		s.Helper()
		s.ok(err)
		return get(linalg.From(x, s.device))
	}
}

func (s *suite) blasVectors() {
	whole, float, either := number[int](s), number[float64](s), number[complex128](s)
	for _, n := range []int{1, 7, 300} {
		a, alpha := s.general(n, 3), s.number()
		x, y, rest := a.columns(0, 1), a.columns(2, 3), a.columns(1, 2)
		host := s.put(a)
		u, v := host.Col(0), host.Col(2)
		s.product("Dotu", either(blas.Dotu(u, v)), x.transposed(), y)
		s.product("Dotc", either(blas.Dotc(u, v)), x.adjoint(), y)
		s.product("Dot", float(blas.Dot(u.Real(), v.Real())), get(u.Real()).transposed(), get(v.Real()))
		s.near("Nrm2", float(blas.Nrm2(u)), x.adjoint().times(x).each(cmplx.Sqrt), 1)
		sizes := make([]float64, n)
		total := 0.0
		for i, z := range x.data {
			sizes[i] = math.Abs(real(z)) + math.Abs(imag(z))
			total += sizes[i]
		}
		s.near("Asum", float(blas.Asum(u)), column(complex(total, 0)), 1)
		s.same("Iamax", whole(blas.Iamax(u)), whole(slices.Index(sizes, slices.Max(sizes)), nil))
		s.same("Iamin", whole(blas.Iamin(u)), whole(slices.Index(sizes, slices.Min(sizes)), nil))

		s.ok(blas.Swap(u, v))
		s.same("Swap", get(u), y)
		s.same("Swap", get(v), x)
		s.ok(blas.Axpy(alpha, u, v))
		s.small("Axpy", get(v).minus(x.plus(y.scaled(alpha))).norm(), 1, x.norm()+y.scaled(alpha).norm())
		s.ok(blas.Copy(u, v.Slice("::-1")))
		s.same("Copy", get(v.Slice("::-1")), y)
		s.ok(blas.Scal(alpha, u))
		s.near("Scal", get(u), y.scaled(alpha), 1)
		s.same("the column between", get(host.Col(1)), rest)
	}
	for _, scale := range s.scales() {
		s.near("Nrm2 at any scale", float(blas.Nrm2(s.vector(column(3, -4).scaled(complex(scale, 0))))), column(complex(5*scale, 0)), 1)
	}
}

// variant is op(A), for one of a routine's options.
type variant struct {
	options []linalg.Option
	of      func(matrix) matrix
}

var variants = []variant{
	{nil, func(a matrix) matrix { return a }},
	{[]linalg.Option{linalg.Transpose}, matrix.transposed},
	{[]linalg.Option{linalg.Adjoint}, matrix.adjoint},
}

func (s *suite) blasMatrices() {
	for _, size := range [][3]int{{1, 1, 1}, {1, 12, 9}, {4, 3, 2}, {13, 9, 1}, {30, 17, 21}} {
		m, k, n := size[0], size[1], size[2]
		a, b, c, alpha, beta := s.general(m, k), s.general(k, n), s.general(m, n), s.number(), s.number()
		// updated checks alpha*a*b + old.
		updated := func(what string, got *array, a, b, old matrix) {
			s.Helper()
			s.small(fmt.Sprint(what, size), get(got).minus(a.times(b).scaled(alpha).plus(old)).norm(), 1, a.scaled(alpha).norm()*b.norm()+old.norm())
		}
		for range 5 {
			out := s.stack(c, c)
			s.ok(blas.Gemm(alpha, s.put(a), s.stack(b.scaled(2), b), beta, out))
			updated("Gemm", out.Index(1), a, b, c.scaled(beta))
			out = s.put(c.scaled(nan))
			s.ok(blas.Gemm(alpha, s.put(a), s.put(b), 0, out))
			updated("Gemm with beta 0", out, a, b, c.scaled(0))
		}
		x, y := b.columns(0, 1), c.columns(0, 1)
		for _, v := range variants {
			out := s.vector(y)
			s.ok(blas.Gemv(alpha, s.put(v.of(a)), s.vector(x), beta, out, v.options...))
			updated("Gemv", out, a, x, y.scaled(beta))
		}
		out := s.put(a)
		s.ok(blas.Geru(alpha, s.vector(y), s.vector(x), out))
		updated("Geru", out, y, x.transposed(), a)
		out = s.put(a)
		rankOne := blas.Ger
		if s.dtype.IsComplex() {
			rankOne = blas.Gerc
		}
		s.ok(rankOne(alpha, s.vector(y), s.vector(x), out))
		updated("Ger or Gerc", out, y, x.adjoint(), a)
	}
	a := s.general(12, 12)
	x := s.fresh(a)
	s.ok(blas.Gemm(1, x, x, 0, x))
	s.product("Gemm onto its own factor", get(x.Index(0)), a, a)
}

func (s *suite) blasTriangular() {
	for _, n := range []int{1, 5, 40} {
		for _, part := range parts {
			for _, v := range variants {
				t, b, alpha := s.triangular(n), s.general(n, 5), s.number()
				options, what := append([]linalg.Option{part}, v.options...), fmt.Sprint(n, part, v.options)
				given, op := s.put(t.triangle(part, nan)), v.of(t.triangle(part, 0))
				x := s.stack(b, b)
				s.ok(blas.Trsm(alpha, given, x, options...))
				s.solves("Trsm "+what, op, get(x.Index(1)), b.scaled(alpha))
				x = s.put(b.transposed())
				s.ok(blas.Trsm(alpha, given, x, append(options, linalg.Right)...))
				s.solves("Trsm from the right "+what, op.transposed(), get(x).transposed(), b.scaled(alpha))
				for _, k := range []int{0, 2} {
					s.tbsv(t, k, part, v, false)
					s.tbsv(t, k, part, v, true)
				}
			}
		}
	}
}

func (s *suite) tbsv(t matrix, k int, part linalg.Flag, v variant, unit bool) {
	n, top := t.n, 0
	if part == linalg.Upper {
		top = k
	}
	bands := build(k+1, n, func(row, j int) complex128 {
		if i := j + row - top; i >= 0 && i < n && (i != j || !unit) {
			return t.at(i, j)
		}
		return nan
	})
	whole := build(n, n, func(i, j int) complex128 {
		if i == j && unit {
			return 1
		}
		return when(max(i-j, j-i) <= k, t.at(i, j))
	}).triangle(part, 0)
	options := append([]linalg.Option{part}, v.options...)
	if unit {
		options = append(options, linalg.UnitDiagonal)
	}
	b := s.general(n, 1)
	x := s.vector(b)
	s.ok(blas.Tbsv(s.put(bands), x, options...))
	s.solves(fmt.Sprint("Tbsv ", n, k, options), v.of(whole), get(x), b)
}

// unpivot checks factors and pivots in Getrf's form against a.
func (s *suite) unpivot(what string, a matrix, factors, pivots *array) {
	f := get(factors)
	u := f.triangle(linalg.Upper, 0)
	product := f.minus(u).plus(identity(a.n)).times(u)
	for i, p := range slices.Backward(pivots.Ints()) {
		for j := range a.n {
			product.data[i*a.n+j], product.data[p*a.n+j] = product.at(p, j), product.at(i, j)
		}
	}
	s.near(what, product, a, a.n)
}

func (s *suite) lapackSolvers() {
	for _, n := range []int{4, 20} {
		a, b := s.regular(n), s.general(n, 2)
		factors, x := s.stack(a.scaled(2), a), s.stack(b, b)
		pivots, err := lapack.Gesv(factors, x)
		s.ok(err)
		s.solves("Gesv", a, get(x.Index(1)), b)
		s.unpivot("Gesv's factors", a, factors.Index(1), pivots.Index(1))

		singular := build(n, n, func(i, j int) complex128 { return when(j != 2, a.at(i, j)) })
		factors = s.put(singular)
		pivots, err = lapack.Getrf(factors)
		if e := s.failed("Getrf", err, linalg.ErrSingular); e.Info != 3 || e.Op != "lapack.Getrf" {
			s.Errorf("got info %d from %s", e.Info, e.Op)
		}
		s.unpivot("Getrf of a singular matrix", singular, factors, pivots)

		for _, part := range parts {
			for _, c := range []struct {
				name  string
				solve func(a, b *array, opts ...linalg.Option) error
				a     matrix
			}{
				{"Sysv", lapack.Sysv, s.indefinite(n, matrix.transposed)},
				{"Hesv", lapack.Hesv, s.indefinite(n, matrix.adjoint)},
				{"Posv", lapack.Posv, s.positive(n)},
			} {
				x = s.vector(b.columns(0, 1))
				s.ok(c.solve(s.put(c.a.triangle(part, nan)), x, part))
				s.solves(c.name, c.a, get(x), b.columns(0, 1))
			}
			positive := s.positive(n)
			factors = s.put(positive.triangle(part, 7))
			s.ok(lapack.Potrf(factors, part))
			s.same("Potrf", get(factors), get(linalg.Cholesky(s.put(positive), part)).triangle(part, 7))
		}
		fit, err := lapack.Gelsd(s.put(a), s.put(b))
		s.ok(err)
		s.solves("Gelsd", a, get(fit.X), b)
	}
}

func (s *suite) lapackQR() {
	for _, size := range [][2]int{{5, 3}, {3, 6}, {40, 12}} {
		m, n := size[0], size[1]
		a, c := s.general(m, n), s.general(m, 4)
		factors := s.stack(a.scaled(2), a)
		tau, err := lapack.Geqrf(factors)
		s.ok(err)
		qs, err := lapack.Orgqr(factors, tau, linalg.Complete)
		s.ok(err)
		q := get(qs.Index(1))
		s.orthonormal("Orgqr", q)
		s.near("Geqrf", q.times(get(factors.Index(1)).triangle(linalg.Upper, 0)), a, m)
		for _, v := range variants {
			x := s.stack(c, c)
			s.ok(lapack.Ormqr(factors, tau, x, v.options...))
			s.near(fmt.Sprint("Ormqr", v.options), get(x.Index(1)), v.of(q).times(c), m)
			x = s.put(c.transposed())
			s.ok(lapack.Unmqr(factors.Index(1), tau.Index(1), x, append([]linalg.Option{linalg.Right}, v.options...)...))
			s.near(fmt.Sprint("Unmqr from the right", v.options), get(x), c.transposed().times(v.of(q)), m)
		}
	}
}

func (s *suite) lapackSpectra() {
	const n = 11
	a := s.hermitianPart(s.general(n, n))
	given := a.triangle(linalg.Upper, nan)
	generalized := func(solve func(a, b *array, opts ...linalg.Option) (*array, error)) func(*array, ...linalg.Option) (*array, error) {
		return func(a *array, opts ...linalg.Option) (*array, error) { return solve(a, s.put(identity(n)), opts...) }
	}
	for i, solve := range []func(*array, ...linalg.Option) (*array, error){
		lapack.Syev, lapack.Heev, lapack.Syevd, lapack.Heevd, lapack.Syevj, lapack.Heevj, generalized(lapack.Sygvd), generalized(lapack.Hegvd),
	} {
		x := s.put(given)
		alone, err := solve(x, linalg.Upper, linalg.ValuesOnly)
		s.ok(err)
		s.same("A after ValuesOnly", get(x), given)
		w, err := solve(x, linalg.Upper)
		s.ok(err)
		s.eigenpairs(fmt.Sprint("driver ", i), a, w, x)
		s.closeValues("ValuesOnly", get(alone), get(w), n)
	}
	for _, solve := range []func(*array, ...linalg.Option) (w, z *array, err error){lapack.Syevx, lapack.Heevx, lapack.Syevr, lapack.Heevr} {
		w, z, err := solve(s.put(given), linalg.Upper, linalg.IndexRange(n-2, n))
		s.ok(err)
		s.eigenpairs("a subset", a, w, s.is(z, s.dtype, n, 2))
	}
	b := s.general(4, 7)
	u, values, vh, err := lapack.Gesvd(s.put(b), linalg.Thin)
	s.ok(err)
	s.near("Gesvd", get(u).times(diagonal(4, 4, get(values))).times(get(vh)), b, 7)
}
