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

func (s *stubs) declare(name, signature string) string {
	fmt.Fprintf(&s.text, "func %s%s\n", name, concrete(signature))
	return name
}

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
	count int      // of kernels
	kinds []string // the fields of each adapter's struct, without their names
	text  strings.Builder
}

func (a *adapters) declare(_, signature string) string {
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
	index := slices.Index(a.kinds, fmt.Sprint(kind))
	if index < 0 {
		index, a.kinds = len(a.kinds), append(a.kinds, fmt.Sprint(kind))
		fmt.Fprintf(&a.text, "\nfunc (place kernel) adapter%d%s {\n", index, concrete(signature))
		fmt.Fprintf(&a.text, "frame := struct{\n%s\n}{%s}\n", strings.Join(fields, "\n"), strings.Join(values, ", "))
		a.text.WriteString("simd128.Call(uint32(place), unsafe.Pointer(&frame), unsafe.Pointer(&constants), 0, 0)\n")
		if results != nil {
			fmt.Fprintf(&a.text, "return %s\n", strings.Join(results, ", "))
		}
		a.text.WriteString("}\n")
	}
	a.count++
	return fmt.Sprintf("kernel(%d).adapter%d", a.count-1, index)
}

const adaptersHeading = `//go:build compiler

package simd

import (
	"unsafe"

	"github.com/eigenpad/eigenpad/internal/host/simd128"
)

// kernel is the place of a function in the module.
type kernel uint32
`

func (a *adapters) files(tables string) map[string][]byte {
	var constants strings.Builder
	for _, bits := range a.code.Constants() {
		fmt.Fprintf(&constants, "0x%016x,\n", bits)
	}
	source := fmt.Sprintf("%s%s\nconst kernelCount = %d\n%s%s\nvar constants = [...]uint64{\n%s}\n",
		banner, adaptersHeading, a.count, tables, &a.text, &constants)
	return map[string][]byte{"kernels.wasm": a.code.File(), "kernels_js.go": []byte(source)}
}
