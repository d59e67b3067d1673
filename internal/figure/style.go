package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Colours are those that have names. Most change with the page's theme.
var Colours = map[string]color.NRGBA{
	"blue": cycle[0], "orange": cycle[1], "green": cycle[2], "pink": cycle[3], "yellow": cycle[4], "sky": cycle[5],
	"red": red, "purple": purple, "brown": rgb(0xa6692e), "black": ink, "grey": grey, "gray": grey, "white": rgb(0xfefefe),
}

// DashNames are the names of the patterns in dashes.
var DashNames = []string{"solid", "dashed", "dotted", "dashdot"}

var dashes = [][]vg.Length{nil, {7, 4}, {1.5, 3.5}, {9, 4, 1.5, 4}, {4, 4}}

// MarkerNames are the names of the shapes in markers.
var MarkerNames = []string{"circle", "square", "triangle", "diamond", "plus", "cross", "star"}

// markers are polygons about as large as a disc of radius 1, which is the first.
// Series take the first few in turn.
var markers = [][]vg.Point{
	nil,
	{{X: -0.85, Y: -0.85}, {X: 0.85, Y: -0.85}, {X: 0.85, Y: 0.85}, {X: -0.85, Y: 0.85}},
	{{X: -1.1, Y: -0.8}, {X: 1.1, Y: -0.8}, {Y: 1.2}},
	{{X: -1.2}, {Y: -1.2}, {X: 1.2}, {Y: 1.2}},
	spokes(4, 0, 0.2), spokes(4, math.Pi/4, 0.2), spokes(5, math.Pi/2, 0),
}

const cycledMarkers = 4

// spokes returns a polygon of n arms, whose tips span twice an angle.
func spokes(n int, first, tip float64) (corners []vg.Point) {
	hub := vg.Length(0.62 - tip)
	for k := range n {
		angle := first + 2*math.Pi*float64(k)/float64(n)
		corners = append(corners,
			towards(angle-tip).Scale(1.4), towards(angle+tip).Scale(1.4), towards(angle+math.Pi/float64(n)).Scale(hub))
	}
	return corners
}

func (m *Mark) colour() color.NRGBA {
	switch {
	case m.Colour.A > 0:
		return m.Colour
	case m.Shade > 0:
		return Sequential.at(float64(m.Shade) / 255)
	case m.Style < 0:
		return []color.NRGBA{ink, grey}[-1-m.Style]
	}
	return cycle[m.Style%len(cycle)]
}

// faded is the colour, translucent if the mark is faint.
func (m *Mark) faded() color.NRGBA {
	if m.Faint {
		return translucent(m.colour(), 110)
	}
	return m.colour()
}

func (m *Mark) marker() []vg.Point {
	if m.Marker > 0 {
		return markers[m.Marker-1]
	}
	return markers[max(m.Style, 0)%cycledMarkers]
}

func (m *Mark) line() draw.LineStyle {
	style := draw.LineStyle{Color: m.faded(), Width: 2}
	switch {
	case m.Faint:
		style.Width = 0.8
	case m.Kind == Level || m.Kind == Upright:
		style.Width, style.Dashes = 1.2, dashes[1]
	case m.Style < 0 || m.Kind == Area:
		style.Width = 1.2
	case m.Kind == Line && !m.Solid && m.Shade == 0:
		style.Dashes = dashes[m.Style%len(dashes)]
	}
	if m.Dash > 0 {
		style.Dashes = dashes[m.Dash-1]
	}
	return style
}
