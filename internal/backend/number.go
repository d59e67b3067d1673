package backend

import (
	"math"
	"math/bits"

	"github.com/x448/float16"
)

// Truncate rounds x towards zero. It saturates, and NaN gives 0, where Go's own
// conversion depends on the processor.
func Truncate(x float64) int64 {
	switch {
	case math.IsNaN(x):
		return 0
	case x >= 0x1p63:
		return math.MaxInt64
	case x <= -0x1p63:
		return math.MinInt64
	}
	return int64(x)
}

// Half rounds x to the nearest float16, ties to even.
func Half(x float64) float16.Float16 {
	// Rounding to odd on the way through float32 avoids rounding twice.
	f := float32(x)
	if b := math.Float32bits(f); float64(f) != x && b&1 == 0 && !math.IsNaN(x) {
		if math.Abs(float64(f)) > math.Abs(x) {
			b--
		} else {
			b++
		}
		f = math.Float32frombits(b)
	}
	return float16.Fromfloat32(f)
}

// Philox is the Philox4x32-10 block function of Salmon, Moraes, Dror and Shaw
// (SC11), with key words (low seed, high seed) and counter words (low counter,
// high counter, 0, 0).
func Philox(seed, counter uint64) [4]uint32 {
	k0, k1 := uint32(seed), uint32(seed>>32)
	x0, x1, x2, x3 := uint32(counter), uint32(counter>>32), uint32(0), uint32(0)
	for range 10 {
		hi0, lo0 := bits.Mul32(0xD2511F53, x0)
		hi1, lo1 := bits.Mul32(0xCD9E8D57, x2)
		x0, x1, x2, x3 = hi1^x1^k0, lo1, hi0^x3^k1, lo0
		k0 += 0x9E3779B9
		k1 += 0xBB67AE85
	}
	return [4]uint32{x0, x1, x2, x3}
}
