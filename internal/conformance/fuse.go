package conformance

import (
	"math/cmplx"

	"github.com/eigenpad/eigenpad/linalg"
)

// A card compiles a kernel for each formula and each number of loops, so these use few.

func (s *suite) fuse() {
	const m, n = 5, 7
	a, b, row := s.general(m, n), s.general(m, n), s.general(1, n)
	want := build(m, n, func(i, j int) complex128 { return cmplx.Sin(a.at(i, j)*2+b.at(i, j)) - row.at(0, j) })
	formula := func(v ...*array) *array { return v[0].Mul(2).Add(v[1]).Sin().Sub(v[2]) }
	x, y, z := s.put(a), s.put(b), s.put(row)
	s.near("a formula", get(s.is(linalg.Fuse(formula)(x, y, z), s.dtype, m, n)), want, 1)

	sum := func(opts ...linalg.Option) *array {
		return linalg.Fuse(func(v ...*array) *array { return formula(v...).Sum(opts...) })(x, y, z)
	}
	across := want.times(ones(n))
	s.near("sums of rows", get(s.is(sum(linalg.Axis(1)), s.dtype, m)), across, n)
	s.near("sums of columns", get(s.is(sum(linalg.Axis(0)), s.dtype, n)), want.transposed().times(ones(m)), m)
	s.near("the sum of all", get(s.is(sum(), s.dtype)), ones(m).transposed().times(across), m*n)

	linalg.Fuse(formula, linalg.Into(y))(x, y, z)
	s.near("a formula in place", get(y), want, 1)

	// A device that merged the product and the difference would leave the product's rounding error.
	if !s.dtype.IsComplex() {
		cancels := linalg.Fuse(func(v ...*array) *array { return v[0].Mul(v[0]).Sub(v[1].Mul(v[1])).Equal(0).Sum() })
		s.same("equal squares", get(s.is(cancels(x, x.Copy()), linalg.Int64)), column(m*n))
	}

	// This row takes a card two passes, and the host several tiles.
	const long = 20_000
	counts := linalg.Arange(0, long, 1, s.dtype, s.device)
	halves := linalg.Fuse(func(v ...*array) *array { return v[0].Mul(0.5).Sum() })
	s.near("a long sum", get(halves(counts)), column(long*(long-1)/4), 1)
}

func (s *suite) productsInto() {
	a, b := s.general(4, 4), s.general(4, 4)
	for range 5 { // each layout
		x, y, out := s.put(a), s.put(b), s.put(s.general(4, 4))
		s.near("MatMul", get(linalg.MatMul(x, y, linalg.Into(out))), a.times(b), 4)
		linalg.MatMul(x.Row(1), y, linalg.Into(out.Col(2)))
		s.near("a row times a matrix", get(out.Col(2)), a.times(b).transposed().columns(1, 2), 4)
		linalg.MatMul(x, y, linalg.Into(x))
		s.near("MatMul into a factor", get(x), a.times(b), 4)
	}
}

// lowerPrecisions multiplies by the identity, which shows what is left of a factor.
func (s *suite) lowerPrecisions() {
	if !s.single() {
		return
	}
	const n = 16 // a card may keep more digits in a product that does not suit its tensor cores
	scale := complex(1, 0)
	if s.dtype.IsComplex() {
		scale = 1 - 2i
	}
	a := build(n, n, func(i, j int) complex128 { return scale * complex(1+float64(i)*0x1p-10+0x1p-13, 0) })
	want := build(n, n, func(i, j int) complex128 { return scale * complex(1+float64(i)*0x1p-10, 0) })
	for _, precision := range []linalg.Flag{linalg.TF32, linalg.HalfPrecision} {
		s.same(precision.String(), get(linalg.MatMul(s.put(a), s.put(identity(n)), precision)), want)
	}
}
