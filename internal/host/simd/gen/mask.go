package main

import (
	"math"
	"slices"

	"github.com/eigenpad/eigenpad/internal/host/simd/gen/machine"
)

func compare(x vector, r relation, y value) mask {
	return each(machine.Instruction{Op: machine.Compare, Relation: r}, newMask(), x, held(y))
}

// above and notAbove compare x with y. NaN is not above anything.
func above(x, y vector) mask    { return compare(y, less, x) }
func notAbove(x, y vector) mask { return compare(y, notLess, x) }

func isZero(x vector) mask    { return compare(x, equal, zero()) }
func isNaN(x vector) mask     { return compare(x, notEqual, x) }
func notFinite(x vector) mask { return compare(abs(x), notAtMost, largestFinite()) }

func noLanes() mask { return each(machine.Instruction{Op: machine.Zero}, newMask()) }

// include adds the lanes of m to dst.
func include(dst, m mask) { each(machine.Instruction{Op: machine.Or}, dst, dst, m) }

// choose gives yes in the lanes of m, and no in the others.
func choose(m mask, yes value, no vector) vector { return apply(machine.Select, m, yes, no) }

// only gives x in the lanes of m and 0 in the others, and except does the opposite.
func only(m mask, x vector) vector {
	if hasMaskRegisters() {
		return choose(m, x, zero())
	}
	return bitAnd(m, x)
}

func except(m mask, x vector) vector {
	if hasMaskRegisters() {
		return choose(m, zero(), x)
	}
	return without(x, m)
}

func bitsOfRegister(m machine.Register) integer {
	bits := newInteger()
	emit(machine.Instruction{Op: machine.LaneBits, To: bits, From: []machine.Register{m}})
	return bits
}

// bitsOf has a bit for each lane.
func bitsOf(m mask) integer {
	bits := bitsOfRegister(m.registers[0])
	for k, r := range m.registers[1:] {
		firstLane := (k + 1) * on.registerBytes / on.size
		advance(bits, scaled(bitsOfRegister(r), 1<<firstLane))
	}
	return bits
}

// anyOf is zero if m has no lanes.
func anyOf(m mask) integer {
	merged := m.registers[0]
	for _, r := range m.registers[1:] {
		both := function.NewRegister(m.class)
		emit(machine.Instruction{Op: machine.Or, To: both, From: []machine.Register{merged, r}})
		merged = both
	}
	return bitsOfRegister(merged)
}

// portion is the lanes of a vector that lie within an array. A nil one is every lane.
type portion struct {
	count  integer // of the bytes in the array
	offset int     // of the vector in it
	lanes  mask    // on amd64
}

const windowBytes = 256

// firstBytes returns the lanes of vector k of a row that lie within its first count
// bytes. The row has at most windowBytes.
func firstBytes(count integer, k int) *portion {
	p := &portion{count: count, offset: k * on.width}
	if !onAMD64() {
		return p
	}
	// The mask is read from a table of ones followed by zeros, count bytes before the ones end.
	ones, zeros := slices.Repeat([]uint64{math.MaxUint64}, windowBytes/8), make([]uint64, windowBytes/8)
	window := retreat(tableOfWords(slices.Concat(ones, zeros)), count)
	p.lanes = load(shifted(at(window).beyond(windowBytes), k))
	if hasMaskRegisters() {
		p.lanes = each(machine.Instruction{Op: machine.SignsToMask}, newMask(), p.lanes)
	}
	return p
}

// laneByLane emits a load or a store for each lane of v that is in the portion.
func (p *portion) laneByLane(op machine.Op, v vector, m memory) {
	block(func(end label) {
		for byte := 0; byte < on.width; byte += on.size {
			jumpIf(p.count, atMost, imm(p.offset+byte), end)
			r := v.registers[byte/on.registerBytes]
			in := machine.Instruction{Op: op, From: []machine.Register{r}, At: machine.Address(m.beyond(byte))}
			in.Number = byte % on.registerBytes / on.size
			if op == machine.LoadLane {
				in.To = r
			}
			emit(in)
		}
	})
}

// loadSome touches no memory outside p, and gives zeros there.
func loadSome(src memory, p *portion) vector {
	switch {
	case p == nil:
		return load(src)
	case onAMD64():
		return each(machine.Instruction{Op: machine.LoadSome, At: machine.Address(src)}, newVector(), p.lanes)
	}
	v := zero()
	p.laneByLane(machine.LoadLane, v, src)
	return v
}

func storeSome(dst memory, v vector, p *portion) {
	switch {
	case p == nil:
		set(dst, v)
	case onAMD64():
		each(machine.Instruction{Op: machine.StoreSome, At: machine.Address(dst)}, nil, v, p.lanes)
	default:
		p.laneByLane(machine.StoreLane, v, dst)
	}
}
