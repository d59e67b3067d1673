// Package portable is dense linear algebra with no native library, written once
// for the four BLAS types. Its inner loops use package simd where they can.
// Products and direct factorisations work in the given precision. The eigenvalue
// and singular value iterations work in double precision and round their results.
//
// Start with Routines, whose methods have LAPACK's names. Each factorisation has a
// file of its own, of which lu.go is the simplest. An int result is LAPACK's info:
// zero on success.
package portable

import "github.com/eigenpad/eigenpad/internal/host/dense"

// Routines implements dense.Routines. The zero value is ready for use.
type Routines[T dense.Field] struct {
	real    workspace[float64]
	complex workspace[complex128]
	vectors dense.Scratch[T]
}

// double is a type that the iterations work in.
type double interface{ float64 | complex128 }

// workspace is the memory that the iterations keep from one matrix to the next.
type workspace[W double] struct {
	a, u, v, vectors dense.Scratch[W]
	reals, spare     dense.Scratch[float64]
	rotations        [2]rotations
}

const eps = 0x1p-52

// like returns a packed matrix of a's shape in scratch.
func like[W double, T dense.Field](scratch *dense.Scratch[W], a dense.Matrix[T]) dense.Matrix[W] {
	return dense.Packed(scratch.Take(a.Rows*a.Cols), a.Rows, a.Cols)
}

// padded returns an n×n matrix in scratch with an odd number of cache lines between its columns,
// so that they are aligned, and a row does not crowd one part of the cache.
func padded[W double](scratch *dense.Scratch[W], n int) dense.Matrix[W] {
	const line = 8 // elements
	ld := n
	if n > 2*line {
		ld = (ceil(n, line) | 1) * line
	}
	return dense.Matrix[W]{Data: scratch.Take(n * ld), Rows: n, Cols: n, Ld: ld}
}

// widened returns the packed a itself if its elements are of type W, and otherwise like(scratch, a).
func widened[W double, T dense.Field](scratch *dense.Scratch[W], a dense.Matrix[T]) dense.Matrix[W] {
	if same, ok := any(a).(dense.Matrix[W]); ok {
		return same
	}
	return like(scratch, a)
}

// load copies a, or only its lower triangle, into b, which may be a. It multiplies it
// by the returned power of two, so that squares of its large elements stay in range.
func load[W double, T dense.Field](b dense.Matrix[W], a dense.Matrix[T], lower bool) (dense.Matrix[W], float64) {
	most := 0.0
	for j := range a.Cols {
		src, dst := a.Col(j), b.Col(j)
		if lower {
			clear(dst[:j])
			src, dst = src[j:], dst[j:]
		}
		convert(dst, src)
		_, size := largest(dst)
		most = max(most, size)
	}
	scale := 1.0
	switch {
	case most > 1e100:
		scale = 0x1p-600
	case most < 1e-100:
		scale = 0x1p600
	default:
		return b, scale
	}
	dense.Scal(dense.FromReal[W](scale), b.Data)
	return b, scale
}

func convert[To, From dense.Field](dst []To, src []From) {
	if same, ok := any(src).([]To); ok {
		copy(dst, same)
		return
	}
	for i, x := range src {
		dst[i] = dense.Narrow[To](dense.Widen(x))
	}
}

// adjoint sets dst = srcᴴ.
func adjoint[T dense.Field](dst, src dense.Matrix[T]) {
	dense.Transpose(dst.Data, dst.Ld, src.Data, src.Ld, src.Rows, src.Cols)
	for j := 0; j < dst.Cols && dense.IsComplex[T](); j++ {
		col := dst.Col(j)
		for i, x := range col {
			col[i] = dense.Conj(x)
		}
	}
}

func identity[T dense.Field](a dense.Matrix[T]) {
	for j := range a.Cols {
		clear(a.Col(j))
		*a.At(j, j) = 1
	}
}

func swap[T any](x, y []T) {
	for i := range x {
		x[i], y[i] = y[i], x[i]
	}
}
