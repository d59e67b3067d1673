package tensor

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// A deferred tensor must have the value that it would have had at once, so its inputs must not
// change before it is computed. Everything that might write to a storage calls willChange first.

// input is a tensor that expressions read.
type input struct {
	tensor *Tensor
	fusion *fusion
	watch  *watch                 // nil for a constant
	saved  atomic.Pointer[Tensor] // a copy, if the storage changed during the fusion
}

// watch lists the leaves that read a storage, until that may have changed. The storage holds the
// list, and not the fusion, so that a long loop in a fused function keeps none of its garbage.
type watch struct {
	mu      sync.Mutex
	changed atomic.Bool
	leaves  []*expression
}

func leafOf(in *input) *expression {
	return &expression{input: in, step: backend.Step{DType: in.tensor.dtype}, inputs: 1}
}

// leaf returns the expression for a tensor that has its elements, or for a constant.
func (f *fusion) leaf(t *Tensor) *expression {
	if t.store == nil {
		return leafOf(&input{tensor: t})
	}
	for {
		w := t.store.watch.Load()
		if w == nil {
			t.store.watch.CompareAndSwap(nil, new(watch))
		} else if e := w.leaf(f, t); e != nil {
			return e
		}
	}
}

// leaf finds or adds a leaf. It returns nil if the watch has ended.
func (w *watch) leaf(f *fusion, t *Tensor) *expression {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.changed.Load() {
		return nil
	}
	// Only the latest are searched, or a loop over the rows of a matrix would take quadratic time.
	older := max(len(w.leaves)-backend.MaxFormulaInputs, 0)
	for _, e := range w.leaves[older:] {
		if e.input.fusion == f && e.input.tensor.sameElements(t) {
			return e
		}
	}
	if len(w.leaves) == cap(w.leaves) {
		w.leaves = slices.DeleteFunc(w.leaves, func(e *expression) bool { return e.input.fusion.closed.Load() })
	}
	view := t.Alias()
	view.fusion = nil
	e := leafOf(&input{tensor: view, fusion: f, watch: w})
	w.leaves = append(w.leaves, e)
	return e
}

// willChange gives each fusion in progress a copy of what its expressions read from the storage.
func (s *storage) willChange() {
	if s.watch.Load() != nil {
		s.endWatch()
	}
}

func (s *storage) endWatch() {
	w := s.watch.Load()
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, e := range w.leaves {
		if in := e.input; !in.fusion.closed.Load() {
			in.saved.Store(in.tensor.Like(s.device, in.tensor.dtype).Assign(in.tensor))
		}
	}
	w.leaves = nil
	w.changed.Store(true)
	s.watch.CompareAndSwap(w, nil)
}

// elements returns a tensor that holds what the input held when it was first read.
func (in *input) elements() *Tensor {
	if saved := in.saved.Load(); saved != nil {
		return saved
	}
	if in.watch != nil && in.watch.changed.Load() && in.fusion.delivered.Load() {
		Fail(ErrArgument, "this array was a step inside a fused function, and its operands may have changed "+
			"since; to keep such an array, Copy it inside the function")
	}
	return in.tensor
}

// isExposed reports whether another package can write to t's memory unseen. Work on it is never deferred.
func (t *Tensor) isExposed() bool { return t.store != nil && (t.store.borrowed || t.store.lent.Load()) }
