package figure

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// wash is the one image on which a figure's crowded series are all painted.
type wash struct {
	series int // that are long, and share the room for shapes
	image  *image.Paletted
	hits   []uint32 // how many dots have fallen on each pixel
	chance uint32
}

func newWash(marks []Mark) *wash {
	w := &wash{}
	for _, m := range marks {
		if len(m.Y) > fewPoints && (!m.Guide || len(m.Y) > mostMarkers) {
			w.series++
		}
	}
	return w
}

// room is one series' share of a limit. A few series each have it all.
func (w *wash) room(limit int) int { return max(fewPoints, min(limit, 3*limit/max(1, w.series))) }

// ink returns a colour's place in the palette. The first call puts the image in the drawing.
func (w *wash) ink(p pen, colour color.Color) uint8 {
	if w.image == nil {
		bounds := image.Rect(0, 0, int(p.Size().X)+2, int(p.Size().Y)+2)
		w.image = image.NewPaletted(bounds, color.Palette{color.Transparent})
		w.hits = make([]uint32, len(w.image.Pix))
		p.DrawImage(p.Rectangle, w.image)
	}
	if colour == ink { // an image cannot follow the theme
		colour = grey
	}
	if palette := w.image.Palette; !slices.Contains(palette, colour) && len(palette) < 256 {
		w.image.Palette = append(palette, colour)
	}
	return uint8(w.image.Palette.Index(colour))
}

// dot paints two pixels each way. Of the dots that fall on a pixel, each is equally likely
// to be the one that shows, so that the last series does not hide the others.
func (w *wash) dot(x, y int, ink uint8) {
	stride := w.image.Stride
	w.chance = 1664525*w.chance + 1013904223
	for _, i := range [...]int{y*stride + x, y*stride + x + 1, (y+1)*stride + x, (y+1)*stride + x + 1} {
		if uint(i) < uint(len(w.hits)) {
			w.hits[i]++
			if uint64(w.chance)*uint64(w.hits[i]) < 1<<32 {
				w.image.Pix[i] = ink
			}
		}
	}
}

func (w *wash) line(from, to vg.Point, ink uint8) {
	const shift = 16 // the bits of a pixel's fraction
	run := to.Sub(from)
	steps := math.Ceil(float64(max(1, abs(run.X), abs(run.Y))))
	fixed := func(x vg.Length) int { return int(x * (1 << shift)) }
	x, y := fixed(max(0, from.X)), fixed(max(0, from.Y))
	dx, dy := fixed(run.X/vg.Length(steps)), fixed(run.Y/vg.Length(steps))
	pixels, stride := w.image.Pix, w.image.Stride
	for range int(steps) + 1 {
		if i := y>>shift*stride + x>>shift; uint(i) < uint(len(pixels)) {
			pixels[i] = ink
		}
		x, y = x+dx, y+dy
	}
}

// layer gathers lines or points of one colour. A few are drawn as shapes, and very
// many are painted on the wash.
type layer struct {
	pen    pen
	colour color.Color
	isDots bool
	room   int // for more points before it turns to painting
	shapes func([][]vg.Point)

	lines [][]vg.Point
	ink   uint8 // zero until it paints
}

func (p pen) newLines(style draw.LineStyle) *layer {
	shapes := func(lines [][]vg.Point) { p.stroke(style, lines...) }
	return &layer{pen: p, colour: style.Color, room: p.wash.room(mostOnLines), shapes: shapes}
}

func (p pen) newDots(m *Mark, radius vg.Length) *layer {
	shapes := func(points [][]vg.Point) { p.markers(m, slices.Concat(points...), radius) }
	l := &layer{pen: p, colour: m.faded(), isDots: true, room: p.wash.room(mostMarkers), shapes: shapes}
	if m.Crowd > mostMarkers { // the classes are painted alike
		l.room = 0
	} else if m.Crowd > 0 {
		l.room = m.Crowd
	}
	return l
}

func (l *layer) isPainted() bool { return l.ink > 0 }

func (l *layer) addPoint(pt vg.Point) {
	switch {
	case !l.pen.inside(pt):
	case l.isPainted():
		l.paintDot(pt)
	default:
		l.add([]vg.Point{pt})
	}
}

func (l *layer) add(lines ...[]vg.Point) {
	for _, line := range lines {
		l.room -= len(line)
		if l.room >= 0 {
			l.lines = append(l.lines, slices.Clone(line))
			continue
		}
		if !l.isPainted() {
			l.ink = l.pen.wash.ink(l.pen, l.colour)
			for _, earlier := range l.lines {
				l.paint(earlier)
			}
			l.lines = nil
		}
		l.paint(line)
	}
}

// pixel returns where a point is on the wash.
func (l *layer) pixel(pt vg.Point) vg.Point {
	return vg.Point{X: pt.X - l.pen.Min.X + 0.5, Y: l.pen.Max.Y - pt.Y + 0.5}
}

func (l *layer) paintDot(pt vg.Point) {
	at := l.pixel(pt)
	l.pen.wash.dot(int(at.X), int(at.Y), l.ink)
}

func (l *layer) paint(line []vg.Point) {
	for i, to := range line {
		if l.isDots {
			l.paintDot(to)
		} else {
			l.pen.wash.line(l.pixel(line[max(0, i-1)]), l.pixel(to), l.ink)
		}
	}
}

func (l *layer) finish() { l.shapes(l.lines) }
