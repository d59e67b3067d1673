package portable

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// reflectedDiagonal returns H diag(1, …, n) H for a random reflector H, so that its spectrum is known.
func reflectedDiagonal(n int) []float64 {
	rng := rand.New(rand.NewPCG(1, 2))
	u := make([]float64, n)
	for i := range u {
		u[i] = rng.NormFloat64()
	}
	dense.Scal(math.Sqrt2/dense.Norm(u), u)
	weighted := 0.0
	for i, x := range u {
		weighted += float64(i+1) * x * x
	}
	a := make([]float64, n*n)
	for j := range n {
		for i := range n {
			a[i+j*n] = u[i] * u[j] * (weighted - float64(i+j+2))
		}
		a[j+j*n] += float64(j + 1)
	}
	return a
}

// These orders are large enough for a pass to be cut into parts, and align their columns in different ways.
func TestPassesGiveTheSameDigitsAnywhere(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	spectra := map[string]func(a dense.Matrix[float64], w []float64) int{
		"Eigh": func(a dense.Matrix[float64], w []float64) int { return new(Routines[float64]).Eigh(a, w, false) },
		"SVD": func(a dense.Matrix[float64], w []float64) int {
			var none dense.Matrix[float64]
			defer slices.Reverse(w)
			return new(Routines[float64]).SVD(a, w, none, none)
		},
	}
	for _, n := range []int{440, 443} {
		given := reflectedDiagonal(n)
		for name, spectrum := range spectra {
			find := func(offset, threads int) []float64 {
				runtime.GOMAXPROCS(threads)
				moved := append(make([]float64, offset), given...)[offset:]
				w := make([]float64, n)
				if info := spectrum(dense.Packed(moved, n, n), w); info != 0 {
					t.Fatalf("%s %d failed with %d", name, n, info)
				}
				return w
			}
			w := find(0, 1)
			for i, value := range w {
				if !(math.Abs(value-float64(i+1)) <= float64(n*n)*eps) {
					t.Fatalf("%s %d: value %d is %v", name, n, i+1, value)
				}
			}
			if !slices.Equal(w, find(3, 4)) {
				t.Errorf("%s %d: the digits depend on the address or on the threads", name, n)
			}
		}
	}
}
