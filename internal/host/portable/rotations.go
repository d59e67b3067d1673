package portable

import (
	"slices"

	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// rotations applies plane rotations to adjacent columns of z. It saves up many
// sweeps of them, and then takes each strip of rows through all, in cache and on
// every core.
type rotations struct {
	z      dense.Matrix[float64]
	pairs  []float64 // cosines and sines
	chains []chain
}

// chain is a sequence of rotations: of columns first and first+step, then of the
// latter and the one a step beyond it, and so on.
type chain struct{ first, step, count int }

// savedRotations is how many are saved up before they are applied.
const savedRotations = 1 << 16

// reset starts work on a matrix, which may have no rows.
func (r *rotations) reset(z dense.Matrix[float64]) {
	// Growing step by step would leave several times the size as garbage.
	pairs := slices.Grow(r.pairs[:0], 2*(min(z.Cols*z.Cols, savedRotations)+z.Cols))
	*r = rotations{z: z, pairs: pairs, chains: r.chains[:0]}
}

// begin starts a chain.
func (r *rotations) begin(first, step int) {
	if len(r.pairs) >= 2*savedRotations {
		r.flush()
	}
	if r.z.Rows > 0 {
		r.chains = append(r.chains, chain{first, step, 0})
	}
}

// add turns the chain's next columns x and y into c*x + s*y and c*y - s*x.
func (r *rotations) add(c, s float64) {
	if r.z.Rows > 0 {
		r.pairs = append(r.pairs, c, s)
		r.chains[len(r.chains)-1].count++
	}
}

// addChain adds a whole chain that goes rightwards.
func (r *rotations) addChain(first int, pairs []float64) {
	r.begin(first, 1)
	if r.z.Rows > 0 {
		r.pairs = append(r.pairs, pairs...)
		r.chains[len(r.chains)-1].count = len(pairs) / 2
	}
}

// stripKernels returns the vector kernels, if there are any, and the height of a strip.
func stripKernels() (k *simd.Kernels[float64], height int) {
	if k = simd.For[float64](); k == nil {
		return nil, 32
	}
	return k, simd.StripVectors * k.Lanes
}

// flush brings z up to date.
func (r *rotations) flush() {
	k, height := stripKernels()
	if r.z.Rows < height/2 {
		r.apply(k, r.z)
	} else {
		dense.Parallel(ceil(r.z.Rows, height), 5*len(r.pairs), func(lo, hi int) {
			// The copy is aligned, whole, and clear of the cache conflicts of z's stride.
			scratch := dense.Borrow()
			defer scratch.Return()
			strip := dense.Packed(dense.Aligned[float64](scratch, height*r.z.Cols), height, r.z.Cols)
			for top := lo * height; top < min(hi*height, r.z.Rows); top += height {
				part := r.z.Block(top, 0, min(height, r.z.Rows-top), r.z.Cols)
				for j := range part.Cols {
					copied := copy(strip.Col(j), part.Col(j))
					clear(strip.Col(j)[copied:])
				}
				r.apply(k, strip)
				for j := range part.Cols {
					copy(part.Col(j), strip.Col(j))
				}
			}
		})
	}
	r.pairs, r.chains = r.pairs[:0], r.chains[:0]
}

// apply takes some rows of the matrix through all the saved rotations.
func (r *rotations) apply(k *simd.Kernels[float64], strip dense.Matrix[float64]) {
	pairs := r.pairs
	for _, chain := range r.chains {
		turnStrip(k, strip, chain, pairs)
		pairs = pairs[2*chain.count:]
	}
}

// turnStrip applies a chain, by the vector kernel if the strip has its height.
func turnStrip(k *simd.Kernels[float64], strip dense.Matrix[float64], chain chain, pairs []float64) {
	if k != nil && strip.Rows == simd.StripVectors*k.Lanes && chain.count > 0 {
		k.Rotate(chain.count, &pairs[0], strip.At(0, chain.first), chain.step*strip.Ld)
		return
	}
	for i := range chain.count {
		j := chain.first + i*chain.step
		c, s := pairs[2*i], pairs[2*i+1]
		x, y := strip.Col(j), strip.Col(j+chain.step)
		y = y[:len(x)]
		for row, xk := range x {
			x[row], y[row] = c*xk+s*y[row], c*y[row]-s*xk
		}
	}
}
