package display

import (
	"cmp"
	"slices"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/linalg"
)

// Add draws other plots over f, on its axes and in further colours. Among plots of
// three dimensions, those of two lie on the floor.
//
//	display.Scatter(x, y).Add(display.Line(x, "fit", fit))
func (f *Figure) Add(others ...*Figure) *Figure {
	return f.withAxes(func(f *figure.Figure) {
		f.Marks = slices.Clone(f.Marks)
		for _, other := range others {
			switch {
			case other == nil || other.inner().Raster != nil:
				fail("Add", linalg.ErrArgument, "only lines and points can be added; start from the image")
			case other.inner().Panels != nil:
				fail("Add", linalg.ErrArgument, "panels cannot be drawn over a figure")
			case other.inner().Space != nil && f.Space == nil:
				raise(f, other.inner().Space)
			}
			overlay(f, other.inner())
		}
	})
}

// raise puts a figure of the plane in space.
func raise(f *figure.Figure, space *figure.Space) {
	if f.Raster != nil || f.X.Log || f.Y.Log {
		fail("Add", linalg.ErrArgument, "a plot of three dimensions cannot lie on an image or on logarithmic axes")
	}
	f.Space, f.Width, f.Height, f.Equal = space, 0, 0, false
}

func overlay(f, other *figure.Figure) {
	next, hasCurve := 0, slices.ContainsFunc(f.Marks, isCurve)
	for _, m := range f.Marks {
		next = max(next, m.Style+1)
	}
	for _, m := range other.Marks {
		if m.Style >= 0 && !m.Pinned {
			m.Solid = m.Solid || m.Style == 0 && !hasCurve
			m.Style += next
		}
		if f.Raster != nil && m.Kind == figure.Line && m.Shade > 0 && m.Colour.A == 0 {
			m.Colour = f.Raster.Contrast()
		}
		f.Marks, hasCurve = append(f.Marks, m), hasCurve || isCurve(m)
	}
	f.Shades = cmp.Or(f.Shades, other.Shades)
	f.Summary = lines(f.Summary, other.Summary)
	f.Note = lines(f.Note, other.Note)
}

// isCurve reports whether a line takes its dashes from its series.
func isCurve(m figure.Mark) bool { return m.Kind == figure.Line && m.Style >= 0 && m.Shade == 0 }

func (f *Figure) withMark(m figure.Mark) *Figure {
	return f.withAxes(func(f *figure.Figure) { f.Marks = append(slices.Clip(f.Marks), m) })
}

// HLine draws a dashed grey line across the figure at the height y.
func (f *Figure) HLine(y float64) *Figure { return f.rule("HLine", figure.Level, y) }

// VLine draws a dashed grey line up the figure at x.
func (f *Figure) VLine(x float64) *Figure { return f.rule("VLine", figure.Upright, x) }

func (f *Figure) rule(op string, kind figure.Kind, at float64) *Figure {
	if !figure.Finite(at) {
		fail(op, linalg.ErrArgument, "need a finite place, not %g", at)
	}
	if f.inner().Space != nil {
		fail(op, linalg.ErrArgument, "the figure has three dimensions: add a Hyperplane")
	}
	return f.withMark(figure.Mark{Kind: kind, X: []float64{at}, Y: []float64{at}, Style: figure.Grey, Guide: true})
}

// Text writes beside a point, which has two coordinates, or three in space.
//
//	display.Line(x, y).Text("peak", 1.5, 0.8)
func (f *Figure) Text(text string, at ...float64) *Figure {
	return f.write("Text", figure.Words, text, at)
}

// Annotate is [Figure.Text] with the words further off, and an arrow to the point.
func (f *Figure) Annotate(text string, at ...float64) *Figure {
	return f.write("Annotate", figure.Callouts, text, at)
}

func (f *Figure) write(op string, kind figure.Kind, text string, at []float64) *Figure {
	return f.withAxes(func(f *figure.Figure) {
		dimensions := 2
		if f.Space != nil {
			dimensions = 3
		}
		if len(at) != dimensions || slices.ContainsFunc(at, isNotFinite) {
			fail(op, linalg.ErrArgument, "need %d finite coordinates, not %v", dimensions, at)
		}
		m := through(figure.Mark{Kind: kind, Text: []string{text}, Style: figure.Ink}, at)
		f.Marks, f.Summary = append(slices.Clip(f.Marks), m), lines(f.Summary, "marked: "+text)
	})
}

func isNotFinite(x float64) bool { return !figure.Finite(x) }

// Panels sets figures in rows of so many columns, as one figure of at most 36. Its Title and
// Note stand above them all, and its other methods, such as LogY, change each.
//
//	display.Panels(2, display.Heatmap(A), display.Spy(L)).Title("Fill")
func Panels(columns int, figures ...*Figure) *Figure {
	const most = 36
	if columns < 1 || len(figures) < 1 || len(figures) > most {
		fail("Panels", linalg.ErrArgument, "need a column or more, and 1 to %d figures, not %d and %d",
			most, columns, len(figures))
	}
	whole := figure.Figure{Columns: min(columns, len(figures))}
	for i, f := range figures {
		if f == nil {
			fail("Panels", linalg.ErrArgument, "figure %d is nil", i+1)
		}
		panel := *f.inner()
		if panel.Width == 0 && panel.Space == nil && whole.Columns > 1 { // so that a row fits a page
			panel.Width, panel.Height = float64(max(260, 800/whole.Columns)), 270
		}
		whole.Panels = append(whole.Panels, &panel)
	}
	return newFigure(whole)
}
