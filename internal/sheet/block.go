// Package sheet lays out a result that has several parts, and chooses the MIME types that carry it.
//
// No one type serves every reader. A sanitised page loses the pictures inside HTML, VS Code does
// not typeset the formulas there, and LaTeX takes neither HTML nor SVG. So a result is built of
// Blocks, each of which knows all its forms, and the choice is made when it is sent.
// Start reading at Block, then output.go.
package sheet

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/typeset"
)

// Block is a part of a result.
type Block struct {
	holds content
	html  string
	svg   string // of a Picture
	// markdown is empty where the HTML serves.
	markdown string
	latex    []paragraph
	width    int // in LaTeX, roughly, in characters
	// draw is nil if the block cannot be part of a picture.
	draw func() *figure.Drawing
	// parts are in the order of reading, for a block that has to be sent as several outputs.
	parts []Block
	// alone, if it is set, gives the output for the block with nothing beside it.
	alone func() frontend.Data
}

// content is a set of the kinds of thing that only some MIME types can carry.
type content uint8

const (
	picture content = 1 << iota
	mathematics
	markup // a user's own HTML
	opaque // what only the notebook can show, such as Markdown
)

// paragraph is a line of mathematics in LaTeX, or else a sentence in plain text.
type paragraph struct {
	text    string
	isProse bool
}

func formula(latex string) []paragraph { return []paragraph{{text: latex}} }

// pageWidth is how many characters of a formula fit across a printed page.
const pageWidth = 88

// formula returns the block as one formula.
func (b Block) formula() string {
	var lines []string
	for _, p := range b.latex {
		if !p.isProse {
			lines = append(lines, p.text)
			continue
		}
		for _, line := range typeset.Wrap(p.text, pageWidth) {
			lines = append(lines, typeset.Text(line))
		}
	}
	return typeset.Stack(lines...)
}

func widthOf(text string) (width int) {
	for line := range strings.Lines(text) {
		width = max(width, utf8.RuneCountInString(line))
	}
	return width
}

// Picture is a drawing, with words for those who cannot see it.
func Picture(d *figure.Drawing, description string) Block { return pictureOf(d.SVG(), d, description) }

// Foreign is a Picture whose SVG another library has written.
func Foreign(svg []byte, d *figure.Drawing, description string) Block {
	return pictureOf(svg, d.WithSVG(svg), description)
}

func pictureOf(svg []byte, d *figure.Drawing, description string) Block {
	return Block{
		holds: picture, svg: string(svg), html: typeset.Image(mimeSVG, svg, typeset.Clip(description, 300)),
		draw:  func() *figure.Drawing { return d },
		alone: func() frontend.Data { return pictured(svg, d) },
	}
}

// SVG returns that of a Picture.
func (b Block) SVG() string { return b.svg }

// Figure is the Picture of a figure.
func Figure(f *figure.Figure) Block { return Picture(f.Draw(), f.String()) }

func phrase(e typeset.Entry, size float64, html, latex string) Block {
	return Block{
		html: html, latex: formula(latex), width: widthOf(e.Text),
		draw: func() *figure.Drawing { return figure.Phrase(e, size) },
	}
}

// Caption is a line of small, faint text.
func Caption(s string) Block {
	latex := typeset.Coloured(typeset.Faint, `\scriptstyle `+typeset.Text(s))
	b := phrase(typeset.Entry{Text: s, Colour: typeset.Faint}, 12, typeset.Caption(s), latex)
	b.width = b.width * 3 / 4
	return b
}

// Label names what is below it.
func Label(s string) Block {
	return phrase(typeset.Entry{Text: s}, 15, "<div><b>"+typeset.HTML(s)+"</b></div>", typeset.Text(s))
}

// Verdict is a bold line in one of typeset's colours.
func Verdict(colour, s string) Block {
	html := `<div style="color:` + colour + `"><b>` + typeset.HTML(s) + "</b></div>"
	latex := Sentence(s).formula()
	return phrase(typeset.Entry{Text: s, Colour: colour}, 14, html, typeset.Coloured(colour, latex))
}

// Sentence is running text, which is ours and not a user's: a viewer may read it as Markdown.
func Sentence(s string) Block {
	b := phrase(typeset.Entry{Text: s}, 14, `<div style="margin:8px 0">`+typeset.HTML(s)+"</div>", "")
	b.latex, b.width = []paragraph{{s, true}}, min(b.width, pageWidth)
	return b
}

// Printed is plain text. Only a single line can be part of a picture, where spaces would not line up.
func Printed(s string) Block {
	const mostTypeset = 40 // lines
	var lines []string
	for line := range strings.Lines(s) {
		lines = append(lines, typeset.Text(strings.TrimSuffix(line, "\n")))
	}
	b := phrase(typeset.Entry{Text: s}, 14, typeset.Pre(s), typeset.Stack(lines...))
	if len(lines) > 1 || b.width > pageWidth {
		b.draw = nil
	}
	if len(lines) > mostTypeset {
		b.holds = opaque
	}
	b.alone = func() frontend.Data { return bundle(mimeText, s) }
	return b
}

// Formula is LaTeX for math mode, which is about as wide as some plain text.
func Formula(latex, plain string) Block {
	width := widthOf(plain)
	if strings.HasPrefix(latex, `\xrightarrow`) { // the text has the arrow's label on lines of its own
		label, _, _ := strings.Cut(plain, "\n[")
		width += widthOf(label)
	}
	return Block{
		holds: mathematics, html: `<div style="margin:6px 0">` + typeset.Inline(latex) + "</div>",
		markdown: typeset.Display(latex), latex: formula(latex), width: width,
	}
}

func each(rows [][]typeset.Entry, form func(typeset.Entry) string) [][]string {
	texts := make([][]string, len(rows))
	for i, row := range rows {
		for _, e := range row {
			texts[i] = append(texts[i], form(e))
		}
	}
	return texts
}

// Texts returns the plain text of entries.
func Texts(rows [][]typeset.Entry) [][]string {
	return each(rows, func(e typeset.Entry) string { return e.Text })
}

// MatrixLatex returns numbers in brackets.
func MatrixLatex(rows [][]typeset.Entry) string {
	return typeset.Matrix(each(rows, typeset.Entry.Latex), 0)
}

// Matrix is numbers in brackets. It has at least one.
func Matrix(rows [][]typeset.Entry) Block {
	b := Formula(MatrixLatex(rows), typeset.Brackets(Texts(rows)))
	b.draw = func() *figure.Drawing { return figure.Matrix(rows) }
	return b
}

// Table is rows under a header, which is the first. So many columns are aligned left.
func Table(rows [][]typeset.Entry, leftAligned int) Block {
	if len(rows[0]) == 0 {
		return Printed("")
	}
	cells := each(rows, typeset.Entry.Latex)
	b := Block{
		html:  typeset.Table(each(rows, typeset.Entry.HTML), leftAligned),
		latex: formula(typeset.Array(cells, leftAligned)),
		width: widthOf(strings.Join(typeset.Grid(Texts(rows)), "\n")),
		draw:  func() *figure.Drawing { return figure.Table(rows, leftAligned) },
	}
	b.alone = func() frontend.Data {
		return bundle(mimeHTML, b.html, mimeLatex, typeset.LongTable(cells, leftAligned, b.width > pageWidth))
	}
	return b
}

// Words returns rows of text as entries.
func Words(rows ...[]string) [][]typeset.Entry {
	entries := make([][]typeset.Entry, len(rows))
	for i, row := range rows {
		for _, text := range row {
			entries[i] = append(entries[i], typeset.Entry{Text: text})
		}
	}
	return entries
}

// Report is a table of measurements, with its notes.
func Report(t measure.Table) Block {
	parts := []Block{Table(Words(slices.Concat([][]string{t.Header}, t.Rows)...), t.Words)}
	for _, note := range t.Notes {
		parts = append(parts, Caption(note))
	}
	return Column(parts...)
}
