package memory

import (
	"strings"
	"sync"
	"unsafe"
)

const worthSaving = 32 << 10

// Uncleared is Bytes for memory that the caller will fill. Clearing it first, on one
// core, would take longer than an addition into it.
func Uncleared(size int) ([]byte, error) {
	if size < worthSaving {
		return Bytes(size)
	}
	if data, _ := spare.Get().(*[]byte); data != nil && len(*data) == size {
		return *data, nil
	}
	if err := Check(size); err != nil {
		return nil, err
	}
	pace(size)
	data := allocateUncleared(size)
	preferHugePages(data)
	return data, nil
}

// allocateUncleared takes the buffer of a strings.Builder, which is the one public
// way to memory that Go has not cleared. A Builder whose strings stopped sharing
// that buffer would give two addresses below, and cost only the saving.
func allocateUncleared(size int) []byte {
	var b strings.Builder
	b.Grow(size)
	b.WriteString("ab")
	first := unsafe.StringData(b.String())
	b.WriteString("cd")
	if unsafe.StringData(b.String()) != first {
		return make([]byte, size)
	}
	return unsafe.Slice(first, size)
}

var spare sync.Pool

// Recycle offers workspace that nothing refers to any more to the next Uncleared
// of its size, which finds it in cache and gives the collector nothing to do.
func Recycle(data []byte) {
	if len(data) >= worthSaving && len(data) < huge {
		spare.Put(&data)
	}
}
