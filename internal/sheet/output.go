package sheet

import (
	"bytes"
	"image"
	"maps"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/internal/typeset"
)

const (
	mimeText     = "text/plain"
	mimeHTML     = "text/html"
	mimeLatex    = "text/latex"
	mimeMarkdown = "text/markdown"
	mimeSVG      = "image/svg+xml"
	mimePDF      = "application/pdf"
)

// bundle takes MIME types, each followed by its value.
func bundle(pairs ...any) frontend.Data {
	d := frontend.Data{Data: map[string]any{}}
	for pair := range slices.Chunk(pairs, 2) {
		d.Data[pair[0].(string)] = pair[1]
	}
	return d
}

// pictured has a PDF, without which nbconvert would need Inkscape to make LaTeX.
func pictured(svg []byte, d *figure.Drawing) frontend.Data {
	return bundle(mimeSVG, string(svg), mimePDF, d.PDF())
}

// layout is what a bundle remembers of the block that it was made from.
type layout struct {
	block Block
	forms map[string]any // as they were made; a caller may have changed them since
}

// Bundle returns the block as Go code sees it: plain text, HTML, and any further MIME types,
// each followed by its string. A notebook is sent the forms that Outputs chooses instead.
func (b Block) Bundle(text string, further ...any) frontend.Data {
	d := bundle(append([]any{mimeText, text, mimeHTML, b.html}, further...)...)
	d.Transient = map[string]any{frontend.LayoutKey: &layout{b, maps.Clone(d.Data)}}
	return d
}

// Bundle is that of a drawing, which also has it as SVG.
func Bundle(d *figure.Drawing, text string) frontend.Data {
	b := Picture(d, text)
	return b.Bundle(text, mimeSVG, b.svg)
}

func (l *layout) describes(d frontend.Data) bool {
	return maps.EqualFunc(l.forms, d.Data, func(made, now any) bool { return made == now })
}

// Of returns any bundle as a block.
func Of(d frontend.Data) Block {
	if l, ok := d.Transient[frontend.LayoutKey].(*layout); ok && l.describes(d) {
		return l.block
	}
	text, _ := d.Data[mimeText].(string)
	b := Printed(text)
	if _, ok := d.Data[mimeText]; ok && len(d.Data) == 1 || len(d.Data) == 0 {
		return b
	}
	html, isHTML := d.Data[mimeHTML].(string)
	markdown, isMarkdown := d.Data[mimeMarkdown].(string)
	latex, isLatex := d.Data[mimeLatex].(string)
	svg, isSVG := d.Data[mimeSVG].(string)
	b.holds, b.draw = opaque, nil
	switch {
	case isHTML:
		b.holds, b.html = markup, html
	case isMarkdown:
		b.markdown = markdown
	case isLatex:
		b = Formula(typeset.Undelimited(latex), text)
	case isSVG:
		b.holds, b.html = picture, typeset.Image(mimeSVG, []byte(svg), "")
	default:
		b = withImage(b, d, text)
	}
	b.alone = func() frontend.Data { return frontend.Data{Data: maps.Clone(d.Data), Metadata: d.Metadata} }
	return b
}

// withImage makes b a picture, if the bundle has a PNG or a JPEG.
func withImage(b Block, d frontend.Data, text string) Block {
	for _, mime := range []string{"image/png", "image/jpeg"} {
		file, ok := d.Data[mime].([]byte)
		if !ok {
			continue
		}
		b.holds, b.html = picture, typeset.Image(mime, file, text)
		if img, _, err := image.Decode(bytes.NewReader(file)); err == nil {
			b.draw = func() *figure.Drawing { return figure.Bitmap(img) }
		}
		break
	}
	return b
}

// isWhole reports whether the block can be one output that every reader shows.
func (b Block) isWhole() bool {
	return b.parts == nil || b.holds&opaque == 0 && (b.holds&picture == 0 || b.draw != nil)
}

// split returns the fewest whole blocks that b can be cut into.
func (b Block) split() (pieces []Block) {
	if b.isWhole() {
		return []Block{b}
	}
	for _, part := range b.parts {
		for _, piece := range part.split() {
			if last := len(pieces) - 1; last >= 0 && Column(pieces[last], piece).isWhole() {
				pieces[last] = Column(pieces[last], piece)
			} else {
				pieces = append(pieces, piece)
			}
		}
	}
	return pieces
}

// Document returns the block as a value of text/latex, without its pictures.
func (b Block) Document() string {
	if len(b.latex) == 1 && !b.latex[0].isProse {
		return typeset.Display(b.latex[0].text)
	}
	var lines []string
	for _, p := range b.latex {
		if p.isProse {
			lines = append(lines, typeset.Prose(p.text))
		} else {
			lines = append(lines, "$$"+p.text+"$$")
		}
	}
	return strings.Join(lines, "\n")
}

// printed is Document for real LaTeX alone, where a table may run over pages.
func (b Block) printed() string {
	if b.alone != nil && b.holds == 0 {
		if latex, ok := b.alone().Data[mimeLatex].(string); ok {
			return latex
		}
	}
	if b.parts == nil {
		return b.Document()
	}
	var paragraphs []string
	for _, part := range b.parts {
		paragraphs = append(paragraphs, part.printed())
	}
	return strings.Join(paragraphs, "\n\n")
}

func (b Block) output() frontend.Data {
	switch {
	case b.alone != nil:
		return b.alone()
	// A block that should have been split is still right in a notebook, though not in every export.
	case !b.isWhole() && b.holds&opaque != 0:
		return bundle(mimeMarkdown, b.inMarkdown())
	case !b.isWhole():
		return bundle(mimeHTML, b.html)
	case b.holds&picture != 0:
		d := figure.OnPaper(b.draw())
		return pictured(d.SVG(), d)
	case b.holds == mathematics:
		return bundle(mimeLatex, b.Document())
	}
	return bundle(mimeHTML, b.html, mimeLatex, b.printed())
}

// Outputs implements frontend.Layout. The last output has the plain text of them all.
func (l *layout) Outputs(d frontend.Data, most int) []frontend.Data {
	if !l.describes(d) {
		return []frontend.Data{{Data: d.Data, Metadata: d.Metadata}}
	}
	pieces := l.block.split()
	if len(pieces) > most {
		pieces = append(pieces[:most-1], Column(slices.Clone(pieces[most-1:])...))
	}
	outputs := make([]frontend.Data, len(pieces))
	for i, piece := range pieces {
		outputs[i] = piece.output()
		if len(outputs[i].Data) == 1 && outputs[i].Data[mimeText] != nil && len(pieces) > 1 {
			outputs[i] = bundle(mimeHTML, piece.html, mimeLatex, piece.Document())
		}
		outputs[i].Data[mimeText] = ""
	}
	last := &outputs[len(outputs)-1]
	last.Data[mimeText] = d.Data[mimeText]
	if d.Metadata != nil {
		last.Metadata = d.Metadata
	}
	return outputs
}
