package tensor

import (
	"sync/atomic"
	"time"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/offload"
)

// Step is one piece of a public call's work: an operation, or a transfer.
type Step struct {
	Call        *backend.Call // nil for a transfer; valid only during Observer.Step
	Device      string        // where it ran; for a transfer, the end that is not the host
	Elapsed     time.Duration
	Transferred int // bytes between the host and a device
}

// Observer is told of all work, from the goroutine that asked for it. While
// there is one, every step waits for its device, so that its time is its own.
type Observer interface {
	Step(Step)
	// Returned marks the end of a public function that was given arrays of these shapes.
	Returned(shapes [][]int)
}

var observer atomic.Pointer[Observer]

// Observe sets the observer, or with nil removes it, and returns the former one.
func Observe(o Observer) (former Observer) {
	next := &o
	if o == nil {
		next = nil
	}
	if p := observer.Swap(next); p != nil {
		return *p
	}
	return nil
}

// Observing returns the observer, or nil.
func Observing() Observer {
	if o := observer.Load(); o != nil {
		return *o
	}
	return nil
}

// run performs a call, on an accelerator if d is auto and that repays.
func (d *Device) run(c *backend.Call) (trip offload.Trip, err error) {
	if d.name == "auto" {
		if trip, err = offload.Try(c); trip.Device != nil {
			return trip, err
		}
	}
	return offload.Trip{Device: d.backend}, d.backend.Run(c)
}

func (d *Device) runObserved(o Observer, c *backend.Call) error {
	start := time.Now()
	trip, err := d.run(c)
	if err == nil {
		err = d.backend.Sync()
	}
	o.Step(Step{c, trip.Device.Name(), time.Since(start), trip.Up + trip.Down})
	return err
}

func (d *Device) read(dst []byte, src backend.Buffer, offset int) {
	d.transfer(len(dst), func() error { return d.backend.Read(dst, src, offset) })
}

func (d *Device) write(dst backend.Buffer, src []byte) {
	d.transfer(len(src), func() error { return d.backend.Write(dst, 0, src) })
}

func (d *Device) transfer(bytes int, move func() error) {
	o := Observing()
	if o == nil {
		Check(move())
		return
	}
	start := time.Now()
	Check(move())
	Check(d.backend.Sync())
	o.Step(Step{nil, d.name, time.Since(start), bytes})
}

// OpenDevices yields every device that has been opened, but auto, which leaves
// no work queued.
func OpenDevices(yield func(*Device) bool) {
	devices.Range(func(_, d any) bool { return yield(d.(*Device)) })
}
