package display

import (
	"image/color"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/linalg"
)

// withMarks returns f with each of its series changed.
func (f *Figure) withMarks(change func(*figure.Mark)) *Figure {
	return f.withAxes(func(f *figure.Figure) {
		f.Marks = slices.Clone(f.Marks)
		for i := range f.Marks {
			change(&f.Marks[i])
		}
	})
}

// Markers makes the lines solid, and marks their points if they have at most 80.
func (f *Figure) Markers() *Figure { return f.withMarks(markPoints) }

func markPoints(m *figure.Mark) {
	if m.Kind == figure.Line {
		m.Kind = figure.Trace
	}
}

// choice returns the place of a name among some, counting from 1.
func choice(op, name string, names []string) uint8 {
	place := slices.Index(names, strings.ToLower(name)) + 1
	if place == 0 {
		fail(op, linalg.ErrArgument, "%q is not one of %s", name, strings.Join(names, ", "))
	}
	return uint8(place)
}

// Marker draws each point as a "circle", "square", "triangle", "diamond", "plus", "cross" or "star".
// A line is marked as by [Figure.Markers].
func (f *Figure) Marker(shape string) *Figure {
	marker := choice("Marker", shape, figure.MarkerNames)
	return f.withMarks(func(m *figure.Mark) {
		if m.Marker = marker; !m.Guide {
			markPoints(m)
		}
	})
}

// Dash draws the lines "solid", "dashed", "dotted" or "dashdot".
func (f *Figure) Dash(pattern string) *Figure {
	dash := choice("Dash", pattern, figure.DashNames)
	return f.withMarks(func(m *figure.Mark) { m.Dash = dash })
}

// Dashed draws the lines in dashes.
func (f *Figure) Dashed() *Figure { return f.Dash("dashed") }

// Color draws every series in one colour: blue, orange, green, pink, yellow, sky, red, purple,
// brown, black, grey or white, or one that is written as "#1a2b3c". Named ones suit both themes.
// The series keep it when they are added to another figure.
func (f *Figure) Color(name string) *Figure {
	colour, ok := figure.Colours[strings.ToLower(name)]
	if digits, isHex := strings.CutPrefix(name, "#"); isHex && len(digits) == 6 {
		rgb, err := strconv.ParseUint(digits, 16, 24)
		colour, ok = color.NRGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255}, err == nil
	}
	if !ok {
		names := strings.Join(slices.Sorted(maps.Keys(figure.Colours)), ", ")
		fail("Color", linalg.ErrArgument, "%q is neither #rrggbb nor one of %s", name, names)
	}
	return f.withMarks(func(m *figure.Mark) {
		if m.Style >= 0 || m.Shade > 0 || !m.Guide {
			m.Colour, m.Solid = colour, true
		}
	})
}

// Series gives every series the colour and marker that series n of a plot has,
// counting from 0. They keep these when they are added to another figure.
func (f *Figure) Series(n int) *Figure {
	if n < 0 {
		fail("Series", linalg.ErrArgument, "series are counted from 0, so %d is none", n)
	}
	return f.withMarks(func(m *figure.Mark) {
		if m.Style >= 0 {
			m.Style, m.Pinned = n, true
		}
	})
}

// Label gives the figure's first series a name in the legend.
func (f *Figure) Label(name string) *Figure {
	return f.withAxes(func(f *figure.Figure) {
		f.Marks = slices.Clone(f.Marks)
		if first := slices.IndexFunc(f.Marks, func(m figure.Mark) bool { return m.Style >= 0 || m.Shade > 0 }); first >= 0 {
			f.Marks[first].Label = name
		}
	})
}
