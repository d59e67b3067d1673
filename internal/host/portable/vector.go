package portable

import (
	"runtime"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/simd"
)

// multiplyWithVectors sets c, or if keep adds to it, alpha*a*b, where there are
// vector kernels.
func multiplyWithVectors[T dense.Field](alpha T, a, b dense.Factor[T], keep bool, c dense.Matrix[T]) (done bool) {
	if simd.Name == "" {
		return false
	}
	d := dense.DTypeOf[T]()
	operands := [3]operand{operandOf(a), operandOf(b), operandOf(c.Factor())}
	if d.Real() == backend.Float32 {
		multiply[float32](d, dense.Widen(alpha), &operands, keep)
	} else {
		multiply[float64](d, dense.Widen(alpha), &operands, keep)
	}
	return true
}

// operand is a dense.Factor of any type, so that the code below exists once for each precision.
type operand struct {
	bytes                        []byte
	rows, cols, rowStep, colStep int
}

func operandOf[T dense.Field](f dense.Factor[T]) operand {
	return operand{backend.Slice[byte](f.Data), f.Rows, f.Cols, f.RowStep, f.ColStep}
}

func inReals[R dense.Real](f *operand) dense.Factor[R] {
	data := backend.Slice[R](f.bytes)
	return dense.Factor[R]{Data: data, Rows: f.rows, Cols: f.cols, RowStep: f.rowStep, ColStep: f.colStep}
}

// product is done by kernels over R. A complex one is the real
// product of twice the height and depth, in which each column x of A is followed by
// ix (Van Zee, SIAM J. Sci. Comput. 42, 2020).
type product[R dense.Real] struct {
	*simd.Kernels[R]
	parts int // reals in an element. Sizes and steps count elements, though the data are reals.
	alpha complex128
	a, b  dense.Factor[R]
	keep  bool
	c     dense.Factor[R]
}

// multiply gives each core blocks of rows, and of columns too if there are few
// rows. It packs A alone: a tile reads B where it lies.
func multiply[R dense.Real](d backend.DType, alpha complex128, operands *[3]operand, keep bool) {
	a, b, c := inReals[R](&operands[0]), inReals[R](&operands[1]), inReals[R](&operands[2])
	p := product[R]{Kernels: simd.For[R](), parts: 1, alpha: alpha, a: a, b: b, keep: keep, c: c}
	if d.IsComplex() {
		p.parts = 2
	}
	// A block of ten strips takes about a third of the second-level cache.
	height := simd.TileVectors * p.Lanes / p.parts
	strips, tiles := ceil(c.Rows, height), ceil(c.Cols, p.TileCols)
	cost := strips * tiles * a.Cols * p.parts * 5
	down, across := ceil(strips, 10), 1 // the number of blocks each way
	if dense.Serial(4, cost/4/3) {
		for top := 0; top < c.Rows; top += 10 * height {
			p.block(top, min(top+10*height, c.Rows), 0, c.Cols)
		}
		return
	}
	cores := runtime.GOMAXPROCS(0)
	shared := p // the closure takes a copy, so that p stays on the stack in a small call
	if down >= cores || c.Rows >= c.Cols && strips >= 2*cores {
		down = min(ceil(down, cores)*cores, strips)
	} else {
		across = min(ceil(cores, down), tiles)
	}
	blocks := func(lo, hi int) {
		for block := lo; block < hi; block++ {
			i, j := block%down, block/down
			top := i * strips / down * height
			bottom := min((i+1)*strips/down*height, c.Rows)
			left := j * tiles / across * p.TileCols
			right := min((j+1)*tiles/across*p.TileCols, c.Cols)
			shared.block(top, bottom, left, right)
		}
	}
	dense.Parallel(down*across, cost/(down*across), blocks)
}

// block computes rows [top, bottom) of columns [left, right).
func (p *product[R]) block(top, bottom, left, right int) {
	scratch := dense.Borrow()
	defer scratch.Return()
	height := simd.TileVectors * p.Lanes
	rows := (bottom - top) * p.parts // in reals, as height is
	k := p.a.Cols
	step := k
	if k*p.parts > blockDepth {
		step = ceil(k, ceil(k*p.parts, blockDepth)) // cuts k into equal depths
	}
	sizeA := ceil(rows, height) * height * step * p.parts
	packedA := dense.Aligned[R](scratch, sizeA+step*p.parts*p.TileCols)
	packedB := packedA[sizeA:]
	alpha := R(real(p.alpha))
	if p.parts == 2 {
		alpha = 1 // it goes into the packed A
	}
	for first := 0; first < k; first += step {
		depth := min(step, k-first)
		p.pack(packedA, top, bottom-top, first, depth)
		for j := left; j < right; j += p.TileCols {
			cols := min(p.TileCols, right-j)
			b, across := p.strip(packedB, first, depth, j, cols)
			down := 1
			if across == 1 && depth > 1 {
				down = p.TileCols
			}
			keep := p.keep || first > 0
			for i := 0; i < rows; i += height {
				fromA := &packedA[i*depth*p.parts]
				fromB := &b[0]
				toC := &p.c.Data[(top+j*p.c.ColStep)*p.parts+i]
				p.Tile(min(height, rows-i), cols, depth*p.parts,
					alpha, fromA, fromB, down, across*p.parts, keep, toC, p.c.ColStep*p.parts)
			}
		}
	}
}

// strip returns a tile's columns of B, copied to spare if a kernel cannot read them
// in place, and the step between them. If that is 1, the copy is by rows.
func (p *product[R]) strip(spare []R, first, depth, j, cols int) (b []R, across int) {
	b = p.b.Data[(first*p.b.RowStep+j*p.b.ColStep)*p.parts:]
	if p.b.RowStep == 1 && p.b.ColStep > 1 && cols == p.TileCols {
		return b, p.b.ColStep
	}
	if cols < p.TileCols {
		clear(spare[:depth*p.TileCols*p.parts])
	}
	if p.b.ColStep == 1 && p.parts == 1 {
		for i := range depth {
			copy(spare[i*p.TileCols:][:cols], b[i*p.b.RowStep:])
		}
		return spare, 1
	}
	for q := range cols {
		for part := range p.parts {
			to, from := spare[q*depth*p.parts+part:], b[q*p.b.ColStep*p.parts+part:]
			for i := 0; i < depth*p.parts; i += p.parts {
				to[i] = from[i*p.b.RowStep]
			}
		}
	}
	return spare, depth
}

// pack lays out a block of A as simd.Kernels.Pack does.
func (p *product[R]) pack(dst []R, top, rows, first, depth int) {
	a := p.a.Data[(top*p.a.RowStep+first*p.a.ColStep)*p.parts:]
	height := simd.TileVectors * p.Lanes / p.parts
	if p.parts == 1 && p.a.RowStep == 1 {
		p.Pack(&dst[0], &a[0], p.a.ColStep, rows, depth)
		return
	}
	for i := 0; i < rows; i += height {
		strip := dst[i*depth*p.parts*p.parts:][:height*depth*p.parts*p.parts]
		count := min(height, rows-i)
		if count < height {
			clear(strip)
		}
		if p.parts == 1 {
			dense.Transpose(strip, height, a[i*p.a.RowStep:], p.a.RowStep, depth, count)
			continue
		}
		for q := range depth {
			x, ix := strip[4*q*height:][:2*count], strip[(4*q+2)*height:][:2*count]
			for r := range count {
				at := 2 * ((i+r)*p.a.RowStep + q*p.a.ColStep)
				z := times(p.alpha, complex(float64(a[at]), float64(a[at+1])))
				x[2*r], x[2*r+1] = R(real(z)), R(imag(z))
				ix[2*r], ix[2*r+1] = -R(imag(z)), R(real(z))
			}
		}
	}
}
