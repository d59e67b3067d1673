package ir

import (
	"cmp"
	"go/token"
	"math"
	"reflect"
	"slices"
)

// Builder appends instructions to a function.
type Builder struct {
	*Func
	// At is the block that instructions go to.
	At *Block
	// Caller and Unwinding are given to each site.
	Caller    *Site
	Unwinding bool
	// Pos is given to each instruction, and What to each site that has none.
	Pos  token.Pos
	What string

	constants map[RegInfo]Reg
}

// NewBuilder starts a function.
func NewBuilder(owner any) *Builder {
	b := &Builder{Func: &Func{Regs: make([]RegInfo, 1), Owner: owner}, constants: map[RegInfo]Reg{}}
	b.Begin(new(Block))
	return b
}

// Begin puts a block next in the function, and makes it the current one.
func (b *Builder) Begin(block *Block) {
	b.Blocks = append(b.Blocks, block)
	b.At = block
}

// Fork returns a block that runs about as often as the current one.
func (b *Builder) Fork() *Block { return &Block{Depth: b.At.Depth, Rare: b.At.Rare} }

// Emit appends an instruction.
func (b *Builder) Emit(in Instr) {
	if in.Site != nil {
		in.Site.Owner, in.Site.Caller, in.Site.Unwinding = b.Owner, b.Caller, b.Unwinding
		in.Site.What = cmp.Or(in.Site.What, b.What)
	}
	in.Pos = b.Pos
	b.At.Instrs = append(b.At.Instrs, in)
}

// New returns a new register.
func (f *Func) New(class Class) Reg {
	f.Regs = append(f.Regs, RegInfo{Class: class})
	return Reg(len(f.Regs) - 1)
}

// NewFor returns new registers for values of the given layouts.
func (b *Builder) NewFor(layouts ...*Layout) (regs []Reg) {
	for _, l := range layouts {
		for _, part := range l.Parts {
			regs = append(regs, b.New(part.Type.Class()))
		}
	}
	return regs
}

// Constant returns a register that holds the given bits.
func (b *Builder) Constant(class Class, bits uint64) Reg {
	info := RegInfo{Class: class, Constant: true, Value: bits}
	r, known := b.constants[info]
	if !known {
		r = b.New(class)
		b.Regs[r], b.constants[info] = info, r
	}
	return r
}

// Int returns an integer constant.
func (b *Builder) Int(value int64) Reg { return b.Constant(Word, uint64(value)) }

// Nil returns the nil pointer.
func (b *Builder) Nil() Reg { return b.Constant(Pointer, 0) }

// Real returns a floating-point constant of a type.
func (b *Builder) Real(t Type, value float64) Reg {
	if t == F32 {
		return b.Constant(Float, uint64(math.Float32bits(float32(value))))
	}
	return b.Constant(Float, math.Float64bits(value))
}

// Known returns the value of an integer constant.
func (f *Func) Known(r Reg) (value int64, ok bool) {
	info := f.Regs[r]
	return int64(info.Value), info.Constant && !info.Late
}

// Value returns constants that hold a Go value.
func (b *Builder) Value(v reflect.Value) (regs []Reg) {
	l := LayoutOf(v.Type())
	if l.Boxed || l.Pointers && !v.IsZero() {
		return b.Late(l, func() reflect.Value { return v })
	}
	held := reflect.New(v.Type())
	held.Elem().Set(v)
	for i, bits := range l.bitsOf(held.UnsafePointer()) {
		regs = append(regs, b.Constant(l.Parts[i].Type.Class(), bits))
	}
	return regs
}

// Late returns constants for a value that is asked for when the function is compiled.
func (b *Builder) Late(l *Layout, value func() reflect.Value) []Reg {
	regs := b.NewFor(l)
	for _, r := range regs {
		b.Regs[r].Constant, b.Regs[r].Late = true, true
	}
	b.late = append(b.late, lateConstant{regs: slices.Clone(regs), value: value})
	return regs
}

// Variable is Late for the address of a package variable.
func (b *Builder) Variable(name string, l *Layout, address func() reflect.Value) []Reg {
	regs := b.Late(l, address)
	b.late[len(b.late)-1].name = name
	return regs
}

func (b *Builder) compute(class Class, in Instr) Reg {
	in.Dst = b.New(class)
	b.Emit(in)
	return in.Dst
}

// Integer appends an operation whose result is an integer.
func (b *Builder) Integer(op Op, x, y Reg) Reg { return b.compute(Word, Instr{Op: op, A: x, B: y}) }

// Floating appends an operation whose result is a float. y may be None.
func (b *Builder) Floating(op Op, t Type, x, y Reg) Reg {
	return b.compute(Float, Instr{Op: op, Type: t, A: x, B: y})
}

// FromFloat appends an operation that makes an integer of a float.
func (b *Builder) FromFloat(op Op, t Type, x Reg) Reg {
	return b.compute(Word, Instr{Op: op, Type: t, A: x})
}

// Wrap returns the low part of x as an integer of the type. Any other x stays as it is.
func (b *Builder) Wrap(t Type, x Reg) Reg {
	if t == I64 || t.Class() != Word {
		return x
	}
	return b.compute(Word, Instr{Op: Extend, Type: t, A: x})
}

// Assign sets registers from others, all at once.
func (b *Builder) Assign(to, from []Reg) {
	for i, held := range b.Copy(from) {
		b.Emit(Instr{Op: Move, Dst: to[i], A: held})
	}
}

// Set is Assign for one register.
func (b *Builder) Set(to, from Reg) { b.Emit(Instr{Op: Move, Dst: to, A: from}) }

// Copy returns new registers with the present values of some.
func (b *Builder) Copy(regs []Reg) (copies []Reg) {
	for _, r := range regs {
		copies = append(copies, b.compute(b.Regs[r].Class, Instr{Op: Move, A: r}))
	}
	return copies
}

// Pin is Copy into pinned registers.
func (b *Builder) Pin(regs []Reg) []Reg {
	copies := b.Copy(regs)
	for _, r := range copies {
		b.Regs[r].Pinned = true
	}
	return copies
}

// Address is Base + Index*Scale + Offset. With no Base, it is among the function's Locals.
type Address struct {
	Base, Index Reg
	Scale       uint8
	Offset      int32
}

// Plus returns the address some bytes further on.
func (a Address) Plus(bytes int32) Address {
	a.Offset += bytes
	return a
}

func (a Address) instr(op Op, t Type) Instr {
	return Instr{Op: op, Type: t, A: a.Base, B: a.Index, Scale: a.Scale, Offset: a.Offset}
}

// Locate returns an address as a pointer.
func (b *Builder) Locate(a Address) Reg {
	if a.Base != None && a.Index == None && a.Offset == 0 {
		return a.Base
	}
	return b.compute(Pointer, a.instr(Locate, Ptr))
}

// Element returns the address of an element of the array at a.
func (b *Builder) Element(a Address, index Reg, size uintptr) Address {
	const farthest = 1 << 28 // so that sums of offsets fit 32 bits
	i, known := b.Known(index)
	if known && size < farthest && uint64(i) < farthest && int64(a.Offset)+i*int64(size) < farthest {
		return a.Plus(int32(i * int64(size)))
	}
	if a.Index != None {
		a = Address{Base: b.Locate(a)}
	}
	switch size {
	case 1, 2, 4, 8:
		a.Index, a.Scale = index, uint8(size)
	default:
		a.Index, a.Scale = b.Integer(Mul, index, b.Int(int64(size))), 1
	}
	return a
}

// Load returns the value at an address.
func (b *Builder) Load(t Type, a Address) Reg { return b.compute(t.Class(), a.instr(Load, t)) }

// Store writes a value. A pointer may be written only while the write barrier is off.
func (b *Builder) Store(t Type, a Address, value Reg) {
	in := a.instr(Store, t)
	in.C = value
	b.Emit(in)
}

// Clear makes some words zero, whatever they will be read as.
func (b *Builder) Clear(a Address, bytes int32) {
	for offset := int32(0); offset < bytes; offset += 8 {
		in := a.Plus(offset).instr(Store, I64)
		in.C, in.Untyped = b.Int(0), true
		b.Emit(in)
	}
}

// Condition says that A and B, of a Type, are in a Relation.
type Condition struct {
	A        Reg
	Relation Relation
	B        Reg
	Type     Type
}

// Is returns a condition on integers or pointers.
func Is(a Reg, relation Relation, b Reg) Condition { return Condition{A: a, Relation: relation, B: b} }

func (c Condition) instr(op Op) Instr {
	return Instr{Op: op, Type: c.Type, Relation: c.Relation, A: c.A, B: c.B}
}

// Compare returns whether a condition holds, as a Boolean.
func (b *Builder) Compare(c Condition) Reg { return b.compute(Word, c.instr(Compare)) }

// Check has the site's handler, which panics, get args unless a condition holds.
func (b *Builder) Check(c Condition, site *Site, args ...Reg) {
	in := c.instr(Check)
	in.Site, in.Args = site, slices.Clone(args)
	b.Emit(in)
}

// Jump ends the current block.
func (b *Builder) Jump(to *Block) {
	b.Emit(Instr{Op: Jump})
	b.At.Successors = []*Block{to}
}

// Branch ends the current block with a choice.
func (b *Builder) Branch(c Condition, ifTrue, ifFalse *Block) {
	b.Emit(c.instr(Branch))
	b.At.Successors = []*Block{ifTrue, ifFalse}
}

// If appends a choice between what two functions append.
func (b *Builder) If(c Condition, then, otherwise func()) { b.choose(c, then, otherwise, false) }

// Usually is If for a condition that seldom fails.
func (b *Builder) Usually(c Condition, then, otherwise func()) { b.choose(c, then, otherwise, true) }

func (b *Builder) choose(c Condition, then, otherwise func(), usual bool) {
	ifTrue, ifFalse, after := b.Fork(), b.Fork(), b.Fork()
	ifFalse.Rare = ifFalse.Rare || usual
	b.Branch(c, ifTrue, ifFalse)
	b.Begin(ifTrue)
	then()
	b.Jump(after)
	b.Begin(ifFalse)
	otherwise()
	b.Jump(after)
	b.Begin(after)
}

// Require goes on if a condition holds, and otherwise goes to another block.
func (b *Builder) Require(c Condition, otherwise *Block) {
	next := b.Fork()
	b.Branch(c, next, otherwise)
	b.Begin(next)
}
