package figure

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// scene draws the marks of a figure of three dimensions. It projects each to a mark
// of the plane, whose coordinates are pixels, and leaves that to the pen.
type scene struct {
	camera
	pen    pen
	relief *relief // nil if there is no surface
}

func (f *Figure) drawSpace(p pen, scales [3]scale) {
	p.x, p.y = scale{lo: float64(p.Min.X), hi: float64(p.Max.X)}, scale{lo: float64(p.Min.Y), hi: float64(p.Max.Y)}
	s := scene{camera: newCamera(f, scales, p.Canvas), pen: p}
	s.box(p)
	var floor, surfaces, planes, rest []*Mark
	for i := range f.Marks {
		switch m := &f.Marks[i]; {
		case m.Kind == Level || m.Kind == Upright || m.Kind == Tags && m.Z == nil:
		case m.Kind == Mesh:
			surfaces = append(surfaces, m)
		case m.Kind == Flat:
			planes = append(planes, m)
		case m.Z == nil && f.Space.Elevation >= 0:
			floor = append(floor, m)
		default:
			rest = append(rest, m)
		}
	}
	for _, m := range floor {
		s.mark(m)
	}
	if surfaces != nil {
		s.relief = newRelief(&s.camera, p.Rectangle, surfaces)
		p.DrawImage(s.relief.box, s.relief.image)
	}
	s.planes(planes)
	for _, m := range rest {
		s.mark(m)
	}
}

// shadow is a mark as it falls on the page.
type shadow struct{ Mark }

func newShadow(m *Mark) *shadow {
	flat := &shadow{*m}
	flat.X, flat.Y, flat.Z, flat.Text = nil, nil, nil, nil
	return flat
}

func (s *shadow) add(pt vg.Point) { s.X, s.Y = append(s.X, float64(pt.X)), append(s.Y, float64(pt.Y)) }

// join adds a segment, which goes on from the last if it starts where that ended.
func (s *shadow) join(from, to vg.Point) {
	if n := len(s.X); n == 0 || length(from.Sub(vg.Point{X: vg.Length(s.X[n-1]), Y: vg.Length(s.Y[n-1])})) > 1e-6 {
		s.X, s.Y = append(s.X, math.NaN()), append(s.Y, math.NaN())
		s.add(from)
	}
	s.add(to)
}

func (s *scene) hides(at spot) bool {
	return s.relief != nil && s.relief.hides(s.project(at), at.along(s.near))
}

// mark draws m, and faintly the part of it that is behind a surface.
func (s *scene) mark(m *Mark) {
	seen, hidden := newShadow(m), newShadow(m)
	hidden.Faint = true
	switch m.Kind {
	case Straight:
		seen.Kind, hidden.Kind = Line, Line
		s.segment(s.spot(m, 0), s.spot(m, 1), math.Inf(1), seen, hidden)
	case Arrow:
		seen.Kind, hidden.Kind, seen.Solid = Line, Line, true
		for i := range m.Y {
			origin, tip := s.origin(), s.spot(m, i)
			if m.Z == nil {
				origin[2] = 0
			}
			s.segment(origin, tip, 0, seen, hidden)
			if tip.inside() {
				defer s.pen.head(m.colour(), s.project(origin), s.project(tip))
			}
		}
	case Line, Trace:
		seen.Kind, hidden.Kind, seen.Solid = Line, Line, m.Solid || m.Kind == Trace
		for i := 1; i < len(m.Y); i++ {
			s.segment(s.spot(m, i-1), s.spot(m, i), 0, seen, hidden)
		}
		if len(m.Y) == 1 || m.Kind == Trace && len(m.Y) <= mostTraced {
			dots := *m
			dots.Kind = Dots
			defer s.mark(&dots)
		}
	default:
		s.points(m, seen, hidden)
	}
	s.pen.mark(&hidden.Mark)
	s.pen.mark(&seen.Mark)
}

func (s *scene) points(m *Mark, seen, hidden *shadow) {
	if m.Kind == Stems || m.Kind == Bars || m.Kind == Columns {
		seen.Kind, hidden.Kind = Dots, Dots
	}
	for i := range m.Y {
		at := s.spot(m, i)
		switch {
		case !at.inside():
			seen.X, seen.Y = append(seen.X, math.NaN()), append(seen.Y, math.NaN())
		case seen.Kind == Dots && s.hides(at):
			hidden.add(s.project(at))
		default:
			seen.add(s.project(at))
		}
	}
	seen.Text = m.Text
}

// segment adds what is in the box of the line from a to b, which goes on beyond each by some of their distances.
func (s *scene) segment(a, b spot, beyond float64, seen, hidden *shadow) {
	const mostProbed = 20_000 // points of a line; after so many, a segment is seen or hidden whole
	first, last := clip(a, b, -beyond, 1+beyond)
	if !(first <= last) || !Finite(first) {
		return
	}
	a, b = a.between(b, first), a.between(b, last)
	start, pieces := s.project(a), 1
	if s.relief != nil && len(seen.X)+len(hidden.X) < mostProbed {
		pieces += int(length(s.project(b).Sub(start)) / 2)
	}
	layerOf := func(piece int) *shadow {
		if s.hides(a.between(b, (float64(piece)+0.5)/float64(pieces))) {
			return hidden
		}
		return seen
	}
	for k := range pieces {
		if layer := layerOf(k); k == pieces-1 || layerOf(k+1) != layer {
			end := s.project(a.between(b, float64(k+1)/float64(pieces)))
			layer.join(start, end)
			start = end
		}
	}
}

// section returns the polygon that a plane cuts from the box, and the height of any spot above the plane.
func (s *scene) section(m *Mark) (corners []spot, height func(spot) float64) {
	anchor := s.spot(m, 0).vec()
	u := r3.Unit(r3.Sub(s.spot(m, 1).vec(), anchor))
	normal := r3.Unit(r3.Cross(u, r3.Sub(s.spot(m, 2).vec(), anchor)))
	height = func(at spot) float64 { return r3.Dot(normal, r3.Sub(at.vec(), anchor)) }
	var sum r3.Vec
	for edge := range 12 {
		axis := edge / 4
		start := spot{}.with((axis+1)%3, float64(edge%2)).with((axis+2)%3, float64(edge/2%2))
		if at, ok := crossing(start, start.with(axis, 1), height); ok {
			corners, sum = append(corners, at), r3.Add(sum, at.vec())
		}
	}
	centre, v := r3.Scale(1/float64(len(corners)), sum), r3.Cross(normal, u)
	angle := func(at spot) float64 {
		ray := r3.Sub(at.vec(), centre)
		return math.Atan2(r3.Dot(ray, v), r3.Dot(ray, u))
	}
	slices.SortFunc(corners, func(a, b spot) int { return cmp.Compare(angle(a), angle(b)) })
	return corners, height
}

// crossing returns where the height is zero between a and b, if it is at one place.
func crossing(a, b spot, height func(spot) float64) (spot, bool) {
	drop := height(a) - height(b)
	share := height(a) / drop
	return a.between(b, share), math.Abs(drop) > slack && share >= -slack && share <= 1+slack
}

// planes are translucent, so their order does not matter. A thin line shows where two meet.
func (s *scene) planes(marks []*Mark) {
	var heights []func(spot) float64
	var meetings [][]vg.Point
	for _, m := range marks {
		corners, height := s.section(m)
		if len(corners) < 3 {
			continue
		}
		corners = append(corners, corners[0])
		polygon := newShadow(m)
		polygon.Kind = Area
		for _, at := range corners {
			polygon.add(s.project(at))
		}
		s.pen.mark(&polygon.Mark)
		for _, other := range heights {
			var ends []vg.Point
			for k := 1; k < len(corners); k++ {
				if at, ok := crossing(corners[k-1], corners[k], other); ok {
					ends = append(ends, s.project(at))
				}
			}
			meetings = append(meetings, ends)
		}
		heights = append(heights, height)
	}
	s.pen.stroke(draw.LineStyle{Color: grey, Width: 1}, meetings...)
}
