//go:build !js

// Package simt turns a cell's function into a GPU kernel: one function of package ir, which many
// threads run at once ("single instruction, multiple threads"). That is printed as CUDA C, or simulated.
//
// Start reading at NewCompiler, then flatten.go. source.go prints a kernel, and simulate.go runs it.
package simt

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"reflect"
	"strings"
	"sync"

	"github.com/eigenpad/eigenpad/internal/gokernel"
	"github.com/eigenpad/eigenpad/kernel/internal/ir"
	"github.com/eigenpad/eigenpad/kernel/internal/rt"
)

// Line is one of the user's source.
type Line struct{ Place, Code string }

// String is the line as it follows a message.
func (l Line) String() string { return "\n  " + l.Place + ": " + l.Code }

// kernel has no calls. Each Request that is left in its body is a primitive.
type kernel struct {
	name       string
	body       *ir.Func
	lineAt     func(token.Pos) Line
	thread     []ir.Reg // the parts of the cuda.Thread
	parameters []parameter
	shared     []sharedVariable
	primitives map[*ir.Site]*primitive
	checks     []*ir.Instr // in the order of the body

	// inlined has the body that each callee had, since a cell can declare it again.
	inlined map[ir.Callee]*ir.Func
	sources sync.Map // by the name of the entry
}

type parameter struct {
	gokernel.Parameter
	shape reflect.Type
	regs  []ir.Reg
}

type sharedVariable struct {
	shape   reflect.Type
	pos     token.Pos
	pointer ir.Reg
}

// The parts of a cuda.Thread, each of which has an x, a y and a z.
const (
	threadIdx = 3 * iota
	blockIdx
	blockDim
	gridDim
	threadWords
)

// NewCompiler returns a compiler that remembers the kernels that it has made.
func NewCompiler(lineAt func(token.Pos) Line) gokernel.Compiler {
	var made sync.Map // by *rt.Code
	return func(fn reflect.Value) (gokernel.Kernel, error) {
		if err := rt.CheckCompiler(); err != nil {
			return nil, fmt.Errorf("a kernel needs Eigenpad's compiler, and %w", err)
		}
		code := rt.CodeOf(fn)
		if code == nil {
			return nil, nil
		}
		if known, ok := made.Load(code); ok && known.(*kernel).isCurrent() {
			return known.(*kernel), nil
		}
		if code.Compilable == nil {
			return nil, errors.New("a kernel needs Eigenpad's compiler, and EIGENPAD_COMPILE is off")
		}
		k, err := flatten(code, fn.Type(), lineAt)
		if err != nil {
			return nil, err
		}
		made.Store(code, k)
		return k, nil
	}
}

func (k *kernel) isCurrent() bool {
	for callee, inlined := range k.inlined {
		if body, _, _ := callee.Definition(); body != inlined {
			return false
		}
	}
	return true
}

// nameOf returns the name of a function, or "kernel" for a literal.
func nameOf(code *rt.Code) string {
	if strings.Contains(code.Name, " ") {
		return "kernel"
	}
	return cmp.Or(code.Name, "kernel")
}

func (k *kernel) Name() string { return k.name }

func (k *kernel) Parameters() (all []gokernel.Parameter) {
	for _, p := range k.parameters {
		all = append(all, p.Parameter)
	}
	return all
}

func (k *kernel) Explain(shape gokernel.Shape, r gokernel.Record) error {
	if r.Check == 0 {
		return nil
	}
	return k.failedCheck(k.checks[r.Check-1], r.Operands[0], r.Operands[1], shape.Who(int(r.Block), int(r.Thread)))
}

// failedCheck words a Check that does not hold of a and b. Each kind has a relation of its own.
func (k *kernel) failedCheck(check *ir.Instr, a, b int64, who string) error {
	var what string
	switch {
	case check.Relation == ir.Below:
		what = fmt.Sprintf("index out of range [%d] with length %d", a, b)
	case check.Relation == ir.BelowEqual:
		what = fmt.Sprintf("slice bounds out of range: %d is not from 0 to %d", a, b)
	case check.Relation == ir.LessEqual:
		what = fmt.Sprintf("negative shift amount %d", b)
	case k.body.Regs[check.A].Class == ir.Pointer:
		what = "nil pointer dereference"
	default:
		what = "integer divide by zero"
	}
	return fmt.Errorf("%s, in %s%s", what, who, k.lineAt(check.Pos))
}
