package portable

import (
	"math"
	"math/cmplx"

	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// reflector finds H = I - tau*v*vᴴ, with v[0] = 1, such that Hᴴx is a real
// multiple of the first axis. It leaves that multiple in x[0] and v[1:] in x[1:].
// This is Householder's reflector, with the conventions of LAPACK's xLARFG.
func reflector[T dense.Field](x []T) (tau T) {
	alpha := dense.Widen(x[0])
	rest := dense.Norm(x[1:])
	if rest == 0 && imag(alpha) == 0 {
		return 0
	}
	norm := math.Hypot(cmplx.Abs(alpha), rest)
	if norm < 0x1p-100 {
		// Near underflow the quotients below would lose H's orthogonality.
		dense.Scal(0x1p100, x)
		tau = reflector(x)
		x[0] *= 0x1p-100
		return tau
	}
	beta := -math.Copysign(norm, real(alpha)) // β = ∓‖x‖, so that α - β does not cancel
	ratio := complex(real(alpha)/beta, imag(alpha)/beta)
	tau = dense.Narrow[T](1 - ratio) // τ = (β - α)/β
	x[0] = dense.FromReal[T](beta)
	// v = x/(α - β) = -x/(βτ). Near overflow, the two divisions are done separately.
	if norm > 0x1p100 {
		for i := 1; i < len(x); i++ {
			x[i] = -x[i] / x[0] / tau
		}
		return tau
	}
	dense.Scal(-1/(x[0]*tau), x[1:])
	return tau
}

// reflectLeft sets c = (I - tau*v*vᴴ)*c, taking v[0] to be 1.
func reflectLeft[T dense.Field](tau T, v []T, c dense.Matrix[T]) {
	switch {
	case tau == 0:
	case dense.Serial(c.Cols, c.Rows):
		reflectColumns(tau, v, c)
	default:
		c := c // the closure takes a copy, so that c stays on the stack in a small call
		dense.Parallel(c.Cols, c.Rows, func(lo, hi int) { reflectColumns(tau, v, c.Block(0, lo, c.Rows, hi-lo)) })
	}
}

func reflectColumns[T dense.Field](tau T, v []T, c dense.Matrix[T]) {
	for j := range c.Cols {
		col := c.Col(j)
		s := tau * (col[0] + dense.Dotc(v[1:], col[1:])) // s = τ vᴴc
		col[0] -= s
		dense.Axpy(-s, v[1:], col[1:]) // c -= s v
	}
}

// reflectRight sets c = c*(I - tau*v*vᴴ), taking v[0] to be 1.
func reflectRight[T dense.Field](tau T, v []T, c dense.Matrix[T], work []T) {
	if tau == 0 {
		return
	}
	work = work[:c.Rows]
	copy(work, c.Col(0))
	for j := 1; j < c.Cols; j++ {
		dense.Axpy(v[j], c.Col(j), work) // w = C v
	}
	dense.Axpy(-tau, work, c.Col(0))
	for j := 1; j < c.Cols; j++ {
		dense.Axpy(-tau*dense.Conj(v[j]), work, c.Col(j)) // C -= τ w vᴴ
	}
}

// Geqrf implements dense.Routines: A = Q R, by Householder reflections (Golub and
// Van Loan, Matrix Computations, section 5.2).
func (*Routines[T]) Geqrf(a dense.Matrix[T], tau []T) {
	for len(tau) >= blocked {
		panel := a.Block(0, 0, a.Rows, leaf)
		for k := range leaf {
			tau[k] = clearColumn(panel, k, k)
		}
		reflectPanel(panel, tau[:leaf], true, a.Block(0, leaf, a.Rows, a.Cols-leaf))
		a = a.Block(leaf, leaf, a.Rows-leaf, a.Cols-leaf)
		tau = tau[leaf:]
	}
	for k := range tau {
		tau[k] = clearColumn(a, k, k)
	}
}

// clearColumn zeroes column j below row i by a reflector, which it stores there
// and also applies to the later columns.
func clearColumn[T dense.Field](a dense.Matrix[T], i, j int) (tau T) {
	v := a.Col(j)[i:]
	tau = reflector(v)
	reflectLeft(dense.Conj(tau), v, a.Block(i, j+1, a.Rows-i, a.Cols-j-1))
	return tau
}

// Orgqr implements dense.Routines.
func (*Routines[T]) Orgqr(a dense.Matrix[T], tau []T) { formQ(a, tau) }

// formQ overwrites the reflectors in a with their product Q = H₀ H₁ ⋯. It starts
// from the last, so that each changes only the columns after its own.
func formQ[T dense.Field](a dense.Matrix[T], tau []T) {
	if len(tau) >= blocked {
		panel, rest := a.Block(0, 0, a.Rows, leaf), a.Block(0, leaf, a.Rows, a.Cols-leaf)
		formQ(rest.Block(leaf, 0, a.Rows-leaf, rest.Cols), tau[leaf:])
		for j := range rest.Cols {
			clear(rest.Col(j)[:leaf])
		}
		reflectPanel(panel, tau[:leaf], false, rest)
		a, tau = panel, tau[:leaf]
	}
	for k := a.Cols - 1; k >= 0; k-- {
		col := a.Col(k)
		if k >= len(tau) {
			clear(col)
			col[k] = 1
			continue
		}
		reflectLeft(tau[k], col[k:], a.Block(k, k+1, a.Rows-k, a.Cols-k-1))
		clear(col[:k])
		col[k] = 1 - tau[k] // Hₖ eₖ = eₖ - τ v
		dense.Scal(-tau[k], col[k+1:])
	}
}

// formShiftedQ is formQ for the n-1 reflectors of a square a that start one
// row below the diagonal.
func formShiftedQ[T dense.Field](a dense.Matrix[T], tau []T) {
	n := a.Cols
	for j := n - 1; j > 0; j-- {
		copy(a.Col(j)[j:], a.Col(j - 1)[j:])
		*a.At(0, j) = 0
	}
	clear(a.Col(0))
	*a.At(0, 0) = 1
	formQ(a.Block(1, 1, n-1, n-1), tau[:n-1])
}

// applyShiftedQ multiplies c by the matrix that formShiftedQ would form.
func applyShiftedQ[T dense.Field](a dense.Matrix[T], tau []T, c dense.Matrix[T]) {
	const width = 2 * leaf
	n := a.Cols
	for k := (n - 2) / width * width; k >= 0; k -= width {
		end := min(k+width, n-1)
		reflectPanel(a.Block(k+1, k, n-k-1, end-k), tau[k:end], false, c.Block(k+1, 0, n-k-1, c.Cols))
	}
}

// Ormqr implements dense.Routines.
func (*Routines[T]) Ormqr(a dense.Matrix[T], tau []T, adjoint bool, c dense.Matrix[T]) {
	for step := range tau {
		k := len(tau) - 1 - step
		t := tau[k]
		if adjoint {
			k, t = step, dense.Conj(tau[step])
		}
		reflectLeft(t, a.Col(k)[k:], c.Block(k, 0, c.Rows-k, c.Cols))
	}
}
