package figure

import (
	"math"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	tickLength = 4
	gap        = 4 // between ticks and their labels, and between those and the axis's own
)

// tick is a labelled place on an axis, from 0 to 1.
type tick struct {
	at    float64
	label string
}

// axes frame a figure's data. They are not gonum's, whose package links twelve
// fonts: a fifth of what a browser would have to download.
type axes struct {
	xLabel, yLabel string
	x, y           []tick
	slanted        bool // the labels of x, which are names with no room to lie flat
}

const slant = math.Pi / 4

func (f *Figure) axes(fr frame, area draw.Canvas) axes {
	onlyExplains := len(f.Marks) == 0 && f.Raster == nil && f.Note != ""
	if f.Bare || onlyExplains {
		return axes{}
	}
	size := area.Size()
	a := axes{
		xLabel: fit(fr.x.Label, keyText, size.X-40), x: fr.x.ticks(int(size.X / 52)),
		yLabel: fit(fr.y.Label, keyText, size.Y-40), y: fr.y.ticks(int(size.Y / 42)),
	}
	if fr.x.Names != nil {
		a.fitNames(size)
	}
	return a
}

// fitNames slants the names along x if they would touch, and leaves some out if they still would.
func (a *axes) fitNames(size vg.Point) {
	room := 0.8 * size.X / vg.Length(max(1, len(a.x)))
	every := int(tickText.Font.Size/room) + 1
	var kept []tick
	for i := 0; i < len(a.x); i += every {
		name := fit(a.x[i].label, tickText, max(room, size.Y/2.5))
		kept = append(kept, tick{a.x[i].at, name})
		a.slanted = a.slanted || tickText.Width(name) > room*vg.Length(every)
	}
	a.x = kept
}

// inside returns what is left of area for the data, once every label has room.
func (a axes) inside(area draw.Canvas) draw.Canvas {
	var left, right, bottom, top vg.Length
	for _, t := range a.y {
		left = max(left, tickText.Width(t.label)+gap+tickLength)
	}
	if len(a.x) > 0 {
		bottom = tickText.Font.Size + gap + tickLength
	}
	for i := 0; a.slanted && i < len(a.x); i++ {
		reach := tickText.Width(a.x[i].label) * vg.Length(math.Sin(slant))
		bottom = max(bottom, reach+tickText.Font.Size+gap)
		left = max(left, reach-vg.Length(a.x[i].at)*area.Size().X/2)
	}
	if a.yLabel != "" {
		left += lineHeight
	}
	if a.xLabel != "" {
		bottom += lineHeight
	}
	// The labels of the outer ticks can hang over the ends of their axis.
	size := area.Size().Sub(vg.Point{X: left, Y: bottom})
	for _, t := range a.x {
		if a.slanted {
			break
		}
		half := tickText.Width(t.label) / 2
		left, right = max(left, half-vg.Length(t.at)*size.X), max(right, half-vg.Length(1-t.at)*size.X)
	}
	for _, t := range a.y {
		half := tickText.Font.Size / 2
		bottom, top = max(bottom, half-vg.Length(t.at)*size.Y), max(top, half-vg.Length(1-t.at)*size.Y)
	}
	return draw.Crop(area, left, -right, bottom, -top)
}

// draw puts the axes between the edges of area and those of data.
func (a axes) draw(area, data draw.Canvas) {
	corner := data.Min.Sub(vg.Point{X: 0.5, Y: 0.5})
	lines := [][]vg.Point{{{X: corner.X, Y: data.Max.Y}, corner, {X: data.Max.X, Y: corner.Y}}}
	for _, t := range a.x {
		end := vg.Point{X: data.X(t.at), Y: corner.Y - tickLength}
		lines = append(lines, []vg.Point{{X: end.X, Y: corner.Y}, end})
		style := lettering(12, ink, text.XCenter, text.YTop)
		if a.slanted {
			style.XAlign, style.YAlign, style.Rotation, end.Y = text.XRight, text.YCenter, slant, end.Y-3
		}
		area.FillText(style, end, t.label)
	}
	for _, t := range a.y {
		end := vg.Point{X: corner.X - tickLength, Y: data.Y(t.at)}
		lines = append(lines, []vg.Point{{X: corner.X, Y: end.Y}, end})
		area.FillText(lettering(12, ink, text.XRight, text.YCenter), end.Add(vg.Point{X: 1 - gap, Y: 2}), t.label)
	}
	area.StrokeLines(draw.LineStyle{Color: grey, Width: 1}, lines...)

	style := lettering(13, ink, text.XCenter, text.YBottom)
	area.FillText(style, vg.Point{X: data.Center().X, Y: area.Min.Y + 3}, a.xLabel)
	style.Rotation = math.Pi / 2
	area.FillText(style, vg.Point{X: area.Min.X + 11, Y: data.Center().Y}, a.yLabel)
}
