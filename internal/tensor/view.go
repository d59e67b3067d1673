package tensor

import (
	"slices"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/memory"
)

// derive returns a view of t's storage, with its shape and strides to be filled in.
func (t *Tensor) derive(rank int) *Tensor {
	v := header(t.store, t.dtype, rank)
	v.offset, v.constant, v.fusion = t.offset, t.constant, t.fusion
	return v
}

// fill copies first and then last into dst, with a gap of some places between them.
func fill(dst, first []int, gap int, last []int) {
	copy(dst, first)
	copy(dst[len(first)+gap:], last)
}

// Alias returns another view of the same elements, with no role.
func (t *Tensor) Alias() *Tensor {
	v := t.derive(t.Rank())
	copy(v.shape, t.shape)
	copy(v.strides, t.strides)
	return v
}

func (t *Tensor) swapLast() *Tensor {
	r := t.Rank()
	t.shape[r-2], t.shape[r-1] = t.shape[r-1], t.shape[r-2]
	t.strides[r-2], t.strides[r-1] = t.strides[r-1], t.strides[r-2]
	return t
}

// T swaps the last two axes, if there are two.
func (t *Tensor) T() *Tensor {
	if t.Rank() < 2 {
		return t.Alias()
	}
	return t.Alias().swapLast()
}

// H is the conjugate transpose: a view if t is real.
func (t *Tensor) H() *Tensor { return t.Conj().T() }

// Permute puts axis axes[i] in place i.
func (t *Tensor) Permute(axes ...int) *Tensor {
	if len(axes) != t.Rank() {
		Fail(ErrShape, "%v is no order of %d axes", axes, t.Rank())
	}
	v := t.derive(t.Rank())
	for i, axis := range t.Axes(axes) {
		v.shape[i], v.strides[i] = t.shape[axis], t.strides[axis]
	}
	return v
}

// Reversed reverses the order of the axes.
func (t *Tensor) Reversed() *Tensor {
	v := t.Alias()
	slices.Reverse(v.shape)
	slices.Reverse(v.strides)
	return v
}

// MoveLast moves the given axes to the end, in the given order.
func (t *Tensor) MoveLast(axes ...int) *Tensor {
	axes = t.Axes(axes)
	order := make([]int, 0, t.Rank())
	for axis := range t.Rank() {
		if !slices.Contains(axes, axis) {
			order = append(order, axis)
		}
	}
	return t.Permute(append(order, axes...)...)
}

// Stride keeps n places of an axis, from start, step apart. The caller has checked them.
func (t *Tensor) Stride(axis, start, n, step int) *Tensor {
	v, axis := t.Alias(), t.Axis(axis)
	if n > 0 {
		v.offset += start * v.strides[axis]
	}
	if n > 1 {
		v.strides[axis] *= step
	}
	v.shape[axis] = n
	return v
}

// Narrow keeps places [lo, hi) of an axis. The caller has checked them.
func (t *Tensor) Narrow(axis, lo, hi int) *Tensor { return t.Stride(axis, lo, hi-lo, 1) }

// Position checks index i on an axis, and counts a negative one from the end.
func (t *Tensor) Position(axis, i int) int {
	n := t.shape[axis]
	if i < -n || i >= n {
		Fail(ErrIndex, "%d on axis %d, whose length is %d", i, axis, n)
	}
	if i < 0 {
		i += n
	}
	return i
}

// Select fixes an axis at i, and drops it.
func (t *Tensor) Select(axis, i int) *Tensor {
	axis = t.Axis(axis)
	v := t.derive(t.Rank() - 1)
	v.offset += t.Position(axis, i) * t.strides[axis]
	fill(v.shape, t.shape[:axis], 0, t.shape[axis+1:])
	fill(v.strides, t.strides[:axis], 0, t.strides[axis+1:])
	if axis < t.Rank()-t.role.Rank() {
		v.TagLike(t)
	}
	return v
}

// Insert adds an axis of length 1, to be that axis of the result.
func (t *Tensor) Insert(axis int) *Tensor {
	v := t.derive(t.Rank() + 1)
	axis = v.Axis(axis)
	fill(v.shape, t.shape[:axis], 1, t.shape[axis:])
	fill(v.strides, t.strides[:axis], 1, t.strides[axis:])
	v.shape[axis] = 1
	return v
}

// Diagonal replaces the last two axes by the elements with j-i = k.
func (t *Tensor) Diagonal(k int) *Tensor {
	batch, m, n := t.Matrices()
	k = min(max(k, -m), n)
	i, j := max(-k, 0), max(k, 0) // the first element
	r := len(batch)
	v := t.derive(r + 1)
	copy(v.shape, batch)
	copy(v.strides, t.strides)
	v.shape[r], v.strides[r] = min(m-i, n-j), t.strides[r]+t.strides[r+1]
	if v.shape[r] > 0 {
		v.offset += i*t.strides[r] + j*t.strides[r+1]
	}
	return v
}

// Real is a view of the real parts.
func (t *Tensor) Real() *Tensor {
	v := t.Alias()
	if t.dtype.IsComplex() {
		v.dtype, v.offset = t.dtype.Real(), 2*t.offset
		for i := range v.strides {
			v.strides[i] *= 2
		}
	}
	return v
}

// Imag is a view of the imaginary parts, or new zeros if t is real.
func (t *Tensor) Imag() *Tensor {
	if !t.dtype.IsComplex() {
		return Zeros(t.Device(), t.dtype, t.shape)
	}
	v := t.Real()
	v.offset++
	return v
}

// Parts is a real view with one more axis: the one or two parts of each element.
func (t *Tensor) Parts() *Tensor {
	v := t.Real().Insert(-1)
	v.shape[t.Rank()], v.strides[t.Rank()] = t.dtype.Size()/v.dtype.Size(), 1
	return v
}

// Broadcast returns the shape that two shapes broadcast to, which may be one of them.
func Broadcast(a, b []int) []int {
	if len(a) < len(b) {
		a, b = b, a
	}
	lead := len(a) - len(b)
	out, owned := a, false
	for i, n := range b {
		switch have := a[lead+i]; {
		case n == have, n == 1:
		case have == 1:
			if !owned {
				out, owned = slices.Clone(a), true
			}
			out[lead+i] = n
		default:
			Fail(ErrShape, "%s and %s do not broadcast", backend.FormatShape(a), backend.FormatShape(b))
		}
	}
	return out
}

// Expand broadcasts t to the shape batch + last. It may return t.
func (t *Tensor) Expand(batch []int, last ...int) *Tensor {
	rank := len(batch) + len(last)
	if rank == t.Rank() && slices.Equal(t.shape[:len(batch)], batch) && slices.Equal(t.shape[len(batch):], last) {
		return t
	}
	v := t.derive(rank)
	fill(v.shape, batch, 0, last)
	lead := rank - t.Rank()
	fits := lead >= 0 && (rank == 0 || slices.Min(v.shape) >= 0)
	for i := 0; fits && i < t.Rank(); i++ {
		if t.shape[i] == v.shape[lead+i] {
			v.strides[lead+i] = t.strides[i]
		} else {
			fits = t.shape[i] == 1
		}
	}
	if !fits {
		Fail(ErrShape, "%s does not broadcast to %s", backend.FormatShape(t.shape), backend.FormatShape(v.shape))
	}
	_, err := memory.Size(v.dtype, v.shape)
	Check(err)
	return v
}

// Reshape gives the elements, in C order, another shape: as a view if
// the strides allow, and otherwise as a copy.
func (t *Tensor) Reshape(shape ...int) *Tensor {
	v, _ := layout(t.dtype, shape)
	if v.Len() != t.Len() {
		Fail(ErrShape, "%s do not fill shape %s", Plural(t.Len(), "element"), backend.FormatShape(v.shape))
	}
	if !t.IsContiguous() && !t.restride(v) {
		return t.Copy().Reshape(shape...)
	}
	v.store, v.offset, v.fusion = t.store, t.offset, t.fusion
	return v
}

// restride finds strides under which v's shape visits t's elements in order.
func (t *Tensor) restride(v *Tensor) bool {
	old := t.Rank()    // the axes of t from here on have been used
	step, left := 1, 1 // left places remain in the current run of t, step apart
	for axis := v.Rank() - 1; axis >= 0; axis-- {
		n := v.shape[axis]
		for left%n != 0 {
			old--
			switch {
			case t.shape[old] == 1:
			case left == 1:
				step = t.strides[old]
			case t.strides[old] != step*left:
				return false
			}
			left *= t.shape[old]
		}
		v.strides[axis] = step
		step, left = step*n, left/n
	}
	return true
}

// With returns batch + last as a new shape.
func With(batch []int, last ...int) []int { return slices.Concat(batch, last) }
