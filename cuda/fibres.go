package cuda

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"unsafe"

	"github.com/eigenpad/eigenpad/internal/gokernel"
)

// In a plain program a kernel is already machine code for the host, so it can only be called.
// Each thread is then a coroutine, which sees barriers and panics but no access to memory.

// fibres is the threads of one block. It implements gokernel.Block.
type fibres struct {
	threads   []*fibre
	variables map[variable]any
	lines     map[uint64]string // by Pause.At
}

// variable identifies a shared one.
type variable struct {
	call    uintptr
	pointer any // nil, of its type
}

type fibre struct {
	block    *fibres
	resume   func() (gokernel.Pause, bool)
	stop     func()
	yield    func(gokernel.Pause) bool
	exchange gokernel.Exchange
	failure  error
}

// abandoned unwinds a thread that was waiting when another failed.
type abandoned struct{}

func runFibres(ctx context.Context, fn reflect.Value, shape gokernel.Shape, arguments []reflect.Value) error {
	for block := range shape.Blocks.Count() {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := runFibresOf(block, fn, shape, arguments); err != nil {
			return err
		}
	}
	return nil
}

func runFibresOf(block int, fn reflect.Value, shape gokernel.Shape, arguments []reflect.Value) error {
	b := &fibres{variables: map[variable]any{}, lines: map[uint64]string{}}
	dim := func(d [3]int) Dim { return Dim{X: d[0], Y: d[1], Z: d[2]} }
	for i := range shape.Threads.Count() {
		f := &fibre{block: b}
		t := Thread{
			ThreadIdx: dim(shape.Threads.Index(i)), BlockIdx: dim(shape.Blocks.Index(block)),
			BlockDim: dim(shape.Threads), GridDim: dim(shape.Blocks), fibre: f,
		}
		f.resume, f.stop = iter.Pull(func(yield func(gokernel.Pause) bool) {
			defer func() {
				if r := recover(); r != nil && r != (abandoned{}) {
					f.failure = fmt.Errorf("%v, in %s%s", r, shape.Who(block, i), usersLine(callers()))
				}
			}()
			f.yield = yield
			fn.Call(append([]reflect.Value{reflect.ValueOf(t)}, arguments...))
		})
		defer f.stop()
		b.threads = append(b.threads, f)
	}
	return gokernel.RunBlock(b, shape, block, make([]gokernel.Pause, len(b.threads)))
}

func (b *fibres) Advance(thread int) (gokernel.Pause, error) {
	pause, _ := b.threads[thread].resume()
	return pause, b.threads[thread].failure
}

func (b *fibres) Exchange(thread int) *gokernel.Exchange { return &b.threads[thread].exchange }
func (b *fibres) Synchronised()                          {}
func (b *fibres) Line(p gokernel.Pause) string           { return b.lines[p.At] }

func (t Thread) running() *fibre {
	if t.fibre == nil {
		panic(errors.New("cuda: this Thread does not belong to a kernel that Run has started"))
	}
	return t.fibre
}

// pause tells places apart by all the calls that lead there, as a card does.
func (f *fibre) pause(wait gokernel.Wait) {
	const fnvPrime = 1099511628211
	stack, at := callers(), uint64(0)
	for _, pc := range stack {
		at = at*fnvPrime ^ uint64(pc)
	}
	if f.block.lines[at] == "" {
		f.block.lines[at] = usersLine(stack)
	}
	if !f.yield(gokernel.Pause{Wait: wait, At: at}) {
		panic(abandoned{})
	}
}

func (f *fibre) shuffle(value uint64, lane int) uint64 {
	f.exchange = gokernel.Exchange{Value: value, Lane: lane}
	f.pause(gokernel.AtShuffle)
	return f.exchange.Value
}

// shared returns the variable of the call of Shared that is in progress.
//
//go:noinline
func (f *fibre) shared(pointer any, create func() any) any {
	call, _, _, _ := runtime.Caller(2)
	key := variable{call, pointer}
	if f.block.variables[key] == nil {
		f.block.variables[key] = create()
	}
	return f.block.variables[key]
}

func callers() []uintptr {
	stack := make([]uintptr, 32)
	return stack[:runtime.Callers(2, stack)]
}

// usersLine describes the innermost call that is neither this package's nor the runtime's.
func usersLine(stack []uintptr) string {
	ours := reflect.TypeFor[Thread]().PkgPath() + "."
	for frames := runtime.CallersFrames(stack); ; {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, ours) && !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("\n  %s, line %d", filepath.Base(frame.File), frame.Line)
		}
	}
}

func bitsOf[T number](x T) (bits uint64) {
	*(*T)(unsafe.Pointer(&bits)) = x
	return bits
}

func fromBits[T number](bits uint64) T { return *(*T)(unsafe.Pointer(&bits)) }
