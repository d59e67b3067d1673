//go:build !js

package simt

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/kernel/internal/ir"
)

// An expression has its register's C type: u64, float, double or char *. It is in parentheses if it needs to be.

const nullPointer = "(char *)0"

var (
	integerForms = map[ir.Op]string{
		ir.Add: "(%s + %s)", ir.Sub: "(%s - %s)", ir.Mul: "(%s * %s)",
		ir.And: "(%s & %s)", ir.Or: "(%s | %s)", ir.Xor: "(%s ^ %s)",
		ir.UDiv: "(%s / %s)", ir.URem: "(%s %% %s)", ir.Div: "quotient(%s, %s)", ir.Rem: "modulus(%s, %s)",
		ir.Shl: "(%s << %s)", ir.Shr: "(%s >> %s)", ir.Sar: "u64(i64(%s) >> %s)",
		ir.MulHigh: "u64(__mul64hi(%s, %s))", ir.UMulHigh: "__umul64hi(%s, %s)",
	}
	floatForms = map[ir.Op]string{
		ir.FAdd: "(%s + %s)", ir.FSub: "(%s - %s)", ir.FMul: "(%s * %s)", ir.FDiv: "(%s / %s)",
		ir.FAnd: "__longlong_as_double(__double_as_longlong(%s) & __double_as_longlong(%s))",
		ir.FXor: "__longlong_as_double(__double_as_longlong(%s) ^ __double_as_longlong(%s))",
	}
	relationSigns = map[ir.Relation]string{
		ir.Equal: "==", ir.NotEqual: "!=", ir.Less: "<", ir.LessEqual: "<=", ir.Below: "<", ir.BelowEqual: "<=",
	}
)

func otherFloat(t ir.Type) ir.Type {
	if t == ir.F32 {
		return ir.F64
	}
	return ir.F32
}

func (p *printer) expression(in *ir.Instr) string {
	if form, ok := integerForms[in.Op]; ok {
		return fmt.Sprintf(form, p.operand(in.A, ir.I64), p.small(in.B))
	}
	if _, ok := floatForms[in.Op]; ok {
		return p.floating(in)
	}
	first := func(t ir.Type) string { return bare(p.operand(in.A, t)) }
	switch in.Op {
	case ir.Move:
		return p.operand(in.A, p.types[in.Dst])
	case ir.Bits:
		if p.body.Regs[in.Dst].Class == ir.Float {
			return "__longlong_as_double(" + first(ir.I64) + ")"
		}
		return "u64(__double_as_longlong(" + first(ir.F64) + "))"
	case ir.Extend:
		return widened(in.Type, cast(in.Type, first(ir.I64)))
	case ir.Sqrt:
		if p.isSingle([]ir.Reg{in.A}, in.Dst) {
			return "double(sqrtf(float(" + first(ir.F64) + ")))"
		}
		return "sqrt(" + first(in.Type) + ")"
	case ir.ToFloat:
		return cast(in.Type, cast(ir.I64, first(ir.I64)))
	case ir.Round:
		return cast(in.Type, first(otherFloat(in.Type)))
	case ir.ToInt:
		return "to_int64(" + first(in.Type) + ")"
	case ir.ToInt32:
		return "to_int32(" + first(in.Type) + ")"
	case ir.Compare:
		return "u64(" + p.condition(in) + ")"
	case ir.Locate:
		return "(" + p.address(in) + ")"
	case ir.Load:
		return p.element(in)
	}
	panic(fmt.Sprint("a kernel has the unknown operation ", in.Op))
}

func (p *printer) floating(in *ir.Instr) string {
	a, mask := p.operand(in.A, in.Type), p.body.Regs[in.B]
	signBit := uint64(1) << (8*in.Type.Size() - 1)
	switch {
	case in.Op == ir.FXor && mask.Constant && mask.Value == signBit:
		return "(-" + a + ")"
	case in.Op == ir.FAnd && mask.Constant && mask.Value == signBit-1:
		return "fabs(" + bare(a) + ")"
	}
	return fmt.Sprintf(floatForms[in.Op], a, p.operand(in.B, in.Type))
}

func (p *printer) condition(in *ir.Instr) string {
	a, b := p.operand(in.A, in.Type), ""
	isSigned := in.Relation == ir.Less || in.Relation == ir.LessEqual
	switch isWord := p.body.Regs[in.A].Class == ir.Word; {
	case !isWord:
		b = p.operand(in.B, in.Type)
	case isSigned:
		a, b = cast(ir.I64, a), cast(ir.I64, p.small(in.B))
	default:
		b = p.small(in.B)
	}
	return a + " " + relationSigns[in.Relation] + " " + b
}

func (p *printer) address(in *ir.Instr) string {
	text := "locals"
	if in.A != ir.None {
		text = p.operand(in.A, ir.Ptr)
	}
	if in.B != ir.None {
		text += " + " + p.operand(in.B, ir.I64)
	}
	if in.B != ir.None && in.Scale > 1 {
		text += fmt.Sprint(" * ", in.Scale)
	}
	if in.Offset != 0 {
		text += fmt.Sprint(" + ", in.Offset)
	}
	return text
}

// element returns what a Load or a Store reaches.
func (p *printer) element(in *ir.Instr) string {
	a, isArray := p.arrays[in.A]
	if isArray && a.element == in.Type && in.B != ir.None && uintptr(in.Scale) == in.Type.Size() && in.Offset == 0 {
		return a.name + "[" + bare(p.small(in.B)) + "]"
	}
	return "*(" + cTypes[in.Type] + " *)(" + p.address(in) + ")"
}

// operand returns a register's expression. A constant float takes the type that is given.
func (p *printer) operand(r ir.Reg, t ir.Type) string {
	if value, isPending := p.pending[r]; isPending {
		delete(p.pending, r)
		return value
	}
	switch info := p.body.Regs[r]; {
	case !info.Constant:
		return p.variable(r)
	case info.Class == ir.Pointer:
		return nullPointer
	case info.Class == ir.Float:
		return floatLiteral(info.Value, t)
	case int64(info.Value) < 0 && int64(info.Value) >= math.MinInt32:
		return fmt.Sprintf("u64(%d)", int64(info.Value))
	default:
		return fmt.Sprint(info.Value, "ull")
	}
}

// small is operand for a place where C would convert an int to a u64.
func (p *printer) small(r ir.Reg) string {
	if info := p.body.Regs[r]; info.Constant && info.Value <= math.MaxInt32 {
		return fmt.Sprint(info.Value)
	}
	return p.operand(r, ir.I64)
}

func floatLiteral(bits uint64, t ir.Type) string {
	value, suffix, exact := math.Float64frombits(bits), "", fmt.Sprintf("__longlong_as_double(%#xull)", bits)
	if t == ir.F32 {
		value, suffix, exact = float64(single(bits)), "f", fmt.Sprintf("__uint_as_float(%#xu)", bits)
	}
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return exact
	}
	text := strconv.FormatFloat(value, 'g', -1, 8*int(t.Size()))
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	if math.Signbit(value) {
		return "(" + text + suffix + ")"
	}
	return text + suffix
}

func cast(t ir.Type, value string) string {
	if strings.Contains(cTypes[t], " ") {
		return "(" + cTypes[t] + ")(" + bare(value) + ")"
	}
	return cTypes[t] + "(" + bare(value) + ")"
}

// widened converts a value of a type to that of its register.
func widened(t ir.Type, value string) string {
	if t.Class() == ir.Word {
		return "u64(" + value + ")"
	}
	return value
}

// bare removes the parentheses around a whole expression.
func bare(value string) string {
	depth := 0
	for i, c := range value {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 && i < len(value)-1 {
			return value
		}
	}
	if strings.HasPrefix(value, "(") {
		return value[1 : len(value)-1]
	}
	return value
}

// floatTypes finds the size of each register that holds a float. The IR gives that only in the
// instructions that compute with it, so it must be passed along the copies, in both directions.
func (k *kernel) floatTypes() []ir.Type {
	types := make([]ir.Type, len(k.body.Regs))
	note := func(t ir.Type, regs ...ir.Reg) (changed bool) {
		for _, r := range regs {
			info := k.body.Regs[r]
			if t.Class() == ir.Float && info.Class == ir.Float && !info.Constant && types[r] != t {
				types[r], changed = t, true
			}
		}
		return changed
	}
	var copies []*ir.Instr
	for in := range k.body.Instructions {
		switch in.Op {
		case ir.Move:
			copies = append(copies, in)
		case ir.Round:
			note(in.Type, in.Dst)
			note(otherFloat(in.Type), in.A)
		case ir.Request:
			for i, r := range in.Args {
				note(k.primitives[in.Site].in[i], r)
			}
			for i, r := range in.Results {
				note(k.primitives[in.Site].out[i], r)
			}
		default:
			note(in.Type, in.Dst, in.A, in.B, in.C)
		}
	}
	for changed := true; changed; {
		changed = false
		for _, in := range copies {
			changed = note(types[in.A], in.Dst) || note(types[in.Dst], in.A) || changed
		}
	}
	return types
}
