package portable

import (
	"math"

	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// twoSided is the state of bidiagonalise. Step k clears column k by I − τ u uᴴ from the left, and then row k by
// I − σ v vᴴ from the right. The latter subtracts w vᴴ, where w = σ A v. That waits for the next step, and A v is
// summed from the row before it is scaled to be v. So a step reads the matrix only once.
type twoSided[W double] struct {
	a       dense.Matrix[W]
	k       int
	tau     W   // conjugated
	w, v    []W // of the step before
	row     []W // what will be v, indexed by a's columns
	waiting bool
}

// bidiagonaliseWork is the number of columns of workspace.
const bidiagonaliseWork = 1 + passParts

// bidiagonalise reduces a to the diagonal d and the superdiagonal e. It leaves the left reflectors
// in a, and the right ones in the columns of v, which may all be one.
func bidiagonalise[W double](a, v dense.Matrix[W], d, e []float64, tauU, tauV, work []W) {
	m, n := a.Rows, a.Cols
	sums := dense.Packed(work, m, passParts) // each is aligned as the columns of its part are
	s := twoSided[W]{a: a, w: work[m*passParts:][:m]}
	for k := range n {
		s.k = k
		s.catchUp(k)
		tauU[k] = reflector(a.Col(k)[k:])
		d[k] = dense.Re(*a.At(k, k))
		if k == n-1 {
			break
		}
		s.tau, s.row = dense.Conj(tauU[k]), v.Col(k)
		product := s.pass(sums)
		row, rest := s.row[k+1:], a.Block(k+1, k+1, m-k-1, n-k-1)
		tauV[k] = reflector(row)
		e[k] = dense.Re(row[0])
		// If the row is tiny, its products may have underflowed.
		if s.waiting = tauV[k] != 0 && math.Abs(e[k]) > 0x1p-100; !s.waiting {
			reflectRight(tauV[k], row, rest, s.w)
			continue
		}
		// v = (1, −row/(βσ)), so w = σ a₁ − Σ rowⱼ aⱼ / β.
		w := s.w[k+1:]
		clear(w)
		dense.Axpy(tauV[k], rest.Col(0), w)
		dense.Axpy(-1/row[0], product, w)
		s.v = s.row
	}
}

// catchUp gives column j the last step's reflector from the right.
func (s *twoSided[W]) catchUp(j int) {
	if !s.waiting {
		return
	}
	factor := W(1)
	if j > s.k {
		factor = dense.Conj(s.v[j])
	}
	dense.Axpy(-factor, s.w[s.k:], s.a.Col(j)[s.k:])
}

// begin brings column j up to date, and returns the dot product of its tail with u's.
func (s *twoSided[W]) begin(j int) W {
	if j >= s.a.Cols {
		return 0
	}
	s.catchUp(j)
	return dense.Dotc(s.a.Col(s.k)[s.k+1:], s.a.Col(j)[s.k+1:])
}

// columns reflects every step-th column from the left, and sums them as multiples of the row's elements.
func (s *twoSided[W]) columns(first, step int, sum []W) {
	k := s.k
	u := s.a.Col(k)[k+1:]
	kernels := simd.For[W]()
	overlap := simd.Complete && kernels != nil && s.waiting &&
		len(u) >= dense.Long && len(u) <= dense.DotLeaf*kernels.Lanes
	clear(sum)
	dot := s.begin(first)
	for j := first; j < s.a.Cols; j += step {
		head, tail := *s.a.At(k, j), s.a.Col(j)[k+1:]
		share := s.tau * (head + dot)
		s.row[j] = dense.Conj(head - share)
		next, isSummed := j+step, j > k+1
		if overlap && isSummed && next < s.a.Cols {
			following := s.a.Col(next)
			following[k] -= s.v[next] * s.w[k]
			lead := leadFrom(k+1+j*s.a.Ld, kernels.Lanes)
			dot = kernels.BidiagonalColumns(len(u), lead, &tail[0], &following[k+1], &u[0], &s.w[k+1], &sum[0],
				share, s.v[next], s.row[j])
			continue
		}
		dense.Axpy(-share, u, tail)
		if isSummed {
			dense.Axpy(s.row[j], tail, sum)
		}
		dot = s.begin(next)
	}
}

// pass does all the columns after k, and returns their sum.
func (s *twoSided[W]) pass(sums dense.Matrix[W]) []W {
	first, count := s.k+1, s.a.Cols-s.k-1
	total, cost := sums.Col(0)[first:], count*(s.a.Rows-first)/passParts
	if dense.Serial(passParts, cost) {
		s.columns(first, 1, total)
		return total
	}
	shared, all := *s, sums // the closure takes copies, so that these stay on the stack in a small call
	dense.Parallel(passParts, cost, func(lo, hi int) {
		for part := lo; part < hi; part++ {
			shared.columns(firstOfPart(part, first), passParts, all.Col(part)[first:])
		}
	})
	for part := 1; part < passParts; part++ {
		dense.Axpy(1, sums.Col(part)[first:], total)
	}
	return total
}
