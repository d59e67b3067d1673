package lanes

import (
	"math"
	"sync"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// moderateNorms bounds the matrices whose elimination is safe from overflow and underflow.
// The norm of a complex matrix needs the squares of its elements too.
func moderateNorms(d backend.DType) (floor, ceiling float64) {
	exponent := 900
	if d.Real() == backend.Float32 {
		exponent = 80
	}
	exponent /= partsOf(d)
	return math.Ldexp(1, -exponent), math.Ldexp(1, exponent)
}

func isSingle(c *backend.Call) bool { return c.Out[0].DType.Real() == backend.Float32 }

// Solve performs backend.OpSolve, or with no B, backend.OpInv. It declines a matrix
// of an extreme size. Like the other functions in this file, it works in the given precision.
func Solve(c *backend.Call) error {
	if isSingle(c) {
		return solve[float32](c)
	}
	return solve[float64](c)
}

// illConditioned gathers the matrices whose condition number exceeds 1/eps.
type illConditioned struct {
	sync.Mutex
	report *backend.Error
}

func (ill *illConditioned) add(index int, condition float64) {
	ill.Lock()
	defer ill.Unlock()
	if ill.report == nil {
		ill.report = &backend.Error{Kind: backend.ErrIllConditioned, Batch: math.MaxInt}
	}
	ill.report.Info++
	if index < ill.report.Batch {
		ill.report.Batch, ill.report.Condition = index, condition
	}
}

// leastBounded is the order from which a bound costs much less than the inverse.
const leastBounded = 4

// boundSlack is at least ‖L⁻¹‖₁, since no multiplier exceeds √2, with a margin for rounding.
func boundSlack(n int) float64 {
	slack := 16.0
	for range n - 1 {
		slack *= 1 + math.Sqrt2
	}
	return slack
}

func solve[R dense.Real](c *backend.Call) error {
	d, batch, n := c.In[0].DType, c.In[0].Shape[0], c.In[0].Shape[1]
	r := 0 // the columns of B
	if len(c.In) == 2 {
		r = c.In[1].Shape[2]
	}
	// Gaussian elimination turns [A B I] into [U A⁻¹B A⁻¹]. The inverse gives the condition
	// number. With no B, the result is that inverse.
	cols := 2*n + r
	l, kernels := newLayout[R](batch, partsOf(d))
	a, sides, inverse := l.matrix(n, n), l.matrix(n, r), l.matrix(n, n)
	sign, normOfA, normOfX, normOfInverse := l.matrix(1, 1), l.reals(1), l.reals(1), l.reals(1)
	inputs, x := l.join(c.In, a, sides), l.port(&c.Out[0], sides, false)
	limit := 1 / d.Eps()
	floor, ceiling := moderateNorms(d)
	var ill illConditioned
	// Most systems are so far from singular that a rough bound on ‖A⁻¹‖₁ shows it, and need no inverse.
	tryBound := r > 0 && n >= leastBounded && kernels.InverseBound != nil
	slack := boundSlack(n)
	// run solves the group's systems. With roughly set, it reports whether the bound was enough for each.
	run := func(g *group[R], roughly bool) bool {
		for i := range inputs {
			g.gather(&inputs[i])
		}
		width := n + r
		if !roughly {
			width = cols
			g.Identity(g.start(inverse), n, n)
		}
		g.Norm1(g.start(a), n, n, g.start(normOfA))
		g.Eliminate(g.start(a), n, width, g.start(sign))
		g.BackSubstitute(g.start(a), n, width)
		if roughly {
			g.InverseBound(g.start(a), n, g.start(inverse), g.start(normOfInverse))
		} else {
			g.Norm1(g.start(inverse), n, n, g.start(normOfInverse))
		}
		g.Norm1(g.start(sides), n, r, g.start(normOfX))
		g.scatter(x)
		ofInverse, ofX := g.vector(normOfInverse.first), g.vector(normOfX.first)
		for lane, ofA := range g.vector(normOfA.first) {
			// ‖A‖₁ ‖A⁻¹‖₁, or NaN if X is not finite.
			condition := float64(ofA*ofInverse[lane] + 0*ofX[lane])
			extreme := float64(ofA) < floor || float64(ofA) > ceiling || math.IsNaN(condition)
			if extreme || roughly && condition*slack > limit {
				return false
			}
			if condition > limit {
				ill.add(g.first+lane, condition)
			}
		}
		return true
	}
	done := each(l, kernels, 20+n*n*cols/4, func(g *group[R]) bool { return tryBound && run(g, true) || run(g, false) })
	switch {
	case !done:
		return backend.ErrUnsupported
	case ill.report != nil:
		return ill.report
	}
	return nil
}

// Det sets Out[0] [batch] to the determinants of In[0]. It declines if a pivot is
// of an extreme size, or a product of pivots overflows or underflows.
func Det(c *backend.Call) bool {
	if isSingle(c) {
		return det[float32](c)
	}
	return det[float64](c)
}

func det[R dense.Real](c *backend.Call) bool {
	batch, n := c.In[0].Shape[0], c.In[0].Shape[1]
	l, kernels := newLayout[R](batch, partsOf(c.In[0].DType))
	a, product, norm := l.matrix(n, n), l.matrix(1, 1), l.reals(1)
	input, output := l.port(&c.In[0], a, false), l.port(&c.Out[0], product, false)
	return each(l, kernels, 20+n*n*n/4, func(g *group[R]) bool {
		g.gather(input)
		g.Norm1(g.start(a), n, n, g.start(norm))
		var zeroIfFinite R
		for _, x := range g.vector(norm.first) {
			zeroIfFinite += 0 * x
		}
		g.Eliminate(g.start(a), n, n, g.start(product))              // P A = L U, and product = det P
		unreliable := g.Determinant(g.start(a), n, g.start(product)) // det A = det P · ∏ U[k,k]
		g.scatter(output)
		return unreliable == 0 && zeroIfFinite == 0
	})
}

// Cholesky sets Out[0] to the lower factors of In[0]. If Tol is positive it reads
// both triangles, and declines unless they agree as for backend.OpScreen.
func Cholesky(c *backend.Call) bool {
	if isSingle(c) {
		return cholesky[float32](c)
	}
	return cholesky[float64](c)
}

func cholesky[R dense.Real](c *backend.Call) bool {
	batch, n := c.In[0].Shape[0], c.In[0].Shape[1]
	tol := R(c.Tol)
	l, kernels := newLayout[R](batch, partsOf(c.In[0].DType))
	a := l.matrix(n, n)
	input, output := l.port(&c.In[0], a, false), l.port(&c.Out[0], a, false)
	return each(l, kernels, 20+n*n*n/4, func(g *group[R]) bool {
		g.gather(input)
		if tol > 0 && g.Asymmetric(g.start(a), n, tol) != 0 {
			return false
		}
		if unreliable := g.Cholesky(g.start(a), n); unreliable != 0 {
			return false
		}
		g.scatter(output)
		return true
	})
}
