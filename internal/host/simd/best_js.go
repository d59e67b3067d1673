//go:build compiler

package simd

import (
	_ "embed"

	"github.com/eigenpad/eigenpad/internal/host/simd128"
)

// Possible is false in the builds that have no kernels. Code that asks first is left out of those.
const Possible = true

//go:embed kernels.wasm
var module []byte

func best() (string, *Kernels[float32], *Kernels[float64]) {
	if simd128.Load(simd128.Fuse(module), kernelCount) || simd128.Load(module, kernelCount) {
		return "SIMD128", &simd128Float32, &simd128Float64
	}
	return "", nil, nil
}
