package linalg_test

import (
	"fmt"

	"github.com/eigenpad/eigenpad/linalg"
)

func ExampleFuse() {
	squaredDistance := linalg.Fuse(func(v ...*linalg.Array) *linalg.Array {
		return v[0].Sub(v[1]).Pow(2).Sum(linalg.Axis(-1))
	})
	points := linalg.From([][]float64{{1, 1}, {4, 5}, {1, 3}})
	fmt.Println(squaredDistance(points, points.Row(0)))
	// Output: [0 25 4]
}

func ExampleInto() {
	x := linalg.From([]float64{1, 2})
	swap := linalg.From([][]float64{{0, 1}, {1, 0}})
	linalg.MatMul(swap, x, linalg.Into(x))
	fmt.Println(x)

	step := linalg.Fuse(func(v ...*linalg.Array) *linalg.Array { return v[0].Mul(10).Add(1) }, linalg.Into(x))
	step(x)
	fmt.Println(x)
	// Output:
	// [2 1]
	// [21 11]
}
