package host

import (
	"github.com/x448/float16"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// withRoundings adds to the kernels of float32 those that emulate a card's lower precisions.
func withRoundings(k *kernelSet) *kernelSet {
	k.fns[backend.RoundTF32] = unary(backend.TF32)
	k.fns[backend.RoundHalf] = unary(func(x float32) float32 { return float16.Fromfloat32(x).Float32() })
	return k
}
