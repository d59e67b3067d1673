package main

import "github.com/eigenpad/eigenpad/internal/host/simd/gen/machine"

// instructionSet is what the descriptions need to know of a processor.
type instructionSet struct {
	name          string
	architecture  string // as GOARCH has it
	registerBytes int
	// tileCols is the width of the tile of sums that, with its factors, fills the registers.
	tileCols int
	// functionGang is the gang of the elementary functions.
	functionGang int
	// groupLanes has, for float32 and for float64, the numbers of matrices in a group.
	groupLanes [2][]int
}

var instructionSets = []instructionSet{
	{"avx2", "amd64", 32, 4, 2, [2][]int{{8}, {4, 8}}},
	{"avx512", "amd64", 64, 8, 4, [2][]int{{16}, {8, 16}}},
	{"neon", "arm64", 16, 8, 2, [2][]int{{4}, {4}}},
	{"simd128", "wasm", 16, 3, 1, [2][]int{{4}, {4}}},
}

// target says for what a kernel is being written.
type target struct {
	instructionSet
	size  int // of a real number, in bytes
	parts int // 1 for real matrices, and 2 for complex ones
	// A vector of a description is a gang of registers, and each step is done on all of them
	// in turn. A processor overlaps those, where it would wait for the steps of one register.
	gang  int
	width int // of a vector, in bytes
}

// on is the target for which code is being written, and function is that code.
var (
	on       target
	function *machine.Function
)

// inGangsOf returns t with another number of registers in a vector.
func (t target) inGangsOf(gang int) target {
	t.gang, t.width = gang, gang*t.registerBytes
	return t
}

// narrowed runs body on single registers, of which it uses only some bytes.
func narrowed(bytes int, body func()) {
	defer func(whole target) { on = whole }(on)
	on.registerBytes = bytes
	on = on.inGangsOf(1)
	body()
}

// onAMD64 reports whether there are masked loads and stores, and addresses with an index.
func onAMD64() bool { return on.architecture == "amd64" }

// frugal reports whether the code is downloaded, so that its size matters.
func frugal() bool { return on.architecture == "wasm" }

func hasMaskRegisters() bool { return on.name == "avx512" }

func byPrecision[T any](single, double T) T {
	if on.size == 4 {
		return single
	}
	return double
}

// emit adds an instruction, which is on whole registers of the target's precision unless it says otherwise.
func emit(in machine.Instruction) {
	in.Width = on.registerBytes
	if in.Size == 0 {
		in.Size = on.size
	}
	function.Code = append(function.Code, in)
}
