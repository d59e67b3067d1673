package portable

import (
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// A long pass deals the columns out among this many parts. The number is fixed so that the digits do
// not depend on the cores. It is also the elements in a cache line, so a part's columns are all aligned alike.
const passParts = 8

// firstOfPart returns a part's first column from top on.
func firstOfPart(part, top int) int { return part + ceil(top-part, passParts)*passParts }

// leadFrom counts the elements from a place in a matrix to the start of the next vector.
// The place stands for the address, on which the digits must not depend.
func leadFrom(place, lanes int) int { return lanes - place&(lanes-1) }

// reduction is the state of tridiagonalise. Each step's update of the matrix, by
// -v*pᴴ - p*vᴴ, waits for the next step's product a*x, so that one pass does both.
type reduction[W double] struct {
	a       dense.Matrix[W]
	v, p, x []W // indexed by a's rows
}

// tridiagonalise reduces the lower triangle of a to diagonal d and subdiagonal e. Step k
// applies a reflector H = I - τxxᴴ on both sides, as HᴴAH = A - xpᴴ - pxᴴ, and leaves x
// in column k (Golub and Van Loan, Matrix Computations, section 8.3.1). It returns the τ, which lie in scratch.
func tridiagonalise[W double](a dense.Matrix[W], d, e []float64, scratch *dense.Scratch[W]) (tau []W) {
	n := a.Cols
	work := dense.Packed(scratch.Take(n*(passParts+3)), n, passParts+3)
	sums := work.Block(0, 0, n, passParts) // each is aligned as the columns of its part are
	v, p, tau := work.Col(passParts), work.Col(passParts+1), work.Col(passParts+2)
	clear(v)
	clear(p)
	r := reduction[W]{a: a, v: v, p: p, x: v}
	y := sums.Col(0)
	for k := range n {
		r.column(k, y) // for its update alone
		d[k] = dense.Re(*a.At(k, k))
		e[k] = 0
		if k == n-1 {
			break
		}
		r.x = a.Col(k)
		x := r.x[k+1:]
		tau[k] = reflector(x)
		e[k] = dense.Re(x[0])
		x[0] = 1
		r.pass(k+1, sums) // y = A x
		p := r.p[k+1:]
		copy(p, y[k+1:])
		dense.Scal(tau[k], p)                        // p = τ A x
		dense.Axpy(-tau[k]*dense.Dotc(p, x)/2, x, p) // p -= ½ τ (pᴴx) x
		r.v = r.x
	}
	return tau
}

// pass updates the columns from top on, and leaves a*x in the first column of sums.
func (r *reduction[W]) pass(top int, sums dense.Matrix[W]) {
	n := r.a.Cols
	y := sums.Col(0)[top:]
	area := (n - top) * (n - top) / 2
	if dense.Serial(passParts, area/passParts/2) {
		clear(y)
		for j := top; j < n; j++ {
			r.column(j, sums.Col(0))
		}
		return
	}
	shared, all := *r, sums // the closure takes copies, so that these stay on the stack in a small call
	dense.Parallel(passParts, area/passParts/2, func(lo, hi int) {
		for part := lo; part < hi; part++ {
			clear(all.Col(part)[top:])
			for j := firstOfPart(part, top); j < n; j += passParts {
				shared.column(j, all.Col(part))
			}
		}
	})
	for part := 1; part < passParts; part++ {
		dense.Axpy(1, sums.Col(part)[top:], y)
	}
}

// column updates column j, and adds its share of a*x to y.
func (r *reduction[W]) column(j int, y []W) {
	col := r.a.Col(j)
	v, p, x := r.v[:len(col)], r.p[:len(col)], r.x[:len(col)]
	vj, pj, xj := dense.Conj(v[j]), dense.Conj(p[j]), x[j]
	col[j] -= v[j]*pj + p[j]*vj
	y[j] += col[j] * xj
	if k := simd.For[W](); k != nil && len(col)-(j+1) >= dense.Long {
		i := j + 1
		lead := leadFrom(i+j*r.a.Ld, k.Lanes)
		y[j] += k.SymmetricColumn(len(col)-i, lead, &col[i], &v[i], &p[i], &x[i], &y[i], vj, pj, xj)
		return
	}
	for i := j + 1; i < len(col); i++ {
		col[i] -= v[i]*pj + p[i]*vj
		y[i] += col[i] * xj
	}
	y[j] += dense.Dotc(col[j+1:], x[j+1:])
}
