//go:build !js

package simt

import (
	"cmp"
	"go/token"
	"reflect"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/internal/gokernel"
	"github.com/eigenpad/eigenpad/internal/memory"
	"github.com/eigenpad/eigenpad/kernel/internal/ir"
	"github.com/eigenpad/eigenpad/kernel/internal/rt"
)

// What a kernel may have.
const (
	mostShared    = 48 << 10 // bytes for a block, which every card allows
	mostLocal     = 32 << 10 // bytes for a thread
	mostRegisters = 200_000  // of the IR, when every call has been inlined
)

// flattener inlines every call of a kernel, and replaces each request by something that a card can do.
type flattener struct {
	*kernel
	b        *ir.Builder
	open     []*rt.Code // the functions that are being copied, outermost first
	refusals []refusal
	objects  map[ir.Reg]token.Pos // the allocations that have become local memory
}

func flatten(code *rt.Code, signature reflect.Type, lineAt func(token.Pos) Line) (*kernel, error) {
	k := &kernel{name: nameOf(code), lineAt: lineAt, primitives: map[*ir.Site]*primitive{}, inlined: map[ir.Callee]*ir.Func{}}
	f := &flattener{kernel: k, b: ir.NewBuilder(code), objects: map[ir.Reg]token.Pos{}}
	k.body = f.b.Func
	f.b.Pos = code.Pos
	if captured := code.Compilable.Captures; captured != "" {
		f.refuse("use " + captured + ", a variable of the function around it; pass it as an argument")
	}
	f.include(code, nil)
	if f.refusals == nil {
		ir.Tidy(k.body)
		k.removeNilChecks()
		ir.Tidy(k.body)
		f.checkWhole()
	}
	if f.refusals != nil {
		return nil, f.explain()
	}
	k.survey(code.Compilable.Parameters, signature)
	return k, nil
}

// include appends a function, as the kernel or in place of a call.
func (f *flattener) include(code *rt.Code, call *ir.Instr) {
	body := code.Compilable.Body
	if body.Landing != nil || code.Compilable.OwnFrame {
		f.b.Pos = code.Pos
		f.refuse(forbidden["defer"])
		return
	}
	if body.Unsafe.IsValid() {
		f.b.Pos = body.Unsafe
		f.refuse("use package unsafe")
	}
	f.open = append(f.open, code)
	f.b.Splice(body, call, func(in ir.Instr) {
		if code.Name == "" && call != nil { // a library's line would mean nothing to the user
			in.Pos = call.Pos
		}
		in.Pos = cmp.Or(in.Pos, code.Pos)
		f.b.Pos = in.Pos
		f.instruction(in)
	})
	f.open = f.open[:len(f.open)-1]
}

func (f *flattener) instruction(in ir.Instr) {
	for _, r := range in.Reads() {
		if f.b.Regs[r].Late && f.b.VariableAt(r) != "" {
			f.refuse("use the variable " + f.b.VariableAt(r) + "; pass it as an argument, or make it a const")
		}
	}
	switch in.Op {
	case ir.Call:
		f.call(&in)
	case ir.Request:
		f.request(&in)
	case ir.Check:
		f.b.Check(ir.Is(in.A, in.Relation, in.B), new(ir.Site))
	case ir.Poll:
		f.b.Emit(ir.Instr{Op: ir.Poll})
	default:
		f.b.Emit(in)
	}
}

func (f *flattener) call(in *ir.Instr) {
	callee, isStatic := in.Site.Callee.(*rt.Function)
	if !isStatic {
		f.refuse(forbidden["func"])
		return
	}
	body, _, _ := callee.Definition()
	if body == nil {
		f.refuse("call " + callee.Name + ", which defers, recovers, or belongs to an earlier definition")
		return
	}
	f.inlined[callee] = body
	code := body.Owner.(*rt.Code)
	name, isOurs := strings.CutPrefix(strings.TrimSuffix(code.Symbol, "[...]"), cudaPath+".")
	switch {
	case isOurs && name == "Shared":
		f.b.Set(in.Results[0], f.sharedVariable(callee.Signature.Out(0).Elem()))
	case isOurs && name == "Shuffle":
		operands := in.Args[len(in.Args)-2:]
		lane := f.b.Integer(ir.And, operands[1], f.b.Int(gokernel.WarpSize-1))
		f.emit(shuffleOf(callee.Signature.Out(0)), []ir.Reg{operands[0], lane}, in.Results)
	case isOurs && strings.HasPrefix(name, "Atomic"):
		f.b.Check(ir.Is(in.Args[0], ir.NotEqual, f.b.Nil()), new(ir.Site))
		f.emit(atomicOf(name, callee.Signature), in.Args, in.Results)
	case slices.Contains(f.open, code):
		f.refuse("be recursive, as this call of " + callee.Name + " is; use a loop")
	case len(f.b.Regs) > mostRegisters:
		f.refuse("be this large, with a copy of each function at each of its calls")
	default:
		refused := len(f.refusals)
		f.include(code, in)
		if len(f.refusals) > refused && code.Name == "" && !code.Wrapper { // the user cannot see inside a library
			f.b.Pos = in.Pos
			f.refuseOperation(strings.TrimSuffix(code.Symbol, "[...]"))
		}
	}
}

// sharedVariable returns the address of the one for the present place in the source.
func (f *flattener) sharedVariable(shape reflect.Type) ir.Reg {
	total := shape.Size()
	for _, v := range f.shared {
		if v.pos == f.b.Pos && v.shape == shape {
			return v.pointer
		}
		total += (v.shape.Size() + 15) &^ 15
	}
	if ir.LayoutOf(shape).Pointers {
		f.refuse("share anything but numbers, and arrays or structs of them")
	}
	if total > mostShared {
		f.refuse("have " + memory.Format(int64(total)) + " of shared memory; the limit is 48 KiB")
	}
	pointer := f.b.New(ir.Pointer)
	f.shared = append(f.shared, sharedVariable{shape, f.b.Pos, pointer})
	return pointer
}

func (f *flattener) emit(p *primitive, args, results []ir.Reg) {
	site := new(ir.Site)
	f.primitives[site] = p
	f.b.Emit(ir.Instr{Op: ir.Request, Args: args, Results: results, Site: site})
}

// request replaces one. Those that call a Go function have it as their first argument.
func (f *flattener) request(in *ir.Instr) {
	what, of := in.Site.What, in.Site.Of
	method, isThreads := strings.CutPrefix(what, "("+cudaPath+".Thread).")
	switch {
	case what == ir.Allocating:
		f.allocate(in.Results[0], of)
	case what == ir.Clearing:
		f.clear(in.Args[0], of)
	case what == ir.Copying:
		f.copy(in.Args[0], in.Args[1], in.Args[2], of)
	case what == "<<" || what == ">>":
		f.b.Check(ir.Is(f.b.Int(0), ir.LessEqual, in.Args[1]), new(ir.Site))
	case isThreads:
		f.threadMethod(method, in.Args[1:], in.Results)
	case functionFor(what, of) != nil:
		f.emit(functionFor(what, of), in.Args[1:], in.Results)
	default:
		f.refuseOperation(what)
	}
}

func (f *flattener) threadMethod(name string, t, results []ir.Reg) {
	multiplyAdd := func(a, b, c ir.Reg) ir.Reg { return f.b.Integer(ir.Add, f.b.Integer(ir.Mul, a, b), c) }
	switch name {
	case "Sync":
		f.emit(barrier, nil, nil)
	case "Global", "GlobalXY":
		for axis, result := range results {
			f.b.Set(result, multiplyAdd(t[blockIdx+axis], t[blockDim+axis], t[threadIdx+axis]))
		}
	case "Lane":
		row := multiplyAdd(t[threadIdx+2], t[blockDim+1], t[threadIdx+1])
		place := multiplyAdd(row, t[blockDim], t[threadIdx])
		f.b.Set(results[0], f.b.Integer(ir.And, place, f.b.Int(gokernel.WarpSize-1)))
	default:
		f.refuseOperation("cuda.Thread." + name)
	}
}

// removeNilChecks removes those of a shared variable, and of an address that was computed from a checked one.
func (k *kernel) removeNilChecks() {
	isAddress := map[ir.Reg]bool{}
	for r, writers := range k.body.Writers() {
		isAddress[ir.Reg(r)] = len(writers) == 1 && writers[0].Op == ir.Locate
	}
	for _, v := range k.shared {
		isAddress[v.pointer] = true
	}
	for _, b := range k.body.Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in ir.Instr) bool { return in.Op == ir.Check && isAddress[in.A] })
	}
}

// survey notes the parameters and the checks of the finished body.
func (k *kernel) survey(names []string, signature reflect.Type) {
	var regs []ir.Reg
	var targets []ir.Reg // the pointers that are written through
	for in := range k.body.Instructions {
		switch {
		case in.Op == ir.Enter:
			regs = in.Results
		case in.Op == ir.Check:
			k.checks = append(k.checks, in)
		case in.Op == ir.Store:
			targets = append(targets, in.A)
		case in.Op == ir.Request && k.primitives[in.Site].update != nil:
			targets = append(targets, in.Args[0])
		}
	}
	for i := range signature.NumIn() {
		p := parameter{shape: signature.In(i)}
		count := len(ir.LayoutOf(p.shape).Parts)
		p.Name, p.regs, regs = names[i], regs[:count], regs[count:]
		if p.shape.Kind() == reflect.Slice {
			derived := k.body.Derived(p.regs[0])
			p.Written = slices.ContainsFunc(targets, func(r ir.Reg) bool { return derived[r] })
		}
		k.parameters = append(k.parameters, p)
	}
	k.thread, k.parameters = k.parameters[0].regs, k.parameters[1:]
}
