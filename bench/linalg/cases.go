//go:build linux

package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/linalg"
)

type array = linalg.Array

// operation is the same work for every library. Where its result is not unique, each
// library computes all of it, and is compared on a part that is.
type operation struct {
	numpy    string
	eigenpad func(a, b *array) *array
	gonum    gonumOperation
	inputs   func(r *linalg.Random, shape []int) (a, b *array)
	// unique, if any, is applied to the answers before they are compared.
	unique func(*array) *array
}

func one(r *linalg.Random, shape []int) (a, b *array) { return r.Normal(shape...), r.Normal(1) }
func two(r *linalg.Random, shape []int) (a, b *array) { return r.Normal(shape...), r.Normal(shape...) }

func symmetric(r *linalg.Random, shape []int) (a, b *array) {
	a, b = one(r, shape)
	return a.Add(a.T()), b
}

func positive(r *linalg.Random, shape []int) (a, b *array) {
	a, b = symmetric(r, shape)
	return a.Add(linalg.Eye(a.Dim(-1)).Mul(4*a.Dim(-1) + 20)), b
}

// system is a general matrix, which needs pivoting, and one right-hand side.
func system(r *linalg.Random, shape []int) (a, b *array) {
	a = r.Normal(shape...)
	return a, r.Normal(append(a.Shape()[:len(shape)-1], 1)...)
}

// Of each factorisation, these return the part that is compared.
func eighValues(a, _ *array) *array {
	w, _ := linalg.Eigh(a)
	return w
}

func lowestTen(a, _ *array) *array {
	w, _ := linalg.Eigh(a, linalg.IndexRange(0, 10))
	return w
}

func eigModuli(a, _ *array) *array {
	w, _ := linalg.Eig(a)
	return w.Abs()
}

func singularValues(a, _ *array) *array {
	_, s, _ := linalg.SVD(a)
	return s
}

func triangleOfQR(a, _ *array) *array {
	_, r := linalg.QR(a)
	return r
}

func cholesky(a, _ *array) *array { return linalg.Cholesky(a) }

var operations = map[string]operation{
	"MatMul":   {"a @ b", func(a, b *array) *array { return a.MatMul(b) }, gonumProduct, two, nil},
	"Eigh":     {"la.eigh(a)[0]", eighValues, gonumEigh, symmetric, nil},
	"Solve":    {"la.solve(a, b)", func(a, b *array) *array { return linalg.Solve(a, b) }, gonumSolve, system, nil},
	"Inv":      {"la.inv(a)", func(a, _ *array) *array { return linalg.Inv(a) }, gonumInverse, one, nil},
	"Det":      {"la.det(a)", func(a, _ *array) *array { return linalg.Det(a) }, gonumDet, one, nil},
	"Cholesky": {"la.cholesky(a)", cholesky, gonumCholesky, positive, nil},
	"QR":       {"la.qr(a)[1]", triangleOfQR, gonumQR, one, (*array).Abs},
	"SVD":      {"la.svd(a)[1]", singularValues, gonumSVD, one, nil},
	"Eig":      {"abs(la.eig(a)[0])", eigModuli, gonumEig, one, func(w *array) *array { return w.Sort() }},

	"Ten eigenpairs": {"sl.eigh(a, subset_by_index=[0, 9])[0]", lowestTen, nil, symmetric, nil},

	"Add":             {"a + b", func(a, b *array) *array { return a.Add(b) }, gonumAdd, two, nil},
	"Mul":             {"a * b", func(a, b *array) *array { return a.Mul(b) }, gonumMul, two, nil},
	"Exp":             {"np.exp(a)", func(a, _ *array) *array { return a.Exp() }, gonumApply(math.Exp), one, nil},
	"Tanh":            {"np.tanh(a)", func(a, _ *array) *array { return a.Tanh() }, gonumApply(math.Tanh), one, nil},
	"Sum":             {"a.sum()", func(a, _ *array) *array { return a.Sum() }, gonumSum, one, nil},
	"Transposed copy": {"a.T.copy()", func(a, _ *array) *array { return a.T().Copy() }, gonumTranspose, one, nil},
}

// row is a line of the table.
type row struct {
	Operation string
	Shape     []int
	Single    bool // float32
	Device    string
	Matrix    string // the name of a sparse one, in place of the shape
}

func (r row) String() string {
	if r.Matrix != "" {
		return r.Operation + ", " + filepath.Base(r.Matrix)
	}
	label := fmt.Sprint(r.Operation, " ", r.Shape[len(r.Shape)-1])
	if len(r.Shape) == 3 || len(r.Shape) == 2 && strings.HasSuffix(r.Operation, "FFT") {
		label += fmt.Sprint(", batch of ", r.Shape[0])
	}
	if r.Single {
		label += ", float32"
	}
	if r.Device != "cpu" {
		label += ", on " + r.Device
	}
	return label
}

func allRows() (rows []row) {
	add := func(device string, single bool, shape []int, names ...string) {
		for _, name := range names {
			rows = append(rows, row{Operation: name, Shape: shape, Single: single, Device: device})
		}
	}
	for _, single := range []bool{false, true} {
		for _, size := range [][2]int{{100_000, 3}, {20_000, 8}, {5000, 16}, {1000, 32}} {
			add("cpu", single, []int{size[0], size[1], size[1]}, "Eigh")
		}
	}
	add("cpu", false, []int{1_000_000, 3, 3}, "Eigh", "Solve")
	add("cpu", false, []int{200_000, 8, 8}, "Eigh")
	for _, name := range []string{"Solve", "Inv", "Det", "Cholesky", "SVD"} {
		for _, size := range [][2]int{{100_000, 3}, {50_000, 5}, {20_000, 8}} {
			add("cpu", false, []int{size[0], size[1], size[1]}, name)
		}
	}
	add("cpu", false, []int{100_000, 3, 3}, "QR", "Eig", "MatMul")
	add("cpu", false, []int{100_000, 4, 4}, "MatMul")
	for _, name := range []string{"MatMul", "Solve", "Cholesky", "QR", "Eigh", "SVD", "Eig"} {
		for _, n := range []int{256, 512, 1024, 2048} {
			add("cpu", false, []int{n, n}, name)
		}
	}
	add("go", false, []int{1500, 1500}, "MatMul")
	add("go", true, []int{1500, 1500}, "MatMul")
	add("go", false, []int{512, 512}, "Solve", "Cholesky", "QR")
	add("go", false, []int{600, 600}, "Eigh", "SVD", "Eig")
	add("cpu", false, []int{2000, 2000}, "Ten eigenpairs")
	add("go", false, []int{2000, 2000}, "Ten eigenpairs")
	add("cpu", false, []int{3163, 3163}, "Add", "Mul", "Sum", "Transposed copy", "Exp", "Tanh") // ten million elements
	add("cpu", false, []int{256, 256}, "Add")
	add("cpu", false, []int{16, 16}, "MatMul")
	add("cpu", false, []int{3, 3}, "MatMul", "Solve", "Eigh")
	return slices.Concat(rows, vectorRows(), fusedRows(), courseRows(), sparseRows())
}
