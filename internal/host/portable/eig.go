package portable

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/eigenpad/eigenpad/internal/host/dense"
)

type cmatrix = dense.Matrix[complex128]

// Eig implements dense.Routines. The rare real matrix on which double shifts fail is taken as complex.
func (r *Routines[T]) Eig(input dense.Matrix[T], w []complex128, right, left cmatrix) (info int) {
	var (
		scale float64
		done  bool
	)
	if !dense.IsComplex[T]() {
		var a dense.Matrix[float64]
		a, scale = load(like(&r.real.a, input), input, false)
		done = realEig(&r.real, a, w, right, left)
	}
	if !done {
		var a cmatrix
		a, scale = load(like(&r.complex.a, input), input, false)
		info = complexEig(&r.complex, a, w, right, left)
	}
	for i, z := range w {
		w[i] = over(z, scale)
	}
	return info
}

func transpose[T dense.Field](a dense.Matrix[T]) {
	for j := range a.Cols {
		for i := range j {
			*a.At(i, j), *a.At(j, i) = *a.At(j, i), *a.At(i, j)
		}
	}
}

// complexEig finds the Schur form B = Z T Zᴴ of the balanced matrix B. The eigenvalues
// are the diagonal of T, and each eigenvector of B is Z times one of T (Golub and
// Van Loan, Matrix Computations, sections 7.4 to 7.6).
func complexEig(ws *workspace[complex128], a cmatrix, w []complex128, right, left cmatrix) int {
	n := a.Cols
	t := dense.Packed(ws.u.Take(n*n), n, n)
	order, exponents := balance(t, a, ws.reals.Take(n*n))
	vectors := ws.vectors.Take(2 * n)
	tau, work := vectors[:n], vectors[n:]
	var z cmatrix
	if right.Data != nil {
		z = a
	}
	hessenberg(t, z, tau, work)
	if info := schur(t, z); info != 0 {
		return info
	}
	for k := range w {
		w[k] = *t.At(k, k)
	}
	setVector := func(dst []complex128, k int) {
		schurVector(work, t, z, k, tau)
		for i, x := range work {
			dst[order[i]] = dense.Ldexp(x, exponents[i]) // undoes the balancing
		}
		normalise(dst)
	}
	for k := range right.Cols {
		setVector(right.Col(k), k)
	}
	if left.Data == nil {
		return 0
	}
	// Left vectors are the right vectors of Tᴴ, which read backwards is upper triangular.
	transpose(t)
	slices.Reverse(t.Data)
	for i, x := range t.Data {
		t.Data[i] = cmplx.Conj(x)
	}
	for k := range n {
		exponents[k] = -exponents[k]
		if k < n/2 {
			swap(z.Col(k), z.Col(n-1-k))
		}
	}
	for k := range n {
		setVector(left.Col(n-1-k), k)
	}
	return 0
}

// schurVector sets dst to z times the eigenvector x of the triangular t for λ = t[k,k].
// It solves (T - λI) x = 0 by back substitution, from x[k] = 1.
func schurVector(dst []complex128, t, z cmatrix, k int, x []complex128) {
	lambda := *t.At(k, k)
	// A repeated eigenvalue would divide by zero, so it is moved by a rounding error.
	least := max(eps*dense.Abs1(lambda), 0x1p-960)
	x = x[:k+1]
	clear(x)
	x[k] = 1
	for j := k; j >= 0; j-- {
		if j < k {
			gap := *t.At(j, j) - lambda
			if dense.Abs1(gap) < least {
				gap = complex(least, 0)
			}
			if size := dense.Abs1(x[j]); size > dense.Abs1(gap) {
				// Shrinking the rest, instead of letting x[j] grow, rules out overflow.
				xj := x[j] / complex(size, 0) / phase(gap)
				dense.Scal(complex(cmplx.Abs(gap)/size, 0), x)
				x[j] = xj
			} else {
				x[j] /= gap
			}
		}
		dense.Axpy(-x[j], t.Col(j)[:j], x)
	}
	clear(dst)
	for j, xj := range x {
		dense.Axpy(xj, z.Col(j), dst)
	}
}

// normalise gives v norm 1 and a real largest element, as LAPACK does.
func normalise(v []complex128) {
	at, size := 0, math.Inf(-1)
	for i, x := range v {
		if s := dense.Abs(x); s > size {
			at, size = i, s
		}
	}
	dense.Scal(cmplx.Conj(phase(v[at]))/complex(dense.Norm(v), 0), v)
	v[at] = complex(real(v[at]), 0)
}
