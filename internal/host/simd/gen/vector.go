package main

import (
	"math"
	"slices"

	"github.com/eigenpad/eigenpad/internal/host/simd/gen/machine"
)

// gang is the registers of a vector.
type gang struct {
	registers []machine.Register
	class     machine.Class
	// uniform is set if one register stands for all. Such a vector cannot be changed.
	uniform bool
}

type (
	vector = *gang
	// mask picks lanes.
	mask = *gang
	// value is a vector, or memory that holds one.
	value any
)

func newGang(class machine.Class) *gang {
	g := &gang{class: class}
	for range on.gang {
		g.registers = append(g.registers, function.NewRegister(class))
	}
	return g
}

func newVector() vector { return newGang(machine.Vector) }

func newMask() mask {
	if hasMaskRegisters() {
		return newGang(machine.Mask)
	}
	return newVector()
}

// each emits an instruction for each register of a gang. To is nil if there is no result.
func each(in machine.Instruction, to *gang, from ...*gang) *gang {
	if to != nil && to.uniform {
		panic("a constant is changed in " + function.Name)
	}
	for k := range on.gang {
		one := in
		if to != nil {
			one.To = to.registers[k]
		}
		for _, x := range from {
			one.From = append(one.From, x.registers[k])
		}
		one.At.Offset += k * on.registerBytes
		emit(one)
	}
	return to
}

// set copies between a vector and another, or memory.
func set(dst, src value) {
	if to, inMemory := dst.(memory); inMemory {
		each(machine.Instruction{Op: machine.Store, At: machine.Address(to)}, nil, held(src))
	} else if from, inMemory := src.(memory); inMemory {
		each(machine.Instruction{Op: machine.Load, At: machine.Address(from)}, dst.(vector))
	} else {
		each(machine.Instruction{Op: machine.Move}, dst.(vector), src.(vector))
	}
}

// load returns a new vector, which may be changed.
func load(src value) vector {
	v := newVector()
	set(v, src)
	return v
}

// held returns a value in registers.
func held(x value) vector {
	if v, ok := x.(vector); ok {
		return v
	}
	return load(x)
}

func zero() vector { return each(machine.Instruction{Op: machine.Zero}, newVector()) }

func uniform(in machine.Instruction) vector {
	in.To = function.NewRegister(machine.Vector)
	emit(in)
	return &gang{slices.Repeat([]machine.Register{in.To}, on.gang), machine.Vector, true}
}

func broadcast(src memory) vector {
	return uniform(machine.Instruction{Op: machine.Broadcast, At: machine.Address(src)})
}

func broadcastParam(name string) vector {
	return uniform(arguments.access(machine.BroadcastParam, name))
}

// constant is loaded at each use, which costs less than the register would.
func constant(x float64) vector {
	return uniform(machine.Instruction{Op: machine.Constant, Words: []uint64{wordOf(x)}})
}

// wordOf fills eight bytes with x.
func wordOf(x float64) uint64 {
	single := uint64(math.Float32bits(float32(x)))
	return byPrecision(single<<32|single, math.Float64bits(x))
}

// tableStep is the distance between the numbers of a table.
const tableStep = 8

// table returns the address of a list of numbers.
func table(list []float64) integer {
	var words []uint64
	for _, x := range list {
		words = append(words, wordOf(x))
	}
	return tableOfWords(words)
}

func tableOfWords(words []uint64) integer {
	address := newInteger()
	emit(machine.Instruction{Op: machine.Table, To: address, Words: words})
	return address
}

func signBit() vector       { return constant(math.Copysign(0, -1)) }
func infinity() vector      { return constant(math.Inf(1)) }
func largestFinite() vector { return constant(byPrecision(math.MaxFloat32, math.MaxFloat64)) }

func apply(op machine.Op, operands ...value) vector {
	var from []*gang
	for _, x := range operands {
		from = append(from, held(x))
	}
	return each(machine.Instruction{Op: op}, newGang(from[len(from)-1].class), from...)
}

func add(x vector, y value) vector { return apply(machine.Add, x, y) }
func sub(x vector, y value) vector { return apply(machine.Sub, x, y) }
func mul(x vector, y value) vector { return apply(machine.Mul, x, y) }
func div(x vector, y value) vector { return apply(machine.Div, x, y) }

func sqrt(x vector) vector    { return apply(machine.Sqrt, x) }
func nearest(x vector) vector { return apply(machine.Nearest, x) }
func floor(x vector) vector   { return apply(machine.Floor, x) }
func ceil(x vector) vector    { return apply(machine.Ceil, x) }

// larger and smaller give y if either is NaN. NEON's own instructions do not.
func larger(x vector, y value) vector {
	other := held(y)
	if on.architecture == "arm64" {
		return choose(compare(other, less, x), x, other)
	}
	return apply(machine.Larger, x, other)
}

func smaller(x vector, y value) vector {
	other := held(y)
	if on.architecture == "arm64" {
		return choose(compare(x, less, other), x, other)
	}
	return apply(machine.Smaller, x, other)
}

// These four also take masks.
func bitAnd(x vector, y value) vector  { return apply(machine.And, x, y) }
func bitOr(x vector, y value) vector   { return apply(machine.Or, x, y) }
func bitXor(x vector, y value) vector  { return apply(machine.Xor, x, y) }
func without(x vector, y value) vector { return apply(machine.AndNot, x, y) }

func abs(x vector) vector { return without(x, signBit()) }
func neg(x vector) vector { return bitXor(x, signBit()) }

// signed returns x times the sign of y.
func signed(x, y vector) vector { return bitXor(x, bitAnd(signBit(), y)) }

func bitsLeft(x vector, by int) vector {
	return each(machine.Instruction{Op: machine.BitsLeft, Number: by}, newVector(), x)
}

func bitsRight(x vector, by int) vector {
	return each(machine.Instruction{Op: machine.BitsRight, Number: by}, newVector(), x)
}

// plusProduct is z + x y, and minusProduct is z - x y. They round once.
func plusProduct(z, x vector, y value) vector  { return apply(machine.MulAdd, x, y, z) }
func minusProduct(z, x vector, y value) vector { return apply(machine.MulSub, x, y, z) }

// addProduct and subProduct do the same in place, and return the sum.
func addProduct(sum, x vector, y value) vector {
	return each(machine.Instruction{Op: machine.MulAdd}, sum, x, held(y), sum)
}

func subProduct(sum, x vector, y value) vector {
	return each(machine.Instruction{Op: machine.MulSub}, sum, x, held(y), sum)
}

// zip returns, within each 16 bytes, the lower and the upper halves of x and y, interleaved in units of size bytes.
func zip(size int, x, y vector) (lower, upper vector) {
	lower = each(machine.Instruction{Op: machine.ZipLow, Size: size}, newVector(), x, y)
	upper = each(machine.Instruction{Op: machine.ZipHigh, Size: size}, newVector(), x, y)
	return lower, upper
}

// total adds up the lanes of one register, into its first.
func total(v vector) machine.Register {
	for bytes := on.registerBytes; bytes > 16; bytes /= 2 {
		var upper vector
		narrowed(bytes, func() { upper = apply(machine.UpperHalf, v) })
		narrowed(bytes/2, func() { v = add(v, upper) })
	}
	narrowed(16, func() {
		lower, upper := zip(8, v, v)
		v = add(lower, upper)
		if on.size == 4 {
			doubled, _ := zip(4, v, v)
			first, second := zip(8, doubled, doubled)
			v = add(first, second)
		}
	})
	return v.registers[0]
}
