package machine

import "fmt"

// AMD64 writes assembly for AVX2 and AVX-512.
type AMD64 struct {
	assembly
	wide bool // the function is for AVX-512
}

// Go keeps BP for its frames, and R15 for dynamic linking.
var amd64Integers = []string{"AX", "CX", "DX", "BX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14"}

// Add writes a function whose vectors have 32 bytes, for AVX2, or 64.
func (a *AMD64) Add(f *Function, vectorBytes int) {
	a.wide = vectorBytes == 64
	a.begin(f, [classes]int{Integer: len(amd64Integers), Vector: vectorBytes / 2, Mask: 7}, vectorBytes)
	for i := range f.Code {
		translate(a, &f.Code[i])
	}
}

func (a *AMD64) name(r Register, width int) string {
	switch a.class[r] {
	case Integer:
		return amd64Integers[a.numbers[r]]
	case Mask:
		return fmt.Sprint("K", 1+a.numbers[r])
	}
	return fmt.Sprint(map[int]string{16: "X", 32: "Y", 64: "Z"}[width], a.numbers[r])
}

// operands names an instruction's registers. Where it has no y, that is its Number.
func (a *AMD64) operands(in *Instruction) (to, x, y, z string) {
	from := [3]string{1: immediate(in.Number)}
	for i, r := range in.From {
		from[i] = a.name(r, in.Width)
	}
	if in.To != 0 {
		to = a.name(in.To, in.Width)
	}
	return to, from[0], from[1], from[2]
}

func (a *AMD64) address(in *Instruction) string {
	text := fmt.Sprintf("%d(%s)", in.At.Offset, a.name(in.At.Base, 0))
	if in.At.Index != 0 {
		text += fmt.Sprintf("(%s*1)", a.name(in.At.Index, 0))
	}
	return text
}

func (a *AMD64) integer(in *Instruction) {
	to, x, y, _ := a.operands(in)
	switch in.Op {
	case Param:
		a.line(map[int]string{1: "MOVBQZX", 8: "MOVQ"}[in.Size], argument(in), to)
	case Result:
		name := "MOVQ"
		if a.class[in.From[0]] == Vector {
			name = bySize(in, "VMOVSS", "VMOVSD")
		}
		a.line(name, a.name(in.From[0], 16), argument(in))
	case Set:
		a.line("MOVQ", y, to)
	case Scratch:
		a.line("LEAQ", fmt.Sprintf("%d(SP)", cacheLine), to)
		a.line("ANDQ", immediate(-cacheLine), to)
	case Table:
		a.line("LEAQ", fmt.Sprintf("constants<>+%d(SB)", a.constants.offset(in.Words...)), to)
	default:
		// These instructions overwrite their first operand.
		name := map[Op]string{Plus: "ADDQ", Minus: "SUBQ", Times: "IMULQ", ShiftLeft: "SHLQ", ShiftRight: "SHRQ"}[in.Op]
		switch {
		case to == x:
			a.line(name, y, to)
		case to != y:
			a.line("MOVQ", x, to)
			a.line(name, y, to)
		case in.Op == Minus:
			a.line("NEGQ", to)
			a.line("ADDQ", x, to)
		default:
			a.line(name, x, to)
		}
	}
}

var amd64Jumps = [...]string{
	Equal: "JEQ", NotEqual: "JNE", Less: "JLT", NotLess: "JGE",
	AtMost: "JLE", NotAtMost: "JGT", Below: "JCS", NotBelow: "JCC",
}

func (a *AMD64) control(in *Instruction) {
	switch in.Op {
	case Branch:
		_, x, y, _ := a.operands(in)
		a.line("CMPQ", x, y)
		a.line(amd64Jumps[in.Relation], label(in))
	case Return:
		a.line("VZEROUPPER") // or the upper halves would slow Go's own floating-point code
		a.line("RET")
	default:
		a.mark(in)
	}
}

func (a *AMD64) move(in *Instruction) {
	names := [classes]string{Integer: "MOVQ", Vector: "VMOVUPS", Mask: "KMOVW"}
	to, x, _, _ := a.operands(in)
	switch {
	case in.Op == Load:
		a.line(names[a.class[in.To]], a.address(in), to)
	case in.Op == Store:
		a.line(names[a.class[in.From[0]]], x, a.address(in))
	case to != x:
		a.line(names[a.class[in.To]], x, to)
	}
}

var (
	amd64Arithmetic = map[Op]string{
		And: "VAND", Or: "VOR", Xor: "VXOR", Zero: "VXOR", AndNot: "VANDN",
		Add: "VADD", Sub: "VSUB", Mul: "VMUL", Div: "VDIV", Larger: "VMAX", Smaller: "VMIN", Sqrt: "VSQRT",
		MulAdd: "VFMADD", MulSub: "VFNMADD", Compare: "VCMP",
	}
	amd64Masks      = map[Op]string{And: "KANDW", Or: "KORW", Xor: "KXORW", Zero: "KXORW", AndNot: "KANDNW"}
	amd64Roundings  = map[Op]int{Nearest: 8, Floor: 9, Ceil: 10}
	amd64Predicates = [...]int{Equal: 0x00, NotEqual: 0x04, Less: 0x11, NotLess: 0x15, AtMost: 0x12, NotAtMost: 0x16}
)

// arithmetic writes the operands in Go's order, which is the reverse of Intel's.
func (a *AMD64) arithmetic(in *Instruction) {
	to, x, y, z := a.operands(in)
	packed := bySize(in, "PS", "PD")
	name := amd64Arithmetic[in.Op] + packed
	if in.Op <= AndNot && a.class[in.To] == Mask {
		name = amd64Masks[in.Op]
	}
	switch in.Op {
	case Zero:
		a.line(name, to, to, to)
	case AndNot:
		a.line(name, x, y, to)
	case Sqrt:
		a.line(name, x, to)
	case Nearest, Floor, Ceil:
		a.line(a.byWidth("VROUND", "VRNDSCALE")+packed, immediate(amd64Roundings[in.Op]), x, to)
	case MulAdd, MulSub:
		name = amd64Arithmetic[in.Op]
		switch to {
		case z:
			a.line(name+"231"+packed, y, x, to)
		case x:
			a.line(name+"213"+packed, z, y, to)
		case y:
			a.line(name+"213"+packed, z, x, to)
		default:
			a.line("VMOVUPS", z, to)
			a.line(name+"231"+packed, y, x, to)
		}
	case BitsLeft:
		a.line(bySize(in, "VPSLLD", "VPSLLQ"), y, x, to)
	case BitsRight:
		a.line(bySize(in, "VPSRLD", "VPSRLQ"), y, x, to)
	case Compare:
		a.line(name, immediate(amd64Predicates[in.Relation]), y, x, to)
	case Select:
		if a.wide {
			a.line("VBLENDM"+packed, y, z, x, to)
		} else {
			a.line("VBLENDV"+packed, x, y, z, to)
		}
	case LaneBits:
		a.line(a.byWidth("VMOVMSK"+packed, "KMOVW"), x, to)
	default:
		a.line(name, y, x, to)
	}
}

func (a *AMD64) byWidth(avx2, avx512 string) string {
	if a.wide {
		return avx512
	}
	return avx2
}

func (a *AMD64) lanes(in *Instruction) {
	to, x, y, _ := a.operands(in)
	packed := bySize(in, "PS", "PD")
	broadcast := bySize(in, "VBROADCASTSS", "VBROADCASTSD")
	switch in.Op {
	case Constant:
		a.line(broadcast, fmt.Sprintf("constants<>+%d(SB)", a.constants.offset(in.Words...)), to)
	case Broadcast:
		a.line(broadcast, a.address(in), to)
	case BroadcastParam:
		a.line(broadcast, argument(in), to)
	case ZipLow:
		a.line("VUNPCKL"+packed, y, x, to)
	case ZipHigh:
		a.line("VUNPCKH"+packed, y, x, to)
	case Prefetch:
		a.line(fmt.Sprint("PREFETCHT", in.Number-1), a.address(in))
	case LoadSome:
		a.line(a.byWidth("VMASKMOV"+packed, "VMOVU"+packed+".Z"), a.address(in), x, to)
	case StoreSome:
		a.line(a.byWidth("VMASKMOV", "VMOVU")+packed, x, y, a.address(in))
	case SignsToMask:
		a.line(bySize(in, "VPMOVD2M", "VPMOVQ2M"), x, to)
	case UpperHalf:
		name := map[int]string{32: a.byWidth("VEXTRACTF128", "VEXTRACTF32X4"), 64: "VEXTRACTF64X4"}[in.Width]
		a.line(name, "$1", x, a.name(in.To, in.Width/2))
	case LoadUpper:
		a.line(a.byWidth("VINSERTF128", "VINSERTF32X4"), "$1", a.address(in), x, to)
	case StoreBypass:
		a.line("VMOVNTPS", x, a.address(in))
	case Fence:
		a.line("SFENCE")
	default:
		panic(fmt.Sprint("machine: amd64 lacks operation ", in.Op))
	}
}
