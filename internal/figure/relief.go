package figure

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/plot/vg"
)

const (
	reliefZoom = 1.5 // pixels of the image along one of the page
	meshLines  = 24  // at most, along each side of a surface
	// The palette has so many tones, then each darkened for the mesh's lines, and then no colour.
	reliefTones = 96
	blank       = 2 * reliefTones
)

// relief is an image of surfaces that knows how near each pixel is, so that what is
// nearer hides the rest. Its size does not depend on the number of points.
type relief struct {
	box      vg.Rectangle
	image    *image.Paletted
	nearness []float32
	patches  []uint16 // which part of which mesh each pixel shows
}

// vertex is a point of a surface, in the image's pixels.
type vertex struct{ x, y, nearness, height float32 }

// facet says how to paint a triangle.
type facet struct {
	patch        uint16
	first, tones int     // its surface's part of the palette
	light        float32 // from 0 to 1; if negative, the tone follows the height
}

func newRelief(c *camera, box vg.Rectangle, surfaces []*Mark) *relief {
	size := box.Size().Scale(reliefZoom)
	width, height := int(size.X), int(size.Y)
	palette := slices.Repeat(color.Palette{color.Black}, blank+1)
	palette[blank] = color.Transparent
	r := &relief{
		box: box, image: image.NewPaletted(image.Rect(0, 0, width, height), palette),
		nearness: slices.Repeat([]float32{-math.MaxFloat32}, width*height), patches: make([]uint16, width*height),
	}
	r.image.Pix = slices.Repeat([]uint8{blank}, width*height)
	tones := max(1, min(reliefTones/2, reliefTones/len(surfaces)))
	for k, m := range surfaces {
		style := facet{patch: uint16(1 + k*meshLines*meshLines), first: k * tones % reliefTones, tones: tones}
		if m.byHeight() && len(surfaces) == 1 {
			style.light = -1
		}
		for tone := range tones {
			share := (float64(tone) + 0.5) / float64(tones)
			colour := dimmed(m.colour(), 0.6+0.7*share)
			if style.light < 0 {
				colour = Sequential.at(share)
			}
			palette[style.first+tone], palette[reliefTones+style.first+tone] = colour, dimmed(colour, 0.68)
		}
		r.surface(c, m, style)
	}
	r.outline()
	return r
}

func (m *Mark) byHeight() bool { return m.Kind == Mesh && m.Colour.A == 0 && !m.Pinned }

// dimmed scales a colour's light: towards black below 1, and towards white above.
func dimmed(c color.NRGBA, light float64) color.NRGBA {
	scale := func(x uint8) uint8 { return uint8(float64(x)*min(light, 1) + float64(255-x)*max(light-1, 0)) }
	return color.NRGBA{R: scale(c.R), G: scale(c.G), B: scale(c.B), A: 255}
}

func (r *relief) pixel(pt vg.Point) (x, y float32) {
	return float32((pt.X - r.box.Min.X) * reliefZoom), float32((r.box.Max.Y - pt.Y) * reliefZoom)
}

func (r *relief) surface(c *camera, m *Mark, style facet) {
	rows, columns := len(m.Y)/m.Across, m.Across
	rowStep, columnStep := (rows-2)/meshLines+1, (columns-2)/meshLines+1
	above, below := make([]vertex, columns), make([]vertex, columns)
	firstPatch := style.patch
	for i := range rows {
		above, below = below, above
		for j := range columns {
			at := c.spot(m, i*columns+j)
			v := vertex{nearness: float32(at.along(c.near)), height: float32(at[2])}
			v.x, v.y = r.pixel(c.project(at))
			// Heights are cut off pixel by pixel, so only absurd ones are left out here.
			if !at.with(2, 0).inside() || !(math.Abs(at[2]) < 1e4) {
				v.x = float32(math.NaN())
			}
			below[j] = v
		}
		for j := 1; i > 0 && j < columns; j++ {
			style.patch = firstPatch + uint16((i-1)/rowStep*meshLines+(j-1)/columnStep)
			if style.light >= 0 {
				style.light = lighting(above[j-1], above[j], below[j-1], below[j])
			}
			r.triangle(above[j-1], above[j], below[j], style)
			r.triangle(above[j-1], below[j-1], below[j], style)
		}
	}
}

// lighting is how squarely a quadrilateral faces a lamp above the viewer's left shoulder.
func lighting(a, b, c, d vertex) float32 {
	diagonal := func(p, q vertex) r3.Vec {
		return r3.Vec{X: float64(q.x - p.x), Y: float64(q.y - p.y), Z: float64(q.nearness-p.nearness) * reliefZoom}
	}
	light := math.Abs(r3.Cos(r3.Cross(diagonal(a, d), diagonal(b, c)), r3.Vec{X: -0.4, Y: -0.6, Z: 1}))
	if math.IsNaN(light) {
		return 0.5
	}
	return float32(light)
}

// at returns the point of the edge from v to w that is in the column x.
func (v vertex) at(w vertex, x float32) vertex {
	share := (x - v.x) / (w.x - v.x)
	return vertex{
		x, v.y + share*(w.y-v.y), v.nearness + share*(w.nearness-v.nearness), v.height + share*(w.height-v.height),
	}
}

// ceiling returns the first pixel whose centre is at x or beyond.
func ceiling(x float32) int { return int(math.Ceil(float64(x) - 0.5)) }

// triangle goes by columns, since those of a fine, rough surface are tall and thin.
func (r *relief) triangle(a, b, c vertex, style facet) {
	if math.IsNaN(float64(a.x + b.x + c.x)) {
		return
	}
	if a.x > b.x {
		a, b = b, a
	}
	if b.x > c.x {
		b, c = c, b
	}
	if a.x > b.x {
		a, b = b, a
	}
	for column := max(0, ceiling(a.x)); column < min(r.image.Stride, ceiling(c.x)); column++ {
		x := float32(column) + 0.5
		if x < b.x {
			r.column(column, a.at(c, x), a.at(b, x), style)
		} else {
			r.column(column, a.at(c, x), b.at(c, x), style)
		}
	}
}

func (r *relief) column(column int, top, bottom vertex, style facet) {
	if top.y > bottom.y {
		top, bottom = bottom, top
	}
	perPixel := 1 / (bottom.y - top.y)
	for row, end := max(0, ceiling(top.y)), min(r.image.Rect.Max.Y, ceiling(bottom.y)); row < end; row++ {
		share, i := (float32(row)+0.5-top.y)*perPixel, row*r.image.Stride+column
		nearness := top.nearness + share*(bottom.nearness-top.nearness)
		if nearness <= r.nearness[i] {
			continue
		}
		tone := top.height + share*(bottom.height-top.height)
		if tone < -1e-6 || tone > 1+1e-6 {
			continue
		}
		if style.light >= 0 {
			tone = style.light
		}
		r.nearness[i], r.patches[i] = nearness, style.patch
		r.image.Pix[i] = uint8(style.first + min(style.tones-1, int(tone*float32(style.tones))))
	}
}

// outline darkens the pixels at which one patch ends.
func (r *relief) outline() {
	stride := r.image.Stride
	for i, patch := range r.patches[:len(r.patches)-stride] {
		if patch != 0 && (r.patches[i+1] != patch || r.patches[i+stride] != patch) {
			r.image.Pix[i] += reliefTones
		}
	}
}

// hides reports whether a surface is in front of a point. One that lies on the surface is seen.
func (r *relief) hides(pt vg.Point, nearness float64) bool {
	const thickness = 6 // pixels
	x, y := r.pixel(pt)
	at := image.Pt(int(x), int(y))
	return at.In(r.image.Rect) && float64(r.nearness[at.Y*r.image.Stride+at.X]) > nearness+thickness
}
