package host

import (
	"fmt"
	"slices"
	"sync"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/dylib"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/lanes"
	"github.com/eigenpad/eigenpad/internal/host/openblas"
	"github.com/eigenpad/eigenpad/internal/host/portable"
	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// batcher runs the operations on matrices for one dtype.
type batcher[T dense.Field] struct {
	lib     *openblas.Library // nil on the go device
	ops     *[backend.NumOps]matrixOp[T]
	workers sync.Pool
}

// worker is one goroutine's routines and workspace.
type worker[T dense.Field] struct {
	current   member[T]
	portable  portable.Routines[T]
	native    dense.Routines[T]
	partials  dense.Scratch[T]
	reals     dense.Scratch[float64]
	complexes [3]dense.Scratch[complex128]
}

func newBatcher[T dense.Field](lib *openblas.Library) *batcher[T] {
	b := &batcher[T]{lib: lib, ops: matrixOps[T]()}
	b.workers.New = func() any {
		w := new(worker[T])
		if dylib.Supported && lib != nil {
			w.native = openblas.New[T](lib)
		}
		return w
	}
	return b
}

// extent returns the longest side among a call's matrices, and the rough cost of one
// in nanoseconds.
func extent(c *backend.Call) (side, cost int) {
	rows, columns := c.Out[0].Shape[1], c.Out[0].Shape[2]
	depth := min(rows, columns)
	if len(c.In) > 0 {
		depth = c.In[0].Shape[len(c.In[0].Shape)-1]
	}
	cost = 20 + rows*columns*depth
	if c.Op.Info().Iterates {
		cost *= 10
	}
	return max(rows, columns, depth), cost
}

// libraryGain is roughly how many times faster OpenBLAS is on a large matrix than extent says.
const libraryGain = 20

func (b *batcher[T]) run(c *backend.Call) error {
	if done, err := runInLanes(c); done {
		return err
	}
	if c.Op == backend.OpGemm && multiplySmall[T](c) {
		return nil
	}
	op, batch := &b.ops[c.Op], c.Out[0].Shape[0]
	side, cost := extent(c)
	onlyOurs := c.Jacobi || c.Careful
	libraryIsFaster := side > op.tiny && (side > op.own || !simd.Measured || simd.For[T]() == nil)
	native := b.lib != nil && libraryIsFaster && !onlyOurs
	serial := dense.Serial(batch, cost) || native && side > op.spread
	if dylib.Supported && native {
		b.lib.Enter(float64(batch)*float64(cost)/libraryGain, !serial)
		defer b.lib.Leave()
	}
	if serial {
		if failure := b.runRange(c, native, 0, batch); failure != nil {
			return failure
		}
		return nil
	}
	var first dense.FirstFailure
	dense.Parallel(batch, cost, func(lo, hi int) { first.Note(b.runRange(c, native && !op.spreadInGo, lo, hi)) })
	return first.Err()
}

// runInLanes finds the spectra of small matrices.
func runInLanes(c *backend.Call) (done bool, err error) {
	if !simd.Possible || !lanes.Available(c.Out[0].DType) {
		return false, nil
	}
	batch, m, n := c.Out[0].Shape[0], c.Out[0].Shape[1], c.Out[0].Shape[2]
	switch c.Op {
	case backend.OpEigh:
		if !c.Jacobi && lanes.FitsEigh(c.Out[0].DType, batch, n) {
			return true, lanes.EighInPlace(c)
		}
	case backend.OpSVD:
		thin := !c.Vectors || c.Out[2].Shape[2] == n
		if thin && m <= backend.MaxSmallRows && n <= backend.MaxSmallColumns {
			return lanes.SVD(&backend.Call{In: c.Out[:1], Out: c.Out[1:]}), nil
		}
	}
	return false, nil
}

func (b *batcher[T]) runRange(c *backend.Call, native bool, lo, hi int) (failure *backend.Error) {
	w := b.workers.Get().(*worker[T])
	if c.Op == backend.OpGemm {
		w.multiply(native, c, lo, hi)
	} else {
		failure = w.runEach(b.ops[c.Op].run, native, c, lo, hi)
	}
	b.workers.Put(w) // not deferred: a worker that panicked may be half-way through a call
	return failure
}

// runEach runs an operation on matrices lo to hi-1, as far as the first that fails.
func (w *worker[T]) runEach(run func(*member[T]) int, native bool, c *backend.Call, lo, hi int) *backend.Error {
	m := &w.current
	*m = member[T]{Call: c, Routines: &w.portable, worker: w}
	defer func() { m.Call = nil }() // or an idle worker would keep the operands alive
	if native {
		m.Routines = w.native
	}
	for m.index = lo; m.index < hi; m.index++ {
		switch info := run(m); {
		case info == singularPencil:
			return &backend.Error{Kind: backend.ErrSingular, Batch: m.index}
		case info < 0:
			panic(fmt.Errorf("%w: %v rejected argument %d", backend.ErrInvalid, c.Op, -info))
		case native && c.Op == backend.OpGetrf && hasDenormalPivot(m.out(0), info):
			return &backend.Error{Kind: backend.ErrUnsupported, Batch: m.index}
		case info > 0 && !c.AllowSingular:
			return &backend.Error{Kind: c.Op.Info().Failure, Batch: m.index, Info: info}
		}
	}
	return nil
}

// hasDenormalPivot spots the case in which OpenBLAS's getrf skips a column and
// still reports success. It leaves a denormal, or a zero, on the diagonal.
func hasDenormalPivot[T dense.Field](lu dense.Matrix[T], info int) bool {
	least := 0x1p-1021
	if dense.DTypeOf[T]().Real() == backend.Float32 {
		least = 0x1p-125
	}
	nonzero := func(x T) bool { return x != 0 }
	for k := range min(lu.Rows, lu.Cols) {
		below := lu.Col(k)[k:]
		if dense.Abs1(below[0]) < least && (info == 0 || slices.ContainsFunc(below, nonzero)) {
			return true
		}
	}
	return false
}
