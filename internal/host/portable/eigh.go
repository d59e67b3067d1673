package portable

import (
	"math"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// Eigh implements dense.Routines: Householder's reduction to a real tridiagonal
// matrix, then the implicit QL iteration or division (Golub and Van Loan, Matrix Computations,
// section 8.3).
func (r *Routines[T]) Eigh(a dense.Matrix[T], w []float64, vectors bool) int {
	if dense.IsComplex[T]() {
		return eigh(&r.complex, a, w, vectors)
	}
	return eigh(&r.real, a, w, vectors)
}

func eigh[W double, T dense.Field](ws *workspace[W], input dense.Matrix[T], w []float64, vectors bool) int {
	n := input.Cols
	a, scale := load(widened(&ws.a, input), input, true)
	e := ws.reals.Take(n)
	tau := tridiagonalise(a, w, e, &ws.vectors) // A = Q T Qᴴ
	if vectors && worthDividing(w, e) {
		return eighByDivision(ws, input, a, w, e, tau, scale)
	}
	z := &ws.rotations[0]
	z.reset(dense.Matrix[float64]{})
	if vectors {
		formShiftedQ(a, tau)
		z.reset(asReal(a))
	}
	// T = Z diag(w) Zᵀ, and Q becomes V = Q Z.
	if info := implicitQL(w, e, z); info != 0 {
		return info
	}
	finishEigh(input, w, scale, a, vectors)
	return 0
}

// eighByDivision finishes the work of eigh, from the reflectors in a and the tridiagonal (d, e).
func eighByDivision[W double, T dense.Field](
	ws *workspace[W], out dense.Matrix[T], a dense.Matrix[W], d, e []float64, tau []W, scale float64,
) int {
	n := a.Cols
	// V takes the place of the workspace q, and of u too if it is complex.
	squares := ws.spare.Take(3 * n * n)
	z, q, u := dense.Packed(squares, n, n), dense.Packed(squares[n*n:], n, n), dense.Packed(squares[2*n*n:], n, n)
	if !divideAndConquer(division{d, e, z, q, u}) {
		return 1
	}
	v := dense.Packed(backend.Slice[W](squares[n*n:]), n, n)
	convert(v.Data, z.Data)
	applyShiftedQ(a, tau, v) // V = Q Z
	finishEigh(out, d, scale, v, true)
	return 0
}

// finishEigh sorts and unscales the eigenvalues, and stores the vectors in out.
func finishEigh[W double, T dense.Field](
	out dense.Matrix[T], w []float64, scale float64, v dense.Matrix[W], vectors bool,
) {
	for i := range w {
		least := i
		for j := i + 1; j < len(w); j++ {
			if w[j] < w[least] {
				least = j
			}
		}
		w[i], w[least] = w[least], w[i]
		w[i] /= scale
		if vectors {
			swap(v.Col(i), v.Col(least))
			convert(out.Col(i), v.Col(i))
		}
	}
}

// asReal sees a packed complex matrix as a real one with twice the rows, on
// which a real rotation of columns has the same effect.
func asReal[W double](a dense.Matrix[W]) dense.Matrix[float64] {
	data := backend.Slice[float64](a.Data)
	return dense.Packed(data, len(data)/a.Cols, a.Cols)
}

// implicitQL diagonalises the tridiagonal (d, e) with Wilkinson's shift (Martin and
// Wilkinson, Numer. Math. 12, 1968), rotating the columns of z if it has any. gonum's
// Dsteqr would rotate across memory, several times slower.
func implicitQL(d, e []float64, z *rotations) int {
	const strictSweeps, maxSweeps = 20, 80 // for each eigenvalue
	n := len(d)
	norm := 0.0
	for i := range d {
		norm = max(norm, math.Abs(d[i])+math.Abs(e[i]))
	}
	for l := range n {
		for sweep := 0; ; sweep++ {
			// Comparing e with its neighbours keeps the digits of small eigenvalues.
			// Comparing it with the norm, after many sweeps, makes sure that the loop ends.
			floor := 0x1p-500 * norm
			if sweep > strictSweeps {
				floor = eps * norm
			}
			// The block [l, m] ends at the first e[m] that is within eps/2 · √|d[m] d[m+1]|.
			m := l
			for m < n-1 && math.Abs(e[m]) > floor+eps/2*math.Sqrt(math.Abs(d[m]*d[m+1])) {
				m++
			}
			e[m] = 0
			if m == l {
				break
			}
			if sweep == maxSweeps {
				return l + 1
			}
			z.begin(m, -1)
			sweepQL(d[l:m+1], e[l:m+1], z)
		}
	}
	z.flush()
	return 0
}

// sweepQL is one implicit QL step on a block with no zero in e. Its first rotation
// makes a bulge, an element outside the three diagonals, which the others move up
// and out of the block.
func sweepQL(d, e []float64, z *rotations) {
	last := len(d) - 1
	// The shift is the eigenvalue of the first 2×2 that is nearer d[0].
	half := (d[1] - d[0]) / (2 * e[0])
	shift := d[0] - e[0]/(half+math.Copysign(hypot(half, 1), half))
	c, s := 1.0, 1.0
	moved := 0.0 // what the last rotation moved from one diagonal element to the next
	lead := d[last] - shift
	for i := last - 1; i >= 0; i-- {
		bulge, off := s*e[i], c*e[i]
		c, s, e[i+1] = givens(lead, bulge) // turns (lead, bulge) into (e[i+1], 0)
		below := d[i+1] - moved
		t := (d[i]-below)*s + 2*c*off
		moved = s * t
		d[i+1] = below + moved
		lead = c*t - off
		z.add(c, s)
	}
	d[0] -= moved
	e[0] = lead
	e[last] = 0
}

// hypot is math.Hypot, without its division where squares are safe.
func hypot(x, y float64) float64 {
	if sum := x*x + y*y; sum > 0x1p-900 && sum < 0x1p900 {
		return math.Sqrt(sum)
	}
	return math.Hypot(x, y)
}

// givens returns the unit vector (c, s) along (x, y), and the length r.
func givens(x, y float64) (c, s, r float64) {
	r = hypot(x, y)
	switch {
	case r == 0:
		return 1, 0, 0
	case r < 0x1p-900:
		c, s, _ = givens(x*0x1p600, y*0x1p600)
		return c, s, r
	}
	return x / r, y / r, r
}
