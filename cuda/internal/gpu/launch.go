package gpu

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/backend"
)

const blockThreads = 256

// launch queues a kernel that shares count items among its threads.
func (d *Device) launch(k instance, count int, parameters ...any) {
	d.launchBlocks(k, ceilDiv(count, blockThreads), blockThreads, parameters...)
}

func (d *Device) launchBlocks(k instance, blocks, threads int, parameters ...any) {
	d.launchKernel(d.kernel(k), blocks, threads, parameters...)
}

// launchKernel uses no more blocks than keep the card busy; kernels loop over the rest.
func (d *Device) launchKernel(function nv.Handle, blocks, threads int, parameters ...any) {
	words := d.words[:0]
	for _, p := range parameters {
		words = pack(words, p)
	}
	d.words = words
	grid := [3]int{min(blocks, 64*d.Multiprocessors), 1, 1}
	d.retryIfFull(func() error {
		return d.api.Run(function, grid, [3]int{threads, 1, 1}, 0, backend.Slice[byte](words))
	})
}

// threadsFor returns the size of a block that shares count items: whole warps, and few idle.
func threadsFor(count int) int { return min(blockThreads, max(32, powerOfTwo(count))) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// pack appends a parameter in the layout of its namesake in 2-loops.cu.
func pack(words []uint64, parameter any) []uint64 {
	switch p := parameter.(type) {
	case int:
		return append(words, uint64(p))
	case uint64:
		return append(words, p)
	case nv.Ptr:
		return append(words, uint64(p))
	case backend.Part:
		return append(words, uint64(p))
	case float64:
		return append(words, math.Float64bits(p))
	case bool:
		return append(words, pick[uint64](p, 1, 0))
	case scalar:
		return append(words, p[:]...)
	case []uint64:
		return append(words, p...)
	case stack:
		return append(words, uint64(p.first),
			uint64(p.count), uint64(p.m), uint64(p.n),
			uint64(p.step), uint64(p.down), uint64(p.across))
	case *loops:
		return p.pack(words)
	}
	panic("a kernel parameter of an unknown type")
}

// pick is C's conditional operator, except that both values are evaluated.
func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// scalar holds one element of any dtype.
type scalar [2]uint64

func scalarOf(t backend.DType, x complex128) (s scalar) {
	t.Store(backend.Slice[byte](s[:]), 0, x)
	return s
}

// hostScalar returns x where cuBLAS can read it, aligned as double complex needs.
func hostScalar(t backend.DType, x complex128) unsafe.Pointer {
	room := new([4]uint64)
	skip := uintptr(unsafe.Pointer(room)) / 8 % 2 // words up to a multiple of 16 bytes
	s := (*scalar)(room[skip:])
	*s = scalarOf(t, x)
	return unsafe.Pointer(s)
}

// powerOfTwo returns the least power of two that is at least n.
func powerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }
