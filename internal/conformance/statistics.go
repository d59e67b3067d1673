package conformance

import (
	"math"

	"github.com/eigenpad/eigenpad/linalg"
)

func (s *suite) statistics() {
	a := s.general(7, 3)
	x, down := s.put(a), linalg.Axis(0)
	sums := build(7, 7, func(i, j int) complex128 { return truth(j <= i) }).times(a)
	s.near("CumSum", get(s.is(x.CumSum(down), s.dtype, 7, 3)), sums, 1)
	s.near("CumSum of all", get(x.Col(1).CumSum()), sums.columns(1, 2), 1)
	s.same("CumSum counts", get(s.is(s.vector(column(1, 0, 2)).NotEqual(0).CumSum(), linalg.Int64, 3)), column(1, 1, 2))

	centred := a.minus(ones(7).times(ones(7).transposed()).times(a).scaled(1.0 / 7))
	scatter := centred.adjoint().times(centred).transposed()
	variances := build(3, 1, func(j, _ int) complex128 { return complex(real(scatter.at(j, j))/7, 0) })
	s.near("Cov", get(s.is(linalg.Cov(x), s.dtype, 3, 3)), scatter.scaled(1.0/6), 1)
	s.near("Cov of a vector", get(s.is(linalg.Cov(x.Col(0), linalg.Correction(0)), s.dtype)),
		column(variances.data[0]), 1)
	s.near("Var", get(s.is(x.Var(down), s.realType(), 3)), variances, 1)
	s.near("Std", get(x.Std(down, linalg.Correction(1))), variances.scaled(7.0/6).each(onReals(math.Sqrt)), 1)
	far := complex(0.25/s.eps, 0)
	s.near("Var far from zero", get(s.vector(column(far, far+1, far+1)).Var()), column(2.0/9), 1)
	s.same("Var of equal values", get(linalg.Full([]int{7}, 0.1, s.dtype, s.device).Var()), column(0))
	s.same("Var of too few", get(x.Row(0).Var(linalg.Correction(3))), column(nan))

	table := s.put(matrix{3, 4, []complex128{7, 1, 3, 1, 2, nan, 0, 5, -inf, 4, 4, inf}})
	s.same("Median", get(table.Real().Median(linalg.Axis(1))), column(2, nan, 4))
	s.same("Median of an odd count", get(s.is(table.Median(down), s.dtype, 4).Real()), column(2, nan, 3, 5))
	empty := linalg.Zeros(0, s.dtype, s.device)
	s.is(empty.CumSum(), s.dtype, 0)
	s.same("nothing", get(linalg.Stack([]*array{empty.Median().Real(), empty.Std()})), column(nan, nan))
}

func runStatistics(x *array) []*array {
	return three(x.Std(linalg.Axis(-2)), x.Median(linalg.Axis(-2)), x.CumSum(linalg.Axis(-2)))
}

func runCov(x *array) []*array { return two(linalg.Cov(x), x.Var(linalg.Axis(-2))) }

// squaresAreNormal suits a routine whose result, of degree 2, must stay in range.
func squaresAreNormal(t trial) bool { return t.exponent >= 0 && (t.rows == 0 || t.columns == 0) }

func (s *suite) einsum() {
	a, b, c, v := s.general(3, 4), s.general(4, 5), s.general(5, 3), s.general(4, 1)
	product := a.times(b).times(c)
	s.near("a chain", get(s.is(linalg.Einsum("ij,jk,kl", s.put(a), s.put(b), s.put(c)), s.dtype, 3, 3)), product, 5)
	s.near("a transpose", get(linalg.Einsum("ij,jk->ki", s.put(a), s.put(b))), a.times(b).transposed(), 4)
	s.near("a batch", get(linalg.Einsum("...ij,j", s.stack(a, a.scaled(2)), s.vector(v)).Row(1)),
		a.times(v).scaled(2), 4)
	s.near("an outer product", get(linalg.Einsum("i,j", s.vector(v), s.vector(v))), v.times(v.transposed()), 1)
	s.same("a diagonal", get(linalg.Einsum("ii->i", s.put(diagonal(4, 4, v)))), v)
	s.same("an empty sum", get(linalg.Einsum("ij,kj", s.put(a).Slice(":, :0"), s.put(a).Slice(":, :0"))),
		identity(3).scaled(0))
	s.failedBecause("the index j has length 4", linalg.ErrShape, func() { linalg.Einsum("ij,jk", s.put(a), s.put(c)) })
}

func runEinsum(x *array) []*array {
	return []*array{linalg.Einsum("...ij,j", x, linalg.Ones(x.Dim(-1), x.DType(), x.Device()))}
}

func (s *suite) assemble() {
	a := s.general(3, 3)
	x := s.put(a)
	part := func(cut string) *array { return x.Slice(cut) }
	s.same("Block", get(linalg.Block([][]*array{{part(":2, :1"), part(":2, 1:")}, {part("2, :2"), part("2, 2")}})), a)
	blocks := build(3, 3, func(i, j int) complex128 { return when(i/2 == j/2, a.at(i, j)) })
	s.same("BlockDiag", get(linalg.BlockDiag(part(":2, :2"), part("2, 2"))), blocks)
	s.failedBecause("block (0, 1) has 1 row", linalg.ErrShape, func() { linalg.Block([][]*array{{x, x.Row(0)}}) })
	xs, ys := linalg.Meshgrid(x.Row(0), part(":2, 0"))
	s.same("Meshgrid's X", get(xs), build(2, 3, func(_, j int) complex128 { return a.at(0, j) }))
	s.same("Meshgrid's Y", get(ys), build(2, 3, func(i, _ int) complex128 { return a.at(i, 0) }))

	x.Put(x.Real().Less(0), 0)
	clipped := a.each(func(z complex128) complex128 { return when(real(z) >= 0, z) })
	s.same("Put by a mask", get(x), clipped)
	x.Put([]int{-1, 0}, part(":, :2"), linalg.Axis(1))
	moved := build(3, 3, func(i, j int) complex128 { return clipped.at(i, []int{1, 1, 0}[j]) })
	s.same("Put of columns", get(x), moved)
	x.Put(linalg.Eye(3, linalg.Bool, s.device), []int{7, 8, 9})
	s.same("Put of a list", get(x), moved.with(0, 0, 7).with(1, 1, 8).with(2, 2, 9))
}
