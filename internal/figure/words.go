package figure

import (
	"image/color"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// words draws the text of each point that is within the axes.
func (p pen) words(m *Mark) {
	for i, s := range m.Text {
		pt, ok := p.at(m.X[i], m.Y[i])
		if !ok || !p.inside(pt) {
			continue
		}
		s = fit(s, keyText, 0.6*p.Size().X)
		switch m.Kind {
		case Words:
			p.beside(s, m.colour(), pt)
		case Tags:
			p.tag(s, pt)
		case Callouts:
			p.callout(s, m.colour(), pt)
		}
	}
}

// beside writes above and to the right of a point, or on the other sides if there is no room.
func (p pen) beside(s string, colour color.Color, pt vg.Point) {
	style, offset := lettering(13, colour, text.XLeft, text.YBottom), vg.Point{X: 5, Y: 3}
	if pt.X+offset.X+style.Width(s) > p.Max.X+margin {
		style.XAlign, offset.X = text.XRight, -offset.X
	}
	if pt.Y+lineHeight > p.Max.Y+margin {
		style.YAlign, offset.Y = text.YTop, -offset.Y
	}
	p.FillText(style, pt.Add(offset), s)
}

// tag writes on a scrap of paper, which hides the line beneath it.
func (p pen) tag(s string, centre vg.Point) {
	if s == "" {
		return
	}
	style := lettering(11, ink, text.XCenter, text.YCenter)
	half := vg.Point{X: style.Width(s)/2 + 2, Y: 6}
	centre.X = max(p.Min.X+half.X-p.overhang, min(p.Max.X-half.X+p.overhang, centre.X))
	p.SetColor(paper)
	p.Fill(vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}.Path())
	p.FillText(style, centre.Add(vg.Point{Y: 2}), s)
}

// callout writes nearer the middle of the figure, with an arrow to the point.
func (p pen) callout(s string, colour color.Color, pt vg.Point) {
	style, offset := lettering(13, colour, text.XLeft, text.YCenter), vg.Point{X: 30, Y: 30}
	if pt.X > p.Center().X+1 {
		style.XAlign, offset.X = text.XRight, -offset.X
	}
	if pt.Y > p.Y(0.75) {
		offset.Y = -offset.Y
	}
	tail, tip := pt.Add(offset), pt.Add(offset.Scale(0.1))
	p.stroke(draw.LineStyle{Color: colour, Width: 1}, []vg.Point{tail, tip})
	p.head(colour, tail, tip)
	p.FillText(style, tail.Add(vg.Point{X: offset.X / 10, Y: 2 + offset.Y/10}), s)
}
