package forge

import (
	"reflect"
	"runtime"
	"runtime/debug"
	"unsafe"
)

// In WebAssembly the address of a function can equal one on the heap, and the
// collector aborts if it meets such an address as a pointer. Package reflect
// makes one for each method that it describes, so these two functions let it do
// that only while nothing is being collected, and keep none.

func pauseCollector() (resume func()) {
	if runtime.GOARCH != "wasm" {
		return func() {}
	}
	percent := debug.SetGCPercent(-1)
	return func() { debug.SetGCPercent(percent) }
}

// MethodFunc returns a method of t that takes its receiver as an argument, or
// nil if there is none.
func MethodFunc(t reflect.Type, name string) any {
	defer pauseCollector()()
	m, ok := t.MethodByName(name)
	if !ok {
		return nil
	}
	w := WordsOf(m.Func.Interface())
	w.Data = unsafe.Pointer(new(*(*uintptr)(w.Data)))
	return w.Any()
}

// MethodTypes returns the types of t's exported methods.
func MethodTypes(t reflect.Type) (types []reflect.Type) {
	if t.NumMethod() == 0 {
		return nil
	}
	defer pauseCollector()()
	for m := range t.Methods() {
		if m.IsExported() {
			types = append(types, m.Type)
		}
	}
	return types
}
