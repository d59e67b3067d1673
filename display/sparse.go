package display

import (
	"fmt"
	"slices"

	"github.com/eigenpad/eigenpad/internal/csr"
	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/multifrontal"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/sparse"
)

// sparseData shows a sparse matrix's pattern, beside its elements if they are few.
func sparseData(s *sparse.Matrix) Data {
	f := sparsePattern(s)
	block := sheet.Figure(f)
	svg := block.SVG()
	if m, n := s.Dim(0), s.Dim(1); min(m, n) > 0 && max(m, n) <= mostTypeset {
		if a := s.To(host()).Dense(); small(a) {
			f.Width, f.Height, f.Note = 0.6*f.Width, 0.6*f.Height, ""
			block = sheet.CentredRow(typesetWhole(a), sheet.Figure(f))
		}
	}
	return sheet.Column(block, sheet.Caption(s.Describe())).Bundle(s.String(), MIMETypeSVG, svg)
}

// marks is a picture of where a matrix has entries. Each cell has the greatest mark of those in its block.
type marks struct {
	blocks
	across int
	cells  []float64
}

func newMarks(m, n int) *marks {
	b := divideShape(m, n, mostSpied)
	down, across := (m+b.rows-1)/b.rows, (n+b.cols-1)/b.cols
	return &marks{b, across, make([]float64, down*across)}
}

func (p *marks) mark(i, j int32, level float64) {
	cell := &p.cells[uint32(i)/uint32(p.rows)*uint32(p.across)+uint32(j)/uint32(p.cols)]
	*cell = max(*cell, level)
}

func sparsePattern(s *sparse.Matrix) *figure.Figure {
	p, a := newMarks(s.Dim(0), s.Dim(1)), (*csr.Placed)(s).Host().WithoutZeros()
	for i := range a.Rows {
		for _, j := range a.Row(i) {
			p.mark(int32(i), j, 1)
		}
	}
	return p.pattern(p.cells, a.Len())
}

// fillPattern draws the factors over the matrix, in their order.
func fillPattern(factors *sparse.Factors) *figure.Figure {
	const fill, original = 0.5, 1
	summary, inner := factors.String(), (*multifrontal.Factors)(factors)
	a := inner.Matrix().Host().WithoutZeros()
	p := newMarks(a.Rows, a.Cols)
	inner.Visit(func(i, j int32, _ complex128) { p.mark(i, j, fill) })
	rows, columns := inner.Orders()
	places, own := csr.Inverse(columns), 0
	for i, row := range rows {
		for _, column := range a.Row(int(row)) {
			if j := places[column]; !inner.IsCholesky() || j <= int32(i) {
				p.mark(int32(i), j, original)
				own++
			}
		}
	}
	f := p.pattern(p.cells, 0)
	f.Summary = summary
	if f.Raster != nil {
		f.Raster.Ramp = figure.Fill
		f.Note = fmt.Sprintf("%d entries, %.3g× the matrix's", factors.NNZ(), float64(factors.NNZ())/float64(own))
		f.Note = lines(lines(f.Note, "blue is the matrix, and orange is fill"), p.legend())
	}
	return f
}

// Convergence draws the relative residuals of iterative solvers on one logarithmic chart. A string names the
// result that follows it. The chart says which did not converge.
//
//	display.Convergence("plain", sparse.CG(S, b), "Jacobi", sparse.CG(S, b, sparse.Preconditioner(sparse.Jacobi(S))))
func Convergence(results ...any) *Figure {
	f := figure.Figure{X: figure.Axis{Label: "iteration", Whole: true}, Y: figure.Axis{Label: "relative residual", Log: true}}
	for i, it := range labelled("Convergence", results) {
		r, ok := it.value.(sparse.Result)
		if !ok || r.Residuals == nil {
			fail("Convergence", linalg.ErrArgument, "need the result of a solver such as sparse.CG, not %T", it.value)
		}
		m := figure.Mark{Kind: figure.Line, Y: r.Residuals.Floats(), Label: it.name, Style: i}
		m.X = figure.Count(0, len(m.Y))
		if m.Label == "" {
			m.Label = r.Method
		}
		f.Summary = lines(f.Summary, named(it.name, r.String()))
		if !r.Converged {
			f.Note = lines(f.Note, m.Label+" did not converge")
		}
		if last := len(m.Y) - 1; slices.Index(m.Y, 0) == last {
			f.Note = lines(f.Note, fmt.Sprintf("%s reached a residual of zero at iteration %d", m.Label, last))
			m.X, m.Y = m.X[:last], m.Y[:last]
		}
		f.Marks = append(f.Marks, m)
	}
	return newFigure(f)
}

func resultData(r sparse.Result) Data {
	if r.Residuals == nil {
		return onlyText(r.String())
	}
	f := Convergence(r).inner()
	f.Width, f.Height, f.Marks[0].Label = 460, 260, ""
	picture, words := sheet.Figure(f), sheet.Caption(r.String())
	if !r.Converged {
		words = sheet.Verdict(typeset.Alert, r.String())
	}
	return sheet.Column(picture, words).Bundle(r.String(), MIMETypeSVG, picture.SVG())
}
