// Package gpu is the backend for NVIDIA cards. It turns each backend.Call into
// calls of cuBLAS, cuSOLVER, cuFFT and cuSPARSE, or into launches of our own kernels in kernels/.
//
// Start with [Device.Run], which looks up the method for an operation, and then
// call.go, which says how a failure ends a call. Most methods work on a stack
// (stack.go), which is a batch of matrices on the card. choices.go decides between
// routines that do the same work, and pool.go manages the card's memory.
//
// Work is queued on the default stream. The host waits only to read a value, or
// the status that a solver gives each matrix.
package gpu

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/memory"
)

// Device is an open card. It implements backend.Backend.
type Device struct {
	Card
	api    *nv.API
	name   string
	target string // what NVRTC compiles for

	pool   pool
	closed atomic.Bool

	// mu is held for the whole of a call, since a library handle serves one
	// thread at a time. It guards all that follows, and most of the pool.
	mu                   sync.Mutex
	broken               error // why no more calls are taken
	context              nv.Handle
	blas, solver, sparse nv.Handle // made when first needed, as they take time and memory
	params               nv.Handle
	kernels              map[instance]nv.Handle
	formulas             map[formulaKey]loadedFormula
	plans                map[transform]fftPlan
	userKernels          map[string]*UserKernel
	modules              []nv.Handle
	forced               choices

	// These belong to the call in progress.
	words          []uint64       // the parameters of the kernel being launched
	cleanups       []func() error // destroy the call's library objects
	scratch        []block
	hostWorkspaces [][]byte // kept alive while queued work may still be using them
}

// Options change how a device works, for tests.
type Options struct {
	// NoPool gives every buffer an allocation of its exact size, and frees it at
	// once, so that a memory checker sees each one.
	NoPool bool
}

// New opens a card.
func New(api *nv.API, card Card, options Options) (*Device, error) {
	d := &Device{
		Card:        card,
		api:         api,
		name:        card.Device(),
		pool:        pool{exact: options.NoPool, classes: map[int]*class{}, slabs: map[*slab]bool{}},
		kernels:     map[instance]nv.Handle{},
		formulas:    map[formulaKey]loadedFormula{},
		plans:       map[transform]fftPlan{},
		userKernels: map[string]*UserKernel{},
	}
	var err error
	if d.target, err = api.Target(card.Capability); err == nil {
		err = api.ContextRetain(&d.context, card.id)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.name, err)
	}
	return d, nil
}

// Name implements backend.Backend.
func (d *Device) Name() string { return d.name }

// Describe implements backend.Backend.
func (d *Device) Describe() string {
	return fmt.Sprintf("%s, %s, compute capability %d.%d; CUDA %s libraries, driver for CUDA %s",
		d.Card.Name, memory.Format(d.Bytes), d.Capability/10, d.Capability%10, d.api.Toolkit, d.api.Driver)
}

// Err returns why the device takes no more calls, or nil.
func (d *Device) Err() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.broken
}

// Read implements backend.Backend.
func (d *Device) Read(dst []byte, src backend.Buffer, offset int) error {
	return d.do(func() { download(d, dst, d.address(src, offset, len(dst))) })
}

// download waits for all queued work, and then copies.
func download[T any](d *Device, dst []T, src nv.Ptr) {
	if bytes := backend.Slice[byte](dst); len(bytes) > 0 {
		must(d.api.Download(unsafe.Pointer(&bytes[0]), src, len(bytes)))
		d.hostWorkspaces = nil
	}
}

// Write implements backend.Backend.
func (d *Device) Write(dst backend.Buffer, offset int, src []byte) error {
	return d.do(func() {
		to := d.address(dst, offset, len(src))
		// An upload waits for the card. A few bytes travel as a kernel's parameter, which does not.
		var small [32]uint64
		switch {
		case len(src) == 0:
		case len(src) <= 8*len(small):
			copy(backend.Slice[byte](small[:]), src)
			d.launch(instance{"poke", "32"}, len(src), to, len(src), small[:])
		default:
			must(d.api.Upload(to, unsafe.Pointer(&src[0]), len(src)))
		}
	})
}

// Sync implements backend.Backend.
func (d *Device) Sync() error {
	return d.do(func() { must(d.api.Synchronize(0)) })
}

// Close implements backend.Backend.
func (d *Device) Close() error {
	return d.do(func() {
		d.broken = fmt.Errorf("%s is closed", d.name)
		d.closed.Store(true)
		errs := []error{d.api.Synchronize(0), d.trim(), d.destroyPlans()}
		for s := range d.pool.slabs {
			errs = append(errs, d.api.MemFree(s.address))
		}
		for _, module := range d.modules {
			errs = append(errs, d.api.ModuleUnload(module))
		}
		destroyIfMade := func(h nv.Handle, destroy func(nv.Handle) error) {
			if h != 0 {
				errs = append(errs, destroy(h))
			}
		}
		destroyIfMade(d.params, d.api.ParamsDestroy)
		destroyIfMade(d.solver, d.api.SolverDestroy)
		destroyIfMade(d.sparse, d.api.SparseDestroy)
		destroyIfMade(d.blas, d.api.BlasDestroy)
		errs = append(errs, d.api.ContextRelease(d.id))
		must(errors.Join(errs...))
	})
}
