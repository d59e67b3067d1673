// Package simd128 runs the vector kernels in a browser, where the vector instructions are
// called SIMD128.
//
// Go's compiler cannot emit those, so the kernels are a WebAssembly module of their own, which
// works in the Go program's memory. Start with Load. That needs the build tag compiler, and
// the loader install/lite/src/machine.js.
package simd128

import (
	"bytes"
	"strings"
)

// Spare is the variable of each function that a Product may overwrite.
const Spare = 4

// Product is the code that turns x, y and z on the stack into z + x y, or z - x y.
type Product struct {
	Size      int // of an element, in bytes
	Subtracts bool
	// Plain rounds twice. Relaxed is one instruction of Relaxed SIMD, which some browsers lack.
	Plain, Relaxed string
}

const (
	setSpare, getSpare = "\x21" + string(rune(Spare)), "\x20" + string(rune(Spare))

	mul32, neg32, add32 = "\xfd\xe6\x01", "\xfd\xe1\x01", "\xfd\xe4\x01"
	mul64, neg64, add64 = "\xfd\xf2\x01", "\xfd\xed\x01", "\xfd\xf0\x01"
	nothing             = "\x01"
)

// Products are all that a module may use.
var Products = [...]Product{
	{4, false, setSpare + mul32 + getSpare + add32, "\xfd\x85\x02"},
	{4, true, setSpare + mul32 + neg32 + getSpare + add32, "\xfd\x86\x02"},
	{8, false, setSpare + mul64 + getSpare + add64, "\xfd\x87\x02"},
	{8, true, setSpare + mul64 + neg64 + getSpare + add64, "\xfd\x88\x02"},
}

// Fuse returns the module with its products relaxed, so that one download serves every browser.
func Fuse(module []byte) []byte {
	for _, p := range Products {
		padded := p.Relaxed + strings.Repeat(nothing, len(p.Plain)-len(p.Relaxed))
		module = bytes.ReplaceAll(module, []byte(p.Plain), []byte(padded))
	}
	return module
}
