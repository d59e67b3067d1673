//go:build compiler

package simd

import (
	_ "embed"
	"reflect"

	"github.com/eigenpad/eigenpad/internal/host/simd128"
)

// Possible is false in the builds that have no kernels. Code that asks first is left out of those.
const Possible = true

//go:embed kernels.wasm
var module []byte

func best() (string, *Kernels[float32], *Kernels[float64]) {
	if !simd128.Load(simd128.Fuse(module), kernelCount) && !simd128.Load(module, kernelCount) {
		return "", nil, nil
	}
	for _, l := range &links {
		l.connect()
	}
	if !fuses(&simd128Float64) {
		simd128Float32.withoutFusing()
		simd128Float64.withoutFusing()
	}
	return "SIMD128", &simd128Float32, &simd128Float64
}

// link pairs the address of a field with the place of its kernel in the module.
type link struct {
	field any
	place uint32
}

func (l link) connect() {
	field := reflect.ValueOf(l.field).Elem()
	for _, adapter := range adapters(l.place) {
		if reflect.TypeOf(adapter) == field.Type() {
			field.Set(reflect.ValueOf(adapter))
		}
	}
}

// fuses reports whether the kernels round x y + z once. Even Relaxed SIMD does not promise that.
func fuses(k *Kernels[float64]) bool {
	const step = 0x1p-30
	x, sum := 1+step, -1.0
	k.Axpy(1, 1-step, &x, &sum)
	return sum == -step*step
}

// withoutFusing removes the kernels that need the rounding error of a product.
func (k *Kernels[R]) withoutFusing() {
	k.Pow, k.Atan2, k.Mod = nil, nil, nil
	k.Expm1, k.Sinh, k.Cosh, k.Tanh, k.Erf = nil, nil, nil, nil, nil
	k.Log2, k.Log10, k.Log1p = nil, nil, nil
	k.Sin, k.Cos, k.Tan, k.Asin, k.Acos, k.Atan = nil, nil, nil, nil, nil, nil
}
