//go:build linux

package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/eigenpad/eigenpad/linalg"
)

// These rows are for the vector kernels: the elementwise functions, and batches of complex matrices.

// uniform gives a from an interval, and b from 0.5 to 2.5.
func uniform(from, to float64) func(*linalg.Random, []int) (a, b *array) {
	return func(r *linalg.Random, shape []int) (a, b *array) {
		return r.Uniform(shape...).Mul(to - from).Add(from), r.Uniform(shape...).Mul(2).Add(0.5)
	}
}

func function(numpy string, f func(*array) *array, from, to float64) operation {
	return operation{numpy + "(a)", func(a, _ *array) *array { return f(a) }, nil, uniform(from, to), nil}
}

func operator(numpy string, f func(*array, any) *array, from, to float64) operation {
	return operation{numpy + "(a, b)", func(a, b *array) *array { return f(a, b) }, nil, uniform(from, to), nil}
}

// elementwiseFunctions lacks Exp and Tanh, which cases.go compares with gonum too.
var elementwiseFunctions = map[string]operation{
	"Sign":  function("np.sign", (*array).Sign, -5, 5),
	"Floor": function("np.floor", (*array).Floor, -5, 5),
	"Ceil":  function("np.ceil", (*array).Ceil, -5, 5),
	"Round": function("np.rint", (*array).Round, -5, 5),
	"Sqrt":  function("np.sqrt", (*array).Sqrt, 0, 100),
	"Expm1": function("np.expm1", (*array).Expm1, -5, 5),
	"Sinh":  function("np.sinh", (*array).Sinh, -5, 5),
	"Cosh":  function("np.cosh", (*array).Cosh, -5, 5),
	"Erf":   function("sp.erf", (*array).Erf, -5, 5),
	"Log":   function("np.log", (*array).Log, 0.01, 100),
	"Log2":  function("np.log2", (*array).Log2, 0.01, 100),
	"Log10": function("np.log10", (*array).Log10, 0.01, 100),
	"Log1p": function("np.log1p", (*array).Log1p, -0.9, 5),
	"Sin":   function("np.sin", (*array).Sin, -10, 10),
	"Cos":   function("np.cos", (*array).Cos, -10, 10),
	"Tan":   function("np.tan", (*array).Tan, -1.5, 1.5),
	"Asin":  function("np.asin", (*array).Asin, -1, 1),
	"Acos":  function("np.acos", (*array).Acos, -1, 1),
	"Atan":  function("np.atan", (*array).Atan, -5, 5),
	"Pow":   operator("np.pow", (*array).Pow, 0.01, 100),
	"Mod":   operator("np.mod", (*array).Mod, -100, 100),
	"Atan2": operator("np.atan2", func(y *array, x any) *array { return linalg.Atan2(y, x) }, -5, 5),

	"Sin of huge angles": function("np.sin", (*array).Sin, 1e15, 1e22),
}

func hermitian(r *linalg.Random, shape []int) (a, b *array) {
	a, b = complexNoise(r, shape)
	return a.Add(a.H()), b
}

func complexPositive(r *linalg.Random, shape []int) (a, b *array) {
	a, b = hermitian(r, shape)
	return a.Add(linalg.Eye(a.Dim(-1)).Mul(4*a.Dim(-1) + 20)), b
}

func complexSystem(r *linalg.Random, shape []int) (a, b *array) {
	a, _ = complexNoise(r, shape)
	b, _ = complexNoise(r, []int{shape[0], shape[1], 1})
	return a, b
}

func init() {
	maps.Copy(operations, elementwiseFunctions)
	for name, inputs := range map[string]func(*linalg.Random, []int) (a, b *array){
		"Eigh": hermitian, "Cholesky": complexPositive, "Solve": complexSystem,
		"Inv": complexNoise, "Det": complexNoise, "SVD": complexNoise, "QR": complexNoise, "Eig": complexNoise,
	} {
		op := operations[name]
		op.inputs, op.gonum = inputs, nil
		operations[fmt.Sprint("Complex ", name)] = op
	}
}

func vectorRows() (rows []row) {
	batch := func(name string, count, n int) {
		rows = append(rows, row{Operation: name, Shape: []int{count, n, n}, Device: "cpu"})
	}
	batch("Complex Eigh", 50_000, 4)
	for _, name := range []string{"Solve", "Inv", "Det", "Cholesky", "SVD"} {
		for _, size := range [][2]int{{100_000, 3}, {50_000, 5}, {20_000, 8}} {
			batch("Complex "+name, size[0], size[1])
		}
	}
	batch("QR", 100_000, 4)
	batch("Complex QR", 50_000, 4)
	batch("Eig", 10_000, 8)
	batch("Complex Eig", 50_000, 3)

	tenMillion := []int{3163, 3163}
	names := slices.Sorted(maps.Keys(elementwiseFunctions))
	for _, name := range names {
		rows = append(rows, row{Operation: name, Shape: tenMillion, Device: "cpu"})
	}
	for _, name := range append(names, "Exp", "Tanh") {
		rows = append(rows, row{Operation: name, Shape: tenMillion, Single: true, Device: "cpu"})
	}
	return rows
}
