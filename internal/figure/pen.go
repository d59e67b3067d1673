package figure

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// pen draws marks in the rectangle that the axes enclose.
type pen struct {
	draw.Canvas
	x, y scale
}

// at returns where a point falls, and whether it can be drawn at all.
func (p pen) at(x, y float64) (vg.Point, bool) {
	u, v := p.x.unit(x), p.y.unit(y)
	return vg.Point{X: p.X(u), Y: p.Y(v)}, math.Abs(u) < 1e12 && math.Abs(v) < 1e12
}

// points returns the unbroken runs of m's points.
func (p pen) points(m *Mark) [][]vg.Point {
	var runs [][]vg.Point
	broken := true
	for i, y := range m.Y {
		pt, ok := p.at(m.X[i], y)
		if ok && broken {
			runs = append(runs, nil)
		}
		if broken = !ok; ok {
			runs[len(runs)-1] = append(runs[len(runs)-1], pt)
		}
	}
	return runs
}

func (p pen) inside(pt vg.Point) bool {
	return pt.X > p.Min.X-0.5 && pt.X < p.Max.X+0.5 && pt.Y > p.Min.Y-0.5 && pt.Y < p.Max.Y+0.5
}

func (m *Mark) line() draw.LineStyle {
	style := draw.LineStyle{Color: m.colour(), Width: 2}
	switch {
	case m.Faint:
		style.Color, style.Width = translucent(m.colour(), 110), 0.8
	case m.Kind == Level:
		style.Width, style.Dashes = 1.2, dashes[1]
	case m.Style < 0 || m.Kind == Area:
		style.Width = 1.2
	case m.Dashed:
		style.Dashes = dashes[1]
	case m.Kind == Line && !m.Solid && m.Shade == 0:
		style.Dashes = dashes[m.Style%len(dashes)]
	}
	return style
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

func (p pen) clipped(style draw.LineStyle, lines ...[]vg.Point) {
	lines = p.ClipLinesXY(lines...)
	if len(slices.Concat(lines...)) > 6000 {
		p.paint(style.Color, 1, lines)
		return
	}
	p.stroke(style, lines...)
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
		var lines [][]vg.Point
		var lone []vg.Point
		for _, run := range p.points(m) {
			if lines = append(lines, thin(run)); len(run) == 1 || m.Kind == Trace && len(m.Y) <= 80 {
				lone = append(lone, run...)
			}
		}
		p.clipped(m.line(), lines...)
		p.dots(m, lone, 3.2)
	case Dots:
		radius := max(1.5, min(4.5, 36/math.Sqrt(float64(len(m.Y)))))
		p.dots(m, slices.Concat(p.points(m)...), vg.Length(radius))
	case Stems:
		tops := slices.Concat(p.points(m)...)
		var lines [][]vg.Point
		for _, pt := range tops {
			lines = append(lines, []vg.Point{{X: pt.X, Y: p.ground()}, pt})
		}
		p.clipped(draw.LineStyle{Color: m.colour(), Width: 1.4}, lines...)
		p.dots(m, tops, 4)
	case Bars:
		p.bars(m)
	case Area:
		for _, polygon := range p.points(m) {
			p.fill(translucent(m.colour(), 36), p.ClipPolygonXY(polygon))
		}
		p.clipped(m.line(), p.points(m)...)
	case Arrow:
		origin, _ := p.at(0, 0)
		for _, tip := range slices.Concat(p.points(m)...) {
			p.clipped(m.line(), []vg.Point{origin, tip})
			if p.inside(tip) {
				p.head(m.colour(), origin, tip)
			}
		}
	case Words:
		for i, s := range m.Text {
			if pt, ok := p.at(m.X[i], m.Y[i]); ok && p.inside(pt) {
				p.FillText(lettering(13, m.colour(), text.XLeft, text.YBottom), pt.Add(vg.Point{X: 5, Y: 3}), fit(s, keyText, 160))
			}
		}
	}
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

func (p pen) head(c color.Color, from, tip vg.Point) {
	d := tip.Sub(from)
	length := vg.Length(math.Hypot(float64(d.X), float64(d.Y)))
	if length > 1 {
		d = d.Scale(min(11, length) / length)
		side, base := vg.Point{X: -d.Y, Y: d.X}.Scale(0.42), tip.Sub(d)
		p.fill(c, []vg.Point{tip, base.Add(side), base.Sub(side)})
	}
}

// thin drops the points of a long line that change no pixel: within one column
// it keeps the first, lowest, highest and last.
func thin(run []vg.Point) []vg.Point {
	if len(run) < 1000 {
		return run
	}
	var kept []vg.Point
	for start := 0; start < len(run); {
		end, low, high := start, start, start
		for ; end < len(run) && math.Floor(float64(run[end].X)) == math.Floor(float64(run[start].X)); end++ {
			if run[end].Y < run[low].Y {
				low = end
			} else if run[end].Y > run[high].Y {
				high = end
			}
		}
		for _, i := range slices.Compact([]int{start, min(low, high), max(low, high), end - 1}) {
			kept = append(kept, run[i])
		}
		start = end
	}
	return kept
}

// markers are the shapes after the disc, as corners on a circle of radius 1.
var markers = [][]vg.Point{
	{{X: -0.85, Y: -0.85}, {X: 0.85, Y: -0.85}, {X: 0.85, Y: 0.85}, {X: -0.85, Y: 0.85}},
	{{X: -1.1, Y: -0.8}, {X: 1.1, Y: -0.8}, {Y: 1.2}},
	{{X: -1.2}, {Y: -1.2}, {X: 1.2}, {Y: 1.2}},
}

func (p pen) dots(m *Mark, points []vg.Point, radius vg.Length) {
	points = slices.DeleteFunc(points, func(pt vg.Point) bool { return !p.inside(pt) })
	if len(points) > 3000 {
		p.paint(m.colour(), 2, slices.Collect(slices.Chunk(points, 1)))
		return
	}
	p.markers(m, points, radius)
}

func (p pen) markers(m *Mark, points []vg.Point, radius vg.Length) {
	var path vg.Path
	shape := max(m.Style, 0) % (len(markers) + 1)
	for _, pt := range points {
		if shape == 0 || radius < 2 {
			path.Move(pt.Add(vg.Point{X: radius}))
			path.Arc(pt, radius, 0, 2*math.Pi)
			continue
		}
		var corners []vg.Point
		for _, corner := range markers[shape-1] {
			corners = append(corners, pt.Add(corner.Scale(radius)))
		}
		polyline(&path, corners)
		path.Close()
	}
	p.SetColor(m.colour())
	p.Fill(path)
}

// paint draws very many lines or points as one image, whose size is bounded.
func (p pen) paint(c color.Color, width int, lines [][]vg.Point) {
	size := p.Size()
	img := image.NewPaletted(image.Rect(0, 0, int(size.X)+1, int(size.Y)+1), color.Palette{color.Transparent, c})
	for _, line := range lines {
		for i, to := range line {
			d := line[max(0, i-1)].Sub(to)
			steps := math.Ceil(max(1, math.Abs(float64(d.X)), math.Abs(float64(d.Y))))
			for k := 0.0; k <= steps; k++ {
				pt := to.Add(d.Scale(vg.Length(k / steps)))
				for j := range width * width {
					img.SetColorIndex(int(pt.X-p.Min.X)+j%width, int(p.Max.Y-pt.Y)+j/width, 1)
				}
			}
		}
	}
	p.DrawImage(p.Rectangle, img)
}

// key draws a legend's sample of m, rightwards from at.
func (p pen) key(m *Mark, at vg.Point) {
	end := at.Add(vg.Point{X: swatch - 2})
	switch m.Kind {
	case Bars, Area:
		box := []vg.Point{{X: at.X, Y: at.Y - 5}, {X: end.X, Y: at.Y - 5}, {X: end.X, Y: at.Y + 5}, {X: at.X, Y: at.Y + 5}}
		p.fill(translucent(m.colour(), 70), box)
		p.stroke(draw.LineStyle{Color: m.colour(), Width: 1.2}, append(box, box[0]))
	case Line, Trace, Level, Arrow:
		p.stroke(m.line(), []vg.Point{at, end})
	}
	switch m.Kind {
	case Arrow:
		p.head(m.colour(), at, end.Add(vg.Point{X: 2}))
	case Dots, Stems, Trace:
		p.markers(m, []vg.Point{at.Add(end).Scale(0.5)}, 4)
	}
}
