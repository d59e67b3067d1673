//go:build !js

package simt

import (
	"reflect"
	"slices"

	"github.com/eigenpad/eigenpad/internal/memory"
	"github.com/eigenpad/eigenpad/kernel/internal/ir"
)

// On the host, a variable is in the heap if it is large or if a helper gets its address. A kernel
// has no heap, but no calls either, so such a variable can be in the thread's local memory.

func (f *flattener) allocate(pointer ir.Reg, shape reflect.Type) {
	if ir.LayoutOf(shape).Pointers {
		f.refuse(pointerInMemory)
		return
	}
	size := (shape.Size() + 7) &^ 7
	if total := uintptr(f.b.Locals) + size; total > mostLocal {
		f.refuse("have " + memory.Format(int64(total)) + " of variables in each thread; the limit is 32 KiB")
		return
	}
	f.b.Emit(ir.Instr{Op: ir.Locate, Type: ir.Ptr, Dst: pointer, Offset: f.b.Locals})
	f.b.Locals += int32(size)
	f.objects[pointer] = f.b.Pos
	f.clear(pointer, shape)
}

func (f *flattener) clear(pointer ir.Reg, shape reflect.Type) {
	f.eachPart(shape, f.b.Int(1), false, func(typ ir.Type, at func(ir.Reg) ir.Address) {
		f.b.Store(typ, at(pointer), f.b.Constant(typ.Class(), 0))
	})
}

// copy goes backwards if it would otherwise overwrite what it has yet to read.
func (f *flattener) copy(to, from, count ir.Reg, element reflect.Type) {
	move := func(typ ir.Type, at func(ir.Reg) ir.Address) { f.b.Store(typ, at(to), f.b.Load(typ, at(from))) }
	forwards := func() { f.eachPart(element, count, false, move) }
	if n, known := f.b.Known(count); known && n == 1 {
		forwards()
		return
	}
	f.b.If(ir.Is(to, ir.BelowEqual, from), forwards, func() { f.eachPart(element, count, true, move) })
}

// eachPart appends a loop over count values of a type, with what visit appends for each number in one.
func (f *flattener) eachPart(
	shape reflect.Type, count ir.Reg, backwards bool, visit func(typ ir.Type, at func(base ir.Reg) ir.Address),
) {
	b := f.b
	for ; shape.Kind() == reflect.Array; shape = shape.Elem() {
		count = b.Integer(ir.Mul, count, b.Int(int64(shape.Len())))
	}
	if ir.LayoutOf(shape).Pointers || shape.Size() > mostShared {
		f.refuse(pointerInMemory)
		return
	}
	done := b.Copy([]ir.Reg{b.Int(0)})[0]
	header, after := b.Fork(), b.Fork()
	b.Jump(header)
	b.Begin(header)
	b.Require(ir.Is(done, ir.Less, count), after)
	index, next := done, b.Integer(ir.Add, done, b.Int(1))
	if backwards {
		index = b.Integer(ir.Sub, count, next)
	}
	for _, part := range partsOf(shape) {
		visit(part.Type, func(base ir.Reg) ir.Address {
			return b.Element(ir.Address{Base: base}, index, shape.Size()).Plus(part.Offset)
		})
	}
	b.Set(done, next)
	b.Jump(header)
	b.Begin(after)
}

// partsOf lists the numbers in a type, however many they are.
func partsOf(shape reflect.Type) (parts []ir.Part) {
	include := func(member []ir.Part, offset uintptr) {
		for _, part := range member {
			parts = append(parts, ir.Part{Offset: part.Offset + int32(offset), Type: part.Type})
		}
	}
	switch shape.Kind() {
	case reflect.Array:
		element := partsOf(shape.Elem())
		for i := range uintptr(shape.Len()) {
			include(element, i*shape.Elem().Size())
		}
	case reflect.Struct:
		for field := range shape.Fields() {
			include(partsOf(field.Type), field.Offset)
		}
	default:
		return slices.Clone(ir.LayoutOf(shape).Parts)
	}
	return parts
}
