package display

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/eigenpad/eigenpad/internal/atomicfile"
	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/linalg"
)

// Figure is a plot. It holds a copy of its data, and never changes: each method
// returns a new one.
//
//	display.Line(t, y).Title("Decay").LogY()
type Figure struct{ drawing figure.Figure }

func newFigure(f figure.Figure) *Figure { return &Figure{f} }

func (f *Figure) inner() *figure.Figure { return &f.drawing }

func (f *Figure) with(change func(*figure.Figure)) *Figure {
	changed := *f.inner()
	change(&changed)
	return newFigure(changed)
}

// withAxes is with for what a pair of axes has. Of panels, it changes each.
func (f *Figure) withAxes(change func(*figure.Figure)) *Figure {
	if f.inner().Panels == nil {
		return f.with(change)
	}
	return f.with(func(f *figure.Figure) {
		f.Panels = slices.Clone(f.Panels)
		for k, panel := range f.Panels {
			f.Panels[k] = newFigure(*panel).withAxes(change).inner()
		}
	})
}

// Title sets the heading.
func (f *Figure) Title(text string) *Figure {
	return f.with(func(f *figure.Figure) { f.Title = text })
}

// Note adds a faint line of text below the heading.
func (f *Figure) Note(text string) *Figure {
	return f.with(func(f *figure.Figure) { f.Note = lines(f.Note, text) })
}

// XLabel names the horizontal axis.
func (f *Figure) XLabel(text string) *Figure {
	return f.withAxes(func(f *figure.Figure) { f.X.Label = text })
}

// YLabel names the vertical axis.
func (f *Figure) YLabel(text string) *Figure {
	return f.withAxes(func(f *figure.Figure) { f.Y.Label = text })
}

// LogX makes the horizontal axis logarithmic. A note counts the points that it cannot hold.
func (f *Figure) LogX() *Figure {
	return f.withAxes(func(f *figure.Figure) { logarithmic("LogX", f, &f.X) })
}

// LogY is [Figure.LogX] for the vertical axis.
func (f *Figure) LogY() *Figure {
	return f.withAxes(func(f *figure.Figure) { logarithmic("LogY", f, &f.Y) })
}

func logarithmic(op string, f *figure.Figure, axis *figure.Axis) {
	if f.Raster != nil {
		fail(op, linalg.ErrArgument, "an image has no logarithmic axes; draw the Log10 of the matrix")
	}
	if f.Space != nil {
		fail(op, linalg.ErrArgument, "space has no logarithmic axes; draw the Log10 of the data")
	}
	axis.Log, f.Equal = true, false
}

// XRange fixes the ends of the horizontal axis.
func (f *Figure) XRange(lo, hi float64) *Figure {
	return f.withAxes(func(f *figure.Figure) { fix("XRange", &f.X, lo, hi) })
}

// YRange fixes the ends of the vertical axis.
func (f *Figure) YRange(lo, hi float64) *Figure {
	return f.withAxes(func(f *figure.Figure) { fix("YRange", &f.Y, lo, hi) })
}

func fix(op string, axis *figure.Axis, lo, hi float64) {
	if !figure.Finite(lo) || !figure.Finite(hi) || lo >= hi {
		fail(op, linalg.ErrArgument, "need finite ends with lo < hi, not %g and %g", lo, hi)
	}
	axis.Lo, axis.Hi = lo, hi
}

// ColorRange fixes the values at the ends of a heatmap's colours, so that several
// can be compared. A value beyond an end has its colour.
func (f *Figure) ColorRange(lo, hi float64) *Figure {
	return f.withAxes(func(f *figure.Figure) {
		fix("ColorRange", &figure.Axis{}, lo, hi)
		if f.Raster == nil || !f.Raster.Key || f.Raster.Counts {
			fail("ColorRange", linalg.ErrArgument, "the figure is not a heatmap")
		}
		r := *f.Raster
		r.Lo, r.Hi, r.Ramp = lo, hi, figure.Sequential
		if lo == -hi {
			r.Ramp = figure.Diverging
		}
		f.Raster = &r
	})
}

// EqualAxes makes a unit as long on one axis as on the other, so that angles are true.
func (f *Figure) EqualAxes() *Figure {
	return f.withAxes(func(f *figure.Figure) { f.Equal = true })
}

// Size sets the pixels that the axes and their labels take, from 150 to 2000
// each way. Headings and the legend add to that.
func (f *Figure) Size(width, height int) *Figure {
	if min(width, height) < 150 || max(width, height) > 2000 {
		fail("Size", linalg.ErrArgument, "need 150 to 2000 pixels each way, not %d×%d", width, height)
	}
	return f.withAxes(func(f *figure.Figure) { f.Width, f.Height = float64(width), float64(height) })
}

func lines(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n" + b
}

// Render returns the picture, in colours that follow the notebook's theme.
func (f *Figure) Render() Data { return sheet.Bundle(f.inner().Draw(), f.String()) }

// String describes the picture in words.
func (f *Figure) String() string { return f.inner().String() }

// Save writes the figure, on white, in the format that the name ends in: .svg,
// .png or .pdf. If it fails, a file that was there is unchanged.
func (f *Figure) Save(path string) error { return save(f.inner().Draw(), path) }

func save(d *figure.Drawing, path string) error {
	data, err := d.Encode(filepath.Ext(path))
	if err != nil {
		return err
	}
	return atomicfile.Write(path, bytes.NewReader(data), 0o666)
}
