package lower

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"unicode/utf8"

	"golang.org/x/tools/go/ssa"

	"github.com/eigenpad/eigenpad/kernel/internal/ir"
	"github.com/eigenpad/eigenpad/kernel/internal/native"
	"github.com/eigenpad/eigenpad/kernel/internal/rt"
)

// request appends a request that has its own handler, and returns results of the given classes.
func (t *translator) request(pos token.Pos, handler rt.Handlers, args regs, out ...ir.Class) (results regs) {
	for _, class := range out {
		results = append(results, t.b.New(class))
	}
	t.b.Emit(ir.Instr{Op: ir.Request, Args: args, Results: results, Site: &ir.Site{Pos: pos, Handler: handler}})
	return results
}

// borrowing is request for a handler that keeps none of its arguments, and returns none.
func (t *translator) borrowing(pos token.Pos, handler rt.Handlers, args regs, out ...ir.Class) regs {
	results := t.request(pos, handler, args, out...)
	t.lastSite().Borrows = true
	return results
}

func (t *translator) lastSite() *ir.Site { return t.b.At.Instrs[len(t.b.At.Instrs)-1].Site }

// describe says what the last request does, and to which type.
func (t *translator) describe(what string, of reflect.Type) {
	t.lastSite().What, t.lastSite().Of = what, of
}

func goSite(pos token.Pos, signature reflect.Type) *ir.Site {
	return &ir.Site{Pos: pos, Of: signature, Handler: func() ir.Handler { return native.GoCall(signature) }}
}

// goCall appends a call of a Go func value that is not nil.
func (t *translator) goCall(site *ir.Site, signature reflect.Type, fn ir.Reg, args regs) (results regs) {
	layouts := ir.SignatureOf(signature).Out
	raw := t.b.NewFor(layouts...)
	t.b.Emit(ir.Instr{Op: ir.Request, Args: slices.Concat(regs{fn}, args), Results: raw, Site: site})
	for _, l := range layouts {
		for _, part := range l.Parts {
			results = append(results, t.b.Wrap(part.Type, raw[len(results)]))
		}
	}
	return results
}

// libraryCall is goCall for code that may take long. A cell that was interrupted inside it
// has already ended, so nothing may be done with the result.
func (t *translator) libraryCall(pos token.Pos, signature reflect.Type, fn ir.Reg, args regs) regs {
	site := goSite(pos, signature)
	site.Stops = true
	return t.goCall(site, signature, fn, args)
}

// help calls a function of this program under its own type.
func (t *translator) help(pos token.Pos, fn any, args ...ir.Reg) regs {
	signature := reflect.TypeOf(fn)
	return t.goCall(goSite(pos, signature), signature, t.b.Value(reflect.ValueOf(fn))[0], args)
}

// operation returns a func value, made when the function is compiled, under a signature.
func (t *translator) operation(signature reflect.Type, op func() any) ir.Reg {
	return t.b.Late(ir.LayoutOf(signature), func() reflect.Value { return rt.Cast(op(), signature) })[0]
}

func (t *translator) shapesOfValues(values []ssa.Value) (shapes []reflect.Type) {
	for _, v := range values {
		shapes = append(shapes, t.shape(v.Type()))
	}
	return shapes
}

// perform calls one of the operations that interpreted code uses.
func (t *translator) perform(pos token.Pos, op func() any, out []reflect.Type, args ...ssa.Value) regs {
	return t.performAs(pos, reflect.FuncOf(t.shapesOfValues(args), out, false), op, t.flatten(args...))
}

func (t *translator) performAs(pos token.Pos, signature reflect.Type, op func() any, args regs) regs {
	return t.goCall(goSite(pos, signature), signature, t.operation(signature, op), args)
}

// compute defines v as the result of such an operation.
func (t *translator) compute(v ssa.Value, op func() any, args ...ssa.Value) {
	t.define(v, t.perform(v.Pos(), op, t.resultShapes(v.Type()), args...))
}

// define gives a value or a tuple its registers.
func (t *translator) define(v ssa.Value, results regs) {
	if _, isTuple := v.Type().(*types.Tuple); isTuple {
		t.tuples[v] = split(results, t.resultShapes(v.Type()))
	} else {
		t.values[v] = results
	}
}

func split(all regs, shapes []reflect.Type) (values []regs) {
	for _, shape := range shapes {
		n := len(ir.LayoutOf(shape).Parts)
		values, all = append(values, all[:n:n]), all[n:]
	}
	return values
}

func (t *translator) call(v *ssa.Call) {
	for _, arg := range v.Call.Args {
		if closure, ok := arg.(*ssa.MakeClosure); ok && searchWith(closure) == v {
			t.values[v] = t.search(v, closure)
			return
		}
	}
	if builtin, ok := v.Call.Value.(*ssa.Builtin); !ok || !t.builtin(v, builtin.Name()) {
		t.define(v, t.callOf(v.Common(), v.Pos()))
	}
}

// callOf appends a call, and returns its results.
func (t *translator) callOf(c *ssa.CallCommon, pos token.Pos) regs {
	switch callee := c.Value.(type) {
	case *ssa.Builtin:
		signature, fn, args := t.callee(c)
		return t.goCall(goSite(pos, signature), signature, fn, args)
	case *ssa.Function:
		return t.staticCall(c, callee, pos)
	}
	return t.valueCall(c, pos)
}

func (t *translator) staticCall(c *ssa.CallCommon, callee *ssa.Function, pos token.Pos) regs {
	if _, isLibrary := t.compiled(callee); !isLibrary {
		return t.function(callee).EmitCall(t.b, pos, t.flatten(c.Args...))
	}
	if obj, ok := callee.Object().(*types.Func); ok && intrinsics[obj.FullName()] != nil {
		return intrinsics[obj.FullName()](t.b, t.flatten(c.Args...))
	}
	signature, fn, args := t.callee(c)
	onASCII := asciiIntrinsics[callee.String()]
	if onASCII == nil {
		return t.libraryCall(pos, signature, fn, args)
	}
	result := t.b.New(ir.Word)
	t.b.Usually(ir.Is(args[0], ir.Below, t.b.Int(utf8.RuneSelf)), func() {
		t.b.Set(result, onASCII(t.b, args[0]))
	}, func() {
		t.b.Set(result, t.libraryCall(pos, signature, fn, args)[0])
	})
	return regs{result}
}

// valueCall calls a func value or a method of an interface.
func (t *translator) valueCall(c *ssa.CallCommon, pos token.Pos) regs {
	signature, fn, args := t.callee(c)
	if !c.IsInvoke() {
		t.checkNil(fn, pos)
	}
	results := t.b.NewFor(ir.SignatureOf(signature).Out...)
	foreign, after := t.b.Fork(), t.b.Fork()
	foreign.Rare = true
	call := rt.ValueCall{Pos: pos, Signature: signature, Func: fn, Args: args, Results: results}
	rt.EmitValueCall(t.b, call, foreign)
	t.b.Jump(after)
	t.b.Begin(foreign)
	t.b.Assign(results, t.libraryCall(pos, signature, fn, args))
	t.b.Jump(after)
	t.b.Begin(after)
	return results
}

// callee returns what a call calls as a func value, with its arguments, receiver first.
func (t *translator) callee(c *ssa.CallCommon) (signature reflect.Type, fn ir.Reg, args regs) {
	in, out := t.shapesOfValues(c.Args), t.shapes(c.Signature().Results())
	args = t.flatten(c.Args...)
	if c.IsInvoke() {
		receiver := t.value(c.Value)
		t.checkNil(receiver[0], c.Pos())
		signature = reflect.FuncOf(slices.Insert(in, 0, rt.Opaque), out, false)
		of, name := t.typeOf(c.Value.Type()), c.Method.Name()
		index := t.b.Late(ir.LayoutOf(intShape), func() reflect.Value { return reflect.ValueOf(of.MethodIndex(name)) })
		return signature, rt.EmitLookUp(t.b, receiver[0], index[0]), slices.Insert(args, 0, receiver[1])
	}
	signature = reflect.FuncOf(in, out, false)
	if builtin, ok := c.Value.(*ssa.Builtin); ok {
		if name := builtin.Name(); name == "recover" || name == "ssa:deferstack" {
			t.result.OwnFrame = true
		}
		return signature, t.operation(signature, t.builtinOperation(builtin, c.Args)), args
	}
	return signature, t.scalar(c.Value), args
}

// later translates a go statement, or a defer statement onto a stack.
func (t *translator) later(c *ssa.CallCommon, pos token.Pos, stack regs) {
	signature, fn, args := t.callee(c)
	switch operands := slices.Concat(stack, regs{fn}, args); {
	case stack == nil:
		t.request(pos, rt.GoDirect(signature), operands)
	case signature == reflect.TypeFor[func()]():
		t.request(pos, rt.DeferPlain, operands)
	default:
		in := slices.AppendSeq([]reflect.Type{rt.Opaque, signature}, signature.Ins())
		t.performAs(pos, reflect.FuncOf(in, nil, false), func() any { return rt.Defer(signature) }, operands)
	}
}

func (t *translator) closure(v *ssa.MakeClosure) {
	fn := v.Fn.(*ssa.Function)
	record := t.record(fn)
	handler := rt.NewClosure(t.printed.closures[v], t.signature(fn.Signature), record)
	made := t.request(v.Pos(), handler, nil, ir.Pointer, ir.Pointer)
	for i, binding := range v.Bindings {
		field := rt.Bindings(made[1]).Plus(int32(record.Field(i).Offset))
		t.store(place{Address: field}, t.layout(binding.Type()), t.value(binding))
	}
	t.values[v] = made[:1]
}
