package main

import (
	"go/token"
	"go/types"
	"regexp"

	"github.com/eigenpad/eigenpad/internal/host/simd/gen/machine"
)

// frame says where a kernel's parameters and results lie, as Go passes them to assembly.
type frame struct {
	signature *types.Signature
	places    map[string]machine.Instruction
	bytes     int
}

// arguments is the frame of the kernel that is being written.
var arguments frame

// realType is the name of the target's real numbers.
func realType() string { return byPrecision("float32", "float64") }

// concrete puts that name in place of R.
func concrete(signature string) string {
	return regexp.MustCompile(`\bR\b`).ReplaceAllString(signature, realType())
}

func frameOf(signature string) frame {
	parsed, err := types.Eval(token.NewFileSet(), nil, token.NoPos, "func"+concrete(signature))
	if err != nil {
		panic(err)
	}
	f := frame{signature: parsed.Type.(*types.Signature), places: map[string]machine.Instruction{}}
	sizes := types.SizesFor("gc", on.architecture)
	place := func(v *types.Var, alignment int) {
		f.bytes = (f.bytes + alignment - 1) / alignment * alignment
		size := int(sizes.Sizeof(v.Type()))
		f.places[nameOf(v)] = machine.Instruction{Name: nameOf(v), Number: f.bytes, Size: size}
		f.bytes += size
	}
	for v := range f.signature.Params().Variables() {
		place(v, int(sizes.Alignof(v.Type())))
	}
	for v := range f.signature.Results().Variables() {
		place(v, 8) // which holds for the first result, and a kernel with two has integers
	}
	return f
}

func nameOf(v *types.Var) string {
	if v.Name() == "" {
		return "ret"
	}
	return v.Name()
}

// access returns an instruction that reads or writes an argument.
func (f frame) access(op machine.Op, name string) machine.Instruction {
	in, ok := f.places[name]
	if !ok {
		panic(function.Name + " has no argument " + name)
	}
	in.Op = op
	return in
}
