package portable

import (
	"math"

	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// francis brings a real Hessenberg matrix to Schur form by double-shift QR steps (Golub and
// Van Loan, Matrix Computations, section 7.5).
//
// A step chases a bulge down the diagonal, with two plane rotations at each place. All the lower
// ones commute with the earlier upper ones, so the step is two chains of rotations. They are
// applied at once only near the diagonal. Whole strips of rows and columns take them later, in vector instructions.
type francis struct {
	h     dense.Matrix[float64]
	z     *rotations
	whole bool // the whole form is wanted, and not only its diagonal blocks

	kernels *simd.Kernels[float64]
	height  int // of a strip
	// The step starts at column first and ends at last. At column k it turns k+1 and k+2 by a pair
	// (c, s) of lower, and then k and k+1 by one of upper.
	first, last  int
	lower, upper []float64
}

// realSchur overwrites h with its Schur form, whose 2×2 blocks have equal diagonals and complex
// eigenvalues, and accumulates the steps in z. If z is empty only those blocks are right.
func realSchur(ws *workspace[float64], h, z dense.Matrix[float64]) (info int) {
	const strictSteps = 40
	n := h.Cols
	pairs := ws.spare.Take(4 * n)
	f := francis{h: h, z: &ws.rotations[0], whole: z.Data != nil, lower: pairs[: 0 : 2*n], upper: pairs[2*n:][:0]}
	f.kernels, f.height = stripKernels()
	f.z.reset(z)
	norm := dense.Norm(h.Data)
	steps := 0 // since the last eigenvalue was found
	for hi := n - 1; hi > 0; {
		floor := 0x1p-960 // as in schur
		if steps > strictSteps {
			floor += eps * norm
		}
		lo := hi
		for lo > 0 && !negligible(&f.h, lo, floor) {
			lo--
		}
		if lo > 0 {
			*h.At(lo, lo-1) = 0
		}
		if lo == hi-1 {
			f.standardise(lo)
		}
		if lo >= hi-1 {
			hi, steps = lo-1, 0
			continue
		}
		steps++
		if steps > 30*max(n, 10) {
			return hi + 1
		}
		f.step(lo, hi, f.shifts(lo, hi, steps))
	}
	f.z.flush()
	return 0
}

// standardise splits the 2×2 block at k if its eigenvalues are real, and otherwise makes its diagonal equal.
func (f *francis) standardise(k int) {
	h := &f.h
	a, b, c, d := h.At(k, k), h.At(k, k+1), h.At(k+1, k), h.At(k+1, k+1)
	var cos, sin float64
	*a, *b, *c, *d, _, _, _, _, cos, sin = gonum.Implementation{}.Dlanv2(*a, *b, *c, *d)
	if !f.whole {
		return
	}
	turn := func(x, y *float64) { *x, *y = cos**x+sin**y, cos**y-sin**x }
	for j := k + 2; j < h.Cols; j++ {
		turn(h.At(k, j), h.At(k+1, j))
	}
	for i := range k {
		turn(h.At(i, k), h.At(i, k+1))
	}
	f.z.begin(k, 1)
	f.z.add(cos, sin)
}

// shifts returns one of a conjugate pair of shifts, or a real one that is used twice.
func (f *francis) shifts(lo, hi, steps int) complex128 {
	h := &f.h
	if steps%10 == 0 {
		// The usual shifts stall on, say, a cyclic permutation. These come from either end in turn.
		k, diagonal := hi, *h.At(hi, hi)
		if steps%20 == 10 {
			k, diagonal = lo+2, *h.At(lo, lo)
		}
		size := math.Abs(*h.At(k, k-1)) + math.Abs(*h.At(k-1, k-2))
		return complex(diagonal+0.75*size, 0.66*size)
	}
	a, b, c, d := *h.At(hi-1, hi-1), *h.At(hi-1, hi), *h.At(hi, hi-1), *h.At(hi, hi)
	size := math.Abs(a) + math.Abs(b) + math.Abs(c) + math.Abs(d) // dividing by it keeps the squares in range
	half := (a - d) / size / 2
	square := half*half + (b/size)*(c/size)
	if square < 0 {
		return complex(a/2+d/2, size*math.Sqrt(-square))
	}
	return complex(d+size*(half-math.Copysign(math.Sqrt(square), half)), 0) // the eigenvalue nearer d
}

// bulge returns the column at which a step can start, and the direction of that column of (H − σI)(H − σ̄I).
// It is below lo if two small elements in a row would swallow the shifts.
func (f *francis) bulge(lo, hi int, shift complex128) (first int, x, y, z float64) {
	h, re, im := &f.h, real(shift), imag(shift)
	for k := hi - 2; ; k-- {
		a, b, c, d := *h.At(k, k), *h.At(k, k+1), *h.At(k+1, k), *h.At(k+1, k+1)
		scale := 1 / (math.Abs(a-re) + im + math.Abs(c))
		x = c*scale*b + (a-re)*((a-re)*scale) + im*(im*scale)
		y = c * scale * (a - re + d - re)
		z = c * scale * *h.At(k+2, k+1)
		if k == lo {
			return k, x, y, z
		}
		fill := math.Abs(*h.At(k, k-1)) * ((math.Abs(y) + math.Abs(z)) / math.Abs(x))
		if fill <= eps*(math.Abs(*h.At(k-1, k-1))+math.Abs(a)+math.Abs(d)) {
			return k, x, y, z
		}
	}
}

// twoTurns are the rotations at one place of a step.
type twoTurns struct{ lowerC, lowerS, upperC, upperS float64 }

func (t twoTurns) apply(x, y, z float64) (float64, float64, float64) {
	middle := t.lowerC*y + t.lowerS*z
	return t.upperC*x + t.upperS*middle, t.upperC*middle - t.upperS*x, t.lowerC*z - t.lowerS*y
}

// step is one double-shift step on the block [lo, hi].
func (f *francis) step(lo, hi int, shift complex128) {
	h := &f.h
	top, end := lo, hi+1
	if f.whole {
		top, end = 0, h.Cols
	}
	first, x, y, z := f.bulge(lo, hi, shift)
	f.first, f.last, f.lower, f.upper = first, hi, f.lower[:0], f.upper[:0]
	ready := min(first+f.height, end) // the columns before it have had all the rotations of rows so far
	for k := first; k < hi; k++ {
		if k+2 >= ready && ready < end {
			f.turnColumns(ready, min(ready+f.height, end))
			ready = min(ready+f.height, end)
		}
		third := min(k+2, hi) // at the last place there are only two rows
		if k > first {
			x, y, z = *h.At(k, k-1), *h.At(k+1, k-1), *h.At(third, k-1)
		}
		t := twoTurns{lowerC: 1}
		if third == k+2 {
			t.lowerC, t.lowerS, y = givens(y, z)
			f.lower = append(f.lower, t.lowerC, t.lowerS)
		}
		t.upperC, t.upperS, x = givens(x, y)
		f.upper = append(f.upper, t.upperC, t.upperS)
		if k > first {
			*h.At(k, k-1), *h.At(k+1, k-1), *h.At(third, k-1) = x, 0, 0
		} else if k > lo {
			*h.At(k, k-1) *= t.upperC
		}
		f.turnNearby(t, k, third, max(top, k/f.height*f.height), ready)
	}
	f.finish(top, ready, end)
}

// turnNearby applies the rotations of place k to the columns before right, and to the rows from top.
// If third is k+1, the lower rotation is the identity, and what it gives is overwritten.
func (f *francis) turnNearby(t twoTurns, k, third, top, right int) {
	h := &f.h
	for j := k; j < right; j++ {
		column := h.Data[j*h.Ld:]
		x, y, z := t.apply(column[k], column[k+1], column[third])
		column[third] = z
		column[k], column[k+1] = x, y
	}
	xs := h.Col(k)[top : min(k+3, f.last)+1]
	ys, zs := h.Col(k + 1)[top:][:len(xs)], h.Col(third)[top:][:len(xs)]
	for i := range xs {
		x, y, z := t.apply(xs[i], ys[i], zs[i])
		zs[i] = z
		xs[i], ys[i] = x, y
	}
}

// finish gives the step to the rows above the diagonal's strips, to the columns from ready to end, and to z.
func (f *francis) finish(top, ready, end int) {
	firstStrip := top / f.height
	rowStrips, columnStrips := (f.last-1)/f.height-firstStrip, ceil(end-ready, f.height)
	if strips, cost := rowStrips+columnStrips, 8*(f.last-f.first); dense.Serial(strips, cost) {
		f.finishStrips(top, ready, end, rowStrips, 0, strips)
	} else {
		shared := *f // the closure takes a copy, so that f stays on the stack in a small call
		dense.Parallel(strips, cost, func(lo, hi int) { shared.finishStrips(top, ready, end, rowStrips, lo, hi) })
	}
	f.z.addChain(f.first+1, f.lower)
	f.z.addChain(f.first, f.upper)
}

func (f *francis) finishStrips(top, ready, end, rowStrips, lo, hi int) {
	for strip := lo; strip < hi; strip++ {
		if strip >= rowStrips {
			left := ready + (strip-rowStrips)*f.height
			f.turnColumns(left, min(left+f.height, end))
			continue
		}
		bottom := (top/f.height + strip + 1) * f.height
		above := max(top, bottom-f.height)
		f.turn(f.h.Block(above, f.first, bottom-above, f.last+1-f.first), max(bottom-f.first, 0))
	}
}

// turn applies the step so far to the columns of a strip, leaving out so many places at its start.
// The strip's first column is the step's.
func (f *francis) turn(strip dense.Matrix[float64], skipped int) {
	turnStrip(f.kernels, strip, chain{skipped + 1, 1, len(f.lower)/2 - skipped}, f.lower[min(2*skipped, len(f.lower)):])
	turnStrip(f.kernels, strip, chain{skipped, 1, len(f.upper)/2 - skipped}, f.upper[2*skipped:])
}

// turnColumns applies the step so far to the rows of some columns, by way of their transpose.
func (f *francis) turnColumns(left, right int) {
	rows := min(len(f.upper)/2+2, f.last+1-f.first)
	block := f.h.Block(f.first, left, rows, right-left)
	scratch := dense.Borrow()
	defer scratch.Return()
	strip := dense.Packed(dense.Aligned[float64](scratch, f.height*rows), f.height, rows)
	if block.Cols < f.height {
		clear(strip.Data)
	}
	dense.Transpose(strip.Data, strip.Ld, block.Data, block.Ld, rows, block.Cols)
	f.turn(strip, 0)
	dense.Transpose(block.Data, block.Ld, strip.Data, strip.Ld, block.Cols, rows)
}
