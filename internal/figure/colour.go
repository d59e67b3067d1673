package figure

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

var (
	paper = rgb(0xffffff)
	ink   = rgb(0x222222)
	grey  = rgb(0x6e6e6e)
	pale  = rgb(0xe2e2e2)
	// Okabe and Ito's colours, which colour-blind readers can tell apart.
	// Series differ in their dashes and markers too.
	cycle  = []color.NRGBA{rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), ink}
	dashes = [][]vg.Length{nil, {7, 4}, {1.5, 3.5}, {9, 4, 1.5, 4}, {4, 4}}
)

// dark pairs a colour with what replaces it on a dark page.
var dark = [][2]color.NRGBA{
	{paper, rgb(0x111111)}, {ink, rgb(0xe4e4e4)}, {grey, rgb(0xa0a0a0)}, {pale, rgb(0x383838)},
	{cycle[0], cycle[5]}, {cycle[5], rgb(0xf0e442)}, {cycle[1], rgb(0xf07f2a)},
}

func (m *Mark) colour() color.NRGBA {
	switch {
	case m.Shade > 0:
		return Sequential.at(float64(m.Shade) / 255)
	case m.Style < 0:
		return []color.NRGBA{ink, grey, pale}[-1-m.Style]
	}
	return cycle[m.Style%len(cycle)]
}

func translucent(c color.NRGBA, alpha uint8) color.NRGBA {
	c.A = alpha
	return c
}

// Ramp is a colour map, given by evenly spaced colours.
type Ramp []uint32

// The colour maps. Lightness is monotonic along Sequential, which follows
// viridis, and along each half of Diverging, which follows ColorBrewer's RdBu.
var (
	Sequential = Ramp{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}
	Diverging  = Ramp{0x2166ac, 0x67a9cf, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xef8a62, 0xb2182b}
	Greys      = Ramp{0x000000, 0xffffff}
	Pattern    = Ramp{0xf7f7f7, 0x0b4f8a}
)

func (r Ramp) at(u float64) color.NRGBA {
	u *= float64(len(r) - 1)
	i := min(int(u), len(r)-2)
	a, b, t := rgb(r[i]), rgb(r[i+1]), u-float64(i)
	mix := func(x, y uint8) uint8 { return uint8(math.Round(float64(x)*(1-t) + float64(y)*t)) }
	return color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 255}
}

// A raster's palette has an odd number of levels, so that zero has its own in
// Diverging, and then the colours of NaN and Inf.
const (
	levels = 127
	nanInk = levels
	infInk = levels + 1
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
	Numbers        bool        // write the values in the cells, if they fit
	Photo          image.Image // drawn in place of Values
}

func (r *Raster) image() image.Image {
	if r.Photo != nil {
		return r.Photo
	}
	palette := make(color.Palette, levels, levels+2)
	for i := range palette {
		palette[i] = r.Ramp.at(float64(i) / (levels - 1))
	}
	img := image.NewPaletted(image.Rect(0, 0, r.Cols, r.Rows), append(palette, nanColour, infColour))
	for i, v := range r.Values {
		switch {
		case math.IsNaN(v):
			img.Pix[i] = nanInk
		case math.IsInf(v, 0):
			img.Pix[i] = infInk
		default:
			img.Pix[i] = uint8(math.Round(r.level(v) * (levels - 1)))
		}
	}
	return img
}

func (r *Raster) level(v float64) float64 {
	u := (v/2 - r.Lo/2) / (r.Hi/2 - r.Lo/2)
	if math.IsNaN(u) {
		return 0.5
	}
	return max(0, min(1, u))
}

// light reports whether dark text is the more legible on the colour of v.
func (r *Raster) light(v float64) bool {
	if !Finite(v) {
		return !math.IsNaN(v)
	}
	c := r.Ramp.at(r.level(v))
	return 299*int(c.R)+587*int(c.G)+114*int(c.B) > 128_000
}
