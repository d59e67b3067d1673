package portable

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// realEig is complexEig in real arithmetic, which keeps conjugate pairs exact. It reports whether it succeeded.
func realEig(ws *workspace[float64], a dense.Matrix[float64], w []complex128, right, left cmatrix) bool {
	n := a.Cols
	t := padded(&ws.u, n)
	clear(t.Data)
	order, exponents := balance(t, a, ws.reals.Take(n*n))
	vectors := ws.vectors.Take(2 * n)
	var z dense.Matrix[float64]
	if right.Data != nil {
		z = a
	}
	hessenberg(t, z, vectors[:n], vectors[n:])
	if realSchur(ws, t, z) != 0 {
		return false
	}
	for k := range w {
		w[k] = eigenvalueAt(&t, k)
	}
	if right.Data == nil {
		return true
	}
	x := dense.Packed(ws.reals.Take(n*n), n, n)
	realVectors(right, t, z, x, order, exponents)
	if left.Data == nil {
		return true
	}
	// Left vectors are the right vectors of Tᵀ, which read backwards has the form of T.
	for j := range n {
		for i := range n - 1 - j {
			*t.At(i, j), *t.At(n-1-j, n-1-i) = *t.At(n-1-j, n-1-i), *t.At(i, j)
		}
		exponents[j] = -exponents[j]
	}
	reverseColumns(z)
	realVectors(left, t, z, x, order, exponents)
	reverseColumns(left) // which also conjugates each pair, as left vectors need
	return true
}

func reverseColumns[T dense.Field](a dense.Matrix[T]) {
	for k := range a.Cols / 2 {
		swap(a.Col(k), a.Col(a.Cols-1-k))
	}
}

// startsPair reports whether a Schur form has a 2×2 block at k.
func startsPair(t *dense.Matrix[float64], k int) bool {
	return k >= 0 && k+1 < t.Cols && *t.At(k+1, k) != 0
}

// eigenvalueAt reads a Schur form. The first of a pair has the positive imaginary part.
func eigenvalueAt(t *dense.Matrix[float64], k int) complex128 {
	switch {
	case startsPair(t, k):
		return complex(*t.At(k, k), math.Sqrt(math.Abs(*t.At(k, k+1)))*math.Sqrt(math.Abs(*t.At(k+1, k))))
	case startsPair(t, k-1):
		return cmplx.Conj(eigenvalueAt(t, k-1))
	}
	return complex(*t.At(k, k), 0)
}

// realVectors sets out to the eigenvectors of Z T Zᵀ, with the balancing undone. x is workspace.
func realVectors(out cmatrix, t, z, x dense.Matrix[float64], order, exponents []int) {
	n := t.Cols
	clear(x.Data)
	inParts(n, n*n/8, func(k int) {
		if startsPair(&t, k) {
			blockVector(t, k, x.Col(k)[:k+2], x.Col(k + 1)[:k+2])
		} else if !startsPair(&t, k-1) {
			blockVector(t, k, x.Col(k)[:k+1], nil)
		}
	})
	product := dense.Packed(asReal(out).Data, n, n) // out has room for it, until it is filled below
	gemm(1, z.Factor(), x.Factor(), 0, product)
	copy(x.Data, product.Data)
	inParts(n, 20*n, func(k int) {
		if startsPair(&t, k-1) {
			return
		}
		v, isPair := out.Col(k), startsPair(&t, k)
		for i, re := range x.Col(k) {
			element := complex(re, 0)
			if isPair {
				element = complex(re, *x.At(i, k+1))
			}
			if exponents[i] != 0 {
				element = dense.Ldexp(element, exponents[i])
			}
			v[order[i]] = element
		}
		normalise(v)
		for i := 0; i < n && isPair; i++ {
			*out.At(i, k+1) = cmplx.Conj(v[i])
		}
	})
}

// inParts calls work for each k below n, on all cores if that is worth it.
func inParts(n, cost int, work func(k int)) {
	dense.Parallel(n, cost, func(lo, hi int) {
		for k := lo; k < hi; k++ {
			work(k)
		}
	})
}

// parts is a vector as its real and imaginary parts. The second is nil if it is real.
type parts struct{ re, im []float64 }

func (x parts) at(i int) complex128 {
	if x.im == nil {
		return complex(x.re[i], 0)
	}
	return complex(x.re[i], x.im[i])
}

func (x parts) scale(by float64) {
	dense.Scal(by, x.re)
	dense.Scal(by, x.im)
}

// settle sets element j, and takes its share from the equations above row top.
func (x parts) settle(t *dense.Matrix[float64], top, j int, value complex128) {
	x.re[j] = real(value)
	dense.Axpy(-real(value), t.Col(j)[:top], x.re)
	if x.im != nil {
		x.im[j] = imag(value)
		dense.Axpy(-imag(value), t.Col(j)[:top], x.im)
	}
}

// makeRoom shrinks x if dividing so large a number by so small a one could lead to overflow.
func (x parts) makeRoom(dividend, divisor float64) {
	if dividend > 0x1p100*divisor {
		x.scale(divisor / dividend)
	}
}

// blockVector solves (T − λI) x = 0 upwards, for the eigenvalue at k. x starts as zero.
func blockVector(t dense.Matrix[float64], k int, re, im []float64) {
	x, lambda := parts{re, im}, eigenvalueAt(&t, k)
	// A repeated eigenvalue would divide by zero, so it is moved by a rounding error.
	least := max(eps*dense.Abs1(lambda), 0x1p-960)
	if omega := imag(lambda); im == nil {
		x.settle(&t, k, k, 1)
	} else if b, c := *t.At(k, k+1), *t.At(k+1, k); math.Abs(b) >= math.Abs(c) {
		x.settle(&t, k, k, 1)
		x.settle(&t, k, k+1, complex(0, omega/b))
	} else {
		x.settle(&t, k, k, complex(0, omega/c))
		x.settle(&t, k, k+1, 1)
	}
	for j := k - 1; j >= 0; j-- {
		if startsPair(&t, j-1) {
			j--
			x.solveBlock(&t, j, lambda, least)
			continue
		}
		gap := atLeast(complex(*t.At(j, j), 0)-lambda, least)
		x.makeRoom(dense.Abs1(x.at(j)), dense.Abs1(gap))
		x.settle(&t, j, j, quotient(x.at(j), gap))
	}
	_, size := largest(re)
	_, other := largest(im)
	x.scale(math.Ldexp(1, -math.Ilogb(max(size, other))))
}

func atLeast(z complex128, least float64) complex128 {
	if dense.Abs1(z) < least {
		return complex(least, 0)
	}
	return z
}

func quotient(x, y complex128) complex128 {
	if imag(y) == 0 {
		return over(x, real(y))
	}
	return x / y
}

// solveBlock finds elements j and j+1, by elimination with complete pivoting in the 2×2 block there.
func (x parts) solveBlock(t *dense.Matrix[float64], j int, lambda complex128, least float64) {
	gap := complex(*t.At(j, j), 0) - lambda
	m := [4]complex128{gap, complex(*t.At(j+1, j), 0), complex(*t.At(j, j+1), 0), gap} // by columns
	sizes := [3]float64{dense.Abs1(m[0]), dense.Abs1(m[1]), dense.Abs1(m[2])}
	at := slices.Index(sizes[:], max(sizes[0], sizes[1], sizes[2]))
	row, column := at%2, at/2
	pivot, beside := atLeast(m[at], least), m[at^2]
	multiplier := quotient(m[at^1], pivot)
	second := atLeast(m[at^3]-multiplier*beside, least)
	x.makeRoom(dense.Abs1(x.at(j))+dense.Abs1(x.at(j+1)), dense.Abs1(second))
	later := quotient(x.at(j+1-row)-multiplier*x.at(j+row), second)
	earlier := quotient(x.at(j+row), pivot) - quotient(beside, pivot)*later
	x.settle(t, j, j+1-column, later)
	x.settle(t, j, j+column, earlier)
}
