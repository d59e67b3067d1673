package tensor

import (
	"cmp"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
)

// state is all that array mathematics remembers between calls. Its zero value is
// ready, so nothing is read from the environment until it is needed.
var state struct {
	devices       sync.Map // of *Device, by backend
	defaultDevice atomic.Pointer[Device]
	checkFinite   atomic.Bool
	emulations    atomic.Uint64
	observer      atomic.Pointer[Observer]
	unprinted     atomic.Pointer[Failure]
}

// Default returns where new tensors go: what SetDefault chose, or else what
// EIGENPAD_DEVICE names, or else auto.
func Default() (*Device, error) {
	if d := state.defaultDevice.Load(); d != nil {
		return d, nil
	}
	d, err := Open(cmp.Or(os.Getenv("EIGENPAD_DEVICE"), "auto"))
	if err != nil {
		return nil, fmt.Errorf("EIGENPAD_DEVICE: %w", err)
	}
	state.defaultDevice.CompareAndSwap(nil, d)
	return state.defaultDevice.Load(), nil
}

// SetDefault sets where new tensors go. With nil, the environment decides again.
func SetDefault(d *Device) { state.defaultDevice.Store(d) }

// SetCheckFinite turns the check in Produced on or off, and returns the former setting.
func SetCheckFinite(on bool) (was bool) { return state.checkFinite.Swap(on) }

// Observe sets the observer, or with nil removes it, and returns the former one.
func Observe(o Observer) (former Observer) {
	next := &o
	if o == nil {
		next = nil
	}
	if p := state.observer.Swap(next); p != nil {
		return *p
	}
	return nil
}

// Observing returns the observer, or nil.
func Observing() Observer {
	if o := state.observer.Load(); o != nil {
		return *o
	}
	return nil
}

// SwapUnprinted records that an array could not be fetched for printing, or with nil
// clears the record, and returns the former one. Package fmt lets no panic through,
// so this is how the kernel learns of it.
func SwapUnprinted(f *Failure) (former *Failure) { return state.unprinted.Swap(f) }

// OpenDevices yields every device that has been opened, but auto, which leaves
// no work queued.
func OpenDevices(yield func(*Device) bool) {
	state.devices.Range(func(_, d any) bool { return yield(d.(*Device)) })
}
