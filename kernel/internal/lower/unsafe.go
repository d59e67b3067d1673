package lower

import (
	"go/token"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/eigenpad/eigenpad/kernel/internal/ir"
	"github.com/eigenpad/eigenpad/kernel/internal/native"
	"github.com/eigenpad/eigenpad/kernel/internal/rt"
	"github.com/eigenpad/eigenpad/kernel/internal/symbols"
)

// This file has what package unsafe adds to the language.

func isUnsafePointer(t types.Type) bool {
	return types.Identical(t.Underlying(), types.Typ[types.UnsafePointer])
}

// reinterprets reports whether a conversion is to or from unsafe.Pointer, and so keeps the bits.
func reinterprets(v *ssa.Convert) bool {
	if isUnsafePointer(v.X.Type()) && kindOf(v.Type()) == reflect.Pointer {
		native.Punned.Store(true)
	}
	return isUnsafePointer(v.X.Type()) || isUnsafePointer(v.Type())
}

func (t *translator) reinterpret(v *ssa.Convert) {
	t.b.Unsafe = t.pos
	x, class := t.scalar(v.X), t.partType(v.Type()).Class()
	if t.b.Regs[x].Class == class {
		t.values[v] = regs{x}
		return
	}
	// A copy could be replaced by its original, which the collector would not see as a pointer.
	t.values[v] = regs{t.b.New(class)}
	t.b.Emit(ir.Instr{Op: ir.Add, Dst: t.scalar(v), A: x, B: t.b.Int(0)})
}

// unsafeOperation returns the operation of one of the package's functions, or nil for any other name.
func (l *lowerer) unsafeOperation(name string, args []ssa.Value) func() any {
	switch name {
	case "Sizeof", "Alignof", "Offsetof": // in generic code these are no constants
		size := uintptr(measure(name, args[0]))
		in := l.shape(args[0].Type())
		return func() any { return rt.Constant(in, size) }
	case "Add", "Slice", "String":
		in, count := l.shape(args[0].Type()), l.shape(args[1].Type())
		return func() any { return rt.Unsafe(name, in, count) }
	case "SliceData", "StringData":
		in := l.shape(args[0].Type())
		return func() any { return rt.DataOf(in) }
	}
	return nil
}

func measure(name string, operand ssa.Value) int64 {
	switch name {
	case "Sizeof":
		return symbols.Sizes.Sizeof(operand.Type())
	case "Alignof":
		return symbols.Sizes.Alignof(operand.Type())
	}
	offset := func(whole types.Type, field int) int64 {
		var fields []*types.Var
		for f := range whole.Underlying().(*types.Struct).Fields() {
			fields = append(fields, f)
		}
		return symbols.Sizes.Offsetsof(fields)[field]
	}
	if field, ok := operand.(*ssa.Field); ok {
		return offset(field.X.Type(), field.Field)
	}
	if load, ok := operand.(*ssa.UnOp); ok && load.Op == token.MUL {
		if field, ok := load.X.(*ssa.FieldAddr); ok {
			return offset(pointee(field.X), field.Field)
		}
	}
	panic(&Error{operand.Pos(), "Eigenpad cannot find the offset of this field"})
}

// unsafeBuiltin translates the package's functions that need no call, and reports whether this is one.
func (t *translator) unsafeBuiltin(v *ssa.Call, name string) bool {
	args := v.Call.Args
	switch name {
	case "Add":
		t.values[v] = regs{t.b.Locate(ir.Address{Base: t.scalar(args[0]), Index: t.scalar(args[1]), Scale: 1})}
	case "SliceData", "StringData":
		t.values[v] = t.value(args[0])[:1]
	case "Slice", "String":
		data, count := t.scalar(args[0]), t.scalar(args[1])
		// Anything unusual goes to the operation, which panics if it is wrong.
		hasData := t.b.Compare(ir.Is(data, ir.NotEqual, t.b.Nil()))
		usual := t.b.Integer(ir.And, hasData, t.b.Compare(ir.Is(count, ir.Below, t.b.Int(1<<32))))
		t.b.Usually(ir.Is(usual, ir.NotEqual, t.b.Int(0)), func() {}, func() { t.callOf(v.Common(), v.Pos()) })
		t.values[v] = regs{data, count, count}[:len(t.layout(v.Type()).Parts)]
	default:
		return false
	}
	t.b.Unsafe = t.pos
	return true
}
