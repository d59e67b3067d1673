package portable

import (
	"math/cmplx"

	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// schur brings the Hessenberg h to triangular form by single-shift QR steps (Francis,
// The Computer Journal 4, 1961), accumulating them in z. If z is empty only the
// diagonal is right.
func schur(h, z cmatrix) int {
	const strictSteps = 40
	n := h.Cols
	norm := dense.Norm(h.Data)
	steps := 0 // since the last eigenvalue was found
	for hi := n - 1; hi > 0; {
		// If the elements differ greatly in size, the strict test may never pass. After many
		// steps, whatever is negligible beside the whole matrix counts as zero too.
		floor := 0x1p-960
		if steps > strictSteps {
			floor += eps * norm
		}
		// Find the last block [lo, hi] that has no zero below its diagonal.
		lo := hi
		for lo > 0 && !negligible(&h, lo, floor) {
			lo--
		}
		if lo > 0 {
			*h.At(lo, lo-1) = 0
		}
		if lo == hi {
			hi--
			steps = 0
			continue
		}
		steps++
		if steps > 30*max(n, 10) {
			return hi + 1
		}
		shift := wilkinson(h.Block(hi-1, hi-1, 2, 2))
		if steps%10 == 0 {
			// Wilkinson's shift stalls on, say, a cyclic permutation.
			shift = *h.At(hi, hi) + cmplx.Rect(0.75*cmplx.Abs(*h.At(hi, hi-1)), float64(steps))
		}
		stepQR(h, z, lo, hi, shift)
	}
	return 0
}

// negligible reports whether h[k,k-1] is so small beside its neighbours that it may be set to zero.
func negligible[W double](h *dense.Matrix[W], k int, floor float64) bool {
	near := dense.Abs1(*h.At(k, k)) + dense.Abs1(*h.At(k-1, k-1))
	if near == 0 && k >= 2 {
		near += dense.Abs1(*h.At(k-1, k-2))
	}
	if near == 0 && k+1 < h.Cols {
		near += dense.Abs1(*h.At(k+1, k))
	}
	below := dense.Abs1(*h.At(k, k-1))
	if below <= floor || below > eps*near {
		return below <= floor
	}
	// Dropping it moves h[k,k] by about below*above/gap, which must be lost in that
	// eigenvalue too, however small it is (Ahues and Tisseur's test).
	above, last := dense.Abs1(*h.At(k-1, k)), dense.Abs1(*h.At(k, k))
	gap := dense.Abs1(*h.At(k-1, k-1) - *h.At(k, k))
	scale := max(below, above) + max(last, gap) // keeps the products in range
	product := min(below, above) * (max(below, above) / scale)
	allowed := eps * min(last, gap) * (max(last, gap) / scale)
	return product <= max(allowed, floor)
}

// wilkinson returns Wilkinson's shift: the eigenvalue of h = [a b; c d] that is nearer d.
// With δ = (a - d)/2, it is d - bc / (δ ± √(δ² + bc)), with the sign that does not cancel.
func wilkinson(h cmatrix) complex128 {
	last := *h.At(1, 1)
	half := (*h.At(0, 0) - last) / 2                          // δ
	mean := cmplx.Sqrt(*h.At(0, 1)) * cmplx.Sqrt(*h.At(1, 0)) // √(bc)
	if mean == 0 {
		return last
	}
	size := complex(max(dense.Abs1(half), dense.Abs1(mean)), 0) // dividing by it keeps the squares in range
	half /= size
	unit := mean / size
	root := cmplx.Sqrt(half*half + unit*unit)
	if real(half)*real(root)+imag(half)*imag(root) < 0 {
		root = -root
	}
	return last - mean*(unit/(half+root))
}

// stepQR is one implicit QR step on the block [lo, hi]: H becomes QᴴHQ, where
// H - shift·I = QR. Each rotation after the first clears the element that the one
// before it made below the subdiagonal.
func stepQR(h, z cmatrix, lo, hi int, shift complex128) {
	top, end := lo, hi+1
	if z.Data != nil {
		top, end = 0, h.Cols
	}
	x, y := *h.At(lo, lo)-shift, *h.At(lo+1, lo)
	for k := lo; k < hi; k++ {
		if k > lo {
			x, y = *h.At(k, k-1), *h.At(k+1, k-1)
		}
		c, s := rotation(x, y)
		rotateRows(h, k, max(k-1, lo), end, c, s) // H = G H
		if k > lo {
			*h.At(k+1, k-1) = 0
		}
		bottom := min(k+2, hi) + 1
		rotate(h.Col(k)[top:bottom], h.Col(k + 1)[top:bottom], c, -s) // H = H Gᴴ
		rotate(z.Col(k), z.Col(k+1), c, -s)                           // Z = Z Gᴴ
	}
}

// rotation returns the c and s with which rotateRows takes (x, y) to (r, 0).
func rotation(x, y complex128) (c, s complex128) {
	cos, sin, _ := givens(cmplx.Abs(x), cmplx.Abs(y))
	return complex(cos, 0), complex(sin, 0) * phase(x) * cmplx.Conj(phase(y))
}

// rotateRows multiplies rows k and k+1 of columns [from, to) by G = [c s; -conj(s) c].
func rotateRows(h cmatrix, k, from, to int, c, s complex128) {
	for j := from; j < to; j++ {
		upper, lower := h.At(k, j), h.At(k+1, j)
		x, y := *upper, *lower
		*upper = c*x + s*y
		*lower = c*y - cmplx.Conj(s)*x
	}
}

// phase returns x/|x|, or 1 at 0.
func phase(x complex128) complex128 {
	c, s, _ := givens(real(x), imag(x))
	return complex(c, s)
}
