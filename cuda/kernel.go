package cuda

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/eigenpad/eigenpad/cuda/internal/gpu"
	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/dylib"
	"github.com/eigenpad/eigenpad/internal/gokernel"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
)

// Kernel is a compiled CUDA C++ function.
type Kernel struct {
	source, name string
	first        backend.Backend // cuda:0, where a launch with no arrays runs
	absent       error           // why there is no such card
	resources    Resources
}

// Compile builds the __global__ function of that name with NVRTC, as C++17. The source may include the
// toolkit's headers, such as cuda_fp16.h. The name may be an instance of a template, such as "scale<float>".
// An error gives the compiler's messages, with their lines in source.
//
// It needs no card or driver. Without them it compiles for compute capability 9.0, and Launch fails.
func Compile(source, name string) (*Kernel, error) {
	d, absent := gpu.Open("cuda")
	if !dylib.Supported {
		return nil, fmt.Errorf("cuda.Compile: %w", absent)
	}
	k := &Kernel{source: source, name: name, absent: absent}
	if absent != nil {
		used, err := gpu.CompileAlone(source, name)
		if errors.Is(err, nv.ErrNoCompiler) {
			err = fmt.Errorf("%w; and %w", err, absent)
		}
		if err != nil {
			return nil, fmt.Errorf("cuda.Compile: %w", err)
		}
		k.resources = resourcesOf(used)
		return k, nil
	}
	loaded, err := d.Compile(source, name)
	if err != nil {
		return nil, fmt.Errorf("cuda.Compile: %w", err)
	}
	k.first, k.resources = d, resourcesOf(loaded.Resources)
	return k, nil
}

// Resources is what a compiled kernel needs of a card, as NVRTC reports it.
type Resources struct {
	_ struct{} // literals must name their fields, so that more can be added

	Target    string // the kind of card that it was compiled for, such as "sm_90"
	Registers int    // for each thread
	// A value that finds no register is spilled: it is stored in memory, and loaded again, which is slow.
	SpillStoreBytes, SpillLoadBytes int
	StackBytes                      int // of memory for each thread, which holds the spills and any array that it indexes
	SharedBytes                     int // for each block, besides the Grid's
}

func resourcesOf(r gpu.Resources) Resources {
	return Resources{
		Target: r.Target, Registers: r.Registers, SpillStoreBytes: r.SpillStores, SpillLoadBytes: r.SpillLoads,
		StackBytes: r.Stack, SharedBytes: r.Shared,
	}
}

// String gives the figures in one line.
func (r Resources) String() string {
	return fmt.Sprintf("%s: %d registers; in bytes, %d of spill stores, %d of spill loads, %d of stack and %d of shared memory",
		r.Target, r.Registers, r.SpillStoreBytes, r.SpillLoadBytes, r.StackBytes, r.SharedBytes)
}

// Resources returns the kernel's registers and spills. They are unknown for a card that is newer than NVRTC.
func (k *Kernel) Resources() (Resources, error) {
	if k == nil || k.name == "" {
		return Resources{}, errNilKernel
	}
	if k.resources.Registers == 0 {
		const format = "cuda kernel %s: NVRTC gave no count of registers for %s; a newer NVRTC may know this card"
		return Resources{}, fmt.Errorf(format, k.name, k.resources.Target)
	}
	return k.resources, nil
}

var errNilKernel = errors.New("cuda: the kernel is nil; did Compile fail?")

// Grid is the shape of a launch.
type Grid struct {
	_ struct{} // literals must name their fields, so that more can be added

	// Blocks in the grid and Threads in a block, along x and optionally y and z.
	Blocks, Threads []int
	// SharedBytes is the size of a block's extern __shared__ array, at most 48 KiB.
	SharedBytes int
	// Unchecked has Run queue a kernel on a card as Launch does: nothing checks
	// its indices, and Run does not wait for it. A simulation always checks.
	Unchecked bool
}

// Cover returns a one-dimensional grid of at least n threads, 256 to a block.
func Cover(n int) Grid { return Grid{Blocks: []int{max(1, (n+255)/256)}, Threads: []int{256}} }

// Launch queues the kernel on the card that holds its arrays, and returns
// without waiting. Later operations on the arrays see its work.
//
// The arguments are checked against the kernel's parameters. A pointer takes an
// array in C order with that element type: float2 and double2 for complex
// numbers, long long for Int64. Any other parameter takes a Go number that fits.
//
// Nothing checks the kernel's own indices. An access outside the card's memory
// fails a later call, and then the card is of no use until the program restarts.
func (k *Kernel) Launch(grid Grid, arguments ...any) (err error) {
	if !dylib.Supported || k == nil || k.name == "" {
		return errNilKernel
	}
	if k.absent != nil {
		return fmt.Errorf("cuda kernel %s: %w", k.name, k.absent)
	}
	if failure := tensor.Attempt(func() { k.launch(grid, arguments) }); failure != nil {
		return fmt.Errorf("cuda kernel %s: %w", k.name, failure.Err)
	}
	return nil
}

func (k *Kernel) launch(grid Grid, arguments []any) {
	shape := grid.shape()
	if grid.SharedBytes < 0 || grid.SharedBytes > 48<<10 {
		tensor.Fail(linalg.ErrArgument, "SharedBytes must be from 0 to %d, not %d", 48<<10, grid.SharedBytes)
	}

	device, values := k.first.(*gpu.Device), slices.Clone(arguments)
	arrays := make([]*tensor.Tensor, len(arguments))
	for i, argument := range arguments {
		a, ok := argument.(*linalg.Array)
		if !ok {
			continue
		}
		t := contiguous(fmt.Sprint("argument ", i+1), a)
		var err error
		if device, err = cardOf(a.Device()); err != nil {
			tensor.Fail(linalg.ErrDevice, "argument %d is on %v; move it to a GPU with To", i+1, a.Device())
		}
		arrays[i] = t
		values[i] = t.View()
	}

	loaded, err := device.Compile(k.source, k.name)
	tensor.Check(err)
	if len(arguments) != len(loaded.Parameters) {
		wanted := tensor.Plural(len(loaded.Parameters), "argument")
		tensor.Fail(linalg.ErrArgument, "it takes %s %v, not %d", wanted, loaded.Parameters, len(arguments))
	}
	tensor.Check(loaded.Launch(shape.Blocks, shape.Threads, grid.SharedBytes, values))
	for i, t := range arrays {
		if t != nil && loaded.Parameters[i].Mutable {
			t.Writable()
		}
	}
	runtime.KeepAlive(arrays)
}

// contiguous checks an array that a kernel is to see as plain memory.
func contiguous(what string, a *linalg.Array) *tensor.Tensor {
	t := (*tensor.Tensor)(a)
	if !t.Valid() {
		tensor.Fail(linalg.ErrArgument, "%s is a nil array", what)
	}
	if !t.IsContiguous() {
		tensor.Fail(linalg.ErrArgument, "%s is not in C order (%s); pass a Copy", what, a.Describe())
	}
	return t
}

// shape checks the grid against a card's limits.
func (g Grid) shape() (s gokernel.Shape) {
	s.Blocks = extent("Blocks", g.Blocks, [3]int{math.MaxInt32, 65535, 65535})
	s.Threads = extent("Threads", g.Threads, [3]int{1024, 1024, 64})
	if n := s.Threads.Count(); n > 1024 {
		tensor.Fail(linalg.ErrArgument, "a block has at most 1024 threads, not %d", n)
	}
	return s
}

// extent checks the lengths in a field of Grid, and fills the missing axes with 1.
func extent(field string, lengths []int, limits [3]int) [3]int {
	if len(lengths) < 1 || len(lengths) > 3 {
		tensor.Fail(linalg.ErrArgument, "%s needs one to three lengths, not %v", field, lengths)
	}
	full := [3]int{1, 1, 1}
	for axis, n := range lengths {
		if n < 1 || n > limits[axis] {
			tensor.Fail(linalg.ErrArgument, "%s %v must each be at least 1 and at most %v", field, lengths, limits)
		}
		full[axis] = n
	}
	return full
}
