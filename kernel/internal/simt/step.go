//go:build !js

package simt

import (
	"context"
	"math"
	"math/bits"

	"github.com/eigenpad/eigenpad/internal/gokernel"
	"github.com/eigenpad/eigenpad/kernel/internal/ir"
)

// Advance interprets a thread's steps until it pauses.
func (s *simulation) Advance(index int) (pause gokernel.Pause, err error) {
	t := &s.threads[index]
	if t.receiver != nil {
		*t.receiver, t.receiver = t.exchange.Value, nil
	}
	for r, next := t.regs, t.next; err == nil; {
		at, in := next, &s.steps[next]
		next++
		a, b := r[in.a], r[in.b]
		switch in.op {
		case ir.Move:
			r[in.dst] = a
		case ir.Add:
			r[in.dst] = a + b
		case ir.Mul:
			r[in.dst] = a * b
		case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.Sqrt:
			s.work.Flops++
			r[in.dst] = floatBits(in.typ, arithmetic(in.op, floatOf(in.typ, a), floatOf(in.typ, b)))
		case ir.Locate:
			r[in.dst] = in.address(a, b)
		case ir.Load, ir.Store:
			err = s.transfer(t, in, newAccess(s.epoch, index, at), in.address(a, b))
		case ir.Check:
			if !in.holds(a, b) {
				err = s.failedCheck(in.source, int64(a), int64(b), s.shape.Who(s.block, index))
			}
		case ir.Jump:
			next = in.onwards[0]
		case ir.Branch:
			next = in.onwards[1]
			if in.holds(a, b) {
				next = in.onwards[0]
			}
		case ir.Enter:
		case ir.Poll:
			if s.stopped.Load() {
				err = context.Cause(s.ctx)
			}
		case ir.Request:
			err = s.perform(t, in, newAccess(s.epoch, index, at))
			if wait := in.primitive.wait; wait != gokernel.Returned {
				t.next = next
				return gokernel.Pause{Wait: wait, At: uint64(at)}, err
			}
		case ir.Return, ir.Unreachable:
			return gokernel.Pause{}, nil
		default:
			r[in.dst] = in.compute(a, b)
		}
	}
	return gokernel.Pause{}, err
}

func (in *step) address(base, index uint64) uint64 {
	return base + index*uint64(in.scale) + uint64(in.offset)
}

// perform does a primitive, or what can be done of it before the thread waits.
func (s *simulation) perform(t *thread, in *step, who access) (err error) {
	p, operands := in.primitive, s.operands[:]
	for i, slot := range in.args {
		operands[i] = t.regs[slot]
	}
	isFloat := len(p.out) > 0 && p.out[0].Class() == ir.Float
	switch {
	case p.wait == gokernel.AtShuffle:
		t.exchange = gokernel.Exchange{Value: operands[0], Lane: int(operands[1])}
		t.receiver = &t.regs[in.results[0]]
		return nil
	case p.update != nil:
		operands[0], err = s.updateAtomically(t, p, who, operands)
	case p.compute != nil:
		p.compute(operands)
	}
	if isFloat {
		s.work.Flops++
	}
	for i, slot := range in.results {
		t.regs[slot] = operands[i]
	}
	return err
}

// A float32 is computed in float64 and rounded, which for these operations gives the same bits.
func arithmetic(op ir.Op, x, y float64) float64 {
	switch op {
	case ir.FAdd:
		return x + y
	case ir.FSub:
		return x - y
	case ir.FMul:
		return x * y
	case ir.FDiv:
		return x / y
	}
	return math.Sqrt(x)
}

func floatOf(t ir.Type, bits uint64) float64 {
	if t == ir.F32 {
		return float64(single(bits))
	}
	return math.Float64frombits(bits)
}

func floatBits(t ir.Type, x float64) uint64 {
	if t == ir.F32 {
		return singleBits(float32(x))
	}
	return math.Float64bits(x)
}

func (in *step) holds(a, b uint64) bool {
	switch {
	case in.relation == ir.Below:
		return a < b
	case in.relation == ir.BelowEqual:
		return a <= b
	case in.typ == ir.F32 || in.typ == ir.F64:
		return related(floatOf(in.typ, a), in.relation, floatOf(in.typ, b))
	}
	return related(int64(a), in.relation, int64(b))
}

func related[T int64 | float64](a T, relation ir.Relation, b T) bool {
	switch relation {
	case ir.Equal:
		return a == b
	case ir.NotEqual:
		return a != b
	case ir.Less:
		return a < b
	}
	return a <= b
}

// compute does the less common of the operations that only compute.
func (in *step) compute(a, b uint64) uint64 {
	switch in.op {
	case ir.Bits:
		return a
	case ir.Extend:
		return extended(in.typ, a)
	case ir.Sub:
		return a - b
	case ir.And, ir.FAnd:
		return a & b
	case ir.Or:
		return a | b
	case ir.Xor, ir.FXor:
		return a ^ b
	case ir.MulHigh:
		// A negative factor was taken as 2⁶⁴ too large.
		high, _ := bits.Mul64(a, b)
		return high - a>>63*b - b>>63*a
	case ir.UMulHigh:
		high, _ := bits.Mul64(a, b)
		return high
	case ir.Div:
		return uint64(int64(a) / int64(b))
	case ir.UDiv:
		return a / b
	case ir.Rem:
		return uint64(int64(a) % int64(b))
	case ir.URem:
		return a % b
	case ir.Shl:
		return a << b
	case ir.Shr:
		return a >> b
	case ir.Sar:
		return uint64(int64(a) >> b)
	case ir.ToFloat:
		if in.typ == ir.F32 {
			return singleBits(float32(int64(a)))
		}
		return math.Float64bits(float64(int64(a)))
	case ir.Round:
		return floatBits(in.typ, floatOf(otherFloat(in.typ), a))
	case ir.ToInt:
		return toSigned(floatOf(in.typ, a), 64)
	case ir.ToInt32:
		return toSigned(floatOf(in.typ, a), 32)
	case ir.Compare:
		if in.holds(a, b) {
			return 1
		}
		return 0
	}
	panic("a kernel has an unknown operation")
}

func extended(t ir.Type, x uint64) uint64 {
	spare := 64 - 8*t.Size()
	if t == ir.I8 || t == ir.I16 || t == ir.I32 {
		return uint64(int64(x<<spare) >> spare)
	}
	return x << spare >> spare
}
