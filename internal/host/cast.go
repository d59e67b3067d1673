package host

import (
	"github.com/x448/float16"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// runCopy performs backend.OpCopy.
func runCopy(c *backend.Call) {
	to, from := c.Out[0].DType, c.In[0].DType
	done := false
	if to == from && to.Size() == 4 {
		done = transposeCopy[float32](c)
	} else if to == from && to.Size() == 8 {
		done = transposeCopy[float64](c)
	}
	if !done {
		walk(c, casts[to][from], 1)
	}
}

// transposeCopy does a copy that turns matrices from rows to columns. It only
// moves bits, so R stands for any type of its size.
func transposeCopy[R dense.Real](c *backend.Call) (done bool) {
	if !simd.Complete || simd.Name == "" || c.Out[0].Len() < 64 {
		return false
	}
	var l backend.Loop
	l.Plan(&c.Out[0], &c.In[0])
	out, in := &l.Strides[0], &l.Strides[1]
	i, j := l.Rank-2, l.Rank-1 // the axes of a matrix
	if l.Rank != 2 && l.Rank != 3 {
		return false
	}
	transposes := out[j] == 1 && in[i] == 1 && out[i] >= 1 && in[j] >= 1
	if !transposes || min(l.Shape[i], l.Shape[j]) < 4 {
		return false
	}
	// A tile reads and writes whole cache lines, and few enough pages for the TLB.
	const tall, wide = 128, 128
	rows, cols := l.Shape[i], l.Shape[j]
	dstStep, srcStep := out[i], in[j]
	dstNext, srcNext := out[0], in[0] // from one matrix to the next
	down, across := (rows+tall-1)/tall, (cols+wide-1)/wide
	dst, src := elements[R](&c.Out[0]), elements[R](&c.In[0])
	matrices := c.Out[0].Len() / (rows * cols)
	dense.Parallel(matrices*down*across, min(rows, tall)*min(cols, wide), func(lo, hi int) {
		for tile := lo; tile < hi; tile++ {
			matrix := tile / (down * across)
			top, left := tile/across%down*tall, tile%across*wide
			to := dst[c.Out[0].Offset+matrix*dstNext+top*dstStep+left:]
			from := src[c.In[0].Offset+matrix*srcNext+top+left*srcStep:]
			dense.Transpose(to, dstStep, from, srcStep, min(tall, rows-top), min(wide, cols-left))
		}
	})
	return true
}

// casts holds the kernels of OpCopy, by destination and source.
var casts = func() (table [backend.NumDTypes][backend.NumDTypes]kernel) {
	moves := map[int]kernel{1: move[uint8], 2: move[uint16], 4: move[uint32], 8: move[uint64], 16: move[[2]uint64]}
	for to := range backend.NumDTypes {
		for from := range backend.NumDTypes {
			table[to][from] = anyCast(to, from)
		}
		table[to][to] = moves[to.Size()]
	}
	table[backend.Float64][backend.Float32] = cast[float64, float32]
	table[backend.Float32][backend.Float64] = cast[float32, float64]
	table[backend.Float32][backend.Float16] = unary(float16.Float16.Float32)
	table[backend.Float16][backend.Float32] = unary(float16.Fromfloat32)
	table[backend.Float64][backend.Int64] = cast[float64, int64]
	// Going through float64 would round a large integer twice.
	table[backend.Float32][backend.Int64] = cast[float32, int64]
	table[backend.Complex64][backend.Int64] = unary(func(n int64) complex64 { return complex(float32(n), 0) })
	return table
}()

// anyCast converts between any two dtypes, slowly, by way of complex128.
func anyCast(to, from backend.DType) kernel {
	return func(r runs) {
		dst, src := &r.operands[0], &r.operands[1]
		for i := range r.n {
			to.Store(dst.bytes, dst.start+i*dst.step, from.Load(src.bytes, src.start+i*src.step))
		}
	}
}

func cast[To, From int64 | float32 | float64](r runs) {
	dst, o, do := open[To](&r.operands[0])
	src, i, di := open[From](&r.operands[1])
	for range r.n {
		dst[o] = To(src[i])
		o, i = o+do, i+di
	}
}

func move[E any](r runs) {
	dst, o, do := open[E](&r.operands[0])
	src, i, di := open[E](&r.operands[1])
	if do == 1 && di == 1 {
		copy(dst[o:o+r.n], src[i:])
		return
	}
	for range r.n {
		dst[o] = src[i]
		o, i = o+do, i+di
	}
}
