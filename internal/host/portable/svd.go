package portable

import (
	"math"

	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// SVD implements dense.Routines: a reduction to a real bidiagonal matrix (Golub and
// Kahan, SIAM J. Numer. Anal. 2, 1965), then the implicit QR iteration.
func (r *Routines[T]) SVD(a dense.Matrix[T], s []float64, u, vh dense.Matrix[T]) int {
	if dense.IsComplex[T]() {
		return svd(&r.complex, a, s, u, vh)
	}
	return svd(&r.real, a, s, u, vh)
}

func svd[W double, T dense.Field](
	ws *workspace[W], input dense.Matrix[T], s []float64, outU, outVh dense.Matrix[T],
) int {
	m, n := input.Rows, input.Cols
	a, scale := load(widened(&ws.a, input), input, false)
	v := dense.Matrix[W]{Data: ws.v.Take(n), Rows: n, Cols: n} // one column serves for all, if none is kept
	if outVh.Data != nil {
		v = widened(&ws.v, outVh)
	}
	vectors := ws.vectors.Take(2*n + m*bidiagonaliseWork)
	work, taus := vectors[:m*bidiagonaliseWork], vectors[m*bidiagonaliseWork:]
	tauU, tauV := taus[:n], taus[n:]
	e := ws.reals.Take(n)

	bidiagonalise(a, v, s, e, tauU, tauV, work) // A = U B Vᴴ

	// Rotations make B diagonal, and are applied to U and V if those are wanted.
	left, right := &ws.rotations[0], &ws.rotations[1]
	left.reset(dense.Matrix[float64]{})
	right.reset(dense.Matrix[float64]{})
	var u dense.Matrix[W]
	if outU.Data != nil {
		u = widened(&ws.u, outU)
		copy(u.Data, a.Data)
		formQ(u, tauU)
		formShiftedQ(v, tauV)
		left.reset(asReal(dense.Packed(u.Data, m, n)))
		right.reset(asReal(v))
	}
	if !implicitQR(s, e, left, right) {
		return 1
	}

	// Sort the values by descending size, and move their signs into V.
	for i := range s {
		most, _ := largest(s[i:])
		s[i], s[i+most] = s[i+most], s[i]
		if outU.Data != nil {
			swap(u.Col(i), u.Col(i+most))
			swap(v.Col(i), v.Col(i+most))
			if s[i] < 0 {
				dense.Scal(-1, v.Col(i))
			}
		}
		s[i] = math.Abs(s[i]) / scale
	}
	convert(outU.Data, u.Data)
	if outVh.Data != nil {
		adjoint(dense.Packed(a.Data, n, n), v)
		convert(outVh.Data, a.Data[:n*n])
	}
	return 0
}
