package figure

import (
	"image/color"
	"math"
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
	cycle = []color.NRGBA{
		rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), ink,
	}
	red, purple = rgb(0xc81e2d), rgb(0x7b3fa0)
)

// dark pairs a colour with what replaces it on a dark page.
var dark = [][2]color.NRGBA{
	{paper, rgb(0x111111)}, {ink, rgb(0xe4e4e4)}, {grey, rgb(0xa0a0a0)}, {pale, rgb(0x383838)},
	{cycle[0], cycle[5]}, {cycle[5], rgb(0xf0e442)}, {cycle[1], rgb(0xf07f2a)},
	{red, rgb(0xff5c64)}, {purple, rgb(0xb98ae0)},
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
	Pattern    = Ramp{0xf7f7f7, 0x0b4f8a}
	Fill       = Ramp{0xf7f7f7, 0xf0a030, 0x0b4f8a} // Pattern, with a third colour at one half
)

func (r Ramp) at(u float64) color.NRGBA {
	u *= float64(len(r) - 1)
	i := min(int(u), len(r)-2)
	a, b, t := rgb(r[i]), rgb(r[i+1]), u-float64(i)
	mix := func(x, y uint8) uint8 { return uint8(math.Round(float64(x)*(1-t) + float64(y)*t)) }
	return color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 255}
}
