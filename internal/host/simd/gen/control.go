package main

import (
	"math/bits"

	"github.com/eigenpad/eigenpad/internal/host/simd/gen/machine"
)

type (
	// integer is a register that holds a count, an address or a distance in bytes.
	integer = machine.Register
	// imm is an integer that is known when the code is written.
	imm int
	// number is an integer or an imm.
	number any
	// relation is a comparison, of integers or of vectors.
	relation = machine.Relation
)

// For NaN, only the relations whose names start with "not" hold.
const (
	equal     = machine.Equal
	notEqual  = machine.NotEqual
	less      = machine.Less
	notLess   = machine.NotLess
	atMost    = machine.AtMost
	notAtMost = machine.NotAtMost
	before    = machine.Below // of addresses
)

// vectors is the size of n vectors.
func vectors(n int) imm { return imm(n * on.width) }

func newInteger() integer { return function.NewRegister(machine.Integer) }

// withNumber emits an instruction whose last operand is y.
func withNumber(in machine.Instruction, y number) integer {
	if known, ok := y.(imm); ok {
		in.Number = int(known)
	} else {
		in.From = append(in.From, y.(integer))
	}
	emit(in)
	return in.To
}

func calculate(op machine.Op, to, x integer, y number) integer {
	return withNumber(machine.Instruction{Op: op, To: to, From: []integer{x}}, y)
}

// assign sets an integer, and returns it.
func assign(to integer, x number) integer {
	if _, known := x.(imm); known {
		return withNumber(machine.Instruction{Op: machine.Set, To: to}, x)
	}
	return withNumber(machine.Instruction{Op: machine.Move, To: to}, x)
}

func copyOf(x number) integer           { return assign(newInteger(), x) }
func plus(x integer, y number) integer  { return calculate(machine.Plus, newInteger(), x, y) }
func minus(x integer, y number) integer { return calculate(machine.Minus, newInteger(), x, y) }
func times(x integer, y number) integer { return calculate(machine.Times, newInteger(), x, y) }

// advance and retreat change x, and return it.
func advance(x integer, by number) integer { return calculate(machine.Plus, x, x, by) }
func retreat(x integer, by number) integer { return calculate(machine.Minus, x, x, by) }

// scaled and divided take a power of two.
func scaled(x integer, unit imm) integer {
	return calculate(machine.ShiftLeft, newInteger(), x, imm(bits.TrailingZeros(uint(unit))))
}

func divided(x integer, unit imm) integer {
	return calculate(machine.ShiftRight, newInteger(), x, imm(bits.TrailingZeros(uint(unit))))
}

// param loads an integer, pointer or bool parameter into a new register.
func param(name string) integer {
	in := arguments.access(machine.Param, name)
	in.To = newInteger()
	emit(in)
	return in.To
}

// realsParam and vectorsParam turn a count into bytes.
func realsParam(name string) integer   { return scaled(param(name), imm(on.size)) }
func vectorsParam(name string) integer { return scaled(param(name), vectors(1)) }

// result sets the result of a name. One with no name is called ret.
func result(name string, r machine.Register) {
	in := arguments.access(machine.Result, name)
	in.From = []machine.Register{r}
	emit(in)
}

// leave returns from the kernel.
func leave() { emit(machine.Instruction{Op: machine.Return}) }

// memory is an address.
type memory machine.Address

// at is the memory at base, or at base + offset.
func at(base integer, offset ...integer) memory {
	switch {
	case len(offset) == 0:
		return memory{Base: base}
	case onAMD64():
		return memory{Base: base, Index: offset[0]}
	}
	return memory{Base: plus(base, offset[0])}
}

// beyond is some bytes further on.
func (m memory) beyond(bytes int) memory {
	m.Offset += bytes
	return m
}

// shifted is k vectors further on.
func shifted(m memory, k int) memory { return m.beyond(k * on.width) }

func loadInteger(m memory) integer {
	r := newInteger()
	emit(machine.Instruction{Op: machine.Load, To: r, At: machine.Address(m)})
	return r
}

// prefetchInto asks for memory to be brought into a level of the cache.
func prefetchInto(level int, m memory) {
	if on.architecture != "wasm" {
		emit(machine.Instruction{Op: machine.Prefetch, At: machine.Address(m), Number: level})
	}
}

// label names a block or a loop. A jump leaves a block, and starts a loop again.
type label int

func enclose(in machine.Instruction, body func(label)) {
	in.Label = len(function.Code)
	emit(in)
	body(label(in.Label))
	emit(machine.Instruction{Op: machine.End, Label: in.Label})
}

func block(body func(end label)) { enclose(machine.Instruction{Op: machine.Block}, body) }
func loop(body func(top label))  { enclose(machine.Instruction{Op: machine.Loop}, body) }

func jumpIf(x integer, r relation, y number, to label) {
	withNumber(machine.Instruction{Op: machine.Branch, From: []integer{x}, Relation: r, Label: int(to)}, y)
}

// when runs body if x has the relation to y.
func when(x integer, r relation, y number, body func()) {
	block(func(end label) {
		jumpIf(x, r.Opposite(), y, end)
		body()
	})
}

// either runs yes if x has the relation to y, and otherwise no. Yes must not change x or y.
func either(x integer, r relation, y number, yes, no func()) {
	block(func(end label) {
		when(x, r, y, func() {
			yes()
			jumpIf(x, r, y, end)
		})
		no()
	})
}

func ifAny(m mask, body func()) { when(anyOf(m), notEqual, imm(0), body) }

// seldom is ifAny for a body that should not take registers from the code around it.
func seldom(m mask, body func()) {
	some := anyOf(m)
	enclose(machine.Instruction{Op: machine.Block, Number: 1}, func(end label) {
		jumpIf(some, equal, imm(0), end)
		body()
	})
}

// while repeats body as long as x has the relation to y.
func while(x integer, r relation, y number, body func()) {
	when(x, r, y, func() {
		loop(func(top label) {
			body()
			jumpIf(x, r, y, top)
		})
	})
}

// repeat runs body n >= 1 times, and uses n up.
func repeat(n integer, body func()) {
	loop(func(top label) {
		body()
		jumpIf(retreat(n, imm(1)), notEqual, imm(0), top)
	})
}

// upward counts i through [from, to) in bytes, an element at a time.
func upward(from, to number, body func(i integer)) {
	i := copyOf(from)
	while(i, less, to, func() {
		body(i)
		advance(i, elements(1))
	})
}

// downward visits the same places backwards.
func downward(from, to number, body func(i integer)) {
	i := copyOf(to)
	while(i, notAtMost, from, func() { body(retreat(i, elements(1))) })
}

// after is upward from the element after k.
func after(k integer, to number, body func(i integer)) { upward(plus(k, elements(1)), to, body) }

// columns visits the columns from first, step bytes apart, up to end.
func columns(first, end integer, step number, body func(col integer)) {
	col := copyOf(first)
	while(col, before, end, func() {
		body(col)
		advance(col, step)
	})
}
