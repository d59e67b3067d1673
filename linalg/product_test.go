package linalg_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eigenpad/eigenpad/linalg"
)

// Small products take several paths, by how their sides compare with a vector's length.
// With small whole numbers, every path must give exactly what plain loops give.
func TestSmallProductsOfEveryShape(t *testing.T) {
	const batch, longest = 2, 34
	rng := rand.New(rand.NewPCG(1, 2))
	wholeNumbers := func(count int) []float64 {
		values := make([]float64, count)
		for i := range values {
			values[i] = float64(rng.IntN(19) - 9)
		}
		return values
	}
	// layouts returns the same matrices by rows, by columns, and with gaps between their rows.
	layouts := func(values []float64, dtype linalg.DType, rows, cols int) []*linalg.Array {
		byRows := linalg.From(values).As(dtype).Reshape(batch, rows, cols)
		doubled := linalg.Concatenate([]*linalg.Array{byRows.Neg(), byRows}, linalg.Axis(2))
		return []*linalg.Array{byRows, byRows.T().Copy().T(), doubled.Slice(fmt.Sprintf(":, :, %d:", cols))}
	}
	for m := 1; m <= longest; m++ {
		for n := 1; n <= longest; n++ {
			k := 1 + rng.IntN(longest)
			left, right := wholeNumbers(batch*m*k), wholeNumbers(batch*k*n)
			want := make([]float64, batch*m*n)
			for at := range want {
				matrix, row, col := at/(m*n), at/n, at%n
				for p := range k {
					want[at] += left[row*k+p] * right[(matrix*k+p)*n+col]
				}
			}
			for _, dtype := range []linalg.DType{linalg.Float32, linalg.Float64} {
				for i, a := range layouts(left, dtype, m, k) {
					for j, b := range layouts(right, dtype, k, n) {
						if got := a.MatMul(b).Floats(); !slices.Equal(got, want) {
							t.Fatalf("%v, %d×%d times %d×%d, layouts %d and %d: got %v, want %v", dtype, m, k, k, n, i, j, got, want)
						}
					}
				}
			}
		}
	}
}
