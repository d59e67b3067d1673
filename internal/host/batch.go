package host

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/openblas"
	"github.com/eigenpad/eigenpad/internal/host/portable"
)

// threadedSize is the order above which OpenBLAS spreads one matrix over the
// cores. Up to it, we spread the batch.
const threadedSize = 64

// matrixOps gives, for each operation on matrices, the largest dimension at
// which plain Go beats a call into OpenBLAS, and what a positive info means.
var matrixOps = [backend.NumOps]struct {
	tiny    int
	failure error
}{
	backend.OpGemm:  {tiny: 5},
	backend.OpTrsm:  {tiny: 8},
	backend.OpGetrf: {8, backend.ErrSingular},
	backend.OpGetrs: {tiny: 8},
	backend.OpPotrf: {8, backend.ErrNotPositive},
	backend.OpSytrf: {8, backend.ErrSingular},
	backend.OpSytrs: {tiny: 8},
	backend.OpGeqrf: {tiny: 8},
	backend.OpOrgqr: {tiny: 8},
	backend.OpOrmqr: {tiny: 8},
	backend.OpEigh:  {8, backend.ErrNoConvergence},
	backend.OpSVD:   {0, backend.ErrNoConvergence},
	backend.OpEig:   {0, backend.ErrNoConvergence},
}

// batcher runs the operations on matrices for one dtype.
type batcher[T dense.Field] struct {
	lib     *openblas.Library // nil on the go device
	workers sync.Pool
}

// worker is one goroutine's routines and workspace.
type worker[T dense.Field] struct {
	portable  portable.Routines[T]
	native    dense.Routines[T]
	reals     dense.Scratch[float64]
	complexes [3]dense.Scratch[complex128]
}

func newBatcher[T dense.Field](lib *openblas.Library) *batcher[T] {
	b := &batcher[T]{lib: lib}
	b.workers.New = func() any {
		w := new(worker[T])
		if lib != nil {
			w.native = openblas.New[T](lib)
		}
		return w
	}
	return b
}

func (b *batcher[T]) run(c *backend.Call) error {
	shape := c.Out[0].Shape
	batch, depth := shape[0], min(shape[1], shape[2])
	if len(c.In) > 0 {
		depth = c.In[0].Shape[len(c.In[0].Shape)-1]
	}
	size, cost := max(shape[1], shape[2], depth), 20+shape[1]*shape[2]*depth
	if c.Op >= backend.OpEigh {
		cost *= 10
	}
	native := b.lib != nil && size > matrixOps[c.Op].tiny && !c.Jacobi
	if dense.Serial(batch, cost) || native && size > threadedSize {
		if failure := b.runRange(c, native, 0, batch); failure != nil {
			return failure
		}
		return nil
	}
	var (
		lock  sync.Mutex
		first *backend.Error
	)
	dense.Parallel(batch, cost, func(lo, hi int) {
		failure := b.runRange(c, native, lo, hi)
		lock.Lock()
		defer lock.Unlock()
		if failure != nil && (first == nil || failure.Batch < first.Batch) {
			first = failure
		}
	})
	if first != nil {
		return first
	}
	return nil
}

func (b *batcher[T]) runRange(c *backend.Call, native bool, lo, hi int) (failure *backend.Error) {
	w := b.workers.Get().(*worker[T])
	var routines dense.Routines[T] = &w.portable
	if native {
		routines = w.native
	}
	for i := lo; i < hi && failure == nil; i++ {
		switch info := w.runOne(routines, c, i); {
		case info < 0:
			panic(fmt.Errorf("%w: %v rejected argument %d", backend.ErrInvalid, c.Op, -info))
		case info > 0 && !c.AllowSingular:
			failure = &backend.Error{Kind: matrixOps[c.Op].failure, Batch: i, Info: info}
		}
	}
	b.workers.Put(w) // not deferred: a worker that panicked may be half-way through a call
	return failure
}

// runOne does the work of c for matrix i, and returns LAPACK's info.
func (w *worker[T]) runOne(r dense.Routines[T], c *backend.Call, i int) (info int) {
	if c.Op == backend.OpGemm {
		multiply(r, c, i)
		return 0
	}
	a := matrix[T](&c.Out[0], i)
	form := dense.Triangle{Upper: c.Part == backend.Upper, Adjoint: c.Adjoint, Unit: c.Unit}
	switch c.Op {
	case backend.OpTrsm:
		r.Trsm(matrix[T](&c.In[0], i), form, a)
	case backend.OpTbsv:
		r.Tbsv(matrix[T](&c.In[0], i), form, a.Data)
	case backend.OpGetrf:
		info = r.Getrf(a, list[int64](&c.Out[1], i))
	case backend.OpGetrs:
		r.Getrs(matrix[T](&c.In[0], i), list[int64](&c.In[1], i), c.Adjoint, a)
	case backend.OpPotrf:
		info = r.Potrf(a)
	case backend.OpSytrf:
		info = r.Sytrf(a, list[int64](&c.Out[1], i))
	case backend.OpSytrs:
		r.Sytrs(matrix[T](&c.In[0], i), list[int64](&c.In[1], i), a)
	case backend.OpGeqrf:
		r.Geqrf(a, list[T](&c.Out[1], i))
	case backend.OpOrgqr:
		r.Orgqr(a, list[T](&c.In[0], i))
	case backend.OpOrmqr:
		r.Ormqr(a, list[T](&c.In[0], i), c.Adjoint, matrix[T](&c.Out[1], i))
	case backend.OpEigh, backend.OpSVD:
		info = w.realSpectrum(r, c, a, i)
	case backend.OpEig:
		info = w.eig(r, c, a, i)
	}
	return info
}

func multiply[T dense.Field](r dense.Routines[T], c *backend.Call, i int) {
	a, _ := factor[T](&c.In[0], i)
	b, _ := factor[T](&c.In[1], i)
	out, rowMajor := factor[T](&c.Out[0], i)
	if rowMajor {
		a, b, out = b.Transposed(), a.Transposed(), out.Transposed()
	}
	r.Gemm(dense.Narrow[T](c.Alpha), a, b, dense.Narrow[T](c.Beta),
		dense.Matrix[T]{Data: out.Data, Rows: out.Rows, Cols: out.Cols, Ld: out.ColStep})
}

func (w *worker[T]) realSpectrum(r dense.Routines[T], c *backend.Call, a dense.Matrix[T], i int) (info int) {
	out := &c.Out[1]
	values := w.reals.Take(a.Cols)
	switch {
	case c.Op == backend.OpSVD && c.Vectors:
		info = r.SVD(a, values, matrix[T](&c.Out[2], i), matrix[T](&c.Out[3], i))
	case c.Op == backend.OpSVD:
		info = r.SVD(a, values, dense.Matrix[T]{}, dense.Matrix[T]{})
	case c.Jacobi:
		info = w.portable.Jacobi(a, values, c.Vectors, cmp.Or(c.Tol, out.DType.Eps()), c.Sweeps)
	default:
		info = r.Eigh(a, values, c.Vectors)
	}
	bytes := bytesOf(out)
	for k, x := range values {
		out.DType.Store(bytes, out.Offset+i*len(values)+k, complex(x, 0))
	}
	return info
}

func (w *worker[T]) eig(r dense.Routines[T], c *backend.Call, a dense.Matrix[T], i int) int {
	n := a.Cols
	var results [3]dense.Matrix[complex128]
	for k, out := range c.Out[1:] {
		size := out.Len() / out.Shape[0]
		results[k] = dense.Packed(w.complexes[k].Take(size), n, size/n)
	}
	info := r.Eig(a, results[0].Data, results[1], results[2])
	for k := range c.Out[1:] {
		out := &c.Out[1+k]
		bytes := bytesOf(out)
		for j, z := range results[k].Data {
			out.DType.Store(bytes, out.Offset+i*len(results[k].Data)+j, z)
		}
	}
	return info
}

// matrix returns matrix i of a packed view.
func matrix[T dense.Field](v *backend.View, i int) dense.Matrix[T] {
	m, n := v.Shape[1], v.Shape[2]
	return dense.Packed(elements[T](v)[v.Offset+i*m*n:], m, n)
}

// list returns row i of a contiguous view.
func list[E any](v *backend.View, i int) []E {
	return elements[E](v)[v.Offset+i*v.Shape[1]:][:v.Shape[1]]
}

func factor[T dense.Field](v *backend.View, i int) (f dense.Factor[T], rowMajor bool) {
	ld, rowMajor, _ := v.Layout()
	f = dense.Factor[T]{Data: elements[T](v)[v.Offset+i*v.Strides[0]:], Rows: v.Shape[1], Cols: v.Shape[2], RowStep: 1, ColStep: ld}
	if rowMajor {
		f.RowStep, f.ColStep = ld, 1
	}
	return f, rowMajor
}
