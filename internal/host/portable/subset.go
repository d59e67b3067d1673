package portable

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// EighRange implements dense.Routines.
func (r *Routines[T]) EighRange(a dense.Matrix[T], first int, w []float64, v dense.Matrix[T]) int {
	if dense.IsComplex[T]() {
		return eighRange(&r.complex, a, first, w, v)
	}
	return eighRange(&r.real, a, first, w, v)
}

func eighRange[W double, T dense.Field](ws *workspace[W], input dense.Matrix[T], first int, w []float64, out dense.Matrix[T]) int {
	n := input.Cols
	a, scale := load(widened(&ws.a, input), input, true)
	reals := ws.reals.Take(2 * n)
	d, e := reals[:n], reals[n:]
	tau := tridiagonalise(a, d, e, &ws.vectors) // A = Q T Qᴴ
	var v dense.Matrix[W]
	if out.Data != nil {
		v = widened(&ws.v, out)
	}
	if info := TridiagonalRange(d, e, first, w, v); info != 0 {
		return info
	}
	dense.Scal(1/scale, w)
	if out.Data != nil && n > 1 {
		applyShiftedQ(a, tau, v) // V = Q Z
	}
	convert(out.Data, v.Data)
	return 0
}

// ScaleLower multiplies the lower triangle by the returned power of two, so that squares
// of its large elements stay in range.
func ScaleLower[T dense.Field](a dense.Matrix[T]) (scale float64) {
	most := 0.0
	for j := range a.Cols {
		_, size := largest(a.Col(j)[j:])
		most = max(most, size)
	}
	if most == 0 || most > 0x1p-20 && most < 0x1p20 {
		return 1
	}
	limit := 1000
	if dense.DTypeOf[T]().Eps() > eps {
		limit = 120
	}
	scale = math.Ldexp(1, max(-limit, min(limit, -math.Ilogb(most))))
	for j := range a.Cols {
		dense.Scal(dense.FromReal[T](scale), a.Col(j)[j:])
	}
	return scale
}

// TridiagonalRange sets w to the eigenvalues of the tridiagonal (d, e) from number first on, and
// the columns of z, unless it is empty, to their vectors. It uses bisection and inverse iteration
// (Golub and Van Loan, Matrix Computations, sections 8.4.1 and 8.2.2). It destroys d and e.
func TridiagonalRange[T dense.Field](d, e []float64, first int, w []float64, z dense.Matrix[T]) (info int) {
	n := len(d)
	e[n-1] = 0
	_, largestD := largest(d)
	_, largestE := largest(e)
	_, exponent := math.Frexp(max(largestD, largestE))
	for i := range d {
		d[i], e[i] = math.Ldexp(d[i], -exponent), math.Ldexp(e[i], -exponent)
	}
	dense.Parallel(len(w), 300*n, func(lo, hi int) {
		for k := lo; k < hi; k++ {
			w[k] = bisect(d, e, first+k)
		}
	})
	slices.Sort(w)
	if z.Data != nil {
		vectors := dense.Packed(make([]float64, n*len(w)), n, len(w))
		if !inverseIterate(d, e, w, vectors) {
			info = vectorsByQL(d, e, first, vectors)
		}
		convert(z.Data, vectors.Data)
	}
	for k := range w {
		w[k] = math.Ldexp(w[k], exponent)
	}
	return info
}

// countBelow returns how many eigenvalues are less than x: the negative pivots of T − xI.
func countBelow(d, e []float64, x float64) (count int) {
	const least = 0x1p-1000 // a pivot, so that the next is finite
	passed := 0.0
	for i, diagonal := range d {
		pivot := diagonal - x - passed
		if pivot < 0 {
			count++
		}
		if math.Abs(pivot) < least {
			pivot = math.Copysign(least, pivot)
		}
		passed = e[i] * (e[i] / pivot)
	}
	return count
}

// bisect returns eigenvalue k of a matrix whose elements are below 1. It halves the list of
// floating-point numbers, and not the interval, so a tiny eigenvalue gets all its digits too.
func bisect(d, e []float64, k int) float64 {
	number := func(place int64) float64 {
		return math.Copysign(math.Float64frombits(uint64(max(place, -place))), float64(place))
	}
	hi := int64(math.Float64bits(3))
	lo := -hi
	for lo+1 < hi {
		middle := lo + int64(uint64(hi-lo)/2)
		if countBelow(d, e, number(middle)) > k {
			hi = middle
		} else {
			lo = middle
		}
	}
	return number(lo)
}

// banded is the LU factorisation of T − λI with partial pivoting. U has three diagonals.
type banded []struct {
	u0, u1, u2, l float64
	swapped       bool
}

func (f banded) factor(d, e []float64, shift float64) {
	pivot, next := d[0]-shift, e[0]
	for i := range f {
		row := &f[i]
		var below [3]float64
		if i+1 < len(f) {
			below = [3]float64{e[i], d[i+1] - shift, e[i+1]}
		}
		above := [3]float64{pivot, next, 0}
		if row.swapped = math.Abs(below[0]) > math.Abs(pivot); row.swapped {
			above, below = below, above
		}
		// A pivot of zero is moved by a rounding error.
		row.u0, row.u1, row.u2 = math.Copysign(max(math.Abs(above[0]), eps/4), above[0]), above[1], above[2]
		row.l = below[0] / row.u0
		pivot, next = below[1]-row.l*above[1], below[2]-row.l*above[2]
	}
}

func (f banded) solve(x []float64) {
	for i, row := range f[:len(f)-1] {
		if row.swapped {
			x[i], x[i+1] = x[i+1], x[i]
		}
		x[i+1] -= row.l * x[i]
	}
	var x1, x2 float64
	for i, row := range slices.Backward(f) {
		x[i] = (x[i] - row.u1*x1 - row.u2*x2) / row.u0
		x1, x2 = x[i], x1
	}
}

// inverseIterate finds orthonormal eigenvectors for w, and reports whether all are accurate.
func inverseIterate(d, e, w []float64, z dense.Matrix[float64]) bool {
	const leastRounds, mostRounds = 2, 6
	tolerance := 4 * eps * math.Sqrt(float64(len(d)))
	f, work, random := make(banded, len(d)), make([]float64, len(d)), rand.New(rand.NewPCG(1, 2))
	for k, value := range w {
		x := z.Col(k)
		for i := range x {
			x[i] = random.Float64() - 0.5
		}
		f.factor(d, e, value)
		for round := 1; ; round++ {
			f.solve(x)
			orthonormalise(x, z.Block(0, 0, z.Rows, k))
			if round >= leastRounds && residual(d, e, value, x, work) <= tolerance {
				break
			}
			if round == mostRounds {
				return false
			}
		}
	}
	return true
}

// orthonormalise takes from x its parts along the columns of basis, until a pass leaves most of it.
func orthonormalise(x []float64, basis dense.Matrix[float64]) {
	dense.Scal(1/dense.Norm(x), x)
	for left := 0.0; left < 0.7; { // NaN ends it too
		for j := range basis.Cols {
			dense.Axpy(-dense.Dotu(basis.Col(j), x), basis.Col(j), x)
		}
		left = dense.Norm(x)
		dense.Scal(1/left, x)
	}
}

// residual returns ‖T x − λ x‖.
func residual(d, e []float64, value float64, x, work []float64) float64 {
	for i := range x {
		work[i] = (d[i] - value) * x[i]
		if i > 0 {
			work[i] += e[i-1] * x[i-1]
			work[i-1] += e[i-1] * x[i]
		}
	}
	return dense.Norm(work)
}

// vectorsByQL finds all the vectors, and keeps those from number first on. It serves the tight
// clusters of eigenvalues that inverse iteration cannot tell apart.
func vectorsByQL(d, e []float64, first int, z dense.Matrix[float64]) (info int) {
	n := len(d)
	var scratch dense.Scratch[float64]
	var turns rotations
	all := dense.Packed(scratch.Take(n*n), n, n)
	identity(all)
	turns.reset(all)
	info = implicitQL(d, e, &turns)
	finishEigh(all, d, 1, all, true)
	copy(z.Data, all.Data[first*n:])
	return info
}
