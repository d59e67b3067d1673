package bench

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/bench/internal/python"
)

// Plan says what a sweep covers. Every field has a default.
type Plan struct {
	_ struct{} // literals must name their fields, so that more can be added

	Sizes []int // 16, 32, ..., 512
	Batch int   // problems in one call: 1
	// DTypes are among float16, float32, float64, complex64 and complex128: float64.
	DTypes []linalg.DType
	// Devices are names for [linalg.Open], or the peers numpy, cupy and torch, which run in
	// the Python that EIGENPAD_PYTHON names, or else in python3. The first is the one that the
	// others are compared with. The default is cpu, and cuda if it can be opened.
	Devices []string
	// Time is roughly how long each point is timed for: a quarter of a second.
	Time time.Duration
}

// complete fills in the defaults, and checks all but the devices.
func (p *Plan) complete() error {
	if len(p.Sizes) == 0 {
		p.Sizes = []int{16, 32, 64, 128, 256, 512}
	}
	if len(p.DTypes) == 0 {
		p.DTypes = []linalg.DType{linalg.Float64}
	}
	if len(p.Devices) == 0 {
		p.Devices = []string{"cpu"}
		if _, err := linalg.Open("cuda"); err == nil {
			p.Devices = append(p.Devices, "cuda")
		}
	}
	p.Sizes = slices.Compact(slices.Sorted(slices.Values(p.Sizes)))
	p.Batch, p.Time = cmp.Or(p.Batch, 1), cmp.Or(p.Time, time.Second/4)
	if p.Sizes[0] < 1 || p.Batch < 1 || p.Time < 0 {
		return errors.New("sizes, the batch and the time must be positive")
	}
	usable := []linalg.DType{linalg.Float16, linalg.Float32, linalg.Float64, linalg.Complex64, linalg.Complex128}
	for i, dtype := range p.DTypes {
		if !slices.Contains(usable, dtype) {
			return fmt.Errorf("%v would be computed in a wider type: use one of %v", dtype, usable)
		}
		if slices.Contains(p.DTypes[:i], dtype) {
			return fmt.Errorf("%v is listed twice", dtype)
		}
	}
	return nil
}

// device is one of a plan's.
type device struct {
	name    string
	own     *linalg.Device // nil for a peer
	missing error
}

// open opens the devices, except the peers. Only a card may be missing.
func (p *Plan) open() (devices []device, err error) {
	for _, name := range p.Devices {
		d := device{name: strings.TrimSpace(name)}
		if !python.IsPeer(d.name) {
			d.own, d.missing = linalg.Open(name)
		}
		if d.own != nil {
			d.name = d.own.String()
		}
		kind, _, _ := strings.Cut(d.name, ":")
		switch {
		case d.missing != nil && kind != "cuda":
			return nil, fmt.Errorf("%w; a sweep also takes %s", d.missing, strings.Join(python.Names, ", "))
		case d.name == "auto":
			return nil, errors.New("auto moves work between devices: name cpu or cuda")
		case slices.ContainsFunc(devices, func(other device) bool { return other.name == d.name }):
			return nil, fmt.Errorf("%s is listed twice", d.name)
		}
		devices = append(devices, d)
	}
	return devices, nil
}
