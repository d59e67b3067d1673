// Package rt is the runtime of lowered code: types, calls, panics, goroutines,
// and every operation that yaegi cannot be trusted with.
package rt

import (
	"fmt"
	"go/token"
	"io"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/traefik/yaegi/interp"

	"github.com/eigenpad/eigenpad/kernel/internal/forge"
)

// Code is one lowered function. It is given to a yaegi interpreter of its own
// when it is first called.
type Code struct {
	// Name is shown in traces. Wrappers and library code have none.
	Name string
	Pos  token.Pos
	// Wrapper marks code that recover must see through.
	Wrapper bool

	// Source declares the function F and package variables, which are set from
	// Values. It finds Types in the package h.
	Source string
	Types  map[string]reflect.Type
	Values map[string]func() reflect.Value

	// After its arguments and bindings, F takes a *int for its current site if
	// TakesSite, and a *bool that tells it to stop if TakesStop.
	TakesSite, TakesStop bool
	Sites                []Site
	// Results are the watched variables that point to the results of a function
	// that defers.
	Results []int

	once sync.Once
	body forge.Body
	err  error
}

func (c *Code) compile() {
	defer func() {
		if r := recover(); r != nil {
			c.err = fmt.Errorf("%v", r)
		}
	}()
	in := interp.New(interp.Options{Stdout: io.Discard, Stderr: io.Discard})
	host := map[string]reflect.Value{}
	for name, t := range c.Types {
		host[name] = reflect.Zero(reflect.PointerTo(t))
	}
	if c.err = in.Use(interp.Exports{"h/h": host}); c.err != nil {
		return
	}
	if _, c.err = in.Eval(c.Source); c.err != nil {
		return
	}
	globals := in.Globals()
	for name, value := range c.Values {
		globals[name].Set(value())
	}
	c.body = forge.BodyOf(in.Symbols("main")["main"]["F"])
	c.Source, c.Types, c.Values = "", nil, nil
}

// Function is the slot of a named function or method. Callers go through it, so
// they reach the latest definition.
type Function struct {
	// Signature is a function type of shapes, receiver first.
	Signature reflect.Type
	Name      string

	code   atomic.Pointer[Code]
	direct *Function // called with the receiver dereferenced

	once  sync.Once
	value reflect.Value
	stub  *forge.Entry // guarded by building
}

// Define replaces the function's code.
func (f *Function) Define(c *Code) { f.code.Store(c) }

// Indirect returns the value method f as a method of the pointer type.
func (f *Function) Indirect(signature reflect.Type) *Function {
	return &Function{Signature: signature, Name: f.Name, direct: f}
}

// Value returns a func value of type f.Signature.
func (f *Function) Value() reflect.Value {
	f.once.Do(func() {
		f.value = reflect.MakeFunc(f.Signature, func(in []reflect.Value) []reflect.Value { return f.call(current(), in) })
	})
	return f.value
}

// From is Value for one call in lowered code. It notes the caller's site, which
// would cost the caller far more.
func (f *Function) From(site int) reflect.Value {
	return reflect.MakeFunc(f.Signature, func(in []reflect.Value) []reflect.Value {
		t := current()
		*t.top.site = site
		return f.call(t, in)
	})
}

func (f *Function) call(t *thread, in []reflect.Value) []reflect.Value {
	if f.direct != nil {
		if in[0].IsNil() {
			panic(errNilPointer)
		}
		in[0], f = in[0].Elem(), f.direct
	}
	code := f.code.Load()
	if code == nil {
		panic(runtimeError(f.Name + " belongs to an earlier definition of its type"))
	}
	return code.call(t, in, nil)
}

func (f *Function) entry() forge.Entry {
	if f.stub == nil {
		e, err := forge.NewEntry(f.Value())
		if err != nil {
			panic(err)
		}
		f.stub = &e
	}
	return *f.stub
}

// Closure returns the operation that binds c's free variables, which have the
// given shapes, and returns a func value of type signature.
func Closure(c *Code, signature reflect.Type, bindings []reflect.Type) any {
	return makeOp(bindings, []reflect.Type{signature}, func(in []reflect.Value) []reflect.Value {
		bound := append([]reflect.Value(nil), in...)
		return []reflect.Value{reflect.MakeFunc(signature, func(in []reflect.Value) []reflect.Value { return c.call(current(), in, bound) })}
	})
}

// makeOp makes an operation. Its types may be real ones or shapes, since the
// caller uses it under a type of its own.
func makeOp(in, out []reflect.Type, body forge.Body) any {
	return reflect.MakeFunc(reflect.FuncOf(in, out, false), body).Interface()
}

// Cast returns the func value fn under another type of equal layout.
func Cast(fn any, to reflect.Type) reflect.Value {
	from := reflect.TypeOf(fn)
	same := from.NumIn() == to.NumIn() && from.NumOut() == to.NumOut()
	for i := 0; same && i < to.NumIn(); i++ {
		same = from.In(i).Size() == to.In(i).Size()
	}
	for i := 0; same && i < to.NumOut(); i++ {
		same = from.Out(i).Size() == to.Out(i).Size()
	}
	if !same {
		panic(fmt.Sprintf("a %v cannot be called as a %v", from, to))
	}
	return reflect.ValueOf(forge.Retype(fn, to))
}
