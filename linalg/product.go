package linalg

import (
	"slices"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

// MatMul returns the matrix product of (..., m, k) and (..., k, n), with the
// batches broadcast. A vector is a row on the left and a column on the right,
// and its axis is dropped from the result. Options: [TF32], [HalfPrecision], [Into].
//
// A device that has no hardware for a lower precision rounds the factors as a card would, and
// then multiplies as usual. The result, and any timing of the call, is labelled as emulated.
func MatMul(a, b *Array, opts ...Option) *Array {
	defer guard("MatMul", a, b)
	o := parse(opts, TF32, HalfPrecision, keyInto)
	return o.product(a.inner(), b.inner())
}

// product multiplies in the precision, and into the array, that the options name.
func (o *options) product(a, b *tensor.Tensor) *Array {
	precision := or(o, TF32, backend.TF32Precision, or(o, HalfPrecision, backend.HalfPrecision, backend.FullPrecision))
	out := o.destination().Tensor
	if out == nil {
		return result(tensor.Product(a, b, precision))
	}
	tensor.ProductInto(out, a, b, precision)
	return result(out)
}

// MatMul returns [MatMul] of a and b.
func (a *Array) MatMul(b *Array, opts ...Option) *Array { return MatMul(a, b, opts...) }

// Dot is NumPy's dot: the sum over a's last axis and b's last but one (or only)
// axis, with no conjugation, for every choice of the other axes. It equals
// [MatMul] unless b is a batch. To pair up two batches, use that or [VecDot].
// Option: [Into].
func Dot(a, b *Array, opts ...Option) *Array {
	defer guard("Dot", a, b)
	o := parse(opts, keyInto)
	x, y := a.inner(), b.inner()
	switch {
	case x.Rank() == 0 || y.Rank() == 0:
		return result(o.destination().multiplyElements(x, y))
	case y.Rank() <= 2:
		return o.product(x, y)
	}
	y = y.MoveLast(-2)
	rest := y.Shape()[:y.Rank()-1]
	product := x.MatMul(y.Reshape(tensor.Count(rest), y.Dim(-1)).T())
	product = product.Reshape(slices.Concat(x.Shape()[:x.Rank()-1], rest)...)
	return result(o.destination().deliver(product))
}

// rows sees each vector along the last axis as a matrix of one row.
func rows(a *Array) *tensor.Tensor {
	if a.inner().Rank() == 0 {
		tensor.Fail(ErrShape, "needs a vector or a stack of vectors")
	}
	return a.inner().Insert(-2)
}

// VecDot returns xᴴy for the vectors along the last axes, with the batches broadcast.
func VecDot(x, y *Array, opts ...Option) *Array {
	defer guard("VecDot", x, y)
	parse(opts)
	product := rows(x).Conj().MatMul(rows(y).T()) // each is 1×1
	return result(product.Select(-1, 0).Select(-1, 0))
}

// Bilinear returns xᵀAy, with no conjugation, for vectors (..., m), matrices
// (..., m, n) and vectors (..., n), with the batches broadcast.
func Bilinear(x, a, y *Array, opts ...Option) *Array {
	defer guard("Bilinear", x, a, y)
	parse(opts)
	a.inner().Matrices()
	given := tensor.Promote(x.inner(), a.inner(), y.inner())
	form := rows(x).As(tensor.Field(given)).MatMul(a.inner()).MatMul(rows(y).T())
	return result(form.Select(-1, 0).Select(-1, 0).Restore(given))
}

// Outer returns xyᵀ for vectors (..., m) and (..., n), with the batches broadcast.
// Option: [Into].
func Outer(x, y *Array, opts ...Option) *Array {
	defer guard("Outer", x, y)
	into := parse(opts, keyInto).destination()
	return result(into.multiplyElements(rows(x).T(), rows(y)))
}

// Kron returns the Kronecker product of matrices, with the batches broadcast. A
// vector counts as a row, and two vectors give a vector.
func Kron(a, b *Array, opts ...Option) *Array {
	defer guard("Kron", a, b)
	parse(opts)
	x, y := a.inner(), b.inner()
	rank := max(x.Rank(), y.Rank())
	for x.Rank() < 2 {
		x = x.Insert(0)
	}
	for y.Rank() < 2 {
		y = y.Insert(0)
	}
	blocks := x.Insert(-1).Insert(-3).Mul(y.Insert(-2).Insert(-4)) // blocks[i,k,j,l] = x[i,j] y[k,l]
	batch := blocks.Shape()[:blocks.Rank()-4]
	shape := tensor.With(batch, x.Dim(-2)*y.Dim(-2), x.Dim(-1)*y.Dim(-1))
	return result(blocks.Reshape(shape[len(shape)-rank:]...))
}

// Cross returns the cross product of vectors (..., 3), with the batches broadcast.
func Cross(x, y *Array, opts ...Option) *Array {
	defer guard("Cross", x, y)
	parse(opts)
	if rows(x).Dim(-1) != 3 || rows(y).Dim(-1) != 3 {
		tensor.Fail(ErrShape, "needs vectors of length 3")
	}
	u, v := x.inner().Computable(), y.inner().Computable()
	next, previous := []int64{1, 2, 0}, []int64{2, 0, 1}
	forward := u.Take(-1, next).Mul(v.Take(-1, previous))
	backward := u.Take(-1, previous).Mul(v.Take(-1, next))
	cross := forward.Sub(backward) // (u × v)[i] = u[i+1] v[i-1] - u[i-1] v[i+1]
	return result(cross.Restore(tensor.Promote(x.inner(), y.inner())))
}

// Trace returns the sum of each matrix's diagonal. Option: [Offset].
func Trace(a *Array, opts ...Option) *Array {
	defer guard("Trace", a)
	diagonal := a.inner().Diagonal(parse(opts, keyOffset).offset)
	return result(diagonal.Reduce(backend.Sum, -1))
}
