//go:build compiler

package simd

import (
	"slices"
	"testing"

	"github.com/eigenpad/eigenpad/internal/host/simd128"
)

func init() { *samples = 100 } // exact arithmetic is slow here

// Everything would fall back to plain Go, and the other tests would still pass.
func TestEngineAcceptsTheModule(t *testing.T) {
	if Name != "SIMD128" {
		t.Fatal("the module is not valid")
	}
}

// TestWithoutRelaxedSIMD puts in the table the module that an older browser would run.
func TestWithoutRelaxedSIMD(t *testing.T) {
	if !simd128.Load(module, kernelCount) {
		t.Fatal("the module is not valid")
	}
	defer simd128.Load(simd128.Fuse(module), kernelCount)
	if fuses(For[float64]()) {
		t.Error("its products are rounded once")
	}
	for _, fn := range functions {
		if slices.Contains([]string{"Exp", "Log"}, fn.name) {
			checkFunction[float32](t, fn)
			checkFunction[float64](t, fn)
		}
	}
}
