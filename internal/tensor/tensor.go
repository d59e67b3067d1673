// Package tensor holds strided arrays on devices. It sits between the public
// packages and the backends, and does the promotion, broadcasting and allocation that
// every device shares. Start reading at Tensor, then at Request in dispatch.go.
//
// Its functions panic with *Failure, which the public packages name and pass on.
//
// linalg.Array and linalg.Device are defined as Tensor and Device, so inside
// the module a pointer converts for free: (*tensor.Tensor)(a).Role().
package tensor

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/memory"
)

// DType is an element type.
type DType = backend.DType

// Tensor is a view of a storage. One with no storage is a constant: a Go number
// on its way into an operation, which belongs to no device and adapts its dtype.
type Tensor struct {
	store          *storage
	dtype          DType
	role           Role
	emulated       backend.Precision // see Emulated
	side           uint32            // see Side
	portion        *Portion
	fusion         *fusion // the call of a fused function that this is a part of, if any
	offset         int
	shape, strides []int
	constant       [2]uint64
	inline         [6]int // spares a small tensor two allocations
}

// storage is a buffer that views share. Device memory is freed when the last
// of them is collected.
type storage struct {
	device   *Device
	buffer   backend.Buffer
	heap     backend.HostBuffer // the buffer, on the host
	freed    atomic.Bool
	borrowed bool        // see Borrow
	lent     atomic.Bool // see Lend

	deferral atomic.Pointer[deferral] // set until there is a buffer; see fusion.go
	owner    *storage                 // of the buffer that a deferral was computed into
	watch    atomic.Pointer[watch]
}

// header returns a tensor of the given rank with everything else to be filled in.
func header(store *storage, d DType, rank int) *Tensor {
	t := &Tensor{store: store, dtype: d}
	dims := t.inline[:]
	if rank > backend.MaxRank {
		Fail(ErrShape, "%d axes are more than the limit of %d", rank, backend.MaxRank)
	}
	if 2*rank > len(dims) {
		dims = make([]int, 2*rank)
	}
	t.shape, t.strides = dims[:rank:rank], dims[rank:2*rank:2*rank]
	return t
}

// layout returns a header in C order for the shape batch + last.
func layout(d DType, batch []int, last ...int) (t *Tensor, bytes int) {
	t = header(nil, d, len(batch)+len(last))
	copy(t.shape[copy(t.shape, batch):], last)
	step := 1
	for i := len(t.shape) - 1; i >= 0; i-- {
		if t.shape[i] < 0 {
			Fail(ErrShape, "shape %s has a negative length", backend.FormatShape(t.shape))
		}
		t.strides[i] = step
		step *= max(t.shape[i], 1)
	}
	bytes, err := memory.Size(d, t.shape)
	Check(err)
	return t, bytes
}

// Empty returns a tensor in C order of shape batch + last, with unspecified elements.
func Empty(dev *Device, d DType, batch []int, last ...int) *Tensor {
	t, bytes := layout(d, batch, last...)
	t.store = dev.allocate(bytes)
	return t
}

// allocate returns a storage of unspecified content.
func (d *Device) allocate(size int) *storage {
	if d.host {
		return inHeap(d, memory.Uncleared, size)
	}
	buffer, err := d.backend.Alloc(size)
	Check(err)
	s := &storage{device: d, buffer: buffer}
	runtime.AddCleanup(s, d.backend.Free, buffer)
	return s
}

func inHeap(dev *Device, allocate func(int) ([]byte, error), size int) *storage {
	bytes, err := allocate(size)
	Check(err)
	return hostStorage(dev, bytes)
}

func hostStorage(dev *Device, bytes []byte) *storage {
	s := &storage{device: dev, heap: backend.HostBuffer{Bytes: bytes}}
	s.buffer = &s.heap
	return s
}

// Zeros is Empty with every element zero.
func Zeros(dev *Device, d DType, batch []int, last ...int) *Tensor {
	if !dev.host {
		return Empty(dev, d, batch, last...).Assign(Scalar(false))
	}
	t, bytes := layout(d, batch, last...)
	t.store = inHeap(dev, memory.Bytes, bytes)
	return t
}

// Packed returns a stack of column-major m×n matrices with unspecified elements.
func Packed(dev *Device, d DType, batch []int, m, n int) *Tensor {
	return Empty(dev, d, batch, n, m).swapLast()
}

// Identity returns a packed stack of m×n matrices with ones on the diagonal.
func Identity(dev *Device, d DType, batch []int, m, n int) *Tensor {
	t := Zeros(dev, d, batch, n, m).swapLast()
	t.Diagonal(0).Assign(Scalar(true))
	return t
}

// Arange returns 0, 1, ..., n-1 as Int64.
func Arange(dev *Device, n int) *Tensor {
	t := Empty(dev.Staging(), backend.Int64, nil, n)
	values := backend.Slice[int64](t.Bytes())
	for i := range values {
		values[i] = int64(i)
	}
	return t.On(dev)
}

// Free releases the storage, for every view of it.
func (t *Tensor) Free() {
	t.store.willChange()
	if !t.store.freed.Swap(true) && !t.isDeferred() {
		t.store.device.backend.Free(t.store.buffer)
	}
}

// FreeIfCopy frees t, which was made from the original, unless it is only a view of
// that. The collector is slow to find a device's memory, which could serve again at once.
func (t *Tensor) FreeIfCopy(original *Tensor) {
	if t.store != original.store {
		t.Free()
	}
}

// Recycle is Free for workspace that no other goroutine has seen, whose host memory
// can therefore serve again at once.
func (t *Tensor) Recycle() {
	t.Free()
	memory.Recycle(t.store.heap.Bytes)
}

// Valid reports whether t is more than nil or a zero value.
func (t *Tensor) Valid() bool { return t != nil && t.store != nil }

// DType is the element type.
func (t *Tensor) DType() DType { return t.dtype }

// Device is where the elements are, or nil for a constant.
func (t *Tensor) Device() *Device {
	if t.store == nil {
		return nil
	}
	return t.store.device
}

// Shape must not be modified.
func (t *Tensor) Shape() []int { return t.shape }

// Strides is in elements, and must not be modified.
func (t *Tensor) Strides() []int { return t.strides }

// Offset is the position of the first element in the storage.
func (t *Tensor) Offset() int { return t.offset }

// Rank is the number of axes.
func (t *Tensor) Rank() int { return len(t.shape) }

// Len is the number of elements.
func (t *Tensor) Len() int { return Count(t.shape) }

// Count is the number of elements in a shape.
func Count(shape []int) int {
	n := 1
	for _, d := range shape {
		n *= d
	}
	return n
}

// Axis checks an axis, and counts a negative one from the end.
func (t *Tensor) Axis(axis int) int {
	if axis < -t.Rank() || axis >= t.Rank() {
		Fail(ErrShape, "there is no axis %d in %d dimensions", axis, t.Rank())
	}
	return (axis + t.Rank()) % t.Rank()
}

// Axes is Axis for distinct axes.
func (t *Tensor) Axes(axes []int) []int {
	checked := make([]int, 0, len(axes))
	for _, axis := range axes {
		if slices.Contains(checked, t.Axis(axis)) {
			Fail(ErrShape, "axis %d is repeated", axis)
		}
		checked = append(checked, t.Axis(axis))
	}
	return checked
}

// Dim is the length of an axis.
func (t *Tensor) Dim(axis int) int { return t.shape[t.Axis(axis)] }

// Matrices splits the shape of a stack of matrices.
func (t *Tensor) Matrices() (batch []int, m, n int) {
	r := t.Rank()
	if r < 2 {
		Fail(ErrShape, "needs a matrix or a stack of matrices")
	}
	return t.shape[: r-2 : r-2], t.shape[r-2], t.shape[r-1]
}

// Squares splits the shape of a stack of square matrices.
func (t *Tensor) Squares() (batch []int, n int) {
	batch, m, n := t.Matrices()
	if m != n {
		Fail(ErrShape, "needs a square matrix, not %d×%d", m, n)
	}
	return batch, n
}

// View returns t as a backend sees it. The caller keeps t alive while it uses
// the buffer, and may write to it.
func (t *Tensor) View() (v backend.View) {
	t.describe(&v)
	if t.store != nil {
		t.store.willChange()
	}
	return v
}

// describe fills in a zero view. Copying a whole one would show in the time of a small call.
func (t *Tensor) describe(v *backend.View) {
	v.DType, v.Offset, v.Shape, v.Strides, v.Const = t.dtype, t.offset, t.shape, t.strides, t.constant
	if t.store != nil {
		t.ready()
		v.Buf = t.store.buffer
	}
}

// ready makes sure that t's storage has a buffer, which holds its elements.
func (t *Tensor) ready() {
	if t.store.freed.Load() {
		Check(backend.ErrFreed)
	}
	if t.isDeferred() {
		t.store.compute()
	}
}

func (t *Tensor) geometry() backend.View {
	return backend.View{DType: t.dtype, Offset: t.offset, Shape: t.shape, Strides: t.strides, Const: t.constant}
}

// IsContiguous reports whether t is in C order with no gaps.
func (t *Tensor) IsContiguous() bool {
	v := t.geometry()
	return v.Contiguous()
}
