// Package ir is the form in which a function goes to a machine: blocks of simple
// instructions on an unlimited number of registers. It knows no machine, and of Go
// only how values lie in memory. Whatever the instructions cannot do is a Request,
// which leaves the generated code for a Go function.
//
// Start reading at Instr, then at Builder. The passes are Inline, Optimise and NewPlan.
package ir

import (
	"go/token"
	"reflect"
	"slices"
)

// Reg is a virtual register. It may be assigned more than once, unless it is a constant.
type Reg int32

// None stands for an operand that an instruction does not have.
const None Reg = 0

// Class says where a register can be kept.
type Class uint8

// The classes. The collector sees the Pointer registers, so each always holds nil or
// the address of a byte of some object.
const (
	Word Class = iota
	Float
	Pointer
)

// Type is the type of a value in memory. In a register an integer fills 64 bits, extended
// as its sign requires, and a Boolean is 0 or 1.
type Type uint8

// The types.
const (
	I64 Type = iota
	I8
	U8
	I16
	U16
	I32
	U32
	F32
	F64
	Ptr
	Length // of a slice or string: an I64 that no store of a number can change
	numTypes
)

// Class returns the class of the registers that hold the type.
func (t Type) Class() Class {
	switch t {
	case F32, F64:
		return Float
	case Ptr:
		return Pointer
	}
	return Word
}

// Size is the number of bytes that the type takes in memory.
func (t Type) Size() uintptr {
	return sizes[t]
}

var sizes = [numTypes]uintptr{I64: 8, I8: 1, U8: 1, I16: 2, U16: 2, I32: 4, U32: 4, F32: 4, F64: 8, Ptr: 8, Length: 8}

// Op is what an instruction does.
type Op uint8

// The operations up to Load only compute Dst.
const (
	Move   Op = iota // A, which is of Dst's class
	Bits             // A's bits, from a Word to a Float of the Type or back
	Extend           // the low part of A, as an integer of the Type

	Add // A + B, in 64 bits
	Sub
	Mul
	And
	Or
	Xor
	MulHigh // the upper half of the 128-bit product
	UMulHigh
	Div // B is not 0
	UDiv
	Rem
	URem
	Shl // B is less than 64
	Shr
	Sar

	FAdd // A + B, in the Type
	FSub
	FMul
	FDiv
	FAnd
	FXor
	Sqrt
	ToFloat // the signed A as the Type
	Round   // the float A, of the other size, as the Type
	ToInt   // the float A of the Type, truncated to 64 bits
	ToInt32 // the same to 32 bits, which differs out of range

	Compare // 1 if A and B of the Type are in the Relation, else 0
	Select  // C if the integers A and B are in the Relation, else the one of Args
	Locate  // the address A + B*Scale + Offset; with no A, among the function's Locals
	Load    // the Type at that address

	Store   // puts C at that address, with no write barrier
	Check   // unless A and B are in the Relation, makes a Request that does not return
	Enter   // defines the parameters as Results; the first instruction
	Poll    // gives the collector, other goroutines and interrupts their turn
	Request // has the Site's handler turn Args into Results
	Call    // the same by the program in the slot at A; the handler runs if that cannot

	Jump        // to the block's first successor
	Branch      // to the first if A and B are in the Relation, else to the second
	Asked       // to the first if a Poll would leave, else to the second
	Return      // with Args
	Unreachable // follows a Request that does not return
)

// Pure reports whether the operation does nothing but compute Dst.
func (op Op) Pure() bool { return op <= Load }

// Leaves reports whether other code may run before the next instruction.
func (op Op) Leaves() bool { return op == Poll || op == Request || op == Call }

// Relation is a comparison. Only NotEqual holds of a NaN.
type Relation uint8

// The relations. Below is Less for unsigned integers.
const (
	Equal Relation = iota
	NotEqual
	Less
	LessEqual
	Below
	BelowEqual
)

// Instr is one instruction. Op says which fields count.
type Instr struct {
	Op           Op
	Type         Type
	Relation     Relation
	Scale        uint8
	Untyped      bool // a Store that may change values of any Type
	Dst, A, B, C Reg
	Offset       int32

	Args, Results []Reg
	Site          *Site
	// Pos is the place in the source that it was translated from.
	Pos token.Pos
}

// Site is a place where generated code may leave for Go.
type Site struct {
	Pos token.Pos
	// Handler is asked for its result when the function is compiled.
	Handler func() Handler
	// What names the operation of Go that a request is part of, such as "make" or "math.Sin", for a
	// machine that cannot leave for Go. Of is the type that it allocates, clears or copies, or of the func that it calls.
	What string
	Of   reflect.Type
	// Stops is set if an interrupted thread ends here, after the handler.
	Stops bool
	// Fresh is the size of the object that a request returns, if that is zero, holds no pointer, and
	// is whole words. Borrows is set if a request keeps none of its arguments and returns none.
	Fresh   int32
	Borrows bool
	// Unwinding is set in the code that follows the function's Landing.
	Unwinding bool
	// Callee is the function of a Call, if that is always the same one.
	Callee Callee
	// Owner is that of the Func which the site was written in, and Caller the call
	// at which that was inlined.
	Owner  any
	Caller *Site
}

// What a site may do that is no operation of the source's.
const (
	Allocating = "allocating" // returns a pointer to a zero value
	Clearing   = "clearing"   // makes the value at a pointer zero
	Copying    = "copying"    // copies elements: to, from, and how many
)

// Handler reads a request's arguments, and overwrites them with its results.
type Handler func(Operands)

// Block is a sequence of instructions, the last of which says where to go on.
type Block struct {
	Instrs     []Instr
	Successors []*Block
	// Depth counts the loops around the block, and Rare is set if it seldom runs.
	Depth int
	Rare  bool
}

// RegInfo describes a register.
type RegInfo struct {
	Class    Class
	Constant bool
	// Late is set until the Value of a constant is known.
	Late  bool
	Value uint64
	// Pinned is set if the register is always in the frame, where the Landing finds it.
	Pinned bool
}

// lateConstant is a value that cannot be had until the function is compiled.
type lateConstant struct {
	regs  []Reg
	value func() reflect.Value
	name  string // of the package variable whose address it is, if any
}

// Func is a function. Its first block is the entry.
type Func struct {
	Blocks []*Block
	Regs   []RegInfo
	// Locals is the number of bytes that it keeps in its frame. They hold no pointer.
	Locals int32
	// Owner is what a trace shows for its sites.
	Owner any
	// Landing, if set, is where the function goes on when a panic reaches it. No block leads
	// there, and it reads only constants and pinned registers.
	Landing *Block
	// Punned is set if memory may be read as another Type than it was written.
	Punned bool
	// Unsafe is a place where it uses package unsafe, if it does.
	Unsafe token.Pos

	late []lateConstant
}

// uses calls visit with the address of each register that the instruction reads.
func (in *Instr) uses(visit func(*Reg)) {
	for _, r := range [...]*Reg{&in.A, &in.B, &in.C} {
		if *r != None {
			visit(r)
		}
	}
	for i := range in.Args {
		visit(&in.Args[i])
	}
}

// definitions is uses for the registers that it writes.
func (in *Instr) definitions(visit func(*Reg)) {
	if in.Dst != None {
		visit(&in.Dst)
	}
	for i := range in.Results {
		visit(&in.Results[i])
	}
}

// clone returns an instruction that shares no list of registers with in.
func (in Instr) clone() Instr {
	in.Args, in.Results = slices.Clone(in.Args), slices.Clone(in.Results)
	return in
}

// last returns the instruction that ends a block.
func (b *Block) last() *Instr { return &b.Instrs[len(b.Instrs)-1] }

// predecessors counts the edges into each block.
func (f *Func) predecessors() map[*Block]int {
	count := make(map[*Block]int, len(f.Blocks))
	for _, b := range f.Blocks {
		for _, next := range b.Successors {
			count[next]++
		}
	}
	return count
}

// Has reports whether any instruction has the operation.
func (f *Func) Has(op Op) bool {
	for _, b := range f.Blocks {
		for i := range b.Instrs {
			if b.Instrs[i].Op == op {
				return true
			}
		}
	}
	return false
}

// Settle finds the values of the late constants. It returns what they point to,
// which must live as long as the generated code.
func (f *Func) Settle() (referents []reflect.Value) {
	for _, c := range f.late {
		value := c.value()
		held := reflect.New(value.Type())
		held.Elem().Set(value)
		referents = append(referents, held)
		for i, bits := range LayoutOf(value.Type()).bitsOf(held.UnsafePointer()) {
			info := &f.Regs[c.regs[i]]
			info.Value, info.Late = bits, false
		}
	}
	f.late = nil
	return referents
}
