//go:build compiler

package simd128

import (
	"syscall/js"
	"unsafe"
)

// Load starts a module of count functions, and reports whether the browser has its instructions.
func Load(module []byte, count int) bool {
	engine := js.Global().Get("WebAssembly")
	source := js.Global().Get("Uint8Array").New(len(module))
	js.CopyBytesToJS(source, module)
	if !engine.Call("validate", source).Bool() {
		return false
	}
	kernel := js.Global().Get("eigenpadVectors")
	kernel.Get("table").Call("grow", count)
	engine.Get("Instance").New(engine.Get("Module").New(source), map[string]any{"kernel": kernel})
	return true
}

// Call runs a function of the module, which reads its arguments from memory and writes its results
// after them. The last two parameters and the result are there because the loader's table has them.
//
//go:wasmimport vectors dispatch
//go:noescape
func Call(function uint32, arguments, constants unsafe.Pointer, _, _ uint32) uint32
