package tensor

import (
	"slices"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// identities holds the results of reducing nothing.
var identities = map[backend.Fn]int{
	backend.Sum: 0, backend.Prod: 1, backend.SumAbs: 0, backend.MaxAbs: 0, backend.Norm2: 0,
}

// Reduce folds the given axes away with fn.
func (t *Tensor) Reduce(fn backend.Fn, axes ...int) *Tensor {
	in := t.As(computedIn(fn, t.dtype))
	out := in.reduceDeferred(fn, axes)
	if out == nil {
		out = in.reduceStored(fn, axes)
	}
	out.fusion = t.openFusion()
	return out.Restore(t.dtype)
}

// reduceStored is Reduce in t's own dtype, from its memory.
func (t *Tensor) reduceStored(fn backend.Fn, axes []int) *Tensor {
	in := t
	kept := t.Rank() - len(axes)
	// A backend reduces the last axis, so the axes are merged there.
	if len(axes) != 1 || t.Axis(axes[0]) != kept {
		axes = t.Axes(axes)
		slices.Sort(axes)
		if backend.Fns[fn].Yield != backend.YieldIndex {
			// Any order will do, and memory's needs no copy.
			slices.SortStableFunc(axes, func(a, b int) int { return in.strides[b] - in.strides[a] })
		}
		in = in.MoveLast(axes...)
		in = in.Reshape(With(in.shape[:kept], Count(in.shape[kept:]))...)
	}
	out := Empty(t.Device(), fn.Result(in.dtype), in.shape[:kept])
	if in.shape[kept] == 0 {
		identity, ok := identities[fn]
		if !ok {
			Fail(ErrShape, "an empty axis has no %v", fn)
		}
		out.Assign(Scalar(identity))
	}
	Request{backend.OpReduce, backend.Attr{Fn: fn}}.Run(in, out)
	return out
}

// AllAxes returns 0, 1, ..., Rank-1.
func (t *Tensor) AllAxes() []int {
	axes := make([]int, t.Rank())
	for i := range axes {
		axes[i] = i
	}
	return axes
}

// Fold reduces every axis.
func (t *Tensor) Fold(fn backend.Fn) *Tensor { return t.Reduce(fn, t.AllAxes()...) }

// All reports whether no element of a Bool tensor is false.
func (t *Tensor) All() bool { return t.Len() == 0 || t.Fold(backend.Min).At() != 0 }

// Norm1 returns each matrix's largest column sum of moduli.
func (t *Tensor) Norm1() *Tensor { return t.Reduce(backend.SumAbs, -2).Reduce(backend.MaxAbs, -1) }
