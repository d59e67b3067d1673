package backend

import "math"

// Precision is the precision to which a product rounds its float32 or complex64 factors.
// Sums stay in float32. A backend may use more precision than this, so package tensor
// rounds the factors itself unless the backend is a Rounder.
type Precision uint8

// The precisions.
const (
	FullPrecision Precision = iota
	TF32Precision
	HalfPrecision
)

var precisions = [...]struct {
	name     string
	rounding Fn
}{TF32Precision: {"TF32", RoundTF32}, HalfPrecision: {"half precision", RoundHalf}}

// String is empty for FullPrecision.
func (p Precision) String() string { return precisions[p].name }

// Rounding is the function that rounds a float32 to a lower precision.
func (p Precision) Rounding() Fn { return precisions[p].rounding }

// Rounder is a backend whose hardware may multiply in a lower precision.
type Rounder interface {
	// Rounds reports whether it does for this one.
	Rounds(Precision) bool
}

// CardRounds is Rounds for an NVIDIA card whose compute capability has this major number.
// Every card takes float16 factors, and TF32 came with capability 8.
func CardRounds(p Precision, major int) bool { return p != TF32Precision || major >= 8 }

// TF32 rounds x to ten bits of fraction, ties away from zero, as PTX's cvt.rna.tf32 does.
func TF32(x float32) float32 {
	const dropped = 13
	if math.IsNaN(float64(x)) {
		return x
	}
	bits := math.Float32bits(x) + 1<<(dropped-1)
	return math.Float32frombits(bits >> dropped << dropped)
}
