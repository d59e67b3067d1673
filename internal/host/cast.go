package host

import "github.com/eigenpad/eigenpad/internal/backend"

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
	table[backend.Float64][backend.Int64] = cast[float64, int64]
	// Going through float64 would round a large integer twice.
	table[backend.Float32][backend.Int64] = cast[float32, int64]
	table[backend.Complex64][backend.Int64] = unary(func(n int64) complex64 { return complex(float32(n), 0) })
	return table
}()

func anyCast(to, from backend.DType) kernel {
	return func(r runs) {
		dst, src := &r.lanes[0], &r.lanes[1]
		for i := range r.n {
			to.Store(dst.bytes, dst.start+i*dst.step, from.Load(src.bytes, src.start+i*src.step))
		}
	}
}

func cast[To, From int64 | float32 | float64](r runs) {
	dst, o, do := open[To](&r.lanes[0])
	src, i, di := open[From](&r.lanes[1])
	for range r.n {
		dst[o] = To(src[i])
		o, i = o+do, i+di
	}
}

func move[E any](r runs) {
	dst, o, do := open[E](&r.lanes[0])
	src, i, di := open[E](&r.lanes[1])
	if do == 1 && di == 1 {
		copy(dst[o:o+r.n], src[i:])
		return
	}
	for range r.n {
		dst[o] = src[i]
		o, i = o+do, i+di
	}
}
