package tensor

import (
	"time"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/offload"
)

// Step is one piece of a public call's work: an operation, or a transfer.
type Step struct {
	Call        *backend.Call // nil for a transfer; valid only during Observer.Step
	Device      string        // where it ran; for a transfer, the end that is not the host
	Elapsed     time.Duration
	Transferred int  // bytes between the host and a device
	Emulated    bool // the call is a product whose lower precision was emulated
}

// Observer is told of all work, from the goroutine that asked for it. While
// there is one, every step waits for its device, so that its time is its own.
type Observer interface {
	Step(Step)
	// Returned marks the end of a public function that was given arrays of these shapes.
	Returned(shapes [][]int)
}

// run performs a call. It goes to the host if d lacks the operation, and to an
// accelerator if d is auto and that repays.
func (d *Device) run(c *backend.Call) (trip offload.Trip, err error) {
	switch {
	case d.name == "auto":
		if trip, err = offload.Try(c); trip.Device != nil {
			return trip, err
		}
	case !d.host && !backend.Offers(d.backend, c):
		return offload.OnHost(d.backend, c)
	}
	return offload.Trip{Device: d.backend}, d.backend.Run(c)
}

func (d *Device) runObserved(o Observer, c *backend.Call) error {
	start := time.Now()
	trip, err := d.run(c)
	if err == nil {
		err = d.backend.Sync()
	}
	o.Step(Step{c, trip.Device.Name(), time.Since(start), trip.Up + trip.Down, !d.rounds(c.Precision)})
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
	o.Step(Step{nil, d.name, time.Since(start), bytes, false})
}
