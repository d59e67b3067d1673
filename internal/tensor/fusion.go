package tensor

import (
	"slices"
	"sync/atomic"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// Fusion works by putting off elementwise work. The function that is being fused runs at every
// call, on views of its arguments that belong to a fusion. An elementwise function of such a
// tensor returns a deferred one, which has an expression in place of memory. The expression is
// computed, in one pass, as soon as anything needs its elements. So a function that looks at a
// value gets the true one, and nothing is remembered from one call to the next.
//
// deferred.go computes the expressions, and watch.go keeps their inputs from changing meanwhile.

// fusion is one call of a fused function.
type fusion struct {
	closed    atomic.Bool // the function has returned
	delivered atomic.Bool // and its result has been computed
}

// expression is a step with operands, or else a leaf, which has an input.
type expression struct {
	input *input

	step     backend.Step // without its Operands; of a leaf, only the DType
	operands []*expression
	costly   bool // it has a step that is worth computing only once

	steps, inputs int // how many a formula for it needs, at most
}

// Fused calls f with its elementwise work deferred, and returns what deliver makes of the result,
// which may still be deferred. If f is called by another fused function, it joins that one's fusion.
func Fused(f func([]*Tensor) *Tensor, args []*Tensor, deliver func(*Tensor) *Tensor) *Tensor {
	if outer := openFusion(args...); outer != nil {
		return deliver(f(outer.adopt(args)))
	}
	own := new(fusion)
	defer own.delivered.Store(true)
	defer own.closed.Store(true) // even if f panics
	result := f(own.adopt(args))
	own.closed.Store(true)
	result = deliver(result)
	result.ready()
	return result
}

// adopt returns views that belong to the fusion.
func (f *fusion) adopt(tensors []*Tensor) []*Tensor {
	views := make([]*Tensor, len(tensors))
	for i, t := range tensors {
		views[i] = t.Alias().TagLike(t)
		views[i].fusion = f
	}
	return views
}

func (t *Tensor) openFusion() *fusion {
	if t.fusion == nil || t.fusion.closed.Load() {
		return nil
	}
	return t.fusion
}

// openFusion returns the fusion of the first tensor that is in one.
func openFusion(tensors ...*Tensor) *fusion {
	for _, t := range tensors {
		if f := t.openFusion(); f != nil {
			return f
		}
	}
	return nil
}

// fuses reports whether a device can have the function in a formula.
func (d *Device) fuses(fn backend.Fn) bool {
	return d.host || d.backend.Has(backend.OpFuse, backend.Attr{Fn: fn}, backend.Float64)
}

// deferMap returns fn of the operands, computed in d, as a deferred tensor. It returns nil if
// the work must be done now.
func (f *fusion) deferMap(fn backend.Fn, given, d DType, shape []int, operands []*Tensor) *Tensor {
	device := Common(operands...)
	if !device.fuses(fn) || Count(shape) == 0 || slices.ContainsFunc(operands, (*Tensor).isExposed) {
		return nil
	}
	if fn == backend.Pow && !d.IsComplex() && operands[1].store == nil && operands[1].Value() == 2 {
		fn, operands = backend.Mul, []*Tensor{operands[0], operands[0]}
	}
	for {
		inputs := make([]*expression, len(operands))
		for i, t := range operands {
			if t.store == nil {
				t = t.asOperand(fn, i, given, d)
			}
			inputs[i] = f.expressionOf(t, shape).as(fn.Operand(i, d))
		}
		e := apply(backend.Step{Fn: fn, DType: fn.Result(d)}, inputs...)
		if e.fits() {
			return f.deferred(e, device, shape, operands...)
		}
		byLength := func(a, b *Tensor) int { return a.deferredSteps() - b.deferredSteps() }
		slices.MaxFunc(operands, byLength).ready() // which makes the longest a leaf
	}
}

// deferCast is deferMap for a change of dtype.
func (f *fusion) deferCast(t *Tensor, d DType) *Tensor {
	if !t.Device().fuses(backend.Add) || t.Len() == 0 || t.isExposed() {
		return nil
	}
	e := f.expressionOf(t, t.shape).as(d)
	if !e.fits() {
		return nil
	}
	return f.deferred(e, t.Device(), t.shape, t)
}

// deferred returns the tensor of an expression, laid out by columns if an operand of its shape is.
func (f *fusion) deferred(e *expression, device *Device, shape []int, operands ...*Tensor) *Tensor {
	var t *Tensor
	byColumns := func(u *Tensor) bool { return u.byColumns() && slices.Equal(u.shape, shape) }
	if r := len(shape); slices.ContainsFunc(operands, byColumns) {
		t, _ = layout(e.dtype(), shape[:r-2], shape[r-1], shape[r-2])
		t.swapLast()
	} else {
		t, _ = layout(e.dtype(), shape)
	}
	t.store, t.fusion = &storage{device: device}, f
	t.store.deferral.Store(&deferral{expression: e, fusion: f, whole: t.geometry()})
	return t
}

// expressionOf returns t as a part of an expression of the given shape. A deferred tensor is
// computed first if t is only some view of it, or if broadcasting would repeat costly work.
func (f *fusion) expressionOf(t *Tensor, shape []int) *expression {
	if d := t.wholeDeferral(); d != nil && d.fusion == f {
		if !d.expression.costly || t.Len() == Count(shape) {
			return d.expression
		}
	}
	if t.store != nil {
		t.ready()
	}
	return f.leaf(t)
}

func apply(step backend.Step, operands ...*expression) *expression {
	e := &expression{step: step, operands: operands, steps: 1, costly: !step.Cast && step.Fn.Costly()}
	for _, operand := range operands {
		e.steps += operand.steps
		e.inputs += operand.inputs
		e.costly = e.costly || operand.costly
	}
	if !e.fits() { // a part that is used twice has been counted twice
		var p program
		p.add(e)
		e.steps, e.inputs = len(p.steps), len(p.leaves)
	}
	return e
}

// fits reports whether a formula can hold the expression, and a cast of its result.
func (e *expression) fits() bool {
	return e.steps < backend.MaxFormulaSteps && e.inputs <= backend.MaxFormulaInputs
}

func (e *expression) isLeaf() bool { return e.input != nil }

func (e *expression) dtype() DType { return e.step.DType }

func (e *expression) as(d DType) *expression {
	if e.dtype() == d {
		return e
	}
	return apply(backend.Step{Cast: true, DType: d}, e)
}
