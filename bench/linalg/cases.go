package main

import (
	"fmt"

	"github.com/eigenpad/eigenpad/linalg"
)

type array = linalg.Array

// operation is the same work for both sides. Where the result is not unique,
// both still compute all of it, and are compared on a part that is.
type operation struct {
	name     string
	numpy    string
	eigenpad func(a, b *array) *array
	positive bool // a must be positive definite
	shapes   [][]int
}

func square(n int) []int       { return []int{n, n} }
func batch(count, n int) []int { return []int{count, n, n} }

var operations = []operation{
	{"MatMul", "a @ b", func(a, b *array) *array { return a.MatMul(b) }, false,
		[][]int{square(2048), square(256), square(3), batch(100_000, 3)}},
	{"Eigh", "la.eigh(a)[0]", func(a, _ *array) *array { w, _ := linalg.Eigh(a); return w }, true,
		[][]int{square(1000), square(3), batch(100_000, 3), batch(20_000, 8), batch(1000, 32)}},
	{"Solve", "la.solve(a, b[..., :1])", func(a, b *array) *array { return linalg.Solve(a, b.Slice("..., :1")) }, true,
		[][]int{square(2048), square(256), square(3), batch(100_000, 3)}},
	{"Inv", "la.inv(a)", func(a, _ *array) *array { return linalg.Inv(a) }, true, [][]int{square(1000), batch(20_000, 8)}},
	{"Cholesky", "la.cholesky(a)", func(a, _ *array) *array { return linalg.Cholesky(a) }, true, [][]int{square(2048)}},
	{"QR", "abs(la.qr(a)[1].diagonal())", func(a, _ *array) *array { _, r := linalg.QR(a); return r.Diagonal().Abs() }, false,
		[][]int{square(1000)}},
	{"SVD", "la.svd(a)[1]", func(a, _ *array) *array { _, s, _ := linalg.SVD(a); return s }, false,
		[][]int{square(1000), batch(20_000, 3)}},
	{"Eig", "np.sort(abs(la.eig(a)[0]))", func(a, _ *array) *array { w, _ := linalg.Eig(a); return w.Abs().Sort() }, false,
		[][]int{square(500)}},
	{"Add", "a + b", func(a, b *array) *array { return a.Add(b) }, false, [][]int{square(3000)}},
	{"Sum", "a.sum()", func(a, _ *array) *array { return a.Sum() }, false, [][]int{square(3000)}},
}

func (op operation) label(shape []int) string {
	if len(shape) == 3 {
		return fmt.Sprintf("%s %d, batch of %d", op.name, shape[1], shape[0])
	}
	return fmt.Sprintf("%s %d", op.name, shape[0])
}

func (op operation) inputs(shape []int, device *linalg.Device) (a, b *array) {
	random := linalg.NewRandom(1, device)
	a, b = random.Normal(shape...), random.Normal(shape...)
	if n := a.Dim(-1); op.positive {
		a = a.Add(a.T()).Add(linalg.Eye(n, device).Mul(4*n + 20))
	}
	return a, b
}
