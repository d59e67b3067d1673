package tensor

import (
	"slices"
	"sync"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// deferral is what a storage has in place of memory, until its elements are needed.
type deferral struct {
	expression *expression
	fusion     *fusion
	whole      backend.View // the layout of the expression's values in the storage
	computing  sync.Mutex
}

// wholeDeferral returns t's deferral, unless it has none or is some other view of that storage.
func (t *Tensor) wholeDeferral() *deferral {
	if t.store == nil || t.store.freed.Load() {
		return nil
	}
	d := t.store.deferral.Load()
	if d == nil || d.whole.DType != t.dtype || t.offset != 0 {
		return nil
	}
	if !slices.Equal(d.whole.Shape, t.shape) || !slices.Equal(d.whole.Strides, t.strides) {
		return nil
	}
	return d
}

func (t *Tensor) isDeferred() bool { return t.store != nil && t.store.deferral.Load() != nil }

// deferredSteps is the length of the work that computing t now would take out of a formula.
func (t *Tensor) deferredSteps() int {
	if d := t.wholeDeferral(); d != nil {
		return d.expression.steps
	}
	return 0
}

// compute gives a deferred storage its memory and its elements.
func (s *storage) compute() {
	d := s.deferral.Load()
	if d == nil {
		return
	}
	d.computing.Lock()
	defer d.computing.Unlock()
	if s.deferral.Load() == nil || s.freed.Load() {
		return
	}
	out := header(s.device.allocate(d.whole.Len()*d.whole.DType.Size()), d.whole.DType, len(d.whole.Shape))
	copy(out.shape, d.whole.Shape)
	copy(out.strides, d.whole.Strides)
	formula, inputs := d.program(d.expression)
	Request{backend.OpFuse, backend.Attr{Formula: formula}}.Run(append(inputs, out)...)
	s.buffer, s.owner = out.store.buffer, out.store
	s.deferral.Store(nil)
}

// assignTo computes the expression straight into dst, and reports whether it could. It cannot if
// dst shares memory with an input, unless the two are the very same view.
func (d *deferral) assignTo(dst *Tensor) bool {
	if !slices.Equal(dst.shape, d.whole.Shape) {
		return false
	}
	formula, inputs := d.program(d.expression.as(dst.dtype))
	for _, in := range inputs {
		if in.Overlaps(dst) && !in.sameElements(dst) {
			return false
		}
	}
	Request{backend.OpFuse, backend.Attr{Formula: formula}}.Run(append(inputs, dst)...)
	return true
}

// reduceDeferred folds the axes of a deferred tensor as its elements are computed. It returns nil if it cannot.
func (t *Tensor) reduceDeferred(fn backend.Fn, axes []int) *Tensor {
	d := t.wholeDeferral()
	if _, merges := fn.Merger(); d == nil || !merges || len(axes) == 0 || !t.Device().fuses(fn) {
		return nil
	}
	formula, inputs := d.program(d.expression)
	for i, in := range inputs {
		inputs[i] = in.MoveLast(axes...)
	}
	out := Empty(t.Device(), fn.Result(t.dtype), inputs[0].shape[:t.Rank()-len(axes)])
	Request{backend.OpFuse, backend.Attr{Formula: formula, Fn: fn, Axis: len(axes)}}.Run(append(inputs, out)...)
	return out
}

// program returns the formula of an expression, and its inputs broadcast to the deferral's shape.
func (d *deferral) program(e *expression) (backend.Formula, []*Tensor) {
	var p program
	p.add(e)
	steps := make([]backend.Step, len(p.steps))
	for i, s := range p.steps {
		steps[i] = s.step
		steps[i].Operands = make([]int, len(s.operands))
		for k, operand := range s.operands {
			steps[i].Operands[k] = p.number(operand)
		}
	}
	inputs := make([]*Tensor, len(p.leaves), len(p.leaves)+1)
	for i, leaf := range p.leaves {
		inputs[i] = leaf.input.elements().Expand(d.whole.Shape)
	}
	return backend.FormulaOf(steps), inputs
}

// program lists each part of an expression once, with the operands of a step before it.
type program struct{ leaves, steps []*expression }

func (p *program) add(e *expression) {
	switch {
	case e.isLeaf() && !slices.Contains(p.leaves, e):
		p.leaves = append(p.leaves, e)
	case !e.isLeaf() && !slices.Contains(p.steps, e):
		for _, operand := range e.operands {
			p.add(operand)
		}
		p.steps = append(p.steps, e)
	}
}

// number is what a formula calls a part.
func (p *program) number(e *expression) int {
	if e.isLeaf() {
		return slices.Index(p.leaves, e)
	}
	return len(p.leaves) + slices.Index(p.steps, e)
}
