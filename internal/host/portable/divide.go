package portable

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// Cuppen's divide and conquer method finds the eigenvectors of a tridiagonal matrix mostly by matrix
// products (Golub and Van Loan, Matrix Computations, section 8.4.4). The matrix is two halves plus
// one of rank 1. Given the halves' eigenvectors Q, that leaves the problem of D + ρ z zᵀ.

// undivided is the order up to which the QL iteration is the faster.
const undivided = 40

// worthDividing reports whether to divide (d, e). The QL iteration keeps the digits of a graded
// matrix's small eigenvalues, which division would lose.
func worthDividing(d, e []float64) bool {
	const smallest, steepest = 100, 1e-7
	if len(d) < smallest {
		return false
	}
	// The grading shows in the sizes of stretches of rows. A stretch of rounding errors is no grade.
	least, most := math.Inf(1), 0.0
	for i := 0; i+8 <= len(d); i += 4 {
		size := dense.Norm(d[i:i+8]) + dense.Norm(e[i:i+8])
		least, most = min(least, size), max(most, size)
	}
	return least >= steepest*most && most > 0
}

// division is a tridiagonal problem, or a part of one. The matrices are square.
type division struct {
	d, e []float64
	z    dense.Matrix[float64] // the eigenvectors
	q, u dense.Matrix[float64] // workspace
}

// divideAndConquer sets d to the eigenvalues, in any order, and z to their vectors. It reports whether it converged.
func divideAndConquer(p division) bool {
	_, largestD := largest(p.d)
	_, largestE := largest(p.e)
	scale := math.Ldexp(1, -math.Ilogb(max(largestD, largestE)))
	dense.Scal(scale, p.d)
	dense.Scal(scale, p.e)
	clear(p.z.Data)
	ok := p.solve()
	dense.Scal(1/scale, p.d)
	return ok
}

func (p division) part(lo, hi int) division {
	block := func(a dense.Matrix[float64]) dense.Matrix[float64] { return a.Block(lo, lo, hi-lo, hi-lo) }
	return division{p.d[lo:hi], p.e[lo:hi], block(p.z), block(p.q), block(p.u)}
}

func (p division) solve() bool {
	n := len(p.d)
	if n <= undivided {
		var turns rotations
		identity(p.z)
		turns.reset(p.z)
		p.e[n-1] = 0
		return implicitQL(p.d, p.e, &turns) == 0
	}
	half := n / 2
	link := p.e[half-1]
	p.d[half-1] -= math.Abs(link)
	p.d[half] -= math.Abs(link)
	var failed atomic.Bool
	halves := [2]division{p.part(0, half), p.part(half, n)}
	inParts(2, 30*n*n, func(k int) {
		if !halves[k].solve() {
			failed.Store(true)
		}
	})
	return !failed.Load() && p.merge(half, link)
}

// pole is an eigenpair of one of the halves.
type pole struct {
	value, weight float64 // its elements of D and z
	column        int
	rows          extent
}

// extent says which rows of a column are not zero. The products leave out the others.
type extent uint8

const (
	upperRows extent = iota
	allRows
	lowerRows
)

// deflate sorts the poles into those that stay, and those that are eigenpairs of the whole already:
// their weight is negligible, or a rotation can give it to a pole of nearly the same value.
func (p division) deflate(poles []pole, rho float64) (kept, done []pole) {
	slices.SortFunc(poles, func(a, b pole) int { return cmp.Compare(a.value, b.value) })
	tolerance := 2 * eps * max(math.Abs(poles[0].value), math.Abs(poles[len(poles)-1].value), rho, 0x1p-100)
	for _, next := range poles {
		if rho*math.Abs(next.weight) <= tolerance {
			done = append(done, next)
			continue
		}
		if len(kept) > 0 {
			last := kept[len(kept)-1]
			c, s, length := givens(next.weight, -last.weight)
			if math.Abs((next.value-last.value)*c*s) <= tolerance {
				turnStrip(nil, p.z, chain{last.column, next.column - last.column, 1}, []float64{c, s})
				moved := (next.value - last.value) * s * s
				last.value, next.value, next.weight = last.value+moved, next.value-moved, length
				if last.rows != next.rows {
					next.rows = allRows
				}
				kept, done = kept[:len(kept)-1], append(done, last)
			}
		}
		kept = append(kept, next)
	}
	return kept, done
}

func (p division) merge(half int, link float64) bool {
	n, rho := len(p.d), 2*math.Abs(link)
	poles := make([]pole, n)
	for j := range poles {
		poles[j] = pole{p.d[j], *p.z.At(half-1, j) / math.Sqrt2, j, upperRows}
		if j >= half {
			poles[j].weight, poles[j].rows = math.Copysign(1, link)**p.z.At(half, j)/math.Sqrt2, lowerRows
		}
	}
	kept, done := p.deflate(poles, rho)
	k := len(kept)

	// The kept columns are grouped by their extents, and the rows of U with them.
	var ends [lowerRows + 1]int
	places, place := make([]int, k), 0
	for rows := range lowerRows + 1 {
		for j, pole := range kept {
			if pole.rows == rows {
				copy(p.q.Col(place), p.z.Col(pole.column))
				places[j] = place
				place++
			}
		}
		ends[rows] = place
	}
	for j, pole := range done {
		copy(p.q.Col(k+j), p.z.Col(pole.column))
	}
	for j, pole := range done {
		p.d[k+j] = pole.value
		copy(p.z.Col(k+j), p.q.Col(k+j))
	}
	if k == 0 {
		return true
	}
	u := p.u.Block(0, 0, k, k)
	if !newSecular(kept, rho).solve(p.d[:k], u, places) {
		return false
	}
	product := func(top, bottom, first, end int) { // Z = Q U
		q, to := p.q.Block(top, first, bottom-top, end-first), p.z.Block(top, 0, bottom-top, k)
		gemm(1, q.Factor(), u.Block(first, 0, end-first, k).Factor(), 0, to)
	}
	product(0, half, 0, ends[allRows])
	product(half, n, ends[upperRows], k)
	return true
}
