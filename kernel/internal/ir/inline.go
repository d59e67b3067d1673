package ir

import (
	"reflect"
	"slices"
)

// Callee is a function that can be defined again while its callers run.
type Callee interface {
	// Definition returns its present body, or nil if that cannot be inlined. The body
	// is current for as long as the pointer at holder equals identity. Both are pointers.
	Definition() (body *Func, holder, identity reflect.Value)
}

// The limits of inlining, in instructions.
const (
	largestInlined = 120
	mostGrowth     = 2000
	deepestInlined = 3
)

// Inline returns a copy of f in which calls of small functions are replaced by their bodies.
// Each body is behind a test that it is still current, and the call is made if it is not.
func Inline(f *Func) *Func {
	n := inliner{Builder: NewBuilder(f.Owner), room: mostGrowth}
	n.include(f, nil)
	return n.Func
}

type inliner struct {
	*Builder
	room int
	open []*Func // the functions that are being copied, outermost first
}

// placement is where a body that is being inlined belongs.
type placement struct {
	call  Instr
	from  *Block
	after *Block
}

// include appends a copy of f, as the whole function or in place of a call.
func (n *inliner) include(f *Func, place *placement) {
	n.open = append(n.open, f)
	defer func() { n.open = n.open[:len(n.open)-1] }()

	renumber := n.adopt(f)
	firstLocal := n.Locals
	n.Locals += f.Locals

	copies := map[*Block]*Block{}
	for _, b := range f.Blocks {
		copies[b] = &Block{Depth: b.Depth, Rare: b.Rare}
		if place != nil {
			copies[b].Depth += place.from.Depth
		}
	}
	if f.Landing != nil {
		n.Landing = copies[f.Landing]
	}
	n.Jump(copies[f.Blocks[0]])
	for _, b := range f.Blocks {
		n.Begin(copies[b])
		for _, in := range b.Instrs {
			n.copy(in.moved(renumber, firstLocal), place)
		}
		for _, next := range b.Successors {
			n.At.Successors = append(n.At.Successors, copies[next])
		}
	}
}

// adopt adds the registers and late constants of another function. What it returns gives one its new number.
func (b *Builder) adopt(f *Func) (renumber func(*Reg)) {
	firstReg := Reg(len(b.Regs) - 1)
	b.Regs = append(b.Regs, f.Regs[1:]...)
	renumber = func(r *Reg) { *r += firstReg }
	for _, c := range f.late {
		c.regs = slices.Clone(c.regs)
		for i := range c.regs {
			renumber(&c.regs[i])
		}
		b.late = append(b.late, c)
	}
	return renumber
}

// moved returns a copy of an instruction for the function that has adopted its own.
func (in Instr) moved(renumber func(*Reg), firstLocal int32) Instr {
	in = in.clone()
	in.uses(renumber)
	in.definitions(renumber)
	if in.A == None && (in.Op == Locate || in.Op == Load || in.Op == Store) {
		in.Offset += firstLocal
	}
	return in
}

func (n *inliner) copy(in Instr, place *placement) {
	if place != nil && in.Site != nil {
		in.Site = in.Site.within(place.call.Site)
	}
	switch {
	case in.Op == Enter && place != nil:
		n.Assign(in.Results, place.call.Args)
	case in.Op == Return && place != nil:
		n.Assign(place.call.Results, in.Args)
		n.Jump(place.after)
	case in.Op == Poll && place != nil && n.At.Depth == place.from.Depth:
		// The one at the start is not needed, since the caller has its own.
	case in.Op == Call && n.inline(in):
	default:
		n.At.Instrs = append(n.At.Instrs, in)
	}
}

// within returns a copy of a site, and of the calls around it, inside another call.
func (s *Site) within(call *Site) *Site {
	if s == nil {
		return call
	}
	copied := *s
	copied.Caller = s.Caller.within(call)
	return &copied
}

// inline appends a call's body, if that is worth it.
func (n *inliner) inline(call Instr) bool {
	if call.Site.Callee == nil || len(n.open) > deepestInlined || n.At.Rare {
		return false
	}
	body, holder, identity := call.Site.Callee.Definition()
	if body == nil || body.Landing != nil || slices.Contains(n.open, body) {
		return false
	}
	size, suits := sizeOf(body, call.Site.Callee, n.At.Depth > 0)
	if !suits || size > min(largestInlined, n.room) {
		return false
	}
	n.room -= size

	place := &placement{call: call, from: n.At, after: n.Fork()}
	outdated := &Block{Depth: n.At.Depth, Rare: true}
	current := n.Load(Ptr, Address{Base: n.Value(holder)[0]})
	n.Require(Is(current, Equal, n.Value(identity)[0]), outdated)
	n.include(body, place)
	n.Begin(outdated)
	n.At.Instrs = append(n.At.Instrs, call)
	n.Jump(place.after)
	n.Begin(place.after)
	return true
}

// sizeOf counts the instructions of a callee's body. One that calls itself does not suit inlining.
// Nor does one with a loop, beside which a call costs little, unless that is simple and is called in a loop.
func sizeOf(body *Func, self Callee, inLoop bool) (size int, suits bool) {
	recurses := func(in Instr) bool { return in.Op == Call && in.Site.Callee == self }
	for _, b := range body.Blocks {
		if b.Depth > 1 || b.Depth > 0 && !inLoop || slices.ContainsFunc(b.Instrs, recurses) {
			return 0, false
		}
		size += len(b.Instrs)
	}
	return size, true
}
