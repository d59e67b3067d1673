package portable

import (
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// The orders at which recursion hands over to plain loops: for a triangle, and for a tall panel.
const leaf, panelLeaf = 32, 8

// Trsm implements dense.Routines.
func (*Routines[T]) Trsm(t dense.Matrix[T], form dense.Triangle, b dense.Matrix[T]) { trsm(t, form, b) }

// trsm sets B = T⁻¹B. It splits a large triangle in two, so that most of the work is a product.
func trsm[T dense.Field](t dense.Matrix[T], form dense.Triangle, b dense.Matrix[T]) {
	n := t.Cols
	fillsStrips := n <= leaf && b.Cols >= 2*tileRows && max(n, b.Cols) >= dense.Long
	if k := simd.For[T](); simd.Complete && k != nil && fillsStrips {
		substituteStrips(k, t, form, b)
		return
	}
	// The product below transposes without conjugating, so it cannot serve a complex adjoint.
	if n <= leaf || b.Cols < tileRows || form.Adjoint && dense.IsComplex[T]() {
		for j := range b.Cols {
			substitute(t.Data, t.Ld, n-1, form, b.Col(j))
		}
		return
	}
	h := n / 2
	t1, t2 := t.Block(0, 0, h, h), t.Block(h, h, n-h, n-h)
	b1, b2 := b.Block(0, 0, h, b.Cols), b.Block(h, 0, n-h, b.Cols)
	corner := t.Block(h, 0, n-h, h).Factor()
	if form.Upper {
		corner = t.Block(0, h, h, n-h).Factor()
	}
	if form.Adjoint {
		corner = corner.Transposed()
	}
	if form.Upper != form.Adjoint {
		t1, t2 = t2, t1 // an upper triangle is solved from the bottom
		b1, b2 = b2, b1
	}
	trsm(t1, form, b1)                   // X₁ = T₁⁻¹ B₁
	gemm(-1, corner, b1.Factor(), 1, b2) // B₂ -= corner X₁
	trsm(t2, form, b2)                   // X₂ = T₂⁻¹ B₂
}

// substituteStrips solves for many columns at once, one in each lane.
func substituteStrips[T dense.Field](k *simd.Kernels[T], t dense.Matrix[T], form dense.Triangle, b dense.Matrix[T]) {
	n := t.Cols
	width := simd.StripVectors * k.Lanes
	down, across := 1, t.Ld
	first, step := 0, width
	if form.Adjoint {
		down, across = across, down
	}
	if form.Upper != form.Adjoint {
		// Read backwards, an upper triangle is a lower one.
		down, across = -down, -across
		first, step = n-1, -width
	}
	dense.Parallel(ceil(b.Cols, width), 2*n*n, func(lo, hi int) {
		scratch := dense.Borrow()
		defer scratch.Return()
		strip := dense.Aligned[T](scratch, n*width)
		for j := lo * width; j < min(hi*width, b.Cols); j += width {
			part := b.Data[j*b.Ld:]
			cols := min(width, b.Cols-j)
			if cols < width {
				clear(strip)
			}
			dense.Transpose(strip, width, part, b.Ld, n, cols)
			k.Substitute(n, t.At(first, first), down, across, form.Unit, &strip[first*width], step)
			dense.Transpose(part, b.Ld, strip, width, cols, n)
		}
	})
}

// Tbsv implements dense.Routines.
func (*Routines[T]) Tbsv(t dense.Matrix[T], form dense.Triangle, x []T) {
	// Band storage is full storage with every column slid one place further.
	bands := t.Rows - 1
	data := t.Data
	if form.Upper {
		data = data[bands:]
	}
	substitute(data, t.Ld-1, bands, form, x)
}

// substitute solves for x with the triangle whose (i, j) is t[i+j*ld], and
// which is zero further than bands from the diagonal.
func substitute[T dense.Field](t []T, ld, bands int, form dense.Triangle, x []T) {
	n := len(x)
	for step := range n {
		j := step
		if form.Upper != form.Adjoint {
			j = n - 1 - step
		}
		lo, hi := j+1, min(n, j+1+bands)
		if form.Upper {
			lo, hi = max(0, j-bands), j
		}
		col := t[j*ld:]
		if form.Adjoint {
			x[j] -= dense.Dotc(col[lo:hi], x[lo:hi])
			if !form.Unit {
				x[j] /= dense.Conj(col[j])
			}
			continue
		}
		if !form.Unit {
			x[j] /= col[j]
		}
		dense.Axpy(-x[j], col[lo:hi], x[lo:hi])
	}
}
