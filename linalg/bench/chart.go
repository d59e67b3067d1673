package bench

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Chart is a picture on logarithmic axes. As the value of a cell it draws itself.
type Chart struct {
	title, xLabel, yLabel string
	yTick                 func(float64) string
	level                 float64 // a height to mark, unless 0
	lines                 []line
	empty                 string // what to say if there are none
}

type line struct {
	label   string
	colour  int
	pattern pattern
	points  plotter.XYs
}

type pattern int

const (
	solid pattern = iota
	dashed
	bound // a limit rather than measurements, so it has no marks
)

// add keeps what logarithmic axes can show.
func (c *Chart) add(l line) {
	l.points = slices.DeleteFunc(l.points, func(p plotter.XY) bool { return !(p.X > 0 && p.Y > 0) || math.IsInf(p.X*p.Y, 0) })
	if len(l.points) > 0 {
		c.lines = append(c.lines, l)
	}
}

// String is the title, for a front end that shows no pictures.
func (c *Chart) String() string { return "[chart] " + c.title }

// The page shows through, so every colour is a middle tone that reads on white and on black.
var (
	ink     = color.Gray{Y: 0x80}
	faint   = color.NRGBA{0x80, 0x80, 0x80, 0x40}
	colours = []color.NRGBA{{0x2f, 0x86, 0xd6, 0xff}, {0xe0, 0x76, 0x1b, 0xff}, {0x1f, 0xa0, 0x71, 0xff}, {0xcc, 0x5c, 0xa8, 0xff}, {0x8d, 0x78, 0xe0, 0xff}, {0xa8, 0x94, 0x1e, 0xff}, {0xdc, 0x50, 0x50, 0xff}}
	marks   = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CrossGlyph{}}
)

// SVG is the picture.
func (c *Chart) SVG() string {
	const width, height, legendRow = 340, 230, 13
	p, legend := plot.New(), plot.NewLegend()
	p.BackgroundColor, p.Title.Text, p.Title.Padding = nil, c.title, 6
	styles := []*text.Style{&p.Title.TextStyle, &legend.TextStyle}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color, axis.Tick.Color, axis.Padding = ink, ink, 0
		styles = append(styles, &axis.Label.TextStyle, &axis.Tick.Label)
	}
	for _, style := range styles {
		style.Color, style.Font = ink, font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}
	}
	p.Title.TextStyle.Font.Size = 12
	legend.Left, legend.Top, legend.XOffs, legend.Padding, legend.ThumbnailWidth = true, true, 40, 2, 26
	if len(c.lines) == 0 {
		p.Title.Text += "\n" + c.empty
		p.HideAxes()
	} else {
		c.plot(p, &legend)
	}

	// The legend goes below, where it hides nothing.
	below := vg.Length(legendRow*len(c.lines) + 8)
	canvas := vgsvg.New(width, height+below)
	whole := draw.New(canvas)
	p.Draw(draw.Crop(whole, 2, -12, below, -4))
	legend.Draw(draw.Crop(whole, 0, 0, 0, -height-4))
	var b strings.Builder
	_, _ = canvas.WriteTo(&b) // a Builder does not fail
	return b.String()
}

func (c *Chart) plot(p *plot.Plot, legend *plot.Legend) {
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = faint, faint
	p.Add(grid)
	for _, l := range c.lines {
		colour := colours[l.colour%len(colours)]
		stroke := &plotter.Line{XYs: l.points, LineStyle: draw.LineStyle{Color: colour, Width: 1.5, Dashes: [][]vg.Length{dashed: {5, 3}, bound: {1.5, 2}}[l.pattern]}}
		dots := &plotter.Scatter{XYs: l.points, GlyphStyle: draw.GlyphStyle{Color: colour, Radius: 2.5, Shape: marks[l.colour%len(marks)]}}
		if p.Add(stroke); l.pattern == bound {
			legend.Add(l.label, stroke)
		} else {
			p.Add(dots)
			legend.Add(l.label, stroke, dots)
		}
	}
	if c.level > 0 {
		p.Add(&plotter.Line{XYs: plotter.XYs{{X: p.X.Min / 1.2, Y: c.level}, {X: p.X.Max * 1.2, Y: c.level}}, LineStyle: draw.LineStyle{Color: ink, Width: 1}})
	} else {
		p.X.Min, p.X.Max = p.X.Min/1.2, p.X.Max*1.2
	}
	p.Y.Min, p.Y.Max = p.Y.Min/1.6, p.Y.Max*1.6
	p.X.Label.Text, p.Y.Label.Text = c.xLabel, c.yLabel
	p.X.Scale, p.Y.Scale = plot.LogScale{}, plot.LogScale{}
	p.X.Tick.Marker, p.Y.Tick.Marker = logTicks(number), logTicks(number)
	if c.yTick != nil {
		p.Y.Tick.Marker = logTicks(c.yTick)
	}
}

// logTicks labels 1, 2 and 5 in each decade, or whole decades if that would crowd the axis.
func logTicks(label func(float64) string) plot.TickerFunc {
	return func(low, high float64) (ticks []plot.Tick) {
		decades := math.Log10(high / low)
		for exponent := int(math.Floor(math.Log10(low))); math.Pow10(exponent) <= high; exponent++ {
			for digit := 1; digit <= 9; digit++ {
				x := float64(digit) * math.Pow10(exponent)
				major := digit == 1 && exponent%int(1+decades/9) == 0 || decades < 2.7 && (digit == 2 || digit == 5) || decades < 0.5
				if x >= low && x <= high && major {
					ticks = append(ticks, plot.Tick{Value: x, Label: label(x)})
				}
			}
		}
		return ticks
	}
}
