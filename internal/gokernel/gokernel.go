// Package gokernel is where package cuda, which runs a GPU kernel that is written in Go, meets the
// notebook's compiler, which alone can read one. A plain program has no compiler. Start at Kernel.
package gokernel

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
)

// WarpSize is the number of threads that a card runs in step.
const WarpSize = 32

// Kernel is a Go function that the compiler has accepted. Its first parameter is a cuda.Thread, and
// the others are numbers, or slices of them.
type Kernel interface {
	Name() string
	// Parameters describes those after the thread.
	Parameters() []Parameter
	// Source returns CUDA C with a __global__ function called entry. That takes a pointer and a length for
	// each slice, and last a pointer to a Record of zeros, unless the macro UNCHECKED is defined.
	Source(entry string) string
	// Explain says what a card has recorded.
	Explain(Shape, Record) error
	// Simulate runs the kernel on the host. Each argument has the type of its parameter.
	Simulate(ctx context.Context, shape Shape, arguments []reflect.Value) (Work, error)
}

// Parameter is one of a kernel's.
type Parameter struct {
	Name    string
	Written bool // it is a slice whose elements the kernel may change
}

// Record is the first check that failed on a card. A Check of 0 means that none did.
type Record struct {
	Check         int64
	Operands      [2]int64
	Thread, Block int64
}

// Work is what a simulation has counted.
type Work struct{ Flops, GlobalBytes, SharedBytes int64 }

// Extent is a number of threads or blocks along x, y and z.
type Extent [3]int

// Count is how many there are in all.
func (e Extent) Count() int { return e[0] * e[1] * e[2] }

// Index returns the place of the i-th, where x changes fastest.
func (e Extent) Index(i int) [3]int { return [3]int{i % e[0], i / e[0] % e[1], i / e[0] / e[1]} }

// label gives that place with only the axes that are in use.
func (e Extent) label(i int) string {
	switch at := e.Index(i); {
	case e[2] > 1:
		return fmt.Sprintf("(%d, %d, %d)", at[0], at[1], at[2])
	case e[1] > 1:
		return fmt.Sprintf("(%d, %d)", at[0], at[1])
	}
	return fmt.Sprint(i)
}

// Shape is that of a launch.
type Shape struct{ Blocks, Threads Extent }

// Who names a thread in a message.
func (s Shape) Who(block, thread int) string {
	return "thread " + s.Threads.label(thread) + " of block " + s.Blocks.label(block)
}

// Compiler reads a func value. If that is not a cell's, it returns no kernel and no error.
type Compiler func(fn reflect.Value) (Kernel, error)

var (
	compiler  atomic.Pointer[Compiler]
	announced sync.Map // the kernels that this cell has simulated
)

// BeginCell says that a notebook, which has this compiler, is starting a cell.
func BeginCell(c Compiler) {
	compiler.Store(&c)
	announced.Clear()
}

// Compile asks the notebook's compiler. In a plain program it returns no kernel and no error.
func Compile(fn reflect.Value) (Kernel, error) {
	if c := compiler.Load(); c != nil {
		return (*c)(fn)
	}
	return nil, nil
}

// Announce reports whether this is the first time that the cell, or the plain program, simulates a kernel.
func Announce(identity string) bool {
	_, known := announced.LoadOrStore(identity, true)
	return !known
}
