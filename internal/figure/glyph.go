package figure

import (
	"iter"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/eigenpad/eigenpad/internal/typeset"
)

// A browser finds a font for any character. A PNG or a PDF has only ours, so
// raised and lowered characters are drawn as smaller copies of plain ones.

const em = 1024 // the size at which the font is read

// glyph is a character at its place in a line.
type glyph struct {
	character rune
	origin    vg.Point
	size      vg.Length
	face      *sfnt.Font
	index     sfnt.GlyphIndex
}

// likenesses stand for characters that the font lacks.
var likenesses = map[rune]string{'‖': "||", '⋅': "·", '⋯': "···", '⟨': "‹", '⟩': "›", '✓': "√", '✗': "×"}

func glyphs(face font.Face, at vg.Point, s string) iter.Seq[glyph] {
	const raised, lowered, smaller = 0.37, -0.15, 0.7 // as shares of the font's size
	return func(yield func(glyph) bool) {
		var buffer sfnt.Buffer
		for _, r := range s {
			g := glyph{origin: at, size: face.Font.Size, face: face.Face}
			plain, level := typeset.Script(r)
			if level != 0 {
				g.origin.Y += g.size * [...]vg.Length{lowered, 0, raised}[level+1]
				g.size *= smaller
			}
			spelling, ok := likenesses[plain]
			if !ok {
				spelling = string(plain)
			}
			for _, g.character = range spelling {
				g.index, _ = g.face.GlyphIndex(&buffer, g.character) // that of a missing one is a box
				if !yield(g) {
					return
				}
				advance, _ := g.face.GlyphAdvance(&buffer, g.index, fixed.I(em), 0)
				at.X += vg.Length(advance) * g.unit()
				g.origin.X = at.X
			}
		}
	}
}

// unit is the length of 1 in the font's fixed-point numbers.
func (g glyph) unit() vg.Length { return g.size / (em * 64) }

func (g glyph) outline() (path vg.Path) {
	segments, _ := g.face.LoadGlyph(nil, g.index, fixed.I(em), nil)
	point := func(p fixed.Point26_6) vg.Point {
		return g.origin.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(g.unit()))
	}
	var last vg.Point
	for _, segment := range segments {
		to := point(segment.Args[0])
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(to)
		case sfnt.SegmentOpLineTo:
			path.Line(to)
		default: // TrueType curves are quadratic, and PDF's are cubic
			pull := to.Scale(2)
			to = point(segment.Args[1])
			path.CubeTo(last.Add(pull).Scale(1.0/3), to.Add(pull).Scale(1.0/3), to)
		}
		last = to
	}
	return path
}

// hasAll reports whether the font has every letter of s, and so knows how wide it is.
func hasAll(face font.Face, s string) bool {
	var buffer sfnt.Buffer
	for _, r := range s {
		if index, _ := face.Face.GlyphIndex(&buffer, r); index == 0 && unicode.Is(unicode.Lo, r) {
			return false
		}
	}
	return true
}
