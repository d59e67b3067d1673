// Package cuda adds NVIDIA GPUs to linalg, as the devices "cuda" and "cuda:N",
// and lets the device "auto" send heavy calls to the first of them. A compiled
// program need only import it:
//
//	import _ "github.com/eigenpad/eigenpad/cuda"
//
// The driver and the libraries of CUDA 12 or 13 are found when a GPU is first
// wanted. Where they cannot be had, that is an error which says why.
//
// Start with [Devices], which lists the cards. [Memory] reports a card's memory,
// [Run] runs a kernel that you write in Go, and [Compile] builds one in CUDA C.
package cuda

import (
	"errors"
	"fmt"

	"github.com/eigenpad/eigenpad/cuda/internal/gpu"
	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/dylib"
	"github.com/eigenpad/eigenpad/internal/memory"
	"github.com/eigenpad/eigenpad/internal/offload"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
)

// Asking for dylib.Supported keeps the backend out of a browser's download, where it could never open.
func init() {
	backend.Register("cuda", func(name string) (backend.Backend, error) {
		d, err := gpu.Open(name)
		if !dylib.Supported || err != nil {
			return nil, err
		}
		return d, nil
	})
	offload.Offer(accelerator)
}

// accelerator returns the card that auto may use, or nil if the machine has none.
func accelerator() (offload.Accelerator, error) {
	d, err := gpu.Open("cuda")
	if errors.Is(err, nv.ErrAbsent) {
		return nil, nil
	} else if !dylib.Supported || err != nil {
		return nil, err
	}
	return d, nil
}

// Card describes a GPU.
type Card struct {
	_ struct{} // literals must name their fields, so that more can be added

	Device          string // the name to open it by, such as "cuda:0"
	Name            string
	Bytes           int64  // of memory
	Capability      string // the compute capability, such as "9.0"
	Multiprocessors int
}

// String describes the card in one line.
func (c Card) String() string {
	return fmt.Sprintf("%s: %s, %s, compute capability %s, %d multiprocessors",
		c.Device, c.Name, memory.Format(c.Bytes), c.Capability, c.Multiprocessors)
}

// Devices lists the GPUs, or says why none can be used.
func Devices() ([]Card, error) {
	found, err := gpu.List()
	var cards []Card
	for _, c := range found {
		cards = append(cards, Card{
			Device:          c.Device(),
			Name:            c.Name,
			Bytes:           c.Bytes,
			Capability:      fmt.Sprint(c.Capability/10, ".", c.Capability%10),
			Multiprocessors: c.Multiprocessors,
		})
	}
	return cards, err
}

// Usage is a card's memory, in bytes.
type Usage struct {
	_ struct{} // literals must name their fields, so that more can be added

	Total  int64
	Free   int64 // as the driver sees it, which counts other programs too
	Used   int64 // by arrays, including unreachable ones not yet collected
	Cached int64 // kept for reuse, and given up when there is no other room
	Peak   int64 // the most that Used has been
}

// String gives the figures in one line.
func (u Usage) String() string {
	return fmt.Sprintf("arrays %s (peak %s), cached %s, free %s of %s",
		memory.Format(u.Used), memory.Format(u.Peak), memory.Format(u.Cached),
		memory.Format(u.Free), memory.Format(u.Total))
}

// Memory returns the memory figures of a GPU.
func Memory(device *linalg.Device) (Usage, error) { return usage(device, false) }

// Trim frees unreachable arrays and returns cached memory to the driver, for
// other programs to use. It returns the figures after that.
func Trim(device *linalg.Device) (Usage, error) { return usage(device, true) }

func usage(device *linalg.Device, trim bool) (Usage, error) {
	d, err := cardOf(device)
	if !dylib.Supported || err != nil {
		return Usage{}, err
	}
	u, err := d.Usage(trim)
	return Usage{Total: u.Total, Free: u.Free, Used: u.Used, Cached: u.Cached, Peak: u.Peak}, err
}

func cardOf(device *linalg.Device) (*gpu.Device, error) {
	if dylib.Supported && device != nil {
		if d, ok := (*tensor.Device)(device).Backend().(*gpu.Device); ok {
			return d, nil
		}
	}
	return nil, fmt.Errorf("%w: %v is not a GPU", linalg.ErrDevice, device)
}
