package host

import (
	"unsafe"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// products is an OpGemm, transposed if need be so that C lies by columns.
type products[T dense.Field] struct {
	a, b, c             dense.Factor[T]
	nextA, nextB, nextC int // the distance from one matrix to the next
	fitsVector          bool
}

func (p *products[T]) set(c *backend.Call) {
	left, right, result := &c.In[0], &c.In[1], &c.Out[0]
	_, transposed, _ := result.Layout()
	if transposed {
		left, right = right, left
	}
	setFactor(&p.a, left, transposed)
	setFactor(&p.b, right, transposed)
	setFactor(&p.c, result, transposed)
	p.nextA, p.nextB, p.nextC = left.Strides[0], right.Strides[0], result.Strides[0]
}

// multiply computes the products from lo to hi of a batch.
func (w *worker[T]) multiply(native bool, c *backend.Call, lo, hi int) {
	var p products[T]
	p.set(c)
	sum := w.planSum(&p, native)
	alpha, beta := dense.Narrow[T](c.Alpha), dense.Narrow[T](c.Beta)
	a, b := p.a, p.b
	for i := lo; i < hi; i++ {
		a.Data, b.Data = p.a.Data[i*p.nextA:], p.b.Data[i*p.nextB:]
		result := dense.Matrix[T]{Data: p.c.Data[i*p.nextC:], Rows: p.c.Rows, Cols: p.c.Cols, Ld: p.c.ColStep}
		sum.gemm(alpha, &a, &b, beta, &result, sum.spare)
	}
}

// The longest sides of a product for Kernels.SmallProducts, and of any that multiplySmall does.
const longestInVector, longestInStrip = 8, 32

// multiplySmall does the products, if a column of each fits in one vector or one strip of tiles.
// Cutting those into blocks would take longer than their arithmetic.
func multiplySmall[T dense.Field](c *backend.Call) (done bool) {
	k := simd.For[T]()
	shape := c.Out[0].Shape
	longest := max(shape[1], shape[2], c.In[0].Shape[2])
	if !simd.Complete || k == nil || c.Beta != 0 || longest > longestInStrip {
		return false
	}
	var p products[T]
	p.set(c)
	alpha := dense.Narrow[T](c.Alpha)
	p.fitsVector = longest <= longestInVector && p.c.Rows <= k.Lanes
	fitsStrip := p.c.Rows <= simd.TileVectors*k.Lanes && p.c.Cols >= k.TileCols
	if p.a.RowStep != 1 || !p.fitsVector && !fitsStrip {
		return false
	}
	cost := 10 + p.c.Cols*p.a.Cols
	if dense.Serial(shape[0], cost) {
		p.small(k, alpha, 0, shape[0], false)
		return true
	}
	bypass := p.bypassesCache(&c.Out[0])
	shared := p // the closure takes a copy, so that p stays on the stack in a small call
	dense.Parallel(shape[0], cost, func(lo, hi int) { shared.small(k, alpha, lo, hi, bypass) })
	return true
}

// bypassesCache reports whether the result is so large that it is best written
// straight to memory, and has the layout that Kernels.SmallProducts needs for that.
func (p *products[T]) bypassesCache(out *backend.View) bool {
	size := out.DType.Size()
	large := out.Len()*size >= 8<<20
	square := p.a.Cols == p.c.Rows
	packed := p.c.ColStep == p.c.Rows && p.nextC == p.c.Rows*p.c.Cols
	aligned := p.c.Rows*size == 32 && uintptr(unsafe.Pointer(&p.c.Data[0]))%32 == 0
	return large && square && packed && aligned
}

// inStrips computes the products from lo to hi, each as one row of tiles.
func (p *products[T]) inStrips(k *simd.Kernels[T], alpha T, lo, hi int) {
	scratch := dense.Borrow()
	defer scratch.Return()
	rows, depth := p.c.Rows, p.a.Cols
	strip := dense.Aligned[T](scratch, simd.TileVectors*k.Lanes*depth)
	for i := lo; i < hi; i++ {
		k.Pack(&strip[0], &p.a.Data[i*p.nextA], p.a.ColStep, rows, depth)
		for j := 0; j < p.c.Cols; j += k.TileCols {
			left := min(j, p.c.Cols-k.TileCols) // a tile reads whole, so the last may overlap the one before
			b := &p.b.Data[i*p.nextB+left*p.b.ColStep]
			c := &p.c.Data[i*p.nextC+left*p.c.ColStep]
			k.Tile(rows, k.TileCols, depth, alpha, &strip[0], b, p.b.RowStep, p.b.ColStep, false, c, p.c.ColStep)
		}
	}
}

// small computes the products from lo to hi for multiplySmall.
func (p *products[T]) small(k *simd.Kernels[T], alpha T, lo, hi int, bypass bool) {
	if !p.fitsVector {
		p.inStrips(k, alpha, lo, hi)
		return
	}
	const piece = 4096 // the garbage collector can stop this goroutine only between pieces
	for i := lo; i < hi; i += piece {
		k.SmallProducts(min(piece, hi-i), p.c.Rows, p.c.Cols, p.a.Cols, alpha,
			&p.a.Data[i*p.nextA], p.a.ColStep, p.nextA,
			&p.b.Data[i*p.nextB], p.b.RowStep, p.b.ColStep, p.nextB,
			&p.c.Data[i*p.nextC], p.c.ColStep, p.nextC, bypass)
	}
}

// setFactor sets f to the first matrix of a view that has a layout, or to its transpose.
func setFactor[T dense.Field](f *dense.Factor[T], v *backend.View, transposed bool) {
	ld, rowMajor, _ := v.Layout()
	f.Data = elements[T](v)[v.Offset:]
	f.Rows, f.Cols = v.Shape[1], v.Shape[2]
	f.RowStep, f.ColStep = 1, ld
	if transposed {
		f.Rows, f.Cols = f.Cols, f.Rows
	}
	if rowMajor != transposed {
		f.RowStep, f.ColStep = ld, 1
	}
}
