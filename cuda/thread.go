package cuda

import "github.com/eigenpad/eigenpad/internal/gokernel"

// A notebook does not run these bodies inside a kernel: its compiler knows each function by name.
// The generic ones are declared again for cells, in kernel/internal/symbols/generic.

// Dim is an index or a size along three axes.
type Dim struct {
	_ struct{} // literals must name their fields, so that more can be added

	X, Y, Z int
}

// Thread is the first parameter of a kernel written in Go, and tells the kernel which of the
// threads it is. The fields have the names that they have in CUDA C.
type Thread struct {
	ThreadIdx Dim // the thread's place in its block
	BlockIdx  Dim // the block's place in the grid
	BlockDim  Dim // the threads in a block
	GridDim   Dim // the blocks in the grid

	fibre *fibre
}

// Global returns the thread's index along x in the whole grid.
func (t Thread) Global() int { return t.BlockIdx.X*t.BlockDim.X + t.ThreadIdx.X }

// GlobalXY returns its indices along x and y. Neighbours in a warp differ in x, so x suits a column.
func (t Thread) GlobalXY() (x, y int) { return t.Global(), t.BlockIdx.Y*t.BlockDim.Y + t.ThreadIdx.Y }

// Lane returns its place, from 0 to 31, in its warp: the 32 threads of a block that run in step.
func (t Thread) Lane() int {
	row := t.ThreadIdx.Z*t.BlockDim.Y + t.ThreadIdx.Y
	return (row*t.BlockDim.X + t.ThreadIdx.X) % gokernel.WarpSize
}

// Sync is a barrier. It waits until every thread of the block has reached this same call, after
// which each sees what the others wrote before it.
func (t Thread) Sync() { t.running().pause(gokernel.AtBarrier) }

// number is what the atomic functions and the shuffles work on.
type number interface {
	~int | ~int32 | ~int64 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Shared returns a variable that the threads of a block share, such as a [16][16]float32. Each place
// in the source that calls it has its own variable, which holds rubbish until it is written.
func Shared[T any](t Thread) *T {
	return t.running().shared((*T)(nil), func() any { return new(T) }).(*T)
}

// AtomicAdd adds x to *p in one step, which no other thread of the kernel can come between.
// It returns what *p was before.
func AtomicAdd[T number](p *T, x T) T { return replace(p, *p+x) }

// AtomicMin is AtomicAdd for the lesser of *p and x.
func AtomicMin[T number](p *T, x T) T { return replace(p, min(*p, x)) }

// AtomicMax is AtomicAdd for the greater of *p and x.
func AtomicMax[T number](p *T, x T) T { return replace(p, max(*p, x)) }

// AtomicSwap is AtomicAdd for putting x in the place of *p.
func AtomicSwap[T number](p *T, x T) T { return replace(p, x) }

// AtomicCAS is AtomicSwap, but changes *p only if it has the same bits as expected.
func AtomicCAS[T number](p *T, expected, x T) T {
	if bitsOf(*p) != bitsOf(expected) {
		return *p
	}
	return replace(p, x)
}

// replace needs no lock, because the threads of a simulation take turns.
func replace[T number](p *T, x T) (old T) {
	old, *p = *p, x
	return old
}

// Shuffle returns the x of the thread in another lane of the warp, which is taken modulo 32.
// Every thread of the warp that has not returned must make the same call.
func Shuffle[T number](t Thread, x T, lane int) T {
	return fromBits[T](t.running().shuffle(bitsOf(x), lane&(gokernel.WarpSize-1)))
}

// ShuffleDown is Shuffle from lane t.Lane() + by. If the warp has no such lane, it returns the thread's own x.
func ShuffleDown[T number](t Thread, x T, by int) T {
	lane := t.Lane() + by
	if lane < 0 || lane >= gokernel.WarpSize {
		lane = t.Lane()
	}
	return Shuffle(t, x, lane)
}

// ShuffleUp is ShuffleDown from lane t.Lane() - by.
func ShuffleUp[T number](t Thread, x T, by int) T { return ShuffleDown(t, x, -by) }
