package ir

import (
	"reflect"
	"sync"
	"unsafe"
)

// maxParts is the most registers that one value takes.
const maxParts = 16

// Part is a piece of a value that fits a register.
type Part struct {
	Offset int32
	Type   Type
}

// Layout says how a value of some type is held in registers.
type Layout struct {
	Of    reflect.Type
	Parts []Part
	// Boxed is set if the value is too large for that. Its one part then points to
	// a copy, which is never changed.
	Boxed bool
	// Pointers and Arrays tell whether it contains a pointer, and an array of two or more.
	Pointers, Arrays bool
	// Words is the size of a frame; see Signature.
	Words int
}

var partTypes = map[reflect.Kind][]Type{
	reflect.Bool: {U8}, reflect.Int: {I64}, reflect.Uint: {I64}, reflect.Uintptr: {I64},
	reflect.Int8: {I8}, reflect.Int16: {I16}, reflect.Int32: {I32}, reflect.Int64: {I64},
	reflect.Uint8: {U8}, reflect.Uint16: {U16}, reflect.Uint32: {U32}, reflect.Uint64: {I64},
	reflect.Float32: {F32}, reflect.Float64: {F64}, reflect.Complex64: {F32, F32}, reflect.Complex128: {F64, F64},
	reflect.Pointer: {Ptr}, reflect.UnsafePointer: {Ptr}, reflect.Map: {Ptr}, reflect.Chan: {Ptr}, reflect.Func: {Ptr},
	reflect.String: {Ptr, Length}, reflect.Slice: {Ptr, Length, Length}, reflect.Interface: {Ptr, Ptr},
}

var layouts sync.Map // of *Layout, by reflect.Type

// LayoutOf returns the layout of a type.
func LayoutOf(t reflect.Type) *Layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*Layout)
	}
	l := &Layout{Of: t}
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			l.include(LayoutOf(field.Type), field.Offset)
		}
	case reflect.Array:
		element := LayoutOf(t.Elem())
		for i := range min(t.Len(), maxParts+1) {
			l.include(element, uintptr(i)*t.Elem().Size())
		}
		l.Arrays = l.Arrays || t.Len() > 1
	default:
		offset := uintptr(0)
		for _, part := range partTypes[t.Kind()] {
			l.Parts = append(l.Parts, Part{int32(offset), part})
			l.Pointers = l.Pointers || part == Ptr
			offset += part.Size()
		}
	}
	if l.Boxed || len(l.Parts) > maxParts {
		l.Boxed, l.Parts = true, []Part{{Type: Ptr}}
	}
	layouts.Store(t, l)
	return l
}

func (l *Layout) include(member *Layout, offset uintptr) {
	l.Boxed = l.Boxed || member.Boxed
	l.Pointers = l.Pointers || member.Pointers
	l.Arrays = l.Arrays || member.Arrays
	for _, part := range member.Parts {
		l.Parts = append(l.Parts, Part{part.Offset + int32(offset), part.Type})
	}
}

// Within returns the range of an unboxed value's parts that make up a member of it.
func (l *Layout) Within(offset int32, member *Layout) (lo, hi int) {
	for lo < len(l.Parts) && l.Parts[lo].Offset < offset {
		lo++
	}
	return lo, lo + len(member.Parts)
}

// bitsOf returns what the registers hold for the value at an address.
func (l *Layout) bitsOf(value unsafe.Pointer) (bits []uint64) {
	if l.Boxed {
		return []uint64{uint64(uintptr(value))}
	}
	for _, part := range l.Parts {
		bits = append(bits, part.Load(value))
	}
	return bits
}

// Load returns what a register holds for the part of the value at an address.
func (p Part) Load(value unsafe.Pointer) uint64 {
	at := unsafe.Add(value, p.Offset)
	switch p.Type {
	case I8:
		return uint64(*(*int8)(at))
	case U8:
		return uint64(*(*uint8)(at))
	case I16:
		return uint64(*(*int16)(at))
	case U16:
		return uint64(*(*uint16)(at))
	case I32:
		return uint64(*(*int32)(at))
	case U32, F32:
		return uint64(*(*uint32)(at))
	}
	return *(*uint64)(at)
}

// Store writes a part, with no write barrier.
func (p Part) Store(value unsafe.Pointer, bits uint64) {
	at := unsafe.Add(value, p.Offset)
	switch p.Type.Size() {
	case 1:
		*(*uint8)(at) = uint8(bits)
	case 2:
		*(*uint16)(at) = uint16(bits)
	case 4:
		*(*uint32)(at) = uint32(bits)
	default:
		*(*uint64)(at) = bits
	}
}
