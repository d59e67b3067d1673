package forge

import (
	"encoding/binary"
	"reflect"
	"unsafe"
)

// The records below mirror those of the runtime's internal/abi.

const wordSize = unsafe.Sizeof(uintptr(0))

// header begins every descriptor. A body that depends on the kind follows, then
// an uncommon record, a function's parameters, and the methods.
type header struct {
	size      uintptr
	_         uintptr // bytes that hold pointers
	hash      uint32
	flags     uint8
	_         [2]uint8 // alignments
	kind      uint8
	_         [2]uintptr // equality and pointer mask
	str       int32
	ptrToThis int32
}

const (
	flagUncommon  = 1 << 0
	flagExtraStar = 1 << 1
	flagNamed     = 1 << 2
	flagDirect    = 1 << 5
)

type uncommon struct {
	pkgPath        int32
	mcount, xcount uint16
	moff           uint32
	_              uint32
}

type method struct{ name, typ, ifn, tfn int32 }

type imethod struct{ name, typ int32 }

type interfaceBody struct {
	header
	_       uintptr // package path
	methods []imethod
}

type structBody struct {
	header
	_      uintptr // package path
	fields []structField
}

type structField struct {
	name unsafe.Pointer
	_    [2]uintptr // type and offset
}

var bodyWords = map[reflect.Kind]uintptr{
	reflect.Array: 3, reflect.Chan: 2, reflect.Func: 1, reflect.Interface: 4,
	reflect.Map: 8, reflect.Pointer: 1, reflect.Slice: 1, reflect.Struct: 4,
}

func bodySize(k reflect.Kind) uintptr { return unsafe.Sizeof(header{}) + bodyWords[k]*wordSize }

func (h *header) uncommon() *uncommon {
	return (*uncommon)(unsafe.Add(unsafe.Pointer(h), bodySize(reflect.Kind(h.kind))))
}

// pointerBody describes a pointer to elem without entering reflect's cache.
func pointerBody(elem *header) *header {
	p := &struct {
		header
		elem *header
	}{*headerOf(reflect.TypeFor[*byte]()), elem}
	keep(p) // also moves it to the heap, which reflect.TypeOf takes for granted
	return &p.header
}

func headerOf(t reflect.Type) *header { return (*header)(WordsOf(t).Data) }

func typeOf(h *header) reflect.Type {
	return reflect.TypeOf(Words{Type: unsafe.Pointer(h)}.Any())
}

func copyBytes(dst, src unsafe.Pointer, from, to uintptr) {
	copy(unsafe.Slice((*byte)(dst), to)[from:], unsafe.Slice((*byte)(src), to)[from:])
}

// offset returns the number by which a descriptor on the heap refers to p. The
// Go project has promised to keep this function (go.dev/issue/67401).
//
//go:linkname offset reflect.addReflectOff
func offset(p unsafe.Pointer) int32

const (
	nameExported = 1 << iota
	nameHasTag
	nameHasPkgPath
	nameEmbedded
)

func appendText(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

func encodeName(name string, flags byte, pkgPath string) unsafe.Pointer {
	b := appendText([]byte{flags}, name)
	if pkgPath != "" {
		b[0] |= nameHasPkgPath
		b = binary.NativeEndian.AppendUint32(b, uint32(offset(encodeName(pkgPath, 0, ""))))
	}
	keep(b)
	return unsafe.Pointer(&b[0])
}

func embeddedName(f reflect.StructField) unsafe.Pointer {
	b := appendText(appendText([]byte{nameEmbedded | nameHasTag}, f.Name), string(f.Tag))
	if f.IsExported() {
		b[0] |= nameExported
	}
	return unsafe.Pointer(&b[0])
}
