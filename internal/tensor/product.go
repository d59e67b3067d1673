package tensor

import "github.com/eigenpad/eigenpad/internal/backend"

// MatMul returns the product t u, as NumPy's matmul.
func (t *Tensor) MatMul(u *Tensor) *Tensor { return Product(t, u, backend.FullPrecision) }

// Product is MatMul, with the factors rounded to a precision.
func Product(a, b *Tensor, precision backend.Precision) *Tensor {
	switch {
	case a.Rank() == 0 || b.Rank() == 0:
		Fail(ErrShape, "a factor has no axes; Mul multiplies by a scalar")
	case b.Rank() == 1:
		column := Product(a, b.Insert(1), precision)
		return column.Select(-1, 0).TagLike(column)
	case a.Rank() == 1:
		row := Product(a.Insert(0), b, precision)
		return row.Select(-2, 0).TagLike(row)
	}
	batch, m, n := productShape(a, b)
	given := Promote(a, b)
	out := Empty(Common(a, b), Field(given), batch, m, n)
	multiply(a, b, out, precision)
	out.fusion = openFusion(a, b)
	return out.Restore(given)
}

// ProductInto is Product that writes to out, which may share memory with the factors.
func ProductInto(out, a, b *Tensor, precision backend.Precision) {
	if a.Rank() == 0 || b.Rank() == 0 {
		Fail(ErrShape, "a factor has no axes; Mul multiplies by a scalar")
	}
	left, right := a, b
	if a.Rank() == 1 {
		left = a.Insert(0)
	}
	if b.Rank() == 1 {
		right = b.Insert(1)
	}
	batch, m, n := productShape(left, right)
	shape := With(batch)
	if a.Rank() > 1 {
		shape = append(shape, m)
	}
	if b.Rank() > 1 {
		shape = append(shape, n)
	}
	given := Promote(a, b)
	out.Receives(given, shape)
	out.Writable()
	if out.dtype != given || Field(given) != given {
		product := Product(a, b, precision)
		out.Assign(product).emulated = product.emulated
		return
	}
	c := out
	if b.Rank() == 1 {
		c = c.Insert(-1)
	}
	if a.Rank() == 1 {
		c = c.Insert(-2)
	}
	multiply(left.Apart(c), right.Apart(c), c, precision)
	out.emulated = c.emulated
}

// productShape returns the shape of the product of two stacks of matrices.
func productShape(a, b *Tensor) (batch []int, m, n int) {
	batchA, m, k := a.Matrices()
	batchB, rows, n := b.Matrices()
	if k != rows {
		Fail(ErrShape, "the left factor has %s and the right has %s", Plural(k, "column"), Plural(rows, "row"))
	}
	return Broadcast(batchA, batchB), m, n
}

// multiply sets c = a*b in c's dtype. Neither factor overlaps c.
func multiply(a, b, c *Tensor, precision backend.Precision) {
	d, k := c.dtype, a.shape[a.Rank()-1]
	if a.dtype == backend.Float16 && b.dtype == backend.Float16 {
		// No rounding changes such factors, and a card multiplies them fastest as they are.
		precision = backend.FullPrecision
		if c.Device().rounds(backend.HalfPrecision) {
			precision = backend.HalfPrecision
		}
	}
	attr := backend.Attr{Alpha: 1, Precision: precision}
	ready := a.dtype == d && b.dtype == d && a.IsContiguous() && b.IsContiguous() && c.IsContiguous()
	if c.Rank() == 2 && ready && k > 0 && k < longSum && precision == backend.FullPrecision {
		// Gemm's checks would take longer than a small product.
		Request{backend.OpGemm, attr}.RunBatched(0, a, b, c)
		return
	}
	result := c
	if a.Rank() > 2 && b.Rank() == 2 && a.IsContiguous() && c.IsContiguous() {
		// A stack times one matrix is one tall product.
		rows := Count(a.shape[:a.Rank()-1])
		a, c = a.Reshape(rows, k), c.Reshape(rows, c.Dim(-1))
	}
	Gemm(attr, a.As(d), b.As(d), c)
	result.emulated = c.emulated
}

// Gemm sets c = Alpha*a*b + Beta*c. The operands have one BLAS dtype and fitting
// sizes, but any strides, and the factors' batches broadcast to c's.
func Gemm(attr backend.Attr, a, b, c *Tensor) {
	attr.Precision = precisionIn(c.dtype, attr.Precision)
	if c.Device().rounds(attr.Precision) {
		gemm(attr, a, b, c)
		return
	}
	state.emulations.Add(1)
	gemm(attr, a.rounded(attr.Precision), b.rounded(attr.Precision), c)
	c.emulated = attr.Precision
}

func gemm(attr backend.Attr, a, b, c *Tensor) {
	batch, _, _ := c.Matrices()
	c.Writable()
	noProduct := a.Dim(-1) == 0 || attr.Alpha == 0
	switch {
	case noProduct && attr.Beta == 0:
		c.Assign(Scalar(0))
	case noProduct:
		c.Update(backend.Mul, c, Scalar(attr.Beta))
	case !c.addressable():
		work := c.Copy()
		gemm(attr, a, b, work)
		c.Assign(work)
	case !c.Device().IsHost() && isLongSum(a, b):
		gemmInPieces(attr, a, b, c)
	default:
		left, right := a.Apart(c).factor(batch), b.Apart(c).factor(batch)
		Request{backend.OpGemm, attr}.RunBatched(len(batch), left, right, c)
	}
}

// The host keeps the digits of a long sum of products by itself. Other devices'
// libraries promise no order of summation, so they get such a sum in pieces.
const (
	longSum  = 8192
	sumPiece = 512
	thinSide = 16 // up to which the pieces' results are small beside the factors
)

// isLongSum reports whether a product is a few long sums.
func isLongSum(a, b *Tensor) bool {
	m, k, n := a.Dim(-2), a.Dim(-1), b.Dim(-1)
	return k >= longSum && min(m, n) <= thinSide && max(m, n) <= k/thinSide
}

// gemmInPieces multiplies pieces of the inner axis as a batch, and adds the
// results pairwise.
func gemmInPieces(attr backend.Attr, a, b, c *Tensor) {
	k := a.Dim(-1)
	pieces := k / sumPiece
	whole := pieces * sumPiece
	// cut turns (..., rows, k) into (..., pieces, rows, sumPiece).
	cut := func(t *Tensor) *Tensor {
		split := t.Narrow(-1, 0, whole).Reshape(With(t.shape[:t.Rank()-1], pieces, sumPiece)...)
		return split.MoveLast(-3, -1)
	}
	sum := Product(cut(a), cut(b.T()).T(), attr.Precision).Reduce(backend.Sum, -3)
	if whole < k {
		sum = sum.Add(Product(a.Narrow(-1, whole, k), b.Narrow(-2, whole, k), attr.Precision))
	}
	if attr.Alpha != 1 {
		sum = sum.Mul(Scalar(attr.Alpha).As(c.dtype))
	}
	if attr.Beta == 0 {
		c.Assign(sum)
		return
	}
	c.Update(backend.MulAdd, Scalar(attr.Beta), c, sum)
}

// factor returns t broadcast to a batch, copied only if BLAS cannot address it.
func (t *Tensor) factor(batch []int) *Tensor {
	_, m, n := t.Matrices()
	if whole := t.Expand(batch, m, n); whole.addressable() {
		return whole
	}
	if whole := t.Contiguous().Expand(batch, m, n); whole.addressable() {
		return whole
	}
	return t.Expand(batch, m, n).Copy()
}

// addressable reports whether BLAS can read t's matrices where they lie.
func (t *Tensor) addressable() bool {
	batch, m, n := t.Matrices()
	r := len(batch)
	step, merges := t.batchStep(r)
	v := backend.View{Shape: []int{Count(batch), m, n}, Strides: []int{step, t.strides[r], t.strides[r+1]}}
	_, _, ok := v.Layout()
	return merges && ok || t.Len() == 0
}
