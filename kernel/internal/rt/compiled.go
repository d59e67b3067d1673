package rt

import (
	"go/token"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/eigenpad/eigenpad/kernel/internal/forge"
	"github.com/eigenpad/eigenpad/kernel/internal/ir"
	"github.com/eigenpad/eigenpad/kernel/internal/native"
)

// Compilable is a Code in the form that can become machine code.
type Compilable struct {
	Body *ir.Func
	// Parameters has their names. Captures names a variable of the function around it, if it uses any.
	Parameters []string
	Captures   string
	// Eager is set if it is compiled at its first call.
	Eager bool
	// OwnFrame is set if it recovers, or DefersInGo. Every call of it then goes through Go.
	OwnFrame bool
	// DefersInGo is set if it leaves its deferred calls to its frame, and names its results there.
	DefersInGo bool

	calls     atomic.Int32
	compiling sync.Once
	compiled  atomic.Pointer[native.Program]
	refusal   atomic.Pointer[error] // why it could not be
}

// coldCalls is how often a function with no loop is interpreted.
const coldCalls = 16

// program returns the machine code, or nil if this call is to be interpreted.
func (c *Compilable) program(hot bool) *native.Program {
	if !native.Supported || c == nil {
		return nil
	}
	if p := c.compiled.Load(); p != nil || !hot && !c.Eager && c.calls.Add(1) <= coldCalls {
		return p
	}
	c.compiling.Do(func() {
		p, err := native.Compile(c.Body)
		if err != nil {
			c.refusal.Store(&err)
		}
		c.compiled.Store(p)
	})
	return c.compiled.Load()
}

// framesWithLargeStacks is the depth beyond which a run spares its goroutine's stack.
const framesWithLargeStacks = 64

// callCompiled calls a code's program.
func (c *Code) callCompiled(t *thread, p *native.Program, s *ir.Signature, o ir.Operands, closure *callee) {
	f := t.push(c)
	defer t.pop(f)
	// A literal would be built elsewhere and copied, which takes a third of a short call.
	var call native.Call
	call.Program, call.Closure, call.Stop, call.Host = p, unsafe.Pointer(closure), &t.stop, f
	call.Operands, call.Arguments = o, s.Arguments
	call.Room, call.Calls, call.Frugal = f.room, f.calls, f.depth > framesWithLargeStacks
	if !c.Compilable.DefersInGo {
		call.Results = s.Results
	}
	f.compiled = true
	if !f.run.Make(&call) || len(f.defers) > 0 {
		t.finish(f, f.thrown)
	}
	if c.Compilable.DefersInGo {
		for i, l := range s.Out {
			o.PutFrom(l, f.results[i])
		}
	}
}

// scratch returns operands for a call from Go. Calls inside that one may use them too, since
// a program copies its arguments before it starts, and its results when it has ended.
func (t *thread) scratch(need ir.Count) ir.Operands {
	if len(t.words) <= need.Words || len(t.pointers) <= need.Pointers {
		t.words = make([]uint64, max(len(t.words), need.Words+1))
		t.pointers = make([]unsafe.Pointer, max(len(t.pointers), need.Pointers+1))
	}
	return ir.Operands{Words: unsafe.Pointer(&t.words[0]), Pointers: unsafe.Pointer(&t.pointers[0])}
}

// link lets generated code call the function without leaving for Go.
func (f *Function) link() {
	if code := f.code.Load(); code != nil && code.Compilable != nil && code.Compilable.OwnFrame {
		code.Compilable.program(true)
		return
	}
	f.defining.Lock()
	defer f.defining.Unlock()
	if f.direct != nil && f.code.Load() == nil {
		f.code.Store(f.dereferencing())
	}
	if code := f.code.Load(); code != nil && code.Compilable != nil {
		p := code.Compilable.program(true)
		if !code.Compilable.OwnFrame {
			f.slot.Store(p)
		}
	}
}

// dereferencing returns what an Indirect function does, for generated code alone.
func (f *Function) dereferencing() *Code {
	code, signature := &Code{Wrapper: true}, ir.SignatureOf(f.Signature)
	receiver := ir.LayoutOf(f.Signature.In(0).Elem())
	if receiver.Boxed {
		return code
	}
	b := ir.NewBuilder(code)
	params := b.NewFor(signature.In...)
	b.Emit(ir.Instr{Op: ir.Enter, Results: params})
	b.Check(ir.Is(params[0], ir.NotEqual, b.Nil()), &ir.Site{Handler: NilFault})
	var args []ir.Reg
	for _, part := range receiver.Parts {
		args = append(args, b.Load(part.Type, ir.Address{Base: params[0], Offset: part.Offset}))
	}
	results := f.direct.EmitCall(b, token.NoPos, append(args, params[1:]...))
	b.Emit(ir.Instr{Op: ir.Return, Args: results})
	code.Compilable = &Compilable{Body: b.Func}
	return code
}

// Definition implements ir.Callee.
func (f *Function) Definition() (body *ir.Func, holder, identity reflect.Value) {
	code := f.code.Load()
	if code != nil && code.Compilable != nil && !code.Compilable.OwnFrame {
		body = code.Compilable.Body
	}
	return body, reflect.ValueOf(&f.code), reflect.ValueOf(code)
}

// EmitCall appends a call of f, and returns its results.
func (f *Function) EmitCall(b *ir.Builder, pos token.Pos, args []ir.Reg) []ir.Reg {
	results := b.NewFor(f.layouts().Out...)
	slot := b.Value(reflect.ValueOf(&f.slot))[0]
	handler := func() ir.Handler { return func(o ir.Operands) { f.serve(o, nil) } }
	site := &ir.Site{Pos: pos, Handler: handler, Callee: f}
	b.Emit(ir.Instr{Op: ir.Call, A: slot, Args: args, Results: results, Site: site})
	return results
}

func (f *Function) layouts() *ir.Signature {
	f.laidOut.Do(func() { f.layout = ir.SignatureOf(f.Signature) })
	return &f.layout
}

// serve makes a call that generated code could not make itself.
func (f *Function) serve(o ir.Operands, closure *callee) {
	t := current()
	if f.slot.Load() == nil {
		f.link()
	} else {
		t.top.run.Outgrown()
	}
	f.callWith(t, o, closure)
}

// callWith is call for operands.
func (f *Function) callWith(t *thread, o ir.Operands, closure *callee) {
	signature := f.layouts()
	if f.direct != nil && f.code.Load() == nil && CurrentMode() != CompileNone {
		f.link()
	}
	if code := f.code.Load(); code != nil {
		if p := code.Compilable.program(false); p != nil {
			code.callCompiled(t, p, signature, o, closure)
			return
		}
	}
	arguments := o
	in, out := arguments.TakeAll(signature.In), newVariables(signature.Out)
	f.call(t, in, closure, out)
	o.PutAll(signature.Out, out)
}

var callLayout = sync.OnceValue(forge.Calls)

// EmitLookUp appends the search for the func value of an interface's method, whose first argument
// is the interface's second word. It finds the one behind a stub, if the method is a cell's.
func EmitLookUp(b *ir.Builder, table, method ir.Reg) ir.Reg {
	l := callLayout()
	entry := b.Element(ir.Address{Base: table, Offset: l.MethodsOffset}, method, 8)
	distance := b.Integer(ir.Sub, b.Load(ir.I64, entry), b.Int(int64(l.FirstStub)))
	fn := b.New(ir.Pointer)
	b.If(ir.Is(distance, ir.Below, b.Int(int64(l.Stubs*l.StubSize))), func() {
		closures := ir.Address{Base: b.Value(reflect.ValueOf(l.Closures))[0]}
		stub := b.Quotient(distance, b.Int(int64(l.StubSize)), false)
		b.Set(fn, b.Load(ir.Ptr, b.Element(closures, stub, 8)))
	}, func() {
		b.Set(fn, b.Locate(entry))
	})
	return fn
}

// ValueCall is a call of a func value.
type ValueCall struct {
	Pos           token.Pos
	Signature     reflect.Type
	Func          ir.Reg
	Args, Results []ir.Reg
}

// EmitValueCall appends a call of a func value that is not nil. If the value is not a cell's,
// the code goes to foreign instead.
func EmitValueCall(b *ir.Builder, call ValueCall, foreign *ir.Block) {
	l := callLayout()
	requireCode := func(fn ir.Reg, code uintptr) {
		b.Require(ir.Is(b.Load(ir.I64, ir.Address{Base: fn}), ir.Equal, b.Int(int64(code))), foreign)
	}
	method := call.Func
	if entry := typedEntryFor(call.Signature); entry != nil {
		requireCode(method, forge.CodeOf(entry(new(callee))))
	} else {
		requireCode(call.Func, l.MadeCode)
		method = b.Load(ir.Ptr, ir.Address{Base: call.Func, Offset: l.BodyOffset})
		requireCode(method, forge.CodeOf(new(callee).body))
	}
	closure := b.Load(ir.Ptr, ir.Address{Base: method, Offset: l.ReceiverOffset})
	function := b.Load(ir.Ptr, ir.Address{Base: closure, Offset: int32(unsafe.Offsetof(callee{}.function))})
	slot := b.Locate(ir.Address{Base: function, Offset: int32(unsafe.Offsetof(Function{}.slot))})

	pointers := b.Count(call.Args).Pointers
	handler := func() ir.Handler {
		return func(o ir.Operands) {
			closure := (*callee)(*o.Pointer(pointers))
			closure.function.serve(o, closure)
		}
	}
	args, site := append(slices.Clip(call.Args), closure), &ir.Site{Pos: call.Pos, Handler: handler}
	b.Emit(ir.Instr{Op: ir.Call, A: slot, Args: args, Results: call.Results, Site: site})
}
