package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/eigenpad/eigenpad/internal/typeset"
)

// Drawings are put together here, with words and tables, into one picture.

// Above returns the parts one under another, flush left.
func Above(parts ...*Drawing) *Drawing {
	whole := &Drawing{}
	for _, part := range parts {
		whole.place(part, 0, whole.height)
	}
	return whole
}

// Beside returns the parts in a line, level at their tops or centred.
func Beside(centred bool, parts ...*Drawing) *Drawing {
	const between = 12
	whole, left := &Drawing{}, vg.Length(0)
	for _, part := range parts {
		whole.height = max(whole.height, part.height)
	}
	for _, part := range parts {
		top := vg.Length(0)
		if centred {
			top = (whole.height - part.height) / 2
		}
		whole.place(part, left, top)
		left += part.width + between
	}
	return whole
}

// tiled returns the parts in rows of so many columns, which line up.
func tiled(columns int, parts []*Drawing) *Drawing {
	widths := make([]vg.Length, columns)
	for k, part := range parts {
		widths[k%columns] = max(widths[k%columns], part.width)
	}
	whole := &Drawing{}
	for row := range slices.Chunk(parts, columns) {
		left, bottom := vg.Length(0), whole.height+Beside(false, row...).height
		for j, part := range row {
			whole.place(part, left, bottom-part.height)
			left += widths[j]
		}
	}
	return whole
}

// OnPaper gives a drawing that was put together a background with no gaps.
func OnPaper(d *Drawing) *Drawing {
	size := vg.Point{X: vg.Length(math.Ceil(float64(d.width))), Y: vg.Length(math.Ceil(float64(d.height)))}
	whole := Record(size.X, size.Y, func(c vg.Canvas) {
		c.SetColor(paper)
		c.Fill(vg.Rectangle{Max: size}.Path())
	})
	whole.place(d, 0, 0)
	return whole
}

// tones are the colours of text, by their names in typeset.
var tones = map[string]color.NRGBA{"": ink, typeset.Faint: grey, typeset.Alert: cycle[1], typeset.Good: cycle[2]}

// Phrase returns a line of text of a size in pixels, cut if it is wider than a page.
func Phrase(e typeset.Entry, size float64) *Drawing {
	const widest = 860
	style := lettering(vg.Length(size), tones[e.Colour], text.XLeft, text.YCenter)
	line := fit(e.Text, style, widest)
	width, height := style.Width(line)+2*margin, vg.Length(size+margin)
	return Record(width, height, func(c vg.Canvas) {
		page := draw.NewCanvas(c, width, height)
		page.FillText(style, vg.Point{X: margin, Y: height / 2}, line)
	})
}

// Matrix returns rows of entries in brackets.
func Matrix(rows [][]typeset.Entry) *Drawing {
	return grid(rows, 0, func(p pen) {
		const serif = 5
		bracket := func(x, inward vg.Length) []vg.Point {
			return []vg.Point{{X: x + inward, Y: p.Max.Y}, {X: x, Y: p.Max.Y}, {X: x, Y: p.Min.Y}, {X: x + inward, Y: p.Min.Y}}
		}
		p.stroke(draw.LineStyle{Color: ink, Width: 1}, bracket(p.Min.X, serif), bracket(p.Max.X, -serif))
	})
}

// Table returns rows of entries, of which the first is a header. So many columns are aligned left.
func Table(rows [][]typeset.Entry, leftAligned int) *Drawing {
	return grid(rows, leftAligned, func(p pen) {
		y := p.Max.Y - rowHeight
		p.stroke(draw.LineStyle{Color: grey, Width: 1}, []vg.Point{{X: p.Min.X, Y: y}, {X: p.Max.X, Y: y}})
	})
}

const rowHeight = 21

// dotted gives the direction of each ellipsis, which the font lacks.
var dotted = map[string]vg.Point{"⋯": {X: 4}, "⋮": {Y: 4}, "⋱": {X: 4, Y: -4}}

func grid(rows [][]typeset.Entry, leftAligned int, rules func(pen)) *Drawing {
	const padding, widestEntry = 7, 320
	var widths []vg.Length
	width, height := vg.Length(2*margin), vg.Length(2*margin+rowHeight*len(rows))
	for j := range rows[0] {
		widest := vg.Length(0)
		for _, row := range rows {
			widest = max(widest, keyText.Width(fit(row[j].Shown(), keyText, widestEntry)))
		}
		widths, width = append(widths, widest+2*padding), width+widest+2*padding
	}
	return Record(width, height, func(c vg.Canvas) {
		p := pen{Canvas: draw.Crop(draw.NewCanvas(c, width, height), margin, -margin, margin, -margin)}
		rules(p)
		for i, row := range rows {
			left, middle := p.Min.X, p.Max.Y-rowHeight*(vg.Length(i)+0.5)
			for j, e := range row {
				style, at := lettering(13, tones[e.Colour], text.XRight, text.YCenter), left+widths[j]-padding
				if j < leftAligned {
					style.XAlign, at = text.XLeft, left+padding
				}
				if step, ok := dotted[e.Text]; ok {
					centre := vg.Point{X: left + widths[j] - padding - 5, Y: middle}
					p.markers(&Mark{Style: Ink}, []vg.Point{centre.Sub(step), centre, centre.Add(step)}, 0.8)
				} else {
					p.FillText(style, vg.Point{X: at, Y: middle + 1}, fit(e.Shown(), keyText, widestEntry))
				}
				left += widths[j]
			}
		}
	})
}
