// Package simd holds the host's vector kernels: small routines in machine code that
// work on several numbers at once. A vector is one register of such numbers, and
// each place in it is a lane.
//
// Start with Kernels, which lists them; the program in gen writes their code. There
// are sets for AVX2 with FMA and for AVX-512 on amd64, for NEON on arm64, and for SIMD128
// in a browser. The best is chosen at start-up. Where there is none, callers use plain Go.
// GODEBUG=cpu.avx512f=off or cpu.avx2=off hides an instruction set.
package simd

import "runtime"

//go:generate go run ./gen

// A tile is the block of a product that one call computes, and a strip is the part of a
// row or column that Substitute or Rotate holds in registers. These are their heights, in vectors.
const (
	TileVectors  = 3
	StripVectors = 4
)

// Kernels is the set for one type. Counts and steps are in elements, and counts
// are positive. Nothing checks bounds, and a call cannot be preempted.
type Kernels[R any] struct {
	// Lanes is the number of elements in a vector, and TileCols a tile's width.
	Lanes, TileCols int

	// These set out[i] from x[i*xStep] and y[i*yStep]. Each step is 1, or one is 0.
	Add, Sub, Mul, Div, Maximum, Minimum func(n int, out, x *R, xStep int, y *R, yStep int)
	// Exp and Log are within an ulp, or unit in the last place, and the others exact.
	Neg, Abs, Sign, Floor, Ceil, Round, Sqrt, Exp, Log func(n int, out, x *R)
	// These are within 2 ulps, and Mod is exact. Both steps may be 0. They are nil in a browser that
	// cannot multiply and add with one rounding.
	Pow, Atan2, Mod                 func(n int, out, x *R, xStep int, y *R, yStep int)
	Expm1, Sinh, Cosh, Tanh, Erf    func(n int, out, x *R)
	Log2, Log10, Log1p, Asinh       func(n int, out, x *R)
	Sin, Cos, Tan, Asin, Acos, Atan func(n int, out, x *R)

	// Axpy adds alpha*x to y.
	Axpy func(n int, alpha R, x, y *R)
	// Dot keeps four vectors of partial sums, and the others eight.
	Dot         func(n int, x, y *R) R
	Sum, SumAbs func(n int, x *R) R
	// Prefetch starts to bring some bytes into the cache. Only the kernels for float64 have it.
	Prefetch func(bytes int, x *byte)
	// Transpose sets dst[i*dstStep+j] = src[i+j*srcStep], bit for bit. Rows and
	// cols are multiples of 4.
	Transpose func(dst *R, dstStep int, src *R, srcStep, rows, cols int)

	// Pack lays out a column-major block as strips of a tile's height, column by
	// column, padded with zeros.
	Pack func(dst, src *R, srcStep, rows, depth int)
	// Tile sets c, or if keep adds to it, alpha times the product of a packed strip
	// and b, which must have TileCols columns whatever cols is.
	Tile func(rows, cols, depth int, alpha R, a, b *R, bDown, bAcross int, keep bool, c *R, cStep int)
	// SmallProducts sets c = alpha*a*b for count matrices, with m <= Lanes and k <= 8.
	// To bypass the cache, a must be square and c's columns 32 aligned bytes.
	SmallProducts func(count, m, n, k int, alpha R,
		a *R, aAcross, aNext int,
		b *R, bDown, bAcross, bNext int,
		c *R, cAcross, cNext int, bypass bool)
	// Substitute solves with the lower triangle t[i*down+j*across]. Unknown i of
	// many systems is the strip at x[i*xStep].
	Substitute func(n int, t *R, down, across int, unit bool, x *R, xStep int)
	// SymmetricColumn, for float64, subtracts v*p0 + p*v0 from col. It then adds
	// col*x0 to y, and returns the dot product of col and x. It is fastest if col and y are
	// aligned after lead elements, which are from 1 to Lanes.
	SymmetricColumn func(n, lead int, col, v, p, x, y *R, v0, p0, x0 R) R
	// BidiagonalColumns, for float64, subtracts u*u0 from col and w*w0 from next. It then adds
	// col*y0 to y, and returns the dot product of next and u. Lead is as above.
	BidiagonalColumns func(n, lead int, col, next, u, w, y *R, u0, w0, y0 R) R
	// Rotate, for float64, takes n pairs (c, s). Pair i turns the strips x and y at
	// z[i*step] and z[(i+1)*step] into c*x + s*y and c*y - s*x.
	Rotate func(n int, pairs, z *R, step int)

	// Butterflies4 and Butterflies are one pass of a Fourier transform in each lane, as
	// package fourier describes it. An element is a vector of real parts, and then one of
	// imaginary parts. Each factor and twiddle is one real and one imaginary part.
	Butterflies4 func(groups, run int, y, x, twiddles *R)
	Butterflies  func(radix, groups, run int, y, x, twiddles, factors *R)

	// Groups has the kernels for many small matrices, from the fewest lanes to the most.
	Groups []*Group[R]
}

// Complete is false in a browser, where every byte must be downloaded. Asinh, SmallProducts,
// BidiagonalColumns and the butterflies are then nil, and callers leave out the paths that gain least.
const Complete = Possible && runtime.GOARCH != "wasm"

// Measured is set where the kernels have been timed against OpenBLAS. Elsewhere it keeps the large matrices.
const Measured = runtime.GOARCH == "amd64"

// Name is the instruction set in use, or empty.
var Name, singles, doubles = best()

// For returns the kernels for R, or nil if it is not float32 or float64, or there are none.
func For[R any]() *Kernels[R] {
	if !Possible {
		return nil
	}
	k, ok := any(doubles).(*Kernels[R])
	if !ok {
		k, _ = any(singles).(*Kernels[R])
	}
	return k
}
