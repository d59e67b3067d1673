package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// pen draws marks in the rectangle that the axes enclose.
type pen struct {
	draw.Canvas
	x, y     scale
	wash     *wash
	overhang vg.Length // how far a label may reach beyond the rectangle
}

// at returns where a point falls, and whether it can be drawn at all.
func (p pen) at(x, y float64) (vg.Point, bool) {
	u, v := p.x.unit(x), p.y.unit(y)
	return vg.Point{X: p.X(u), Y: p.Y(v)}, math.Abs(u) < 1e12 && math.Abs(v) < 1e12
}

func (p pen) inside(pt vg.Point) bool {
	return pt.X > p.Min.X-0.5 && pt.X < p.Max.X+0.5 && pt.Y > p.Min.Y-0.5 && pt.Y < p.Max.Y+0.5
}

func polyline(path *vg.Path, points []vg.Point) {
	for i, pt := range points {
		if i == 0 {
			path.Move(pt)
		} else {
			path.Line(pt)
		}
	}
}

// stroke draws lines as one path, which keeps an SVG small.
func (p pen) stroke(style draw.LineStyle, lines ...[]vg.Point) {
	var path vg.Path
	for _, line := range lines {
		if len(line) > 1 {
			polyline(&path, line)
		}
	}
	p.SetLineStyle(style)
	p.Stroke(path)
}

func (p pen) fill(c color.Color, polygon []vg.Point) {
	if len(polygon) > 2 {
		var path vg.Path
		polyline(&path, polygon)
		path.Close()
		p.SetColor(c)
		p.Fill(path)
	}
}

func (p pen) clipped(style draw.LineStyle, line []vg.Point) {
	lines := p.newLines(style)
	lines.add(p.ClipLinesXY(line)...)
	lines.finish()
}

func (p pen) grid(a axes) {
	var lines [][]vg.Point
	for _, t := range a.x {
		lines = append(lines, []vg.Point{{X: p.X(t.at), Y: p.Min.Y}, {X: p.X(t.at), Y: p.Max.Y}})
	}
	for _, t := range a.y {
		lines = append(lines, []vg.Point{{X: p.Min.X, Y: p.Y(t.at)}, {X: p.Max.X, Y: p.Y(t.at)}})
	}
	p.stroke(draw.LineStyle{Color: pale, Width: 0.6}, lines...)
}

// ground is the height of zero, or of the nearest edge.
func (p pen) ground() vg.Length { return p.Y(max(0, min(1, p.y.unit(0)))) }

func (p pen) mark(m *Mark) {
	switch m.Kind {
	case Level:
		for _, y := range m.Y {
			if u := p.y.unit(y); u >= 0 && u <= 1 {
				p.stroke(m.line(), []vg.Point{{X: p.Min.X, Y: p.Y(u)}, {X: p.Max.X, Y: p.Y(u)}})
			}
		}
	case Line, Trace:
		p.curve(m)
	case Dots:
		radius := max(1.5, min(4.5, 36/math.Sqrt(float64(max(len(m.Y), m.Crowd)))))
		p.dots(m, vg.Length(radius))
	case Stems:
		p.stems(m)
		p.dots(m, 4)
	case Bars:
		p.bars(m)
	case Area:
		outlines := p.newLines(m.line())
		for polygon := range p.runs(m, math.MaxInt) {
			p.fill(translucent(m.colour(), 36), p.ClipPolygonXY(polygon))
			outlines.add(p.ClipLinesXY(polygon)...)
		}
		outlines.finish()
	case Arrow:
		origin, _ := p.at(0, 0)
		for tip := range p.points(m) {
			p.clipped(m.line(), []vg.Point{origin, tip})
			if p.inside(tip) {
				p.head(m.colour(), origin, tip)
			}
		}
	case Words, Tags, Callouts:
		p.words(m)
	case Upright:
		for _, x := range m.X {
			if u := p.x.unit(x); u >= 0 && u <= 1 {
				p.stroke(m.line(), []vg.Point{{X: p.X(u), Y: p.Min.Y}, {X: p.X(u), Y: p.Max.Y}})
			}
		}
	case Straight:
		p.straight(m)
	case Columns:
		p.columns(m)
	case Network:
		p.network(m)
	}
}

// straight draws a line from edge to edge. On a logarithmic axis it is a curve.
func (p pen) straight(m *Mark) {
	x, y := p.x.linear(), p.y.linear()
	a, b := spot{x.unit(m.X[0]), y.unit(m.Y[0])}, spot{x.unit(m.X[1]), y.unit(m.Y[1])}
	first, last := clip(a, b, math.Inf(-1), math.Inf(1))
	pieces, line := 1, *m
	if p.x.Log || p.y.Log {
		pieces = 4000
	}
	line.Kind, line.X, line.Y, line.Solid = Line, nil, nil, true
	for k := 0; k <= pieces && first <= last; k++ {
		share := first + (last-first)*float64(k)/float64(pieces)
		line.X, line.Y = append(line.X, m.X[0]+share*(m.X[1]-m.X[0])), append(line.Y, m.Y[0]+share*(m.Y[1]-m.Y[0]))
	}
	p.curve(&line)
}

func (p pen) columns(m *Mark) {
	var path vg.Path
	for i, y := range m.Y {
		left, right := p.X(p.x.unit(m.X[i]-m.Breadth/2)), p.X(p.x.unit(m.X[i]+m.Breadth/2))
		top, ground := p.Y(max(0, min(1, p.y.unit(y)))), p.ground()
		if Finite(p.y.warp(y)) && Finite(float64(right-left)) {
			bar := []vg.Point{{X: left, Y: ground}, {X: left, Y: top}, {X: right, Y: top}, {X: right, Y: ground}}
			polyline(&path, p.ClipPolygonXY(bar))
		}
	}
	p.SetColor(m.colour())
	p.Fill(path)
}

func (p pen) bars(m *Mark) {
	var outline []vg.Point
	for i, y := range m.Y {
		left, right := p.x.unit(m.X[i]), p.x.unit(m.X[i+1])
		if !Finite(left) || !Finite(right) {
			continue
		}
		top := p.Y(max(0, min(1, p.y.unit(y))))
		if outline == nil {
			outline = append(outline, vg.Point{X: p.X(left), Y: p.ground()})
		}
		outline = append(outline, vg.Point{X: p.X(left), Y: top}, vg.Point{X: p.X(right), Y: top})
	}
	if outline != nil {
		outline = append(outline, vg.Point{X: outline[len(outline)-1].X, Y: p.ground()})
		p.fill(translucent(m.colour(), 90), p.ClipPolygonXY(outline))
		p.clipped(draw.LineStyle{Color: m.colour(), Width: 1.4}, outline)
	}
}

func (p pen) head(c color.Color, from, tip vg.Point) { p.fill(c, arrowhead(from, tip)) }

func arrowhead(from, tip vg.Point) []vg.Point {
	const longest = 11
	shaft := tip.Sub(from)
	if length(shaft) <= 1 {
		return nil
	}
	size := min(longest, length(shaft))
	base, side := tip.Sub(shaft.Scale(size/length(shaft))), across(shaft).Scale(0.42*size)
	return []vg.Point{tip, base.Add(side), base.Sub(side)}
}

func (p pen) markers(m *Mark, points []vg.Point, radius vg.Length) {
	var path vg.Path
	shape := m.marker()
	for _, pt := range points {
		if shape == nil || radius < 2 {
			path.Move(pt.Add(vg.Point{X: radius}))
			path.Arc(pt, radius, 0, 2*math.Pi)
			continue
		}
		var corners []vg.Point
		for _, corner := range shape {
			corners = append(corners, pt.Add(corner.Scale(radius)))
		}
		polyline(&path, corners)
		path.Close()
	}
	p.SetColor(m.faded())
	p.Fill(path)
}

// key draws a legend's sample of m, rightwards from at.
func (p pen) key(m *Mark, at vg.Point) {
	end := at.Add(vg.Point{X: swatch - 2})
	switch m.Kind {
	case Bars, Area, Columns, Flat, Mesh:
		bottom, top := at.Y-5, at.Y+5
		box := []vg.Point{{X: at.X, Y: bottom}, {X: end.X, Y: bottom}, {X: end.X, Y: top}, {X: at.X, Y: top}}
		p.fill(translucent(m.colour(), 70), box)
		if m.Kind == Columns || m.Kind == Mesh {
			p.fill(m.colour(), box)
		}
		p.stroke(draw.LineStyle{Color: m.colour(), Width: 1.2}, append(box, box[0]))
	case Line, Trace, Level, Arrow, Straight:
		p.stroke(m.line(), []vg.Point{at, end})
	}
	switch m.Kind {
	case Arrow:
		p.head(m.colour(), at, end.Add(vg.Point{X: 2}))
	case Dots, Stems, Trace:
		p.markers(m, []vg.Point{at.Add(end).Scale(0.5)}, 4)
	}
}
