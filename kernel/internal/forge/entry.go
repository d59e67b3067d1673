package forge

import (
	"fmt"
	"reflect"
	"sync/atomic"
	"unsafe"
)

// Entry is a code address that calls a func value. A method table has no room
// for a closure, so each method takes one of a fixed number of assembly stubs,
// which loads the closure and jumps to it.
type Entry struct{ offset int32 }

var (
	closures [stubCount]unsafe.Pointer // read by the stubs
	used     atomic.Int32
)

// NewEntry returns an Entry for fn, whose first argument is the receiver.
func NewEntry(fn reflect.Value) (Entry, error) {
	i := int(used.Add(1)) - 1
	if i >= stubCount {
		return Entry{}, fmt.Errorf("this kernel has used all its %d method entries: restart it", stubCount)
	}
	closures[i] = WordsOf(fn.Interface()).Data
	return Entry{offset(stub(i))}, nil
}

func stub(i int) unsafe.Pointer

// Goroutine identifies the calling goroutine among those that are alive.
func Goroutine() uintptr
