package portable

import (
	"math"

	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// Schur implements dense.Routines.
func (r *Routines[T]) Schur(a, z dense.Matrix[T]) int {
	if dense.IsComplex[T]() {
		return schurFactors(&r.complex, a, z, schur)
	}
	return schurFactors(&r.real, a, z, func(h, z dense.Matrix[float64]) int { return realSchur(&r.real, h, z) })
}

// schurFactors reduces a to Hessenberg form, and has iterate finish the work.
func schurFactors[W double, T dense.Field](
	ws *workspace[W], a, z dense.Matrix[T], iterate func(h, z dense.Matrix[W]) int,
) (info int) {
	n := a.Cols
	t, q := padded(&ws.a, n), padded(&ws.u, n)
	order := isolatingOrder(a, backend.Slice[float64](q.Data)[:n*n])
	clear(t.Data) // the gaps are scaled with the rest
	vectors := ws.vectors.Take(2 * n)
	tau, work := vectors[:n], vectors[n:]

	// An iteration that stalls on a graded matrix is tried again in a basis that mixes its rows.
	for _, mixed := range []bool{false, true} {
		for j := range n {
			for i := range n {
				*t.At(i, j) = dense.Narrow[W](dense.Widen(*a.At(order[i], order[j])))
			}
		}
		_, scale := load(t, t, false)
		mixer, mixerTau := mixingReflector[W](n, mixed)
		reflectLeft(mixerTau, mixer, t)
		reflectRight(mixerTau, mixer, t, work)
		hessenberg(t, q, tau, work)
		if info = iterate(t, q); info != 0 {
			continue
		}
		reflectLeft(mixerTau, mixer, q)
		dense.Scal(dense.FromReal[W](1/scale), t.Data)
		for j := range n {
			convert(a.Col(j), t.Col(j))
			for i, x := range q.Col(j) {
				*z.At(order[i], j) = dense.Narrow[T](dense.Widen(x))
			}
		}
		return 0
	}
	return info
}

// isolatingOrder returns the order of rows and columns that makes a as near upper
// triangular as any can. The eigenvalues that it isolates are then exact.
func isolatingOrder[T dense.Field](a dense.Matrix[T], moduli []float64) []int {
	n := a.Cols
	for j := range n {
		for i, x := range a.Col(j) {
			moduli[i*n+j] = dense.LargerPart(dense.Widen(x))
		}
	}
	order, _ := balanceBy(lapack.Permute, moduli, n)
	return order
}

// mixingReflector returns a reflector with no pattern in it or, if none is wanted, the identity.
func mixingReflector[W double](n int, wanted bool) (v []W, tau W) {
	if !wanted {
		return nil, 0
	}
	v = make([]W, n)
	for i := range v {
		v[i] = dense.FromReal[W](1 + math.Sin(float64(i))/2)
	}
	return v, 2 / dense.Dotc(v, v)
}

// OrderSchur implements dense.Routines.
func (r *Routines[T]) OrderSchur(t, z dense.Matrix[T], chosen []bool) int {
	if dense.IsComplex[T]() {
		return inDouble(&r.complex, t, z, chosen, orderComplex)
	}
	return inDouble(&r.real, t, z, chosen, orderReal)
}

// inDouble runs order on copies of t and z in double precision.
func inDouble[W double, T dense.Field](
	ws *workspace[W], t, z dense.Matrix[T], chosen []bool, order func(t, z dense.Matrix[W], chosen []bool) int,
) int {
	wideT, scale := load(widened(&ws.a, t), t, false)
	wideZ := widened(&ws.u, z)
	convert(wideZ.Data, z.Data)
	info := order(wideT, wideZ, chosen)
	dense.Scal(dense.FromReal[W](1/scale), wideT.Data)
	convert(t.Data, wideT.Data)
	convert(z.Data, wideZ.Data)
	return info
}

// orderComplex moves each chosen eigenvalue up, by exchanges with its neighbour (Golub and
// Van Loan, Matrix Computations, section 7.6.2).
func orderComplex(t, z cmatrix, chosen []bool) int {
	placed := 0
	for from, yes := range chosen {
		if !yes {
			continue
		}
		for k := from - 1; k >= placed; k-- {
			upper, lower := *t.At(k, k), *t.At(k+1, k+1)
			c, s := rotation(*t.At(k, k+1), lower-upper) // from the lower one's eigenvector
			rotateRows(t, k, k, t.Cols, c, s)
			rotate(t.Col(k)[:k+2], t.Col(k + 1)[:k+2], c, -s)
			rotate(z.Col(k), z.Col(k+1), c, -s)
			*t.At(k, k), *t.At(k+1, k+1), *t.At(k+1, k) = lower, upper, 0
		}
		placed++
	}
	return 0
}

// orderReal has gonum's Dtrexc move each chosen block up.
func orderReal(t, z dense.Matrix[float64], chosen []bool) int {
	n := t.Cols
	transpose(t)
	transpose(z)
	defer transpose(t)
	defer transpose(z)
	work := make([]float64, n)
	placed := 0
	for from, size := 0, 0; from < n; from += size {
		size = 1
		if from+1 < n && *t.At(from, from+1) != 0 {
			size = 2
		}
		if !chosen[from] && !chosen[from+size-1] {
			continue
		}
		_, _, ok := gonum.Implementation{}.Dtrexc(lapack.UpdateSchur, n, t.Data, n, z.Data, n, from, placed, work)
		if !ok {
			return 1
		}
		placed += size
	}
	return 0
}
