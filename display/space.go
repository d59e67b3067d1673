package display

import (
	"slices"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/linalg"
)

func spatial() figure.Figure {
	return figure.Figure{
		X: figure.Axis{Label: "x"}, Y: figure.Axis{Label: "y"},
		Space: &figure.Space{Z: figure.Axis{Label: "z"}, Azimuth: -60, Elevation: 25},
	}
}

// withSpace changes each part of f that has three dimensions, of which there must be one.
func (f *Figure) withSpace(op string, change func(*figure.Space)) *Figure {
	found := false
	changed := f.withAxes(func(f *figure.Figure) {
		if f.Space != nil {
			space := *f.Space
			change(&space)
			f.Space, found = &space, true
		}
	})
	if !found {
		fail(op, linalg.ErrArgument, "the figure does not have three dimensions")
	}
	return changed
}

// View turns a figure of three dimensions. The viewer stands azimuth degrees round from the
// x axis, and elevation degrees above the floor. At first these are -60 and 25.
//
//	display.Interact(func(a float64) any { return f.View(a, 25) }, display.Slider("azimuth", -180, 180, 5))
func (f *Figure) View(azimuth, elevation float64) *Figure {
	if !figure.Finite(azimuth) || !(elevation >= -90 && elevation <= 90) {
		fail("View", linalg.ErrArgument, "need a finite azimuth and an elevation from -90 to 90, not %g and %g",
			azimuth, elevation)
	}
	return f.withSpace("View", func(s *figure.Space) { s.Azimuth, s.Elevation = azimuth, elevation })
}

// ZLabel names the upright axis of a figure of three dimensions.
func (f *Figure) ZLabel(text string) *Figure {
	return f.withSpace("ZLabel", func(s *figure.Space) { s.Z.Label = text })
}

// ZRange fixes the ends of that axis.
func (f *Figure) ZRange(lo, hi float64) *Figure {
	return f.withSpace("ZRange", func(s *figure.Space) { fix("ZRange", &s.Z, lo, hi) })
}

// Surface draws the graph of a function of the plane, from what [Contour] takes. Alone, it is coloured
// by height. If x, y and z are matrices of one shape, they may give the points of any surface, such as a sphere.
//
//	display.Surface(x, y, func(x, y float64) float64 { return x*x - y*y }).View(30, 20)
func Surface(x, y, z any) *Figure {
	const op = "Surface"
	f, m := spatial(), figure.Mark{Kind: figure.Mesh}
	xs, ys := array(op, x), array(op, y)
	if _, isFunction := z.(func(x, y float64) float64); !isFunction && isGrid(xs) && isGrid(ys) {
		zs := array(op, z)
		if !slices.Equal(xs.Shape(), ys.Shape()) || !slices.Equal(xs.Shape(), zs.Shape()) {
			fail(op, linalg.ErrShape, "the matrices are %s, %s and %s", shapeText(xs), shapeText(ys), shapeText(zs))
		}
		as(op, func() { m.X, m.Y, m.Z, m.Across = reals(op, xs), reals(op, ys), reals(op, zs), xs.Dim(1) })
	} else {
		g := fieldOf(op, xs, ys, z)
		m.X, m.Y, m.Z, m.Across = slices.Repeat(g.x, len(g.y)), make([]float64, len(g.z)), g.z, len(g.x)
		for k := range m.Y {
			m.Y[k] = g.y[k/m.Across]
		}
	}
	f.Summary = "surface of " + span(m.Z, "height")
	if m.Across < 2 || len(m.Z) < 2*m.Across { // it has no area
		m.Kind = figure.Trace
	}
	f.Marks = []figure.Mark{m}
	return newFigure(f)
}

// Line3D draws a curve in space. It takes three vectors x, y and z, or a matrix with a point in each
// row. A string before a vector names its axis. The rest is as in [Line].
//
//	display.Line3D(t.Cos(), t.Sin(), "time", t)
func Line3D(coordinates ...any) *Figure { return chart3D("Line3D", figure.Line, coordinates) }

// Scatter3D is [Line3D] with a marker for each point.
//
//	display.Scatter3D(iris, "sepal length", "petal length", "petal width", "species")
func Scatter3D(coordinates ...any) *Figure { return chart3D("Scatter3D", figure.Dots, coordinates) }

func chart3D(op string, kind figure.Kind, coordinates []any) *Figure {
	f, m := spatial(), figure.Mark{Kind: kind}
	list, groups := withoutGroups(items(op, coordinates))
	var samples []sample
	for _, it := range list {
		samples = append(samples, columns(op, it)...)
	}
	switch {
	case len(list) == 1 && len(samples) == 1 && len(samples[0].values) == 3: // one point
		point := samples[0].values
		samples = []sample{{values: point[:1]}, {values: point[1:2]}, {values: point[2:]}}
	case len(samples) != 3:
		fail(op, linalg.ErrShape, "need three vectors or a matrix of three columns, not %d", len(samples))
	}
	m.X, m.Y, m.Z = samples[0].values, samples[1].values, samples[2].values
	if len(m.X) != len(m.Y) || len(m.X) != len(m.Z) {
		fail(op, linalg.ErrShape, "x, y and z have %d, %d and %d values", len(m.X), len(m.Y), len(m.Z))
	}
	for k, axis := range []*figure.Axis{&f.X, &f.Y, &f.Space.Z} {
		if len(list) == 3 && samples[k].name != "" {
			axis.Label = samples[k].name
		}
	}
	if len(list) == 1 {
		m.Label = list[0].name
	}
	f.Marks, f.Summary = []figure.Mark{m}, named(m.Label, "plot in space of "+span(m.Z, "height"))
	if groups != nil {
		splitByGroup(op, &f, groups)
	}
	return newFigure(f)
}
