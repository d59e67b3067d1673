package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/internal/host/simd/gen/machine"
)

// stubs declares functions that are written in assembly.
type stubs struct {
	architecture string
	code         backEnd
	text         strings.Builder
}

func (s *stubs) declare(name, signature string) {
	fmt.Fprintf(&s.text, "func %s%s\n", name, concrete(signature))
}

func (*stubs) field(_, field, name string) string { return field + ": " + name + ",\n" }

func (s *stubs) files(tables string) map[string][]byte {
	return map[string][]byte{
		"kernels_" + s.architecture + ".s":  append([]byte(banner), s.code.File()...),
		"kernels_" + s.architecture + ".go": []byte(banner + "package simd\n" + tables + "\n" + s.text.String()),
	}
}

// adapters makes Go functions of those in a WebAssembly module. There is an adapter for each
// type of function. It puts the arguments in a struct, which is laid out as a frame is.
type adapters struct {
	code  *machine.Wasm
	names []string // of the kernels, in their order
	links strings.Builder
	kinds []string // the fields of each adapter's struct, without their names
	text  strings.Builder
}

func (a *adapters) declare(name, signature string) {
	a.names = append(a.names, name)
	var kind, fields, values, results []string
	for v := range arguments.signature.Params().Variables() {
		kind = append(kind, v.Type().String())
		fields = append(fields, v.Name()+" "+v.Type().String())
		values = append(values, v.Name()+": "+v.Name())
	}
	for v := range arguments.signature.Results().Variables() {
		kind = append(kind, "result "+v.Type().String())
		fields = append(fields, "_ [0]int64", nameOf(v)+" "+v.Type().String())
		results = append(results, "frame."+nameOf(v))
	}
	if slices.Contains(a.kinds, fmt.Sprint(kind)) {
		return
	}
	a.kinds = append(a.kinds, fmt.Sprint(kind))
	fmt.Fprintf(&a.text, "func%s {\n", concrete(signature))
	fmt.Fprintf(&a.text, "frame := struct{\n%s\n}{%s}\n", strings.Join(fields, "\n"), strings.Join(values, ", "))
	a.text.WriteString("simd128.Call(place, unsafe.Pointer(&frame), unsafe.Pointer(&constants), 0, 0)\n")
	if results != nil {
		fmt.Fprintf(&a.text, "return %s\n", strings.Join(results, ", "))
	}
	a.text.WriteString("},\n")
}

// field leaves the field to be set at start-up, which takes far less code.
func (a *adapters) field(table, field, name string) string {
	fmt.Fprintf(&a.links, "{&%s.%s, %d},\n", table, field, slices.Index(a.names, name))
	return ""
}

const adaptersSource = `//go:build compiler

package simd

import (
	"unsafe"

	"github.com/eigenpad/eigenpad/internal/host/simd128"
)

const kernelCount = %d
%s
var links = [...]link{
%s}

// adapters returns a function of each type, which calls the kernel at a place in the module.
func adapters(place uint32) []any {
return []any{
%s}
}

var constants = [...]uint64{
%s}
`

func (a *adapters) files(tables string) map[string][]byte {
	var constants strings.Builder
	for _, bits := range a.code.Constants() {
		fmt.Fprintf(&constants, "0x%016x,\n", bits)
	}
	source := fmt.Sprintf(banner+adaptersSource, len(a.names), tables, &a.links, &a.text, &constants)
	return map[string][]byte{"kernels.wasm": a.code.File(), "kernels_js.go": []byte(source)}
}
