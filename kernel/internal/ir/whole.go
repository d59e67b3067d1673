//go:build !js

package ir

import "slices"

// This file is for a machine that has no calls and no runtime, such as a GPU. Its program is one
// function, which has all the others inside it.

// Splice appends a copy of a body in place of a call, and hands each of its other instructions to
// emit, which appends what is to stand for it. With no call, the body is the whole function.
func (b *Builder) Splice(body *Func, call *Instr, emit func(Instr)) {
	renumber := b.adopt(body)
	firstLocal := b.Locals
	b.Locals += body.Locals
	copies, after := map[*Block]*Block{}, new(Block)
	for _, block := range body.Blocks {
		copies[block] = new(Block)
	}
	b.Jump(copies[body.Blocks[0]])
	for _, block := range body.Blocks {
		b.Begin(copies[block])
		for _, in := range block.Instrs {
			in = in.moved(renumber, firstLocal)
			b.Pos = in.Pos
			switch {
			case in.Op == Enter && call != nil:
				b.Assign(in.Results, call.Args)
			case in.Op == Return && call != nil:
				b.Assign(call.Results, in.Args)
				b.Jump(after)
			default:
				emit(in)
			}
		}
		for _, next := range block.Successors {
			b.At.Successors = append(b.At.Successors, copies[next])
		}
	}
	if call != nil {
		b.Begin(after)
	}
}

// Tidy removes needless copies, blocks and computations. Unlike Optimise, it leaves each access to
// memory as it was written and duplicates nothing, so it suits code that other threads run in step.
func Tidy(f *Func) {
	joinBlocks(f)
	removeOverwritten(f)
	bypassCopies(f)
	removeUnused(f)
	skipEmptyBlocks(f)
}

// Instructions visits each of the function's.
func (f *Func) Instructions(yield func(*Instr) bool) {
	for _, b := range f.Blocks {
		for i := range b.Instrs {
			if !yield(&b.Instrs[i]) {
				return
			}
		}
	}
}

// Reads lists the registers that the instruction reads.
func (in *Instr) Reads() (regs []Reg) {
	in.uses(func(r *Reg) { regs = append(regs, *r) })
	return regs
}

// Writers returns, for each register, the instructions that write it.
func (f *Func) Writers() [][]*Instr {
	writers := make([][]*Instr, len(f.Regs))
	for in := range f.Instructions {
		in.definitions(func(r *Reg) { writers[*r] = append(writers[*r], in) })
	}
	return writers
}

// removeOverwritten removes the copies into a register that their block writes again before it is read.
func removeOverwritten(f *Func) {
	for _, b := range f.Blocks {
		overwritten := map[Reg]bool{}
		var kept []Instr
		for _, in := range slices.Backward(b.Instrs) {
			if in.Op == Move && overwritten[in.Dst] {
				continue
			}
			in.definitions(func(r *Reg) { overwritten[*r] = true })
			in.uses(func(r *Reg) { delete(overwritten, *r) })
			kept = append(kept, in)
		}
		slices.Reverse(kept)
		b.Instrs = kept
	}
}

// bypassCopies has the readers of a copy read its original, if nothing else writes either.
func bypassCopies(f *Func) {
	writers := f.Writers()
	isPlainCopy := func(r Reg) bool {
		return len(writers[r]) == 1 && writers[r][0].Op == Move && len(writers[writers[r][0].A]) <= 1
	}
	for in := range f.Instructions {
		in.uses(func(r *Reg) {
			for isPlainCopy(*r) {
				*r = writers[*r][0].A
			}
		})
	}
}

// VariableAt names the package variable whose address a late constant is, or returns "".
func (f *Func) VariableAt(r Reg) string {
	for _, c := range f.late {
		if slices.Contains(c.regs, r) {
			return c.name
		}
	}
	return ""
}

// Derived returns the registers that may point into the same object as a pointer, which is among them.
// It holds of a function that keeps no pointer in memory.
func (f *Func) Derived(pointer Reg) map[Reg]bool {
	derived := map[Reg]bool{pointer: true}
	for known := 0; known < len(derived); {
		known = len(derived)
		for in := range f.Instructions {
			if (in.Op == Move || in.Op == Locate) && derived[in.A] {
				derived[in.Dst] = true
			}
		}
	}
	return derived
}

// Outlived returns the first of the pointers whose object may still be in use when its instruction runs
// again, or None. Each pointer has one writer. The object of any other needs only one place in memory.
func (f *Func) Outlived(pointers []Reg) Reg {
	atEnd, _ := liveAtEnds(f)
	for _, b := range f.Blocks {
		live := atEnd[b]
		for _, in := range slices.Backward(b.Instrs) {
			in.definitions(func(r *Reg) { live.remove(int(*r)) })
			in.uses(func(r *Reg) { live.add(int(*r)) })
			if !slices.Contains(pointers, in.Dst) {
				continue
			}
			for r := range f.Derived(in.Dst) {
				if live.has(int(r)) {
					return in.Dst
				}
			}
		}
	}
	return None
}
