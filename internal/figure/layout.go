package figure

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/eigenpad/eigenpad/internal/typeset"
)

const (
	margin        = 8
	lineHeight    = 18
	swatch        = 24 // the width of a legend's sample
	widestHeading = 700
	mostKeys      = 12
)

var sans = font.Font{Typeface: "Liberation", Variant: "Sans"}

var typesetter = func() text.Handler {
	face, err := opentype.Parse(liberationsansregular.TTF)
	if err != nil {
		panic(err)
	}
	return text.Plain{Fonts: font.NewCache(font.Collection{{Font: sans, Face: face}})}
}()

func lettering(size vg.Length, c color.Color, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{Color: c, XAlign: x, YAlign: y, Handler: typesetter, Font: font.From(sans, size)}
}

var (
	titleText = lettering(15, ink, text.XLeft, text.YCenter)
	noteText  = lettering(12, grey, text.XLeft, text.YCenter)
	keyText   = lettering(13, ink, text.XLeft, text.YCenter)
	tickText  = lettering(12, ink, text.XLeft, text.YCenter)
)

// fit returns s on one line, cut to a width.
func fit(s string, style text.Style, width vg.Length) string {
	s = typeset.Clip(strings.Join(strings.Fields(s), " "), 200)
	for n := len([]rune(s)) - 2; n > 0 && style.Width(s) > width; n-- {
		s = typeset.Clip(s, n)
	}
	return s
}

// frame is the part of a layout that the pictures of an animation share.
type frame struct {
	x, y, z     scale
	top, aside  vg.Length // the room for headings, and for the legend
	width, high vg.Length
}

func frameOf(figures ...*Figure) frame {
	var fr frame
	fr.x, fr.y, fr.z = scales(figures...)
	w, h := figures[0].size()
	fr.width, fr.high = vg.Length(w), vg.Length(h)
	for _, f := range figures {
		top := lineHeight * vg.Length(len(f.notes()))
		if f.Title != "" {
			top += lineHeight + 4
		}
		fr.top = max(fr.top, top)
		for _, m := range f.keys() {
			fr.aside = max(fr.aside, min(keyText.Width(typeset.Clip(m.Label, 200))+1, 200)+swatch+2*margin)
		}
		if f.colourBar() != nil {
			fr.aside = max(fr.aside, 84)
		}
	}
	for _, f := range figures {
		needed := titleText.Width(fit(f.Title, titleText, widestHeading))
		for _, note := range f.notes() {
			needed = max(needed, noteText.Width(fit(note, noteText, widestHeading)))
		}
		fr.aside = max(fr.aside, needed+2*margin+1-fr.width)
	}
	// Legends and headings add to the picture, so that the axes keep their size.
	fr.width, fr.high = vg.Length(math.Ceil(float64(fr.width+fr.aside))), fr.high+fr.top
	return fr
}

func (f *Figure) keys() []Mark {
	keys := slices.DeleteFunc(slices.Clone(f.Marks), func(m Mark) bool { return m.Label == "" })
	if len(keys) > mostKeys {
		keys = append(keys[:mostKeys-1], Mark{Kind: Words, Label: "…"})
	}
	return keys
}

// colourBar returns what the figure's key of colours explains, or nil.
func (f *Figure) colourBar() *Raster {
	if f.Raster != nil && f.Raster.Key {
		return f.Raster
	}
	return f.Shades
}

func (f *Figure) draw(fr frame) *Drawing {
	return Record(fr.width, fr.high, func(canvas vg.Canvas) {
		page := draw.NewCanvas(canvas, fr.width, fr.high)
		page.SetColor(paper)
		page.Fill(page.Path())
		area := draw.Crop(page, margin, -margin-fr.aside, margin, -margin-fr.top)
		p := pen{Canvas: area, wash: newWash(f.Marks)}
		if f.Space != nil {
			f.drawSpace(p, [3]scale{fr.x, fr.y, fr.z})
		} else {
			area = f.drawPlane(&p, fr)
		}
		f.legend(p, vg.Point{X: area.Max.X + margin + 2, Y: p.Max.Y - lineHeight/2})
		f.headings(page, p.Min.X-p.overhang)
	})
}

// drawPlane draws within the pen's rectangle, and narrows that to what the axes enclose.
// It returns the part that they take up with their labels.
func (f *Figure) drawPlane(p *pen, fr frame) (area draw.Canvas) {
	area = p.Canvas
	if f.Bare {
		p.overhang = min(f.inset(), p.Size().X/4, p.Size().Y/4)
		area = draw.Crop(area, p.overhang, -p.overhang, p.overhang, -p.overhang)
	}
	a := f.axes(fr, area)
	if f.Equal {
		if f.Raster == nil && !f.isEdged() && (f.X.Lo >= f.X.Hi || f.Y.Lo >= f.Y.Hi) {
			size := a.inside(area).Size()
			ratio := float64(size.X / size.Y)
			fr.x.widen(max(0, fr.y.half()*ratio-fr.x.half()))
			fr.y.widen(max(0, fr.x.half()/ratio-fr.y.half()))
			a = f.axes(fr, area)
		}
		for range 3 { // the padding for labels changes a little with the size
			size, ratio := a.inside(area).Size(), vg.Length(fr.x.half()/fr.y.half())
			area = draw.Crop(area, 0, min(0, size.Y*ratio-size.X), max(0, size.Y-size.X/ratio), 0)
		}
	}
	p.Canvas, p.x, p.y = area, fr.x, fr.y
	if !f.Bare {
		p.Canvas = a.inside(area)
		a.draw(area, p.Canvas)
	}
	if f.Raster != nil {
		p.raster(f.Raster)
	} else if !f.Bare {
		p.grid(a)
	}
	for i := range f.Marks {
		p.mark(&f.Marks[i])
	}
	area.Max.X += p.overhang
	return area
}

func (f *Figure) isEdged() bool {
	return slices.ContainsFunc(f.Marks, func(m Mark) bool { return m.Edged })
}

// legend draws the keys downwards from a point.
func (f *Figure) legend(p pen, at vg.Point) {
	for _, m := range f.keys() {
		p.key(&m, at)
		p.FillText(keyText, at.Add(vg.Point{X: swatch + 4}), fit(m.Label, keyText, 200))
		at.Y -= lineHeight + 1
	}
	if r := f.colourBar(); r != nil {
		r.bar(p.Canvas, vg.Point{X: at.X, Y: at.Y + lineHeight/2}, p.Min.Y)
	}
}

func (f *Figure) headings(page draw.Canvas, left vg.Length) {
	y := page.Max.Y - margin - lineHeight/2 + 3
	write := func(s string, style text.Style) {
		s = fit(s, style, page.Max.X-2*margin)
		page.FillText(style, vg.Point{X: min(left, page.Max.X-margin-style.Width(s)), Y: y}, s)
		y -= lineHeight
	}
	if f.Title != "" {
		write(f.Title, titleText)
	}
	for _, note := range f.notes() {
		write(note, noteText)
	}
}
