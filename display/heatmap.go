package display

import (
	"fmt"
	"math"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/sparse"
)

type reduction func(*linalg.Array, ...linalg.Option) *linalg.Array

// poolRows reduces each run of block rows to one, on the matrix's own device.
func poolRows(a *linalg.Array, block int, reduce reduction) *linalg.Array {
	if block == 1 {
		return a
	}
	m, n := a.Dim(0), a.Dim(1)
	whole := m / block * block
	pooled := reduce(a.Slice(linalg.Span(0, whole)).Reshape(m/block, block, n), linalg.Axis(1))
	if whole == m {
		return pooled
	}
	rest := reduce(a.Slice(linalg.Span(whole, m)), linalg.Axis(0), linalg.KeepDims)
	return linalg.Concatenate([]*linalg.Array{pooled, rest})
}

// blocks is a division of an m×n matrix into cells of rows×cols entries.
type blocks struct{ m, n, rows, cols int }

func divide(a *linalg.Array, most int) blocks { return divideShape(a.Dim(0), a.Dim(1), most) }

func divideShape(m, n, most int) blocks {
	return blocks{m, n, max(1, (m+most-1)/most), max(1, (n+most-1)/most)}
}

func (b blocks) reduced() bool { return b.rows*b.cols > 1 }

func (b blocks) pool(a *linalg.Array, reduce reduction) []float64 {
	if a.Size() == 0 {
		return nil
	}
	// The first pass reads everything, so it follows the order of memory.
	if strides := a.Strides(); strides[0] < strides[1] {
		return poolRows(poolRows(a, b.rows, reduce).T(), b.cols, reduce).T().Floats()
	}
	return poolRows(poolRows(a.T(), b.cols, reduce).T(), b.rows, reduce).Floats()
}

// figure lays pooled values out as a matrix is written, with its longer side
// about size pixels long.
func (b blocks) figure(values []float64, size float64) *figure.Figure {
	f := &figure.Figure{Width: size, Height: size}
	f.X, f.Y = figure.Axis{Whole: true}, figure.Axis{Whole: true, Flip: true}
	if len(values) == 0 {
		f.X.Hidden, f.Y.Hidden = true, true
		return f
	}
	r := &figure.Raster{Rows: (b.m + b.rows - 1) / b.rows, Cols: (b.n + b.cols - 1) / b.cols, Values: values}
	r.X0, r.Y0 = -0.5, -0.5
	r.X1, r.Y1 = float64(b.n)-0.5, float64(b.m)-0.5
	ratio := float64(b.n) / float64(b.m)
	f.Raster, f.Equal = r, ratio >= 0.25 && ratio <= 4
	const leftLabels, bottomLabels = 36, 26
	longer := size - leftLabels
	f.Width = leftLabels + max(90, longer*min(1, ratio))
	f.Height = bottomLabels + max(70, longer/max(1, ratio))
	return f
}

// Heatmap shows the entries of a matrix as colours, and the moduli of complex
// ones. A large matrix is reduced on its device: a pixel then shows the entry of
// largest modulus in its block, so a lone entry is never lost.
func Heatmap(a any) *Figure {
	var f *figure.Figure
	as("Heatmap", func() { f = heatmap(matrix("Heatmap", a), 360) })
	return newFigure(*f)
}

func heatmap(a *linalg.Array, size float64) *figure.Figure {
	b, what := divide(a, int(size*0.56)), "entries"
	note, signed := "", !a.DType().IsComplex()
	if !signed {
		a, what, note = a.Abs(), "moduli", "moduli"
	}
	values := b.pool(a, (*linalg.Array).Max)
	if b.reduced() && signed {
		for i, low := range b.pool(a, (*linalg.Array).Min) {
			if -low > values[i] {
				values[i] = low
			}
		}
	}
	if b.reduced() {
		note = fmt.Sprintf("largest modulus in each %d×%d block", b.rows, b.cols)
		what = "those of " + note
	}
	f := b.figure(values, size)
	f.Note, f.Summary = note, "heatmap of a "+shapeText(a)+" matrix"
	r := f.Raster
	if r == nil {
		return f
	}
	lo, hi := figure.Extent(values)
	if lo <= hi {
		f.Summary += fmt.Sprintf(", %s from %s to %s", what, typeset.Short(lo), typeset.Short(hi))
	}
	r.Numbers = !b.reduced()
	chooseColours(r)
	return f
}

// chooseColours gives a heatmap the scale that suits its values.
func chooseColours(r *figure.Raster) {
	r.Key = true
	lo, hi := figure.Extent(r.Values)
	switch reach := math.Max(-lo, hi); {
	case lo > hi:
		r.Ramp = figure.Sequential
	case reach == 0:
		r.Ramp, r.Lo, r.Hi = figure.Diverging, -1, 1
	case lo < 0 && hi >= 0:
		r.Ramp, r.Lo, r.Hi = figure.Diverging, -reach, reach
	case hi-lo < 1e-6*reach: // rounding errors are not a pattern
		r.Ramp, r.Lo, r.Hi = figure.Sequential, min(lo, 0), max(hi, 0)
	default:
		r.Ramp, r.Lo, r.Hi = figure.Sequential, lo, hi
	}
}

// mostSpied is the most cells along a side of a pattern.
const mostSpied = 320

// Spy marks the entries of a dense or sparse matrix that are not exactly zero. To ignore small ones in an
// array, pass A.Abs().Greater(1e-12). Given sparse factors, it draws their fill.
func Spy(a any) *Figure {
	var f *figure.Figure
	as("Spy", func() {
		switch a := a.(type) {
		case *sparse.Matrix:
			f = sparsePattern(a)
		case *sparse.Factors:
			f = fillPattern(a)
		default:
			marked := matrix("Spy", a).NotEqual(0)
			b := divide(marked, mostSpied)
			f = b.pattern(b.pool(marked, (*linalg.Array).Any), marked.Sum().Int())
		}
	})
	return newFigure(*f)
}

// pattern draws the cells that are not zero, of a matrix with some number of such entries.
func (b blocks) pattern(cells []float64, count int) *figure.Figure {
	f := b.figure(cells, 360)
	f.Summary = fmt.Sprintf("pattern of a %d×%d matrix", b.m, b.n)
	if r := f.Raster; r != nil {
		r.Ramp, r.Hi = figure.Pattern, 1
		percent := 100 * float64(count) / float64(b.m*b.n)
		f.Note = fmt.Sprintf("%d of %d entries not zero (%.3g%%)", count, b.m*b.n, percent)
		if b.m*b.n > 1e9 { // which would not fit
			f.Note = fmt.Sprintf("%d entries not zero (%.3g%%)", count, percent)
		}
		f.Note = lines(f.Note, b.legend())
	}
	return f
}

func (b blocks) legend() string {
	if !b.reduced() {
		return ""
	}
	return fmt.Sprintf("a mark is a %d×%d block that holds one", b.rows, b.cols)
}
