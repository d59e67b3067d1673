package tensor

import "github.com/eigenpad/eigenpad/internal/backend"

// rounds reports whether the device's own hardware multiplies in a precision.
func (d *Device) rounds(p backend.Precision) bool {
	rounder, ok := d.backend.(backend.Rounder)
	return p == backend.FullPrecision || ok && rounder.Rounds(p)
}

// precisionIn returns the precision that a product in dtype d has when p is asked for.
func precisionIn(d DType, p backend.Precision) backend.Precision {
	switch {
	case p == backend.FullPrecision, d == backend.Float32:
		return p
	case d == backend.Complex64:
		return backend.TF32Precision // a card has no complex product of float16
	}
	Warn("a product in "+p.String(), "the factors are %v, and only float32 and complex64 are rounded; "+
		"convert them with As", d)
	return backend.FullPrecision
}

// rounded returns a copy of a float32 or complex64 factor, with the digits that a card would keep.
func (t *Tensor) rounded(p backend.Precision) *Tensor {
	out := t.Like(t.Device(), t.dtype)
	Request{backend.OpMap, backend.Attr{Fn: p.Rounding()}}.Run(t.Parts(), out.Parts())
	return out
}

// Emulated returns the precision that was emulated in the product whose result t is, or else FullPrecision.
func (t *Tensor) Emulated() backend.Precision { return t.emulated }

// Emulations counts the products whose precision has been emulated, so that a timing can tell if it had any.
func Emulations() uint64 { return state.emulations.Load() }

// EmulationNote is what follows the description of t, which is nothing unless its precision was emulated.
func (t *Tensor) EmulationNote() string {
	if t.emulated == backend.FullPrecision {
		return ""
	}
	return " (" + t.emulated.String() + ", emulated)"
}
