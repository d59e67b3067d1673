// Package machine turns kernels into code for each instruction set.
//
// A kernel is a Function: a list of instructions that no processor has, on as many
// registers as it likes. Start with Op, which lists them. allocate.go fits the registers
// into those of a processor, and amd64.go, arm64.go and wasm.go each write one kind of code.
package machine

import "slices"

// Class is a kind of register.
type Class uint8

// The classes. Only AVX-512 has registers for masks; elsewhere a mask is a vector
// whose lanes are all ones or all zeros.
const (
	Integer Class = iota
	Vector
	Mask
	classes
)

// Register is a variable of a function. Zero means none.
type Register int

// Address is Base + Index + Offset, in bytes. Only amd64 takes an Index.
type Address struct {
	Base, Index Register
	Offset      int
}

// Op says what an instruction does. Below, x, y and z are the registers in From.
type Op uint8

// Operations on integers. Where there is no y, Number takes its place.
const (
	Param  Op = iota // reads the Size bytes of the argument called Name, at offset Number
	Result           // writes x, or the first lane of x, there
	Set              // Number
	Plus
	Minus
	Times
	ShiftLeft
	ShiftRight
	Scratch // the address of the function's own memory, on a cache line
	Table   // the address of a copy of Words
)

// Control is structured, as WebAssembly needs it to be. Label says which block or loop is meant.
const (
	Block  Op = iota + Table + 1 // a Branch to it goes to its End. If Number is 1, it seldom runs.
	Loop                         // a Branch to it goes back to its start
	End                          //
	Branch                       // is taken if x has the Relation to y
	Return
)

// Operations on a register of any class.
const (
	Move Op = iota + Return + 1
	Load
	Store
)

// Operations on vectors of Width bytes, whose elements have Size bytes. Those from Zero
// to AndNot also take masks.
const (
	Zero Op = iota + Store + 1
	And
	Or
	Xor
	AndNot // x &^ y

	Add
	Sub
	Mul
	Div
	Larger  // x if x > y, and otherwise y (not on arm64)
	Smaller // x if x < y, and otherwise y (not on arm64)
	Sqrt
	Nearest // rounds to a whole number, with ties to even
	Floor
	Ceil
	MulAdd    // z + x y, rounded once
	MulSub    // z - x y, rounded once
	BitsLeft  // shifts each lane's bits by Number
	BitsRight // likewise, bringing in zeros
	Compare   // the mask of the lanes in which x has the Relation to y
	Select    // y in the lanes of the mask x, and z in the others
	LaneBits  // an integer with a bit for each lane of the mask x

	Constant       // the first of Words, repeated
	Broadcast      // the element At, in every lane
	BroadcastParam // the argument that Param would read, in every lane
	ZipLow         // within each 16 bytes, the lower halves of x and y, element by element
	ZipHigh        // likewise the upper halves
	Prefetch       // brings At into the cache whose level is Number (not in WebAssembly)

	// These are for processors without masked loads.

	LoadLane  // x, with lane Number read from At. To must be x.
	StoreLane // writes lane Number of x

	// These are for amd64.

	LoadSome    // reads the lanes of the mask x, and gives zeros in the others
	StoreSome   // writes the lanes of x that are in the mask y
	SignsToMask // the Mask of the lanes of x whose sign is set
	UpperHalf   // of x
	LoadUpper   // x, with its upper 16 bytes of 32 read from At
	StoreBypass // writes x past the cache
	Fence       // waits for such writes
)

// Relation is a comparison. Between vectors, only NotEqual and those whose names
// start with Not hold for NaN. Below and NotBelow compare addresses.
type Relation uint8

// The relations.
const (
	Equal Relation = iota
	NotEqual
	Less
	NotLess
	AtMost
	NotAtMost
	Below
	NotBelow
)

// Opposite holds exactly when r does not.
func (r Relation) Opposite() Relation { return r ^ 1 }

// Instruction sets To from the other fields, as its Op says.
type Instruction struct {
	Op          Op
	To          Register
	From        []Register
	At          Address
	Width, Size int
	Relation    Relation
	Number      int
	Label       int
	Words       []uint64
	Name        string
}

// reads lists the places in the instruction that name a register which it reads.
func (in *Instruction) reads() (places []*Register) {
	for i := range in.From {
		places = append(places, &in.From[i])
	}
	for _, place := range []*Register{&in.At.Base, &in.At.Index} {
		if *place != 0 {
			places = append(places, place)
		}
	}
	return places
}

// Function is one kernel. Its arguments and results lie in memory, as Go passes them to assembly.
type Function struct {
	Name          string
	ArgumentBytes int
	Code          []Instruction

	class        []Class // of each register
	scratchBytes int
}

// NewRegister adds a register to the function.
func (f *Function) NewRegister(class Class) Register {
	if f.class == nil {
		f.class = []Class{Integer} // the place of no register
	}
	f.class = append(f.class, class)
	return Register(len(f.class) - 1)
}

// translator writes the instructions of one machine, with a method for each family of operations.
type translator interface {
	integer(*Instruction)
	control(*Instruction)
	move(*Instruction)
	arithmetic(*Instruction)
	lanes(*Instruction)
}

func translate(t translator, in *Instruction) {
	switch {
	case in.Op <= Table:
		t.integer(in)
	case in.Op <= Return:
		t.control(in)
	case in.Op <= Store:
		t.move(in)
	case in.Op <= LaneBits:
		t.arithmetic(in)
	default:
		t.lanes(in)
	}
}

// pool holds constants, each once.
type pool []uint64

// offset returns the place of some words, in bytes, and adds them if they are new.
func (p *pool) offset(words ...uint64) int {
	for i := 0; i+len(words) <= len(*p); i++ {
		if slices.Equal((*p)[i:][:len(words)], words) {
			return 8 * i
		}
	}
	*p = append(*p, words...)
	return 8 * (len(*p) - len(words))
}

// bySize picks what suits an instruction's precision.
func bySize[T any](in *Instruction, single, double T) T {
	if in.Size == 4 {
		return single
	}
	return double
}
