// Package benchsuite lists the benchmarks that "eigenpad bench" and the GPU bundle know by name.
package benchsuite

import (
	"slices"

	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/bench"
)

// Benchmark is an operation with its usual sizes.
type Benchmark struct {
	Op    bench.Op
	Sizes []int
	Batch int
}

// Standard is what is timed when nothing is named.
var Standard = []Benchmark{
	{bench.MatMul, []int{64, 512, 2048}, 1},
	{bench.Add, []int{16, 2048}, 1},
	{bench.Solve, []int{64, 1024}, 1},
	{bench.Inv, []int{64, 1024}, 1},
	{bench.Cholesky, []int{64, 1024}, 1},
	{bench.QR, []int{64, 1024}, 1},
	{bench.Eigh, []int{64, 1024}, 1},
	{bench.SVD, []int{64, 512}, 1},
	{bench.Eigh, []int{3, 8}, 10000},
	{bench.Eigh, []int{16, 32}, 1000},
	{bench.Solve, []int{3, 8}, 10000},
}

// All adds those that must be named. The first row for an operation gives its defaults.
var All = slices.Concat(Standard, []Benchmark{
	{bench.MatMulTF32, []int{512, 2048}, 1},
	{bench.MatMulHalf, []int{512, 2048}, 1},
	{fusedElements, []int{64, 2048}, 1},
	{fusedSum, []int{64, 2048}, 1},
	{sparseProduct, []int{300, 1000}, 1},
	{conjugateGradients, []int{300}, 1},
})

// DTypes are those that a sweep takes.
var DTypes = []linalg.DType{linalg.Float16, linalg.Float32, linalg.Float64, linalg.Complex64, linalg.Complex128}
