package lanes

import (
	"fmt"
	"math"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/portable"
)

// Eigenvalues and singular values are found in double precision, as NumPy finds them.

// FitsEigh reports whether Eigh suits a batch. Up to order 32, one lane does the work for a
// real matrix as fast as OpenBLAS. A complex one takes twice the room.
func FitsEigh(d backend.DType, batch, n int) bool {
	n *= partsOf(d)
	return n <= 32 || n <= 64 && batch >= 4
}

// Eigh sets Out, which is w and perhaps the packed V, from In[0], by Householder's
// reduction and the implicit QL iteration (Golub and Van Loan, Matrix Computations,
// section 8.3). It reads the same triangles as Cholesky does.
func Eigh(c *backend.Call) bool {
	a := &c.In[0]
	return FitsEigh(a.DType, a.Shape[0], a.Shape[1]) && eigh(c, nil)
}

// EighInPlace performs backend.OpEigh. It cannot decline, having overwritten its input.
func EighInPlace(c *backend.Call) error {
	results := []backend.View{c.Out[1], c.Out[0]}
	if !c.Vectors {
		results = results[:1]
	}
	var failure dense.FirstFailure
	if !eigh(&backend.Call{In: c.Out[:1], Out: results}, &failure) {
		return fmt.Errorf("%w: eigh was given %w", backend.ErrInvalid, backend.ErrNonFinite)
	}
	return failure.Err()
}

func eigh(c *backend.Call, failure *dense.FirstFailure) bool {
	batch, n := c.In[0].Shape[0], c.In[0].Shape[1]
	tol := c.Tol
	l, kernels := newLayout[float64](batch, partsOf(c.In[0].DType))
	z := l.matrix(n, n)            // starts as A and ends as V
	d, e := l.reals(n), l.reals(n) // the diagonal and the subdiagonal of T
	tau, work, scale := l.matrix(n, 1), l.matrix(n, 1), l.reals(1)
	input, w := l.port(&c.In[0], z, tol == 0), l.port(&c.Out[0], d, false)
	var v *port
	rows := 0 // of V, in vectors
	if len(c.Out) == 2 {
		v, rows = l.port(&c.Out[1], z, false), z.across
	}
	again := func(m alone) bool {
		one := eighAlone[float64]
		if l.parts == 2 {
			one = eighAlone[complex128]
		}
		finite, info := one(m, input, d, z, v != nil)
		if info != 0 && failure != nil {
			failure.Note(&backend.Error{Kind: backend.ErrNoConvergence, Batch: m.index(), Info: info})
			return true
		}
		return finite && info == 0
	}
	return each(l, kernels, 10*n*n+n*n*n/2, func(g *group[float64]) bool {
		if tol == 0 {
			clear(g.space[z.first*g.Lanes : d.first*g.Lanes])
		}
		g.gather(input)
		if tol > 0 && g.Asymmetric(g.start(z), n, tol) != 0 {
			return false
		}
		unreliable := g.Normalise(g.start(z), n*z.across, g.start(scale))
		g.Tridiagonalise(g.start(z), n, g.start(d), g.start(e), g.start(tau), g.start(work)) // A = Q T Qᴴ
		if v != nil {
			g.FormQ(g.start(z), n, g.start(tau)) // Z = Q
		}
		unreliable |= g.Diagonalise(g.start(d), g.start(e), n, g.start(z), rows)
		g.Sort(g.start(d), n, 1, g.start(scale), g.start(z), rows)
		if !redo(g, unreliable, again) {
			return false
		}
		g.scatter(w)
		if v != nil {
			g.scatter(v)
		}
		return true
	})
}

func eighAlone[W double](m alone, input *port, w, v region, vectors bool) (finite bool, info int) {
	a, finite := copyOf[W](input, m.index(), true)
	if !finite {
		return false, 0
	}
	for k := range a.Cols {
		*a.At(k, k) = dense.FromReal[W](dense.Re(*a.At(k, k)))
	}
	values := make([]float64, a.Cols)
	info = new(portable.Routines[W]).Eigh(a, values, vectors)
	m.putReals(w, values)
	putMatrix(m, v, a)
	return true, info
}

// SVD sets Out, which is s and perhaps the packed U and Vh, from In[0], by the
// one-sided Jacobi method (Hestenes, J. SIAM 6, 1958). Rotations V make the columns
// of A V orthogonal. Their lengths are then s, and their directions U.
func SVD(c *backend.Call) bool {
	const sweeps = 30
	batch, m, n := c.In[0].Shape[0], c.In[0].Shape[1], c.In[0].Shape[2]
	vectors := len(c.Out) == 3
	// In the workspace, each column of V lies under that of A, and they are rotated as one.
	rows := m
	if vectors {
		rows = m + n
	}
	l, kernels := newLayout[float64](batch, partsOf(c.In[0].DType))
	tol := 0x1p-52 * math.Sqrt(float64(m*l.parts)) // the cosine below which two columns count as orthogonal
	z, s, scale := l.matrix(rows, n), l.reals(n), l.reals(1)
	v := z.from(m, 0)
	input := l.port(&c.In[0], z, false)
	outputs := l.join(c.Out, s, z, v.transposed())
	again := func(m alone) bool {
		if l.parts == 2 {
			return svdAlone[complex128](m, input, s, z, v.transposed(), vectors)
		}
		return svdAlone[float64](m, input, s, z, v.transposed(), vectors)
	}
	return each(l, kernels, (20+rows)*n*n, func(g *group[float64]) bool {
		clear(g.space[z.first*g.Lanes : s.first*g.Lanes])
		g.gather(input)
		unreliable := g.Normalise(g.start(z), n*z.across, g.start(scale))
		if vectors {
			g.Identity(g.start(v), n, rows)
		}
		unfinished := -1 // every lane
		for sweep := 0; unfinished&^unreliable != 0 && sweep < sweeps; sweep++ {
			unfinished = g.Orthogonalise(g.start(z), m, n, rows, tol)
		}
		unreliable |= unfinished
		unreliable |= g.Lengths(g.start(z), m*l.parts, n, z.across, g.start(s)) // A V = U diag(s)
		g.Sort(g.start(s), n, -1, g.start(scale), g.start(z), z.across)
		g.conjugate(v, rows-m, n)
		if !redo(g, unreliable, again) {
			return false
		}
		for i := range outputs {
			g.scatter(&outputs[i])
		}
		return true
	})
}

func svdAlone[W double](m alone, input *port, s, u, vh region, vectors bool) bool {
	a, finite := copyOf[W](input, m.index(), false)
	var left, right dense.Matrix[W]
	if vectors {
		left, right = newMatrix[W](a.Rows, a.Cols), newMatrix[W](a.Cols, a.Cols)
	}
	values := make([]float64, a.Cols)
	if !finite || new(portable.Routines[W]).SVD(a, values, left, right) != 0 {
		return false
	}
	m.putReals(s, values)
	putMatrix(m, u, left)
	putMatrix(m, vh, right)
	return true
}
