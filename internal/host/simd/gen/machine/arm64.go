package machine

import (
	"fmt"
	"slices"
)

// ARM64 writes assembly for NEON. Go's assembler lacks most of its arithmetic, so that is
// written as words, from the encodings in the Arm Architecture Reference Manual for
// A-profile, section C7.2.
type ARM64 struct{ assembly }

// The system keeps R18, and Go keeps those from R26 on.
var arm64Integers = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25}

// These registers are not allocated.
const (
	arm64Constants   = "R17" // the address of the table
	arm64Spare       = "R16"
	arm64SpareVector = 31
)

// Add writes a function.
func (a *ARM64) Add(f *Function, vectorBytes int) {
	a.begin(f, [classes]int{Integer: len(arm64Integers), Vector: arm64SpareVector}, vectorBytes)
	if slices.ContainsFunc(f.Code, func(in Instruction) bool { return in.Op == Constant }) {
		a.line("MOVD", "$constants<>(SB)", arm64Constants)
	}
	for i := range f.Code {
		translate(a, &f.Code[i])
	}
}

// name is that of an integer, or of a vector in a load or a store.
func (a *ARM64) name(r Register) string {
	if a.class[r] == Integer {
		return fmt.Sprint("R", arm64Integers[a.numbers[r]])
	}
	return fmt.Sprint("F", a.numbers[r])
}

// second names y, or the Number that takes its place.
func (a *ARM64) second(in *Instruction) string {
	if len(in.From) < 2 {
		return immediate(in.Number)
	}
	return a.name(in.From[1])
}

func (a *ARM64) address(in *Instruction) string {
	return fmt.Sprintf("%d(%s)", in.At.Offset, a.name(in.At.Base))
}

// plainAddress serves the instructions that take no offset.
func (a *ARM64) plainAddress(in *Instruction) string {
	if in.At.Offset == 0 {
		return "(" + a.name(in.At.Base) + ")"
	}
	a.line("ADD", immediate(in.At.Offset), a.name(in.At.Base), arm64Spare)
	return "(" + arm64Spare + ")"
}

func (a *ARM64) lane(in *Instruction, r Register, lane int) string {
	return fmt.Sprintf("V%d.%s[%d]", a.numbers[r], bySize(in, "S", "D"), lane)
}

func (a *ARM64) everyLane(in *Instruction, r Register) string {
	return fmt.Sprintf("V%d.%s", a.numbers[r], bySize(in, "S4", "D2"))
}

func (a *ARM64) integer(in *Instruction) {
	switch in.Op {
	case Param:
		a.line(map[int]string{1: "MOVBU", 8: "MOVD"}[in.Size], argument(in), a.name(in.To))
	case Result:
		name := "MOVD"
		if a.class[in.From[0]] == Vector {
			name = bySize(in, "FMOVS", "FMOVD")
		}
		a.line(name, a.name(in.From[0]), argument(in))
	case Set:
		a.line("MOVD", immediate(in.Number), a.name(in.To))
	case Scratch:
		a.line("ADD", immediate(2*cacheLine), "RSP", a.name(in.To)) // the frame starts with the link register
		a.line("AND", immediate(-cacheLine), a.name(in.To))
	case Table:
		a.line("MOVD", fmt.Sprintf("$constants<>+%d(SB)", a.constants.offset(in.Words...)), a.name(in.To))
	case Times:
		y := a.second(in)
		if len(in.From) < 2 {
			a.line("MOVD", y, arm64Spare)
			y = arm64Spare
		}
		a.line("MUL", y, a.name(in.From[0]), a.name(in.To))
	default:
		name := map[Op]string{Plus: "ADD", Minus: "SUB", ShiftLeft: "LSL", ShiftRight: "LSR"}[in.Op]
		a.line(name, a.second(in), a.name(in.From[0]), a.name(in.To))
	}
}

var arm64Branches = [...]string{
	Equal: "BEQ", NotEqual: "BNE", Less: "BLT", NotLess: "BGE",
	AtMost: "BLE", NotAtMost: "BGT", Below: "BLO", NotBelow: "BHS",
}

func (a *ARM64) control(in *Instruction) {
	switch in.Op {
	case Branch:
		a.line("CMP", a.second(in), a.name(in.From[0]))
		a.line(arm64Branches[in.Relation], label(in))
	case Return:
		a.line("RET")
	default:
		a.mark(in)
	}
}

func (a *ARM64) move(in *Instruction) {
	names := [classes]string{Integer: "MOVD", Vector: "FMOVQ"}
	switch {
	case in.Op == Load:
		a.line(names[a.class[in.To]], a.address(in), a.name(in.To))
	case in.Op == Store:
		a.line(names[a.class[in.From[0]]], a.name(in.From[0]), a.address(in))
	case a.class[in.To] == Integer:
		a.line("MOVD", a.name(in.From[0]), a.name(in.To))
	default:
		a.copyVector(a.numbers[in.To], a.numbers[in.From[0]])
	}
}

func (a *ARM64) copyVector(to, from int) {
	if to != from {
		a.line("VMOV", fmt.Sprintf("V%d.B16", from), fmt.Sprintf("V%d.B16", to))
	}
}

// neon is an instruction on 16 bytes, with no registers. Setting double makes it one for float64.
type neon struct {
	name         string
	word, double uint32
}

const neonDouble = 1 << 22

var (
	neonArithmetic = map[Op]neon{
		And: {"AND", 0x4e201c00, 0}, Or: {"ORR", 0x4ea01c00, 0}, Xor: {"EOR", 0x6e201c00, 0},
		AndNot: {"BIC", 0x4e601c00, 0}, Select: {"BSL", 0x6e601c00, 0},
		Add: {"FADD", 0x4e20d400, neonDouble}, Sub: {"FSUB", 0x4ea0d400, neonDouble},
		Mul: {"FMUL", 0x6e20dc00, neonDouble}, Div: {"FDIV", 0x6e20fc00, neonDouble},
		MulAdd: {"FMLA", 0x4e20cc00, neonDouble}, MulSub: {"FMLS", 0x4ea0cc00, neonDouble},
		Sqrt: {"FSQRT", 0x6ea1f800, neonDouble}, Nearest: {"FRINTN", 0x4e218800, neonDouble},
		Floor: {"FRINTM", 0x4e219800, neonDouble}, Ceil: {"FRINTP", 0x4ea18800, neonDouble},
	}
	// These take y before x.
	neonComparisons = map[Relation]neon{
		Equal:  {"FCMEQ", 0x4e20e400, neonDouble},
		Less:   {"FCMGT", 0x6ea0e400, neonDouble},
		AtMost: {"FCMGE", 0x6e20e400, neonDouble},
	}
	neonNot = neon{"NOT", 0x6e205800, 0}
)

// word encodes an instruction on the given registers, of which the first is the result.
func (a *ARM64) word(in *Instruction, code neon, registers ...int) {
	word := code.word | bySize(in, 0, code.double)
	comment := code.name
	for i, r := range registers {
		word |= uint32(r) << [...]int{0, 5, 16}[i]
		comment += fmt.Sprint(" V", r)
	}
	a.line("WORD", fmt.Sprintf("$0x%08x // %s", word, comment))
}

// overwriting encodes an instruction that reads a third operand, and leaves its result there.
func (a *ARM64) overwriting(in *Instruction, to, third, x, y int) {
	work := to
	if to != third && (to == x || to == y) {
		work = arm64SpareVector
	}
	a.copyVector(work, third)
	a.word(in, neonArithmetic[in.Op], work, x, y)
	a.copyVector(to, work)
}

func (a *ARM64) arithmetic(in *Instruction) {
	to := a.numbers[in.To]
	var from []int
	for _, r := range in.From {
		from = append(from, a.numbers[r])
	}
	switch in.Op {
	case Zero:
		a.line("VMOVI", "$0", fmt.Sprintf("V%d.B16", to))
	case MulAdd, MulSub:
		a.overwriting(in, to, from[2], from[0], from[1])
	case Select:
		a.overwriting(in, to, from[0], from[1], from[2])
	case BitsLeft, BitsRight:
		name := map[Op]string{BitsLeft: "VSHL", BitsRight: "VUSHR"}[in.Op]
		a.line(name, immediate(in.Number), a.everyLane(in, in.From[0]), a.everyLane(in, in.To))
	case Compare:
		code, direct := neonComparisons[in.Relation]
		if direct {
			a.word(in, code, to, from[1], from[0])
			return
		}
		a.word(in, neonComparisons[in.Relation.Opposite()], to, from[1], from[0])
		a.word(in, neonNot, to, to)
	case LaneBits:
		a.line("MOVD", "ZR", a.name(in.To))
		for lane := range in.Width / in.Size {
			a.line("VMOV", a.lane(in, in.From[0], lane), arm64Spare)
			a.line("BFI", immediate(lane), arm64Spare, "$1", a.name(in.To))
		}
	default:
		code, known := neonArithmetic[in.Op]
		if !known {
			panic(fmt.Sprint("machine: arm64 lacks operation ", in.Op))
		}
		a.word(in, code, append([]int{to}, from...)...)
	}
}

func (a *ARM64) lanes(in *Instruction) {
	switch in.Op {
	case Constant:
		// The table holds the whole vector, so that one instruction loads it.
		offset := a.constants.offset(in.Words[0], in.Words[0])
		a.line("FMOVQ", fmt.Sprintf("%d(%s)", offset, arm64Constants), a.name(in.To))
	case Broadcast:
		a.line("VLD1R", a.plainAddress(in), "["+a.everyLane(in, in.To)+"]")
	case BroadcastParam:
		a.line(bySize(in, "FMOVS", "FMOVD"), argument(in), a.name(in.To))
		a.line("VDUP", a.lane(in, in.To, 0), a.everyLane(in, in.To))
	case ZipLow, ZipHigh:
		name := map[Op]string{ZipLow: "VZIP1", ZipHigh: "VZIP2"}[in.Op]
		a.line(name, a.everyLane(in, in.From[1]), a.everyLane(in, in.From[0]), a.everyLane(in, in.To))
	case Prefetch:
		a.line("PRFM", a.plainAddress(in), fmt.Sprintf("PLDL%dKEEP", in.Number))
	case LoadLane:
		a.line("VLD1", a.plainAddress(in), a.lane(in, in.To, in.Number))
	case StoreLane:
		a.line("VST1", a.lane(in, in.From[0], in.Number), a.plainAddress(in))
	default:
		panic(fmt.Sprint("machine: arm64 lacks operation ", in.Op))
	}
}
