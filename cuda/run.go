package cuda

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"unsafe"

	"github.com/eigenpad/eigenpad/cuda/internal/gpu"
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/internal/gokernel"
	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/memory"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
)

// Run runs a kernel written in Go, once for each thread of the grid. The kernel is a function with
// no results, whose first parameter is a [Thread]. Each of its slices takes an array in C order
// with that element type, and each other parameter takes a number that fits.
//
// It runs where the arrays are. On a card it is compiled as CUDA C, and Run waits for it, to return
// an error if an index was out of range; see Grid.Unchecked. On the host it is simulated, which
// prints a line that says so, and also finds races and barriers that only some threads reach.
//
// Only a notebook can compile Go for a card, or find races. A plain program can simulate the rest.
func Run(kernel any, grid Grid, arguments ...any) error {
	return attempt("cuda.Run", kernel, func(k *goKernel) {
		l := k.bind(grid, arguments)
		if l.card != nil {
			l.onCard(grid.Unchecked)
		} else {
			l.simulate()
		}
	})
}

// Work is what the threads of a kernel did, added up. It is the same on every machine.
type Work struct {
	_ struct{} // literals must name their fields, so that more can be added

	// Flops counts floating-point operations. A function of package math is one.
	Flops int64
	// GlobalBytes counts what was read from the arrays and written to them, as if there were no cache.
	GlobalBytes int64
	// SharedBytes counts the same for the variables of Shared.
	SharedBytes int64
}

// Intensity returns the flops for each of the GlobalBytes, which is a kernel's place along a roofline.
func (w Work) Intensity() float64 { return float64(w.Flops) / float64(w.GlobalBytes) }

// String gives the counts in one line.
func (w Work) String() string {
	return fmt.Sprintf("%d flops, %s of global memory (%.3g flops a byte), %s of shared memory",
		w.Flops, memory.Format(w.GlobalBytes), w.Intensity(), memory.Format(w.SharedBytes))
}

// Simulate is Run for arrays on the host, and counts the kernel's work. It needs a notebook.
func Simulate(kernel any, grid Grid, arguments ...any) (work Work, err error) {
	err = attempt("cuda.Simulate", kernel, func(k *goKernel) {
		k.needCompiler("count a kernel's work")
		l := k.bind(grid, arguments)
		if l.card != nil {
			tensor.Fail(linalg.ErrDevice, "the arrays are on %v; a simulation needs them on cpu", l.card)
		}
		counted := l.simulate()
		work = Work{Flops: counted.Flops, GlobalBytes: counted.GlobalBytes, SharedBytes: counted.SharedBytes}
	})
	return work, err
}

// Source returns the CUDA C that Run would compile for a kernel. It needs a notebook, but no card or driver.
func Source(kernel any) (text string, err error) {
	err = attempt("cuda.Source", kernel, func(k *goKernel) {
		k.needCompiler("turn Go into CUDA C")
		text = k.compiled.Source(k.name)
	})
	return text, err
}

// goKernel is a function with the signature of a kernel.
type goKernel struct {
	fn       reflect.Value
	name     string
	compiled gokernel.Kernel // nil if it is not a cell's
}

// attempt does something with a kernel, and turns a failure into an error.
func attempt(caller string, kernel any, do func(*goKernel)) error {
	if runtime.GOOS == "js" { // which keeps all the rest out of the download
		return errors.New(caller + ": kernels written in Go need an installed Eigenpad, and do not run in a browser")
	}
	k := &goKernel{fn: reflect.ValueOf(kernel)}
	failure := tensor.Attempt(func() {
		checkSignature(kernel)
		k.compile()
		caller += "(" + k.name + ")"
		do(k)
	})
	if failure != nil {
		return fmt.Errorf("%s: %w", caller, failure.Err)
	}
	return nil
}

func (k *goKernel) compile() {
	var err error
	k.compiled, err = gokernel.Compile(k.fn)
	tensor.Check(err)
	if k.compiled != nil {
		k.name = k.compiled.Name()
		return
	}
	symbol := strings.TrimSuffix(runtime.FuncForPC(k.fn.Pointer()).Name(), "[...]")
	k.name = symbol[strings.LastIndexByte(symbol, '.')+1:]
	if strings.TrimPrefix(strings.TrimRight(k.name, "0123456789"), "func") == "" { // the linker's name for a literal
		k.name = "kernel"
	}
}

func (k *goKernel) needCompiler(to string) {
	if k.compiled == nil {
		tensor.Fail(errors.ErrUnsupported, "only a notebook can %s, and only for a function from a cell; "+
			"in a program, simulate it with Run on cpu, or give the notebook's cuda.Source to cuda.Compile", to)
	}
}

func (l *launch) simulate() (work gokernel.Work) {
	if gokernel.Announce(fmt.Sprint(l.name, l.fn.Pointer())) {
		const label = "%s: simulated on the host, so its time says nothing about a GPU\n"
		_, _ = fmt.Fprintf(frontend.Current().Stdout(), label, l.name)
	}
	ctx, release := measure.Interruptible()
	defer release()
	l.markWritten()
	var err error
	if l.compiled != nil {
		work, err = l.compiled.Simulate(ctx, l.shape, l.values)
	} else {
		err = runFibres(ctx, l.fn, l.shape, l.values)
	}
	tensor.Check(err)
	return work
}

func (l *launch) onCard(unchecked bool) {
	l.needCompiler("compile Go for a card")
	var values []any
	for i, array := range l.arrays {
		if array != nil {
			values = append(values, array.View(), array.Len())
		} else {
			values = append(values, l.values[i].Interface())
		}
	}
	const entry = "go_kernel" // a name from Go might be one of CUDA's
	source := l.compiled.Source(entry)
	var faults *tensor.Tensor
	var record gokernel.Record
	if unchecked {
		source = "#define UNCHECKED\n" + source
	} else {
		faults = tensor.Zeros((*tensor.Device)(l.card), backend.Int64, nil, int(unsafe.Sizeof(record)/8))
		defer faults.Free()
		values = append(values, faults.View())
	}
	loaded, err := (*tensor.Device)(l.card).Backend().(*gpu.Device).Compile(source, entry)
	tensor.Check(err)
	l.markWritten()
	tensor.Check(loaded.Launch(l.shape.Blocks, l.shape.Threads, 0, values))
	runtime.KeepAlive(l.arrays)
	if !unchecked {
		record = *(*gokernel.Record)(unsafe.Pointer(&faults.Bytes()[0]))
		tensor.Check(l.compiled.Explain(l.shape, record))
	}
}
