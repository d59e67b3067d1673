package portable

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// SVD implements dense.Routines: Golub and Kahan's reduction to a real
// bidiagonal matrix, then gonum's QR iteration.
func (r *Routines[T]) SVD(a dense.Matrix[T], s []float64, u, vh dense.Matrix[T]) int {
	if dense.IsComplex[T]() {
		return svd(&r.complex, a, s, u, vh)
	}
	return svd(&r.real, a, s, u, vh)
}

func svd[W double, T dense.Field](ws *workspace[W], input dense.Matrix[T], s []float64, outU, outVh dense.Matrix[T]) int {
	m, n := input.Rows, input.Cols
	a, scale := load(&ws.a, input, false)
	v := dense.Packed(ws.v.Take(n*n), n, n)
	vectors, reals := ws.vectors.Take(2*n+m), ws.reals.Take(6*n)
	tauU, tauV, work := vectors[:n], vectors[n:2*n], vectors[2*n:]
	e := reals[:n]
	for k := range n {
		tauU[k] = clearColumn(a, k, k)
		s[k] = dense.Re(*a.At(k, k))
		if k == n-1 {
			break
		}
		row := v.Col(k)[k+1:]
		for j := range row {
			row[j] = dense.Conj(*a.At(k, k+1+j))
		}
		tauV[k] = reflector(row)
		e[k] = dense.Re(row[0])
		reflectRight(tauV[k], row, a.Block(k+1, k+1, m-k-1, n-k-1), work)
	}

	// gonum is row-major, so it sees Uᵀ and Vᵀ, and rotates adjacent memory. With
	// no vectors a stand-in column keeps it on the same iteration.
	left, right := dense.Packed(reals[n:], 1, n), dense.Matrix[float64]{Ld: 1}
	clear(left.Data)
	var u dense.Matrix[W]
	if outU.Data != nil {
		u = dense.Packed(ws.u.Take(m*outU.Cols), m, outU.Cols)
		copy(u.Data, a.Data)
		formQ(u, tauU)
		formShiftedQ(v, tauV)
		left, right = asReal(u), asReal(v)
	}
	if !(gonum.Implementation{}).Dbdsqr(blas.Upper, n, right.Rows, 0, left.Rows, s, e,
		right.Data, right.Ld, nil, 1, left.Data, left.Ld, reals[2*n:]) {
		return 1
	}
	for i := range s {
		s[i] = max(s[i], 0) / scale // max turns -0 into 0
	}
	convert(outU.Data, u.Data)
	for j := range outVh.Cols {
		for i := range n {
			*outVh.At(i, j) = dense.Narrow[T](dense.Widen(dense.Conj(*v.At(j, i))))
		}
	}
	return 0
}
