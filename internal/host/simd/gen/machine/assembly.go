package machine

import (
	"fmt"
	"strings"
)

// assembly is a file for Go's assembler. It has what amd64 and arm64 share.
type assembly struct {
	text      strings.Builder
	constants pool

	*Function       // the one that is being written
	numbers   []int // of its registers
	loops     map[int]bool
}

// line writes one instruction.
func (a *assembly) line(name string, operands ...string) {
	fmt.Fprintln(&a.text, "\t"+strings.TrimSpace(name+" "+strings.Join(operands, ", ")))
}

func (a *assembly) begin(f *Function, limits [classes]int, vectorBytes int) {
	a.Function, a.loops = f, map[int]bool{}
	a.numbers = allocate(f, limits, vectorBytes)
	flags, frame := "NOSPLIT, ", 0
	if f.scratchBytes > 0 {
		flags, frame = "", f.scratchBytes+2*cacheLine
	}
	fmt.Fprintf(&a.text, "\nTEXT ·%s(SB), %s$%d-%d\n", f.Name, flags, frame, f.ArgumentBytes)
}

// mark puts the label of a loop at its start, and that of a block at its end.
func (a *assembly) mark(in *Instruction) {
	if in.Op == Loop || in.Op == End && !a.loops[in.Label] {
		a.loops[in.Label] = true
		fmt.Fprintf(&a.text, "%s:\n", label(in))
	}
}

// File returns all that was written, with the table of constants at its end.
func (a *assembly) File() []byte {
	a.text.WriteString("\n")
	for i, word := range a.constants {
		fmt.Fprintf(&a.text, "DATA constants<>+%d(SB)/8, $0x%016x\n", 8*i, word)
	}
	fmt.Fprintf(&a.text, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 8*len(a.constants))
	return []byte("#include \"textflag.h\"\n" + a.text.String())
}

func label(in *Instruction) string    { return fmt.Sprint("l", in.Label) }
func argument(in *Instruction) string { return fmt.Sprintf("%s+%d(FP)", in.Name, in.Number) }
func immediate(n int) string          { return fmt.Sprint("$", n) }
