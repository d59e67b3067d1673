package lanes

import (
	"math"
	"math/cmplx"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/portable"
)

const (
	eps = 0x1p-52
	// largestEigNorm and its inverse bound the matrices that need no scaling.
	largestEigNorm = 0x1p100
	// leastGap is the distance, as a share of the norm, below which two eigenvalues count as repeated.
	leastGap = 0x1p-24
)

// eigenproblem is the layout of Eig.
type eigenproblem struct {
	n       int
	input   *port
	t, w, v region // T is the Schur form, and w its diagonal
	vectors bool
}

// Eig performs backend.OpSmallEig, by the complex QR iteration in double precision. That serves real
// matrices too, whose results it then makes exactly real or conjugate. A matrix that needs
// balancing, or has a repeated eigenvalue, is computed alone. It declines one of an extreme size.
func Eig(c *backend.Call) bool {
	batch, n := c.In[0].Shape[0], c.In[0].Shape[1]
	e := eigenproblem{n: n, vectors: len(c.Out) == 2}
	// In the workspace, each column of Z lies under that of T, and they are rotated as one.
	rows := n
	if e.vectors {
		rows = 2 * n
	}
	l, kernels := newLayout[float64](batch, 2)
	e.t, e.v = l.matrix(rows, n), l.matrix(n, n)
	e.w = region{e.t.first, e.t.down + e.t.across, 0}
	work, norm := l.matrix(n, 1), l.reals(1)
	e.input = l.port(&c.In[0], e.t, false)
	outputs := l.join(c.Out, e.w, e.v)
	again := e.alone
	return each(l, kernels, 4*rows*n*n, func(g *group[float64]) bool {
		clear(g.space[e.t.first*g.Lanes : e.v.first*g.Lanes])
		g.gather(e.input)
		g.Norm1(g.start(e.t), rows, n, g.start(norm))
		unreliable := g.Imbalanced(g.start(e.t), n, rows)
		if e.vectors {
			g.Identity(g.start(e.t.from(n, 0)), n, rows)
		}
		unreliable |= g.Schur(g.start(e.t), n, rows) // A = Z T Zᴴ
		if e.vectors {
			g.Eigenvectors(g.start(e.t), n, g.start(e.v), g.start(work))
		}
		for lane, size := range g.vector(norm.first) {
			moderate := size >= 1/largestEigNorm && size <= largestEigNorm
			if !moderate || !e.finish(alone{g, lane}, size) {
				unreliable |= 1 << lane
			}
		}
		if !redo(g, unreliable, again) {
			return false
		}
		for i := range outputs {
			g.scatter(&outputs[i])
		}
		return true
	})
}

func distance(z, w complex128) float64 { return math.Abs(real(z)-real(w)) + math.Abs(imag(z)-imag(w)) }

// finish reports whether a lane's eigenvalues are well apart, and for a real matrix whether they pair up.
// Each pair then comes together, with the positive imaginary part first.
func (e *eigenproblem) finish(m alone, norm float64) bool {
	var room [backend.MaxSmallEig]complex128
	values := room[:e.n]
	for k := range values {
		values[k] = m.get(e.w.at(k, 0))
		for _, earlier := range values[:k] {
			if !(distance(earlier, values[k]) > leastGap*norm) {
				return false
			}
		}
	}
	if e.input.parts == 2 {
		return true
	}
	// An eigenvalue that misses its mirror image by more than this is sensitive, and must not be moved.
	tolerance := 4 * float64(e.n) * eps * norm
	for k := 0; k < e.n; k++ {
		partner := k
		for partner < e.n && distance(values[partner], cmplx.Conj(values[k])) > tolerance {
			partner++
		}
		switch partner {
		case e.n:
			return false
		case k:
			if !e.makeReal(m, k) {
				return false
			}
		default:
			e.makePair(m, k, partner)
			values[partner] = values[k+1]
			k++
		}
	}
	return true
}

// makeReal drops the imaginary parts of an eigenvalue and its vector, which hardly changes the real
// part of A v - λ v. It reports whether the norm of v is still 1.
func (e *eigenproblem) makeReal(m alone, k int) bool {
	*m.number(e.w.at(k, 0) + 1) = 0
	dropped := 0.0
	for i := 0; i < e.n && e.vectors; i++ {
		imaginary := m.number(e.v.at(i, k) + 1)
		dropped += *imaginary * *imaginary
		*imaginary = 0
	}
	return dropped < eps
}

// makePair puts eigenvalue k and its conjugate at places k and k+1, with their vectors. What was at k+1
// takes the partner's place.
func (e *eigenproblem) makePair(m alone, k, partner int) {
	negative := imag(m.get(e.w.at(k, 0))) < 0
	arrange := func(first, step int) {
		z := m.get(first + k*step)
		mirror := complex(real(z), 0-imag(z))
		if negative {
			z, mirror = mirror, z
		}
		m.put(first+partner*step, m.get(first+(k+1)*step))
		m.put(first+k*step, z)
		m.put(first+(k+1)*step, mirror)
	}
	arrange(e.w.first, e.w.down)
	for i := 0; i < e.n && e.vectors; i++ {
		arrange(e.v.at(i, 0), e.v.across)
	}
}

// alone balances the matrix, which can spoil its vectors. So it checks them as package factor does.
func (e *eigenproblem) alone(m alone) bool {
	a, finite := copyOf[complex128](e.input, m.index(), false)
	norm := dense.Norm(a.Data)
	if !finite || norm > largestEigNorm || norm != 0 && norm < 1/largestEigNorm {
		return false
	}
	w := newMatrix[complex128](e.n, 1)
	var v dense.Matrix[complex128]
	if e.vectors {
		v = newMatrix[complex128](e.n, e.n)
	}
	solve := eigAlone[float64]
	if e.input.parts == 2 {
		solve = eigAlone[complex128]
	}
	if info := solve(e.input, m.index(), w.Data, v); info != 0 {
		return false
	}
	tolerance := 8 * float64(e.n) * eps
	var failed []int
	residual := make([]complex128, e.n)
	for k := range v.Cols {
		clear(residual)
		dense.Axpy(-w.Data[k], v.Col(k), residual)
		for j, x := range v.Col(k) {
			dense.Axpy(x, a.Col(j), residual) // A v - λ v
		}
		if !(dense.Norm(residual) <= tolerance*norm) {
			failed = append(failed, k)
		}
	}
	if failed != nil && !(portable.RefineVectors(a, w.Data, v, failed) <= 10*tolerance) {
		return false
	}
	putMatrix(m, e.w, w)
	putMatrix(m, e.v, v)
	return true
}

func eigAlone[W double](input *port, matrix int, w []complex128, v dense.Matrix[complex128]) (info int) {
	a, _ := copyOf[W](input, matrix, false)
	return new(portable.Routines[W]).Eig(a, w, v, dense.Matrix[complex128]{})
}
