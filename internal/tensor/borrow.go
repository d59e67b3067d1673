package tensor

import (
	"unsafe"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// Borrow returns a host tensor that is a view of another package's memory. The
// first element is at the start of data, and the strides are not negative.
func Borrow(dev *Device, d DType, data []byte, shape, strides []int) *Tensor {
	t := header(hostStorage(dev.Staging(), data), d, len(shape))
	copy(t.shape, shape)
	copy(t.strides, strides)
	t.store.borrowed = true
	return t
}

// Lend returns a host tensor's own memory, from its first element to its last,
// for another package to read and write. The tensor is not empty, and its strides
// are not negative.
func (t *Tensor) Lend() []byte {
	t.store.lent.Store(true)
	lo, hi := t.byteSpan()
	return t.memory()[lo:hi:hi]
}

// byteSpan returns the part of its storage that a tensor with elements lies in.
func (t *Tensor) byteSpan() (lo, hi int) {
	v := t.geometry()
	lo, hi = v.Span()
	return lo * t.dtype.Size(), hi * t.dtype.Size()
}

// distance returns how many bytes after s another storage starts, and whether
// the two could hold the same memory. Only borrowing puts memory in two storages.
func (s *storage) distance(other *storage) (bytes int, related bool) {
	if s == other {
		return 0, true
	}
	if !s.borrowed && !other.borrowed || !s.device.host || !other.device.host {
		return 0, false
	}
	return int(other.address() - s.address()), true
}

func (s *storage) address() uintptr {
	return uintptr(unsafe.Pointer(unsafe.SliceData(s.buffer.(*backend.HostBuffer).Bytes)))
}
