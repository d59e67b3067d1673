package tensor

import (
	"runtime"
	"slices"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// Assign sets t's elements from src, which is broadcast and converted, and may
// overlap t. It returns t.
func (t *Tensor) Assign(src *Tensor) *Tensor {
	t.Writable()
	if d := src.wholeDeferral(); d != nil && !t.Shares(src) && d.assignTo(t) {
		return t
	}
	apart := src.Apart(t)
	Request{Op: backend.OpCopy}.Run(apart.Expand(t.shape), t)
	apart.FreeIfCopy(src)
	return t
}

// Receives fails unless t can be given a result of this dtype and shape.
func (t *Tensor) Receives(d DType, shape []int) {
	if !slices.Equal(t.shape, shape) {
		Fail(ErrShape, "the result has shape %s, and the array for it has %s",
			backend.FormatShape(shape), backend.FormatShape(t.shape))
	}
	if !Holds(t.dtype, d) {
		Fail(ErrDType, "the result is %v, which the %v array for it cannot hold", d, t.dtype)
	}
}

// Writable prepares for a write. It refuses a broadcast view, whose elements
// share memory, and drops the labels.
func (t *Tensor) Writable() {
	for i, n := range t.shape {
		if n > 1 && t.strides[i] == 0 {
			Fail(ErrArgument, "a broadcast view cannot be written to; Copy it first")
		}
	}
	if t.role != NoRole || t.emulated != backend.FullPrecision {
		t.role, t.emulated = NoRole, backend.FullPrecision
	}
}

// Overlaps reports whether t and u may share memory.
func (t *Tensor) Overlaps(u *Tensor) bool {
	if t.store == nil || u.store == nil {
		return false
	}
	if t.store != u.store && (t.isDeferred() || u.isDeferred()) {
		return false // its memory will be new
	}
	shift, related := t.store.distance(u.store)
	if !related || t.Len() == 0 || u.Len() == 0 {
		return false
	}
	loT, hiT := t.byteSpan()
	loU, hiU := u.byteSpan()
	return loT < shift+hiU && shift+loU < hiT
}

// Shares reports whether t and u are views of one storage.
func (t *Tensor) Shares(u *Tensor) bool { return t.store == u.store }

// Apart returns t, or a copy if writing to dst might change it.
func (t *Tensor) Apart(dst *Tensor) *Tensor {
	if t.Overlaps(dst) {
		return t.Copy()
	}
	return t
}

// Copy returns a copy in C order.
func (t *Tensor) Copy() *Tensor { return Empty(t.Device(), t.dtype, t.shape).Assign(t) }

// Pack returns a packed copy of a stack of matrices, broadcast to a batch.
func (t *Tensor) Pack(dev *Device, d DType, batch []int) *Tensor {
	_, m, n := t.Matrices()
	return Packed(dev, d, batch, m, n).Assign(t)
}

// Contiguous returns t if it is in C order with no gaps, or else a copy.
func (t *Tensor) Contiguous() *Tensor {
	if t.IsContiguous() {
		return t
	}
	return t.Copy()
}

// byColumns reports whether t's matrices lie column after column.
func (t *Tensor) byColumns() bool {
	r := t.Rank()
	if r < 2 || t.shape[r-2] <= 1 || t.shape[r-1] <= 1 {
		return false
	}
	return t.strides[r-2] == 1 && t.strides[r-1] > 1
}

// Like returns an empty tensor of t's shape, laid out to be walked along with t.
func (t *Tensor) Like(dev *Device, d DType) *Tensor {
	if t.byColumns() {
		batch, m, n := t.Matrices()
		return Packed(dev, d, batch, m, n)
	}
	return Empty(dev, d, t.shape)
}

// As returns t in dtype d, which may be t itself.
func (t *Tensor) As(d DType) *Tensor {
	switch {
	case t.dtype == d:
		return t
	case t.store == nil:
		c := header(nil, d, 0)
		d.Store(backend.Slice[byte](c.constant[:]), 0, t.Value())
		return c
	}
	if f := t.openFusion(); f != nil {
		if deferred := f.deferCast(t, d); deferred != nil {
			return deferred
		}
	}
	return t.Like(t.Device(), d).Assign(t)
}

// On returns t on a device, which may be t itself.
func (t *Tensor) On(dev *Device) *Tensor {
	switch from := t.Device(); {
	case from == dev:
		return t
	case from == nil, from.host && dev.host:
		return t.Like(dev, t.dtype).Assign(t)
	case t.byColumns():
		return t.T().On(dev).swapLast()
	case !from.host && !dev.host:
		return t.Host().On(dev)
	}
	src, dst := t.Contiguous(), Empty(dev, t.dtype, t.shape)
	switch v := src.View(); {
	case t.Len() == 0:
	case dev.host:
		src.Device().read(dst.Bytes(), v.Buf, v.Offset*v.DType.Size())
	default:
		dev.write(dst.store.buffer, src.Bytes())
	}
	runtime.KeepAlive(src)
	src.FreeIfCopy(t)
	return dst
}

// Host returns t in the Go heap, which may be t itself.
func (t *Tensor) Host() *Tensor { return t.On(t.Device().Staging()) }

// Bytes returns the elements in C order. They are t's own memory if t is a
// contiguous host tensor.
func (t *Tensor) Bytes() []byte {
	t = t.Contiguous().Host()
	if t.Len() == 0 {
		return nil
	}
	size := t.dtype.Size()
	return t.memory()[t.offset*size:][:t.Len()*size]
}

// memory is the whole buffer of a host tensor, which the caller may write to.
func (t *Tensor) memory() []byte { return t.View().Buf.(*backend.HostBuffer).Bytes }

// Floats returns the elements in C order, for reading only.
func (t *Tensor) Floats() []float64 {
	return backend.Slice[float64](t.Host().As(backend.Float64).Bytes())
}

// Ints returns the elements in C order, for reading only.
func (t *Tensor) Ints() []int64 { return backend.Slice[int64](t.Host().As(backend.Int64).Bytes()) }

// FromBytes returns a host tensor in C order that takes over data, which is
// aligned and of the right size.
func FromBytes(dev *Device, d DType, data []byte, shape ...int) *Tensor {
	t, _ := layout(d, shape)
	t.store = hostStorage(dev.Staging(), data)
	return t
}

// locate returns the position in the storage of the element at a full index.
func (t *Tensor) locate(index []int) int {
	if len(index) != t.Rank() {
		Fail(ErrIndex, "an element of %d dimensions takes as many indices, not %d", t.Rank(), len(index))
	}
	at := t.offset
	for axis, i := range index {
		at += t.Position(axis, i) * t.strides[axis]
	}
	return at
}

func (t *Tensor) element(at int) *Tensor {
	e := t.derive(0)
	e.offset = at
	return e
}

// At returns one element. On the host it calls no backend.
func (t *Tensor) At(index ...int) complex128 {
	at := t.locate(index)
	if !t.store.device.host {
		return t.element(at).Host().At()
	}
	t.ready()
	return t.dtype.Load(t.store.buffer.(*backend.HostBuffer).Bytes, at)
}

// Set sets one element. On the host a constant calls no backend.
func (t *Tensor) Set(value *Tensor, index ...int) {
	at := t.locate(index)
	t.Writable()
	if !t.store.device.host || value.store != nil {
		t.element(at).Assign(value)
		return
	}
	size := t.dtype.Size()
	copy(t.memory()[at*size:][:size], backend.Slice[byte](value.As(t.dtype).constant[:]))
}

// sameElements reports whether t and u are the very same view.
func (t *Tensor) sameElements(u *Tensor) bool {
	return t.store == u.store && t.dtype == u.dtype && t.offset == u.offset &&
		slices.Equal(t.shape, u.shape) && slices.Equal(t.strides, u.strides)
}
