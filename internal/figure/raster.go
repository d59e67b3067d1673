package figure

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/eigenpad/eigenpad/internal/typeset"
)

// A raster's palette has an odd number of levels, so that zero has its own in
// Diverging, and then the colours of NaN and Inf.
const (
	levels = 127
	nanInk = levels
	infInk = levels + 1
	noInk  = levels + 2
)

var nanColour, infColour = rgb(0x000000), rgb(0xff9cf2)

// Raster is a grid of values shown as colours. Row 0 lies at Y0, which
// must be the upper edge on the page, and column 0 at X0.
type Raster struct {
	Rows, Cols     int
	Values         []float64
	X0, X1, Y0, Y1 float64
	Ramp           Ramp
	Lo, Hi         float64     // the values at the ends of the ramp
	Key            bool        // draw a colour bar
	Counts         bool        // the ramp is logarithmic, and zero is left blank
	Numbers        bool        // write the values in the cells, if they fit
	Photo          image.Image // drawn in place of Values
}

func (r *Raster) image() image.Image {
	if r.Photo != nil {
		return r.Photo
	}
	palette := make(color.Palette, levels, levels+3)
	for i := range palette {
		palette[i] = r.Ramp.at(float64(i) / (levels - 1))
	}
	img := image.NewPaletted(image.Rect(0, 0, r.Cols, r.Rows), append(palette, nanColour, infColour, color.Transparent))
	for i, v := range r.Values {
		switch {
		case math.IsNaN(v):
			img.Pix[i] = nanInk
		case math.IsInf(v, 0):
			img.Pix[i] = infInk
		case r.Counts && v == 0:
			img.Pix[i] = noInk
		default:
			img.Pix[i] = uint8(math.Round(r.level(v) * (levels - 1)))
		}
	}
	return img
}

func (r *Raster) scale() scale {
	a := Axis{Log: r.Counts, Whole: r.Counts}
	return scale{a, a.warp(r.Lo), a.warp(r.Hi)}
}

func (r *Raster) level(v float64) float64 {
	u := r.scale().unit(v)
	if math.IsNaN(u) {
		return 0.5
	}
	return max(0, min(1, u))
}

// Contrast returns a colour for lines that shows against most of the raster's.
func (r *Raster) Contrast() color.NRGBA {
	if slices.Equal(r.Ramp, Sequential) {
		return Colours["white"]
	}
	return rgb(0x333333)
}

// light reports whether dark text is the more legible on the colour of v.
func (r *Raster) light(v float64) bool {
	if !Finite(v) {
		return !math.IsNaN(v)
	}
	c := r.Ramp.at(r.level(v))
	return 299*int(c.R)+587*int(c.G)+114*int(c.B) > 128_000
}

// raster draws the cells that lie within the axes, with their values if they have room.
func (p pen) raster(r *Raster) {
	img := r.image()
	a, okA := p.at(r.X0, r.Y0)
	b, okB := p.at(r.X1, r.Y1)
	if !okA || !okB || img.Bounds().Empty() {
		return
	}
	box := vg.Rectangle{Min: vg.Point{X: a.X, Y: min(a.Y, b.Y)}, Max: vg.Point{X: b.X, Y: max(a.Y, b.Y)}}
	if !p.inside(a) || !p.inside(b) {
		box, img = p.window(box, img)
		p.DrawImage(box, img)
		return
	}
	p.DrawImage(box, img)
	cell := vg.Point{X: (b.X - a.X) / vg.Length(r.Cols), Y: (b.Y - a.Y) / vg.Length(r.Rows)}
	if !r.Numbers || cell.X < 34 || cell.Y > -16 {
		return
	}
	for i, v := range r.Values {
		// These two are not in the table of colours that a dark page replaces.
		colour := rgb(0xfefefe)
		if r.light(v) {
			colour = rgb(0x010101)
		}
		style := lettering(12, colour, text.XCenter, text.YCenter)
		if s := typeset.Real(v, 2, 64); style.Width(s) < cell.X-1 {
			row, column := vg.Length(i/r.Cols), vg.Length(i%r.Cols)
			centre := a.Add(vg.Point{X: cell.X * (column + 0.5), Y: cell.Y * (row + 0.5)})
			p.FillText(style, centre, s)
		}
	}
}

// window resamples the part of an image in box that the axes enclose.
func (p pen) window(box vg.Rectangle, img image.Image) (vg.Rectangle, image.Image) {
	size, from := p.Size(), img.Bounds()
	out := image.NewNRGBA(image.Rect(0, 0, int(size.X), int(size.Y)))
	for y := range out.Rect.Dy() {
		for x := range out.Rect.Dx() {
			u := (p.Min.X + vg.Length(x) + 0.5 - box.Min.X) / box.Size().X
			v := (box.Max.Y - p.Max.Y + vg.Length(y) + 0.5) / box.Size().Y
			if u >= 0 && u < 1 && v >= 0 && v < 1 {
				out.Set(x, y, img.At(int(float64(u)*float64(from.Dx())), int(float64(v)*float64(from.Dy()))))
			}
		}
	}
	return p.Rectangle, out
}

// bar draws the key to the colours downwards from top, with NaN and Inf if they occur.
func (r *Raster) bar(page draw.Canvas, top vg.Point, bottom vg.Length) {
	const width = 14
	for _, special := range []struct {
		name   string
		colour color.Color
		is     func(float64) bool
	}{{"NaN", nanColour, math.IsNaN}, {"±Inf", infColour, func(v float64) bool { return math.IsInf(v, 0) }}} {
		if slices.ContainsFunc(r.Values, special.is) {
			box := vg.Rectangle{Min: vg.Point{X: top.X, Y: bottom}, Max: vg.Point{X: top.X + width, Y: bottom + width}}
			page.SetColor(special.colour)
			page.Fill(box.Path())
			page.SetLineStyle(draw.LineStyle{Color: grey, Width: 1})
			page.Stroke(box.Path())
			page.FillText(tickText, vg.Point{X: top.X + width + 4, Y: bottom + width/2}, special.name)
			bottom += lineHeight + 6
		}
	}
	if r.Lo >= r.Hi {
		return
	}
	const steps = 48
	img := image.NewNRGBA(image.Rect(0, 0, 1, steps))
	for i := range steps {
		img.Set(0, i, r.Ramp.at(1-(float64(i)+0.5)/steps))
	}
	page.DrawImage(vg.Rectangle{Min: vg.Point{X: top.X, Y: bottom}, Max: vg.Point{X: top.X + width, Y: top.Y}}, img)
	for _, t := range r.scale().ticks(int((top.Y - bottom) / 36)) {
		page.FillText(tickText, vg.Point{X: top.X + width + 4, Y: bottom + (top.Y-bottom)*vg.Length(t.at)}, t.label)
	}
}
