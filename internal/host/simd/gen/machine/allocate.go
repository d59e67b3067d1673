package machine

import (
	"math"
	"math/big"
	"slices"
)

// cacheLine is the alignment of a function's own memory.
const cacheLine = 64

// allocate returns, for each register of f, a number below the limit of its class. Two
// that are in use at once get different numbers. Where there are too few, it rewrites f to
// keep some in memory. The method is the colouring of a graph (Briggs, Cooper and Torczon,
// ACM Trans. Program. Lang. Syst. 16, 1994).
func allocate(f *Function, limits [classes]int, vectorBytes int) (numbers []int) {
	f.coalesce()
	described := len(f.class) // the registers after these serve spills, and cannot be spilled
	scratch := f.NewRegister(Integer)
	for {
		numbers, spilled := f.colour(limits, described)
		if len(spilled) == 0 {
			return numbers
		}
		if f.scratchBytes == 0 {
			f.Code = slices.Insert(f.Code, 0, Instruction{Op: Scratch, To: scratch})
		}
		for _, r := range spilled {
			f.spill(r, Address{Base: scratch, Offset: f.scratchBytes}, vectorBytes)
			f.scratchBytes += vectorBytes
		}
	}
}

// liveAfter returns, for each instruction, the set of the registers that may be read later.
func (f *Function) liveAfter() []big.Int {
	targets := map[int]int{}
	for i, in := range f.Code {
		if _, isLoop := targets[in.Label]; in.Op == Loop || in.Op == End && !isLoop {
			targets[in.Label] = i
		}
	}
	before, after := make([]big.Int, len(f.Code)+1), make([]big.Int, len(f.Code))
	for changed := true; changed; {
		changed = false
		for i := len(f.Code) - 1; i >= 0; i-- {
			in := &f.Code[i]
			if in.Op != Return {
				after[i].Set(&before[i+1])
			}
			if in.Op == Branch {
				after[i].Or(&after[i], &before[targets[in.Label]])
			}
			live := new(big.Int).SetBit(&after[i], int(in.To), 0)
			for _, r := range in.reads() {
				live.SetBit(live, int(*r), 1)
			}
			changed = changed || live.Cmp(&before[i]) != 0
			before[i].Set(live)
		}
	}
	return after
}

// graph says which registers cannot share a number.
type graph []map[Register]bool

func (f *Function) conflicts() graph {
	g := make(graph, len(f.class))
	for r := range g {
		g[r] = map[Register]bool{}
	}
	for i, live := range f.liveAfter() {
		in := &f.Code[i]
		for r := Register(1); in.To != 0 && int(r) < live.BitLen(); r++ {
			isSource := in.Op == Move && r == in.From[0]
			if live.Bit(int(r)) == 1 && r != in.To && !isSource && f.class[r] == f.class[in.To] {
				g[r][in.To], g[in.To][r] = true, true
			}
		}
	}
	return g
}

// coalesce removes each Move whose two registers can be one.
func (f *Function) coalesce() {
	g := f.conflicts()
	for i := range f.Code {
		move := &f.Code[i]
		if move.Op != Move || move.To == move.From[0] || g[move.To][move.From[0]] {
			continue
		}
		kept, gone := move.To, move.From[0]
		for other := range g[gone] {
			g[kept][other], g[other][kept] = true, true
		}
		for k := range f.Code {
			f.Code[k].rename(gone, kept)
		}
	}
	f.Code = slices.DeleteFunc(f.Code, func(in Instruction) bool { return in.Op == Move && in.To == in.From[0] })
}

// rename replaces a register, and reports whether the instruction reads and writes it.
func (in *Instruction) rename(old, fresh Register) (read, written bool) {
	for _, place := range in.reads() {
		if *place == old {
			*place, read = fresh, true
		}
	}
	if in.To == old {
		in.To, written = fresh, true
	}
	return read, written
}

// spillCosts estimates how often each register is used, from the loops around its uses.
func (f *Function) spillCosts() []float64 {
	costs := make([]float64, len(f.class))
	weights := []float64{1}
	for _, in := range f.Code {
		weight := weights[len(weights)-1]
		switch in.Op {
		case Loop:
			weights = append(weights, 8*weight)
		case Block:
			weights = append(weights, math.Ldexp(weight, -10*in.Number))
		case End:
			weights = weights[:len(weights)-1]
		}
		costs[in.To] += weight
		for _, r := range in.reads() {
			costs[*r] += weight
		}
	}
	return costs
}

// removalOrder takes registers out of the graph one by one: one with few enough
// neighbours if there is any, and otherwise the cheapest to spill.
func (f *Function) removalOrder(g graph, limits [classes]int, described int) (order []Register) {
	costs := f.spillCosts()
	degrees := make([]int, len(g))
	var left []Register
	for r := Register(1); int(r) < len(g); r++ {
		degrees[r] = len(g[r])
		left = append(left, r)
	}
	price := func(r Register) float64 {
		if int(r) >= described {
			return math.Inf(1)
		}
		return costs[r] / float64(degrees[r]*len(g[r]))
	}
	for len(left) > 0 {
		next := slices.IndexFunc(left, func(r Register) bool { return degrees[r] < limits[f.class[r]] })
		if next < 0 {
			next = 0
			for i, r := range left {
				if price(r) < price(left[next]) {
					next = i
				}
			}
		}
		for other := range g[left[next]] {
			degrees[other]--
		}
		order = append(order, left[next])
		left = slices.Delete(left, next, next+1)
	}
	return order
}

// colour numbers the registers, and lists those for which no number was left.
func (f *Function) colour(limits [classes]int, described int) (numbers []int, spilled []Register) {
	g := f.conflicts()
	// A fused multiplication overwrites an operand, so it saves a move if their numbers agree.
	partners := make([][]Register, len(g))
	for _, in := range f.Code {
		if in.Op == MulAdd || in.Op == MulSub {
			for _, r := range slices.Backward(in.From) {
				partners[in.To] = append(partners[in.To], r)
				partners[r] = append(partners[r], in.To)
			}
		}
	}
	numbers = slices.Repeat([]int{-1}, len(g))
	for _, r := range slices.Backward(f.removalOrder(g, limits, described)) {
		free := slices.Repeat([]bool{true}, limits[f.class[r]])
		for other := range g[r] {
			if numbers[other] >= 0 {
				free[numbers[other]] = false
			}
		}
		numbers[r] = slices.Index(free, true)
		for _, partner := range partners[r] {
			if numbers[partner] >= 0 && free[numbers[partner]] {
				numbers[r] = numbers[partner]
				break
			}
		}
		if numbers[r] < 0 && int(r) >= described {
			panic("machine: too few registers for " + f.Name)
		}
		if numbers[r] < 0 {
			spilled = append(spilled, r)
		}
	}
	return numbers, spilled
}

// spill keeps a register at an address, and gives each use a register of its own.
func (f *Function) spill(r Register, at Address, vectorBytes int) {
	var code []Instruction
	for _, in := range f.Code {
		brief := Register(len(f.class))
		read, written := in.rename(r, brief)
		if read || written {
			f.NewRegister(f.class[r])
		}
		if read {
			code = append(code, Instruction{Op: Load, To: brief, At: at, Width: vectorBytes})
		}
		code = append(code, in)
		if written {
			code = append(code, Instruction{Op: Store, From: []Register{brief}, At: at, Width: vectorBytes})
		}
	}
	f.Code = code
}
