//go:build linux

package main

import (
	"maps"

	"github.com/eigenpad/eigenpad/linalg"
)

// Each of these has six operations. NumPy does them one at a time, and reuses its temporaries where it can.

func fused(numpy string, f func(a, b *array) *array) operation {
	call := linalg.Fuse(func(v ...*array) *array { return f(v[0], v[1]) })
	return operation{numpy, func(a, b *array) *array { return call(a, b) }, nil, two, nil}
}

func init() {
	maps.Copy(operations, map[string]operation{
		"Fuse (2a+b)(a−3b)+1": fused("(2*a + b) * (a - 3*b) + 1", func(a, b *array) *array {
			return a.Mul(2).Add(b).Mul(a.Sub(b.Mul(3))).Add(1)
		}),
		"Fuse Σ(2a+b)(a−3b)": fused("((2*a + b) * (a - 3*b)).sum()", func(a, b *array) *array {
			return a.Mul(2).Add(b).Mul(a.Sub(b.Mul(3))).Sum()
		}),
		"Fuse Σ(2a+b)tanh(a−b)": fused("((2*a + b) * np.tanh(a - b)).sum()", func(a, b *array) *array {
			return a.Mul(2).Add(b).Mul(a.Sub(b).Tanh()).Sum()
		}),
	})
}

func fusedRows() (rows []row) {
	for _, name := range []string{"Fuse (2a+b)(a−3b)+1", "Fuse Σ(2a+b)(a−3b)", "Fuse Σ(2a+b)tanh(a−b)"} {
		rows = append(rows, row{Operation: name, Shape: []int{10_000_000}, Device: "cpu"})
	}
	return rows
}
