package gpu

import (
	"fmt"
	"math"
	"testing"

	"github.com/eigenpad/eigenpad/cuda/internal/cudatest"
	"github.com/eigenpad/eigenpad/internal/backend"
)

// A problem runs an operation on random matrices and checks its residuals.
type problem func(r *rig, t backend.DType, count, m, n int) error

func (r *rig) checkEigh(a backend.View, attr backend.Attr) error {
	r.t.Helper()
	t, count, n := a.DType, a.Shape[0], a.Shape[1]
	v, w := clone(a), zeros(t.Real(), count, n)
	for e := range count * n * n {
		if b, i, j := e/(n*n), e%n, e/n%n; i < j {
			set(v, complex(math.NaN(), 0), b, i, j)
		}
	}
	alone, values := clone(v), clone(w)
	if err := r.try(backend.OpEigh, attr, nil, alone, values); err != nil {
		return err
	}
	attr.Vectors = true
	if err := r.try(backend.OpEigh, attr, nil, v, w); err != nil {
		return err
	}
	for _, b := range sample(count) {
		V := matrix(v, b)
		r.near("V·W·Vᴴ", t, V.timesDiagonal(w, b).times(V.adjoint()), matrix(a, b))
		r.near("Vᴴ·V", t, V.adjoint().times(V), eye(n))
		r.near("values alone", t, eye(n).timesDiagonal(values, b), eye(n).timesDiagonal(w, b))
		for j := 1; j < n; j++ {
			if real(get(w, b, j)) < real(get(w, b, j-1)) {
				r.t.Fatalf("%v, order %d: the values do not ascend", t, n)
			}
		}
	}
	return nil
}

func eighProblem(attr backend.Attr) problem {
	return func(r *rig, t backend.DType, count, n, _ int) error {
		return r.checkEigh(r.hermitian(t, count, n, 0), attr)
	}
}

func svdProblem(r *rig, t backend.DType, count, m, n int) error {
	a, values := r.normal(t, count, m, n), zeros(t.Real(), count, n)
	if err := r.try(backend.OpSVD, backend.Attr{}, nil, clone(a), values); err != nil {
		return err
	}
	for _, columns := range []int{n, m} {
		s, u, vh := clone(values), zeros(t, count, m, columns), zeros(t, count, n, n)
		if err := r.try(backend.OpSVD, backend.Attr{Vectors: true}, nil, clone(a), s, u, vh); err != nil {
			return err
		}
		for _, b := range sample(count) {
			U, Vh := matrix(u, b), matrix(vh, b)
			r.near("U·S·Vᴴ", t, U.timesDiagonal(s, b).times(Vh), matrix(a, b))
			r.near("Uᴴ·U", t, U.adjoint().times(U), eye(columns))
			r.near("values alone", t, eye(n).timesDiagonal(values, b), eye(n).timesDiagonal(s, b))
		}
	}
	return nil
}

func eigProblem(r *rig, t backend.DType, count, n, _ int) error {
	a, w, v := r.normal(t, count, n, n), zeros(t.Complex(), count, n), zeros(t.Complex(), count, n, n)
	if err := r.try(backend.OpEig, backend.Attr{}, nil, clone(a), w, v); err != nil {
		return err
	}
	for _, b := range sample(count) {
		r.near("A·V", t, matrix(a, b).times(matrix(v, b)), matrix(v, b).timesDiagonal(w, b))
	}
	return nil
}

// solveProblem factors, and solves for n right-hand sides.
func solveProblem(factor, solve backend.Op) problem {
	return func(r *rig, t backend.DType, count, m, n int) error {
		a, rhs := r.hermitian(t, count, m, 4*float64(m)), r.normal(t, count, m, n)
		for e := range count * m * m { // symmetric for sytrf; otherwise rows swapped, to need pivots
			if b, i, j := e/(m*m), e%m, e/m%m; factor == backend.OpSytrf && i < j {
				set(a, get(a, b, j, i), b, i, j)
			} else if k := 1 + b%(m-1); factor == backend.OpGetrf && i == 0 {
				x, y := get(a, b, 0, j), get(a, b, k, j)
				set(a, y, b, 0, j)
				set(a, x, b, k, j)
			}
		}
		f, pivots, x := clone(a), zeros(backend.Int64, count, m), clone(rhs)
		if err := r.try(factor, backend.Attr{}, nil, f, pivots); err != nil {
			return err
		}
		if err := r.try(solve, backend.Attr{}, views(f, pivots), x); err != nil {
			return err
		}
		for _, b := range sample(count) {
			r.near("A·X", t, matrix(a, b).times(matrix(x, b)), matrix(rhs, b))
		}
		return nil
	}
}

func luProblem(r *rig, t backend.DType, count, m, n int) error {
	a, pivots := r.normal(t, count, m, n), zeros(backend.Int64, count, min(m, n))
	for i := range m { // a zero pivot, which must not stop the elimination
		set(a, 0, 0, i, 1)
	}
	lu := clone(a)
	if err := r.try(backend.OpGetrf, backend.Attr{AllowSingular: true}, nil, lu, pivots); err != nil {
		return err
	}
	for _, b := range sample(count) {
		order := make([]int, m)
		for i := range order {
			order[i] = i
		}
		for k := range min(m, n) {
			p := int(real(get(pivots, b, k))) - 1
			order[k], order[p] = order[p], order[k]
		}
		L := dense{m, min(m, n), func(i, j int) complex128 { return pick(i > j, get(lu, b, i, j), eye(m).at(i, j)) }}
		U := matrix(lu, b).part(func(i, j int) bool { return i <= j })
		r.near("L·U", t, L.times(U), dense{m, n, func(i, j int) complex128 { return get(a, b, order[i], j) }})
	}
	return nil
}

func choleskyProblem(r *rig, t backend.DType, count, m, n int) error {
	a, rhs := r.hermitian(t, count, m, 4*float64(m)+4), r.normal(t, count, m, n)
	l, x := clone(a), clone(rhs)
	if err := r.try(backend.OpPotrf, backend.Attr{}, nil, l); err != nil {
		return err
	}
	for _, adjoint := range []bool{false, true} {
		if err := r.try(backend.OpTrsm, backend.Attr{Part: backend.Lower, Adjoint: adjoint}, views(l), x); err != nil {
			return err
		}
	}
	for _, b := range sample(count) {
		r.near("A·X", t, matrix(a, b).times(matrix(x, b)), matrix(rhs, b))
	}
	return nil
}

func qrProblem(r *rig, t backend.DType, count, m, n int) error {
	a := r.normal(t, count, m, n)
	f, tau, rotated := clone(a), zeros(t, count, n), clone(a)
	if err := r.try(backend.OpGeqrf, backend.Attr{}, nil, f, tau); err != nil {
		return err
	}
	q := clone(f)
	if err := r.try(backend.OpOrgqr, backend.Attr{}, views(tau), q); err != nil {
		return err
	}
	if err := r.try(backend.OpOrmqr, backend.Attr{Adjoint: true}, views(tau), f, rotated); err != nil {
		return err
	}
	for _, b := range sample(count) {
		R := matrix(f, b).part(func(i, j int) bool { return i <= j })
		r.near("Q·R", t, matrix(q, b).times(R), matrix(a, b))
		r.near("Qᴴ·A", t, matrix(rotated, b), R)
	}
	return nil
}

// productProblem multiplies m×9 by 9×n, or 3 in place of 9 if the rest is tiny, in every layout.
func productProblem(r *rig, t backend.DType, count, m, n int) error {
	k := pick(max(m, n) <= 3, 3, 9)
	for layout := range 8 {
		operands := views(r.normal(t, count, m, k), r.normal(t, count, k, n), r.normal(t, count, m, n))
		for _, v := range operands { // with no cancellation, the result's size bounds the error
			for i := range v.Len() {
				t.Store(bytesOf(v), i, t.Load(bytesOf(v), i)+4)
			}
		}
		before := clone(operands[2])
		for i := range operands {
			if v := &operands[i]; layout>>i&1 == 1 {
				v.Strides = []int{v.Strides[0], v.Shape[2], 1}
			}
		}
		before.Strides = operands[2].Strides
		if err := r.try(backend.OpGemm, backend.Attr{Alpha: 2, Beta: 3}, operands[:2], operands[2]); err != nil {
			return err
		}
		for _, b := range sample(count) {
			product := matrix(operands[0], b).times(matrix(operands[1], b))
			r.near("product", t, matrix(operands[2], b), dense{m, n, func(i, j int) complex128 { return 2*product.at(i, j) + 3*get(before, b, i, j) }})
		}
	}
	return nil
}

type route struct {
	problem     problem
	count, m, n int
	// entry is the float64 routine that must do the work, calls times. With
	// none, no library may be called.
	entry string
	calls int64
}

const many = chunkMatrices + 3

var (
	automatic = eighProblem(backend.Attr{})
	byJacobi  = eighProblem(backend.Attr{Jacobi: true, Sweeps: 50})
	byLU      = solveProblem(backend.OpGetrf, backend.OpGetrs)
)

var routes = []route{
	{automatic, many, 3, 3, "", 0},
	{automatic, 1, 20, 20, "cusolverDnXsyevd", 2},
	{automatic, 3, 32, 32, "cusolverDnDsyevjBatched", 2},
	{automatic, many, 9, 9, "cusolverDnDsyevjBatched", 4},
	{automatic, 3, 33, 33, "cusolverDnXsyevBatched", 2},
	{byJacobi, 1, 20, 20, "cusolverDnDsyevj", 2},
	{byJacobi, 2, 40, 40, "cusolverDnDsyevjBatched", 2},
	{svdProblem, 1, 7, 5, "cusolverDnXgesvd", 3},
	{svdProblem, 2, 40, 33, "cusolverDnXgesvd", 6},
	{svdProblem, 5, 7, 5, "cusolverDnDgesvdjBatched", 3},
	{svdProblem, many, 3, 2, "cusolverDnDgesvdjBatched", 6},
	{svdProblem, 5, 40, 3, "cusolverDnDgesvdjBatched", 3},
	{eigProblem, 2, 7, 7, "cusolverDnXgeev", 2},
	{luProblem, 1, 7, 4, "cusolverDnXgetrf", 1},
	{luProblem, 3, 40, 4, "", 0},
	{luProblem, 200, 3, 40, "", 0},
	{byLU, 1, 6, 2, "cusolverDnXgetrs", 1},
	{byLU, 4, 6, 2, "cublasDgetrfBatched", 1},
	{byLU, many, 4, 1, "cublasDgetrsBatched", 2},
	{solveProblem(backend.OpSytrf, backend.OpSytrs), 3, 6, 2, "cusolverDnXsytrs", 3},
	{choleskyProblem, 1, 6, 2, "cusolverDnXpotrf", 1},
	{choleskyProblem, 4, 6, 2, "cublasDtrsmBatched", 2},
	{choleskyProblem, many, 2, 1, "cusolverDnDpotrfBatched", 2},
	{qrProblem, 1, 7, 4, "cusolverDnDormqr", 1},
	{qrProblem, 2, 2100, 8, "cusolverDnDorgqr", 2},
	{qrProblem, 4, 7, 4, "cublasDgeqrfBatched", 1},
	{qrProblem, many, 3, 2, "cublasDgeqrfBatched", 2},
	{productProblem, 1, 5, 4, "cublasGemmEx_64", 8},
	{productProblem, 1, 5, 1, "cublasDgemv_v2_64", 8},
	{productProblem, 1, 1, 5, "cublasDgemv_v2_64", 8},
	{productProblem, 1, 1, 1, "cublasDgemv_v2_64", 8},
	{productProblem, 3, 1, 5, "cublasGemmStridedBatchedEx_64", 8},
	{productProblem, 3, 5, 1, "cublasGemmStridedBatchedEx_64", 8},
	{productProblem, many, 4, 2, "cublasGemmStridedBatchedEx_64", 16},
	{productProblem, 50, 3, 2, "", 0},
}

func (c route) String() string { return fmt.Sprintf("%s %dx%dx%d", c.entry, c.count, c.m, c.n) }

func TestEveryRoute(t *testing.T) {
	bothOrders(t, func(r *rig) {
		for _, c := range routes {
			for _, dtype := range fields {
				run := func() { check(r.t, c.problem(r, dtype, c.count, c.m, c.n)) }
				switch {
				case r.double == nil:
					run()
				case dtype == backend.Float64:
					if calls := r.double.Count(pick(c.entry == "", "library calls", c.entry), run); calls != c.calls {
						r.t.Errorf("%v: %d calls, want %d", c, calls, c.calls)
					}
				case c.count < many:
					run()
				}
			}
		}
		if usage, err := r.Usage(false); err != nil || usage.Used != 0 {
			r.t.Errorf("%d bytes are still in use (%v)", usage.Used, err)
		}
	})
}

func TestThreadJacobi(t *testing.T) {
	bothOrders(t, func(r *rig) {
		for _, dtype := range fields {
			huge := pick(dtype.Real() == backend.Float32, 1e36, 1e305)
			for n := 1; n <= threadJacobiOrder; n++ {
				a := r.hermitian(dtype, 200, n, 0)
				for e := range n * n {
					i, j := e%n, e/n
					x := get(a, 0, i, j)
					set(a, 0, 1, i, j)
					set(a, 1, 2, i, j) // one value, and n-1 zeros
					set(a, x*complex(huge, 0), 3, i, j)
					set(a, x/complex(huge/1e3, 0), 4, i, j)
					set(a, pick(i == j, 1, x*complex(dtype.Eps(), 0)), 5, i, j) // a tight cluster
					set(a, x*complex(math.Pow(100, -float64(i+j)), 0), 6, i, j) // graded
					set(a, pick[complex128](i+j == n-1, 1, 0), 7, i, j)         // two values, each repeated
				}
				check(r.t, r.checkEigh(a, backend.Attr{}))
			}
		}
	})
}

func TestEarlySolver(t *testing.T) {
	r := newRig(t, cudatest.UseDouble(t, "cusolverDnXgeev", "cusolverDnXsyevBatched"), 0, Options{})
	if calls := r.double.Count("cusolverDnDsyevjBatched", func() { check(t, automatic(r, backend.Float64, 2, 40, 40)) }); calls != 2 {
		t.Errorf("%d calls of syevjBatched", calls)
	}
	wantError(t, eigProblem(r, backend.Float64, 1, 3, 3), "Xgeev", "needs CUDA 12.6.2", "move the array to cpu")
}

func TestReducedPrecisionIsOnlyOnRequest(t *testing.T) {
	r := onDouble(t, Options{NoPool: true})
	a, identity := r.normal(backend.Float32, 2, 9, 9), zeros(backend.Float32, 2, 9, 9)
	for i := range 9 {
		set(identity, 1, 0, i, i)
	}
	identity.Strides = []int{0, 9, 1}
	const x = 1 + 0x1p-10 + 0x1p-20
	set(a, x, 1, 2, 3)
	for precision, want := range map[backend.Precision]complex128{backend.FullPrecision: x, backend.TF32Precision: 1 + 0x1p-10, backend.HalfPrecision: 1 + 0x1p-10} {
		c := zeros(backend.Float32, 2, 9, 9)
		halves := r.double.Count("half products", func() { r.run(backend.OpGemm, backend.Attr{Alpha: 1, Precision: precision}, views(a, identity), c) })
		if got := get(c, 1, 2, 3); got != want || (halves > 0) != (precision == backend.HalfPrecision) {
			t.Errorf("precision %d: got %v with %d half products, want %v", precision, got, halves, want)
		}
	}
}
