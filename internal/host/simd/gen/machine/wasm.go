package machine

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/eigenpad/eigenpad/internal/host/simd128"
)

// Wasm writes a WebAssembly module, as package simd128 expects it. The codes are those of the
// WebAssembly Core Specification 2.0, chapter 5.
type Wasm struct {
	bodies    [][]byte
	constants pool
	products  int // how many instructions simd128.Fuse is to find

	*Function                           // the one that is being written
	numbers   []int                     // of its registers
	nested    map[Register]*Instruction // the registers that have no variable
	code      []byte
	open      []int // the labels of the enclosing blocks and loops
}

const (
	typeSection, importSection, functionSection, elementSection, codeSection = 1, 2, 3, 9, 10

	i32Type, v128Type, funcType, funcRef, noResult = 0x7f, 0x7b, 0x60, 0x70, 0x40
	importTable, importMemory                      = 1, 2

	opBlock, opLoop, opEnd, opBranchIf, opReturn = 0x02, 0x03, 0x0b, 0x0d, 0x0f
	opGet, opSet, opConst                        = 0x20, 0x21, 0x41
	opLoad32, opLoad8, opStore64, opWiden        = 0x28, 0x2d, 0x37, 0xad

	vectorPrefix, vectorLoad, vectorStore, vectorConst, vectorShuffle, vectorNot = 0xfd, 0x00, 0x0b, 0x0c, 0x0d, 0x4d
)

// A function's first variables are its four parameters, of which it uses two, and simd128.Spare.
const (
	argumentsVariable, constantsVariable = 0, 1
	firstVariable                        = simd128.Spare + 1
	// variables is how many of each class follow. Reusing them keeps the module small.
	variables = 48
)

var (
	wasmIntegers  = map[Op]byte{Plus: 0x6a, Minus: 0x6b, Times: 0x6c, ShiftLeft: 0x74, ShiftRight: 0x76}
	wasmRelations = [...]byte{
		Equal: 0x46, NotEqual: 0x47, Less: 0x48, NotLess: 0x4e,
		AtMost: 0x4c, NotAtMost: 0x4a, Below: 0x49, NotBelow: 0x4f,
	}
	// These have a code for float32, and one for float64.
	wasmVectors = map[Op][2]uint64{
		And: {0x4e, 0x4e}, AndNot: {0x4f, 0x4f}, Or: {0x50, 0x50}, Xor: {0x51, 0x51}, Select: {0x52, 0x52},
		Add: {0xe4, 0xf0}, Sub: {0xe5, 0xf1}, Mul: {0xe6, 0xf2}, Div: {0xe7, 0xf3}, Sqrt: {0xe3, 0xef},
		Smaller: {0xea, 0xf6}, Larger: {0xeb, 0xf7}, Ceil: {0x67, 0x74}, Floor: {0x68, 0x75}, Nearest: {0x6a, 0x94},
		BitsLeft: {0xab, 0xcb}, BitsRight: {0xad, 0xcd}, LaneBits: {0xa4, 0xc4},
		Broadcast: {0x09, 0x0a}, LoadLane: {0x56, 0x57}, StoreLane: {0x5a, 0x5b},
	}
	wasmComparisons = map[Relation][2]uint64{
		Equal: {0x41, 0x47}, NotEqual: {0x42, 0x48}, Less: {0x43, 0x49}, AtMost: {0x45, 0x4b},
	}
)

// Add writes a function, which goes in the next place of the table. Each instruction leaves any result on the stack.
func (w *Wasm) Add(f *Function, _ int) {
	f.coalesce()
	nested := f.nest()
	numbers, spilled := f.colour([classes]int{Integer: variables, Vector: variables}, len(f.class))
	if spilled != nil {
		panic("machine: too few variables for " + f.Name)
	}
	w.Function, w.numbers, w.nested = f, numbers, map[Register]*Instruction{}
	w.code = []byte{3, 1, v128Type, variables, i32Type, variables, v128Type}
	for i := range f.Code {
		in := &f.Code[i]
		if nested[in.To] {
			w.nested[in.To] = in
			continue
		}
		translate(w, in)
		if in.To != 0 {
			w.variable(opSet, in.To)
		}
	}
	w.bodies = append(w.bodies, sized(append(w.code, opEnd)))
}

// Constants returns the table whose address each function takes.
func (w *Wasm) Constants() []uint64 { return w.constants }

// File returns the module.
func (w *Wasm) File() []byte {
	count := len(w.bodies)
	functions := binary.AppendUvarint([]byte{0, opConst, 0, opEnd}, uint64(count))
	for i := range count {
		functions = binary.AppendUvarint(functions, uint64(i))
	}
	imported := func(name string, description ...byte) []byte {
		return slices.Concat(sized([]byte("kernel")), sized([]byte(name)), description)
	}
	module := slices.Concat(
		[]byte("\x00asm\x01\x00\x00\x00"),
		section(typeSection, []byte{funcType, 4, i32Type, i32Type, i32Type, i32Type, 1, i32Type}),
		section(importSection, imported("table", importTable, funcRef, 0, 0), imported("memory", importMemory, 0, 0)),
		section(functionSection, slices.Repeat([][]byte{{0}}, count)...),
		section(elementSection, functions),
		section(codeSection, w.bodies...),
	)
	found := 0
	for _, product := range simd128.Products {
		found += bytes.Count(module, []byte(product.Plain))
	}
	if found != w.products {
		panic("machine: other bytes of the module look like a product")
	}
	return module
}

// sized returns content after its length.
func sized(content []byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(content))), content...)
}

func section(id byte, items ...[]byte) []byte {
	content := append(binary.AppendUvarint(nil, uint64(len(items))), slices.Concat(items...)...)
	return append([]byte{id}, sized(content)...)
}

func (w *Wasm) emit(bytes ...byte) { w.code = append(w.code, bytes...) }
func (w *Wasm) unsigned(n int)     { w.code = binary.AppendUvarint(w.code, uint64(n)) }
func (w *Wasm) vector(code uint64) { w.code = binary.AppendUvarint(append(w.code, vectorPrefix), code) }

func (w *Wasm) vectorFor(in *Instruction, codes [2]uint64) {
	if codes == [2]uint64{} {
		panic(fmt.Sprint("machine: WebAssembly lacks operation ", in.Op))
	}
	w.vector(bySize(in, codes[0], codes[1]))
}

// constant pushes n, in signed LEB128.
func (w *Wasm) constant(n int) {
	w.emit(opConst)
	for ; n < -0x40 || n >= 0x40; n >>= 7 {
		w.emit(byte(n) | 0x80)
	}
	w.emit(byte(n) & 0x7f)
}

func (w *Wasm) variable(op byte, r Register) {
	index := firstVariable + w.numbers[r]
	if w.class[r] == Vector {
		index += variables
	}
	w.emit(op)
	w.unsigned(index)
}

func (w *Wasm) push(registers ...Register) {
	for _, r := range registers {
		if in := w.nested[r]; in != nil {
			translate(w, in)
		} else {
			w.variable(opGet, r)
		}
	}
}

// pushPair pushes x, and then y or the Number that takes its place.
func (w *Wasm) pushPair(in *Instruction) {
	w.push(in.From...)
	if len(in.From) < 2 {
		w.constant(in.Number)
	}
}

// pushAddress returns the offset that is left for the access, which cannot be negative.
func (w *Wasm) pushAddress(at Address) (offset int) {
	w.push(at.Base)
	if at.Offset >= 0 {
		return at.Offset
	}
	w.constant(at.Offset)
	w.emit(wasmIntegers[Plus])
	return 0
}

// offset ends an access to memory, and promises no alignment.
func (w *Wasm) offset(bytes int) {
	w.emit(0)
	w.unsigned(bytes)
}

// integer keeps the lower halves of Go's integers and pointers, since memory has under 4 GiB.
func (w *Wasm) integer(in *Instruction) {
	switch in.Op {
	case Param:
		w.emit(opGet, argumentsVariable, map[int]byte{1: opLoad8, 8: opLoad32}[in.Size])
		w.offset(in.Number)
	case Result:
		w.emit(opGet, argumentsVariable)
		w.push(in.From...)
		if w.class[in.From[0]] == Integer {
			w.emit(opWiden, opStore64)
			w.offset(in.Number)
			return
		}
		w.vectorFor(in, wasmVectors[StoreLane])
		w.offset(in.Number)
		w.emit(0)
	case Set:
		w.constant(in.Number)
	case Table:
		w.emit(opGet, constantsVariable)
		w.constant(w.constants.offset(in.Words...))
		w.emit(wasmIntegers[Plus])
	case Scratch:
		panic(fmt.Sprint("machine: WebAssembly lacks operation ", in.Op))
	default:
		w.pushPair(in)
		w.emit(wasmIntegers[in.Op])
	}
}

func (w *Wasm) control(in *Instruction) {
	switch in.Op {
	case Block, Loop:
		w.emit(map[Op]byte{Block: opBlock, Loop: opLoop}[in.Op], noResult)
		w.open = append(w.open, in.Label)
	case End:
		w.emit(opEnd)
		w.open = w.open[:len(w.open)-1]
	case Branch:
		w.pushPair(in)
		w.emit(wasmRelations[in.Relation], opBranchIf)
		w.unsigned(len(w.open) - 1 - slices.Index(w.open, in.Label))
	case Return:
		w.emit(opConst, 0, opReturn)
	}
}

func (w *Wasm) move(in *Instruction) {
	if in.Op == Move {
		w.push(in.From...)
		return
	}
	offset := w.pushAddress(in.At)
	switch {
	case in.Op == Store:
		w.push(in.From...)
		w.vector(vectorStore)
	case w.class[in.To] == Integer:
		w.emit(opLoad32)
	default:
		w.vector(vectorLoad)
	}
	w.offset(offset)
}

func (w *Wasm) arithmetic(in *Instruction) {
	switch in.Op {
	case Zero:
		w.vector(vectorConst)
		w.emit(make([]byte, in.Width)...)
		return
	case MulAdd, MulSub:
		w.push(in.From...)
		for _, product := range simd128.Products {
			if product.Size == in.Size && product.Subtracts == (in.Op == MulSub) {
				w.emit([]byte(product.Plain)...)
				w.products++
			}
		}
		return
	case Compare:
		w.push(in.From...)
		if codes, direct := wasmComparisons[in.Relation]; direct {
			w.vectorFor(in, codes)
			return
		}
		w.vectorFor(in, wasmComparisons[in.Relation.Opposite()])
		w.vector(vectorNot)
		return
	case Larger, Smaller:
		w.push(in.From[1], in.From[0])
	case Select:
		w.push(in.From[1], in.From[2], in.From[0])
	case BitsLeft, BitsRight:
		w.pushPair(in)
	default:
		w.push(in.From...)
	}
	w.vectorFor(in, wasmVectors[in.Op])
}

func (w *Wasm) lanes(in *Instruction) {
	switch in.Op {
	case Constant:
		// A load is faster than the engine's way of making a constant vector.
		w.emit(opGet, constantsVariable)
		w.vectorFor(in, wasmVectors[Broadcast])
		w.offset(w.constants.offset(in.Words...))
	case BroadcastParam:
		w.emit(opGet, argumentsVariable)
		w.vectorFor(in, wasmVectors[Broadcast])
		w.offset(in.Number)
	case ZipLow, ZipHigh:
		w.push(in.From...)
		w.vector(vectorShuffle)
		half := map[Op]int{ZipLow: 0, ZipHigh: in.Width / 2}[in.Op]
		for i := range in.Width {
			element, within := i/in.Size, i%in.Size
			w.emit(byte(element%2*in.Width + half + element/2*in.Size + within))
		}
	default:
		offset := w.pushAddress(in.At)
		w.push(in.From...)
		w.vectorFor(in, wasmVectors[in.Op])
		w.offset(offset)
		if in.Op != Broadcast {
			w.emit(byte(in.Number)) // the lane
		}
	}
}
