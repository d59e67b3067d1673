package tensor

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// Request is a backend operation with its attributes, which awaits its operands.
// Those are given in the order of the operation's contract, inputs first.
type Request struct {
	Op backend.Op
	backend.Attr
}

// Run performs the request on operands that fit its contract. If any is empty it
// does nothing.
func (r Request) Run(operands ...*Tensor) { raise(r.try(unbatched, operands)) }

// RunBatched is Run with the first batchRank axes of every operand merged into
// the batch axis, which their strides must allow.
func (r Request) RunBatched(batchRank int, operands ...*Tensor) { raise(r.try(batchRank, operands)) }

// Offer is RunBatched for an optional operation that the device has. It reports
// whether the device did the work, and returns its warning if it gave one.
func (r Request) Offer(batchRank int, operands ...*Tensor) (done bool, warning *backend.Error) {
	for _, t := range operands {
		if _, ok := t.batchStep(batchRank); !ok || t.Len() == 0 {
			return false, nil
		}
	}
	switch err := r.dispatch(batchRank, operands); {
	case err == nil:
		return true, nil
	case errors.Is(err, backend.ErrIllConditioned):
		return true, err.(*backend.Error)
	case !errors.Is(err, backend.ErrUnsupported):
		Check(err)
	}
	return false, nil
}

func raise(f *Failure) {
	if f != nil {
		panic(f)
	}
}

// unbatched is the batch rank of operands that keep their axes.
const unbatched = -1

func (r *Request) try(batchRank int, operands []*Tensor) *Failure {
	err := r.dispatch(batchRank, operands)
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*backend.Error](err); ok {
		return r.explain(e, operands[0].shape[:max(batchRank, 0)])
	}
	return &Failure{Err: err}
}

// dispatch is the one place where an operation goes to a backend.
func (r *Request) dispatch(batchRank int, operands []*Tensor) (err error) {
	device := Common(operands...)
	f := callMemories.Get().(*callMemory)
	if empty := f.describe(batchRank, operands); !empty {
		inputs := r.Op.Inputs(r.Fn, len(operands))
		for _, out := range operands[inputs:] {
			out.store.willChange()
		}
		f.call.Op, f.call.Attr = r.Op, r.Attr
		f.call.In, f.call.Out = f.views[:inputs:inputs], f.views[inputs:]
		if o := Observing(); o != nil {
			err = device.runObserved(o, &f.call)
		} else {
			_, err = device.run(&f.call)
		}
	}
	runtime.KeepAlive(operands)
	clear(f.views)
	callMemories.Put(f)
	return err
}

// callMemory is pooled, so that small calls allocate nothing.
type callMemory struct {
	call   backend.Call
	views  []backend.View
	merged []mergedAxes
}

// mergedAxes is the shape and strides of an operand whose batch is one axis.
type mergedAxes struct{ shape, strides [3]int }

var callMemories = sync.Pool{New: func() any { return new(callMemory) }}

// describe makes a view of each operand, and reports whether one is empty.
func (f *callMemory) describe(batchRank int, operands []*Tensor) (empty bool) {
	if len(operands) > cap(f.views) {
		f.views, f.merged = make([]backend.View, len(operands)), make([]mergedAxes, len(operands))
	}
	f.views = f.views[:len(operands)]
	for i, t := range operands {
		v := &f.views[i]
		t.describe(v)
		empty = empty || t.Len() == 0
		if batchRank == unbatched {
			continue
		}
		axes, rank := &f.merged[i], 1+t.Rank()-batchRank
		axes.shape[0] = Count(t.shape[:batchRank])
		axes.strides[0], _ = t.batchStep(batchRank)
		for axis := 1; axis < rank; axis++ {
			own := batchRank + axis - 1
			axes.shape[axis], axes.strides[axis] = t.shape[own], t.strides[own]
		}
		v.Shape, v.Strides = axes.shape[:rank], axes.strides[:rank]
	}
	return empty
}

// batchStep returns the one stride that walks the leading axes, if there is one.
func (t *Tensor) batchStep(batchRank int) (step int, ok bool) {
	count := 1
	for i := batchRank - 1; i >= 0; i-- {
		switch {
		case t.shape[i] == 1:
		case count == 1:
			step = t.strides[i]
		case t.strides[i] != step*count:
			return 0, false
		}
		count *= t.shape[i]
	}
	if count == 1 {
		step = Count(t.shape[batchRank:])
	}
	return step, true
}

// Screen reports NaN or Inf in a part of a stack of matrices and, if tol > 0,
// asymmetry, as backend.OpScreen does.
func (t *Tensor) Screen(part backend.Part, tol float64) *Failure {
	if _, ok := t.batchStep(t.Rank() - 2); !ok {
		t = t.Copy()
	}
	request := Request{backend.OpScreen, backend.Attr{Part: part, Tol: tol}}
	return request.try(t.Rank()-2, []*Tensor{t})
}

// Produced returns t, the result of a public operation, after failing it for
// any NaN or Inf if SetCheckFinite has turned that on.
func (t *Tensor) Produced() *Tensor {
	if !state.checkFinite.Load() || t.dtype.Eps() == 0 {
		return t
	}
	if f := t.As(Field(t.dtype)).Reshape(1, t.Len()).Screen(backend.Whole, 0); f != nil {
		if errors.Is(f.Err, backend.ErrNonFinite) {
			f.Err = fmt.Errorf("%w: produced in %d of %s", backend.ErrNonFinite, f.Info, Plural(t.Len(), "element"))
		}
		panic(f)
	}
	return t
}
