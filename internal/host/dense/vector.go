package dense

import (
	"math"

	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// Long is the length from which a vector kernel is faster than a plain loop.
const Long = 16

// Axpy adds alpha*x to y.
func Axpy[T Field](alpha T, x, y []T) {
	y = y[:len(x)]
	if len(x) >= Long {
		if k := simd.For[T](); k != nil {
			k.Axpy(len(x), alpha, &x[0], &y[0])
			return
		}
	}
	for i, v := range x {
		y[i] += alpha * v
	}
}

// Scal multiplies x by alpha.
func Scal[T Field](alpha T, x []T) {
	for i := range x {
		x[i] *= alpha
	}
}

// DotLeaf is the most terms in each lane of a dot product that is not summed pairwise.
const DotLeaf = 2 * PairwiseLeaf

// Dotu returns xᵀy, summed pairwise.
func Dotu[T Field](x, y []T) T {
	y = y[:len(x)]
	leaf := DotLeaf
	if k := simd.For[T](); k != nil && len(x) >= Long {
		leaf *= k.Lanes
		if len(x) <= leaf {
			return k.Dot(len(x), &x[0], &y[0])
		}
	}
	if len(x) > leaf {
		half := len(x) / 2 &^ (PairwiseLeaf - 1) // whole vectors, as aligned as x is
		return Dotu(x[:half], y) + Dotu(x[half:], y[half:])
	}
	var even, odd T
	i := 1
	for ; i < len(x); i += 2 {
		even += x[i-1] * y[i-1]
		odd += x[i] * y[i]
	}
	if i == len(x) {
		even += x[i-1] * y[i-1]
	}
	return even + odd
}

// Dotc returns xᴴy.
func Dotc[T Field](x, y []T) T {
	switch x := any(x).(type) {
	case []complex64:
		return Narrow[T](dotc(x, any(y).([]complex64)))
	case []complex128:
		return Narrow[T](dotc(x, any(y).([]complex128)))
	}
	return Dotu(x, y)
}

func dotc[C Complex](x, y []C) (sum complex128) {
	y = y[:len(x)]
	for i := range x {
		z := complex128(x[i])
		sum += complex(real(z), -imag(z)) * complex128(y[i])
	}
	return sum
}

// Run is the N elements Data[Start], Data[Start+Step] and so on.
type Run[E any] struct {
	Data           []E
	Start, Step, N int
}

// At returns element i.
func (r *Run[E]) At(i int) E { return r.Data[r.Start+i*r.Step] }

// Halves splits r, for pairwise summation.
func (r Run[E]) Halves() (Run[E], Run[E]) {
	half := r.N / 2
	return Run[E]{r.Data, r.Start, r.Step, half}, Run[E]{r.Data, r.Start + half*r.Step, r.Step, r.N - half}
}

// PairwiseLeaf is the longest run that is summed from left to right.
const PairwiseLeaf = 128

// ForLeaf returns the vector kernels if they can sum x as a leaf: each of their
// partial sums then has a quarter of PairwiseLeaf terms at most.
func ForLeaf[E any](x *Run[E]) *simd.Kernels[E] {
	if k := simd.For[E](); simd.Complete && k != nil && x.Step == 1 && x.N >= Long && x.N <= PairwiseLeaf*k.Lanes {
		return k
	}
	return nil
}

// Norm returns the Euclidean norm of x.
func Norm[T Field](x []T) float64 { return RunNorm(Run[T]{x, 0, 1, len(x)}) }

// RunNorm returns the Euclidean norm, rescaling if squares leave the range.
func RunNorm[T Field](x Run[T]) float64 {
	scale := 1.0
	sum := sumSquares(x, scale)
	switch {
	case sum < 0x1p-900:
		scale = 0x1p600
	case sum > math.MaxFloat64:
		scale = 0x1p-600
	default:
		return math.Sqrt(sum)
	}
	return math.Sqrt(sumSquares(x, scale)) / scale
}

func sumSquares[T Field](x Run[T], scale float64) (sum float64) {
	if k := ForLeaf(&x); k != nil && scale == 1 {
		first := &x.Data[x.Start]
		sum = Re(k.Dot(x.N, first, first))
		// In single precision, squares may have left the range.
		if sizeOf[T]() == 8 || sum > 0x1p-80 && sum <= math.MaxFloat32 {
			return sum
		}
		sum = 0
	}
	if x.N > PairwiseLeaf {
		left, right := x.Halves()
		return sumSquares(left, scale) + sumSquares(right, scale)
	}
	for i := range x.N {
		z := Widen(x.At(i))
		re, im := real(z)*scale, imag(z)*scale
		sum += re*re + im*im
	}
	return sum
}
