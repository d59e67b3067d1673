package sheet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/typeset"
)

// group returns what every arrangement of the parts has. arrange puts their drawings together.
func group(parts []Block, arrange func([]*figure.Drawing) *figure.Drawing) Block {
	b := Block{parts: parts}
	for _, part := range parts {
		b.holds |= part.holds
	}
	if !slices.ContainsFunc(parts, func(part Block) bool { return part.draw == nil }) {
		b.draw = func() *figure.Drawing {
			var drawings []*figure.Drawing
			for _, part := range parts {
				drawings = append(drawings, part.draw())
			}
			return arrange(drawings)
		}
	}
	return b
}

// inMarkdown returns the block as Markdown, in which its parts are one under another.
func (b Block) inMarkdown() string {
	if b.parts == nil {
		return cmp.Or(b.markdown, "<div>"+b.html+"</div>")
	}
	var texts []string
	for _, part := range b.parts {
		texts = append(texts, part.inMarkdown())
	}
	return strings.Join(texts, "\n\n")
}

// Column sets blocks one under another.
func Column(parts ...Block) Block {
	if len(parts) == 1 {
		return parts[0]
	}
	b := group(parts, func(drawings []*figure.Drawing) *figure.Drawing { return figure.Above(drawings...) })
	var html strings.Builder
	for _, part := range parts {
		html.WriteString("<div>" + part.html + "</div>")
		b.latex, b.width = append(b.latex, part.latex...), max(b.width, part.width)
	}
	b.html = html.String()
	if len(b.latex) == len(parts) && !slices.ContainsFunc(b.latex, func(p paragraph) bool { return p.isProse }) {
		b.latex = formula(b.formula())
	}
	return b
}

// Row sets blocks side by side, level at their tops, on as many lines as they need.
func Row(parts ...Block) Block { return row(false, parts) }

// CentredRow is Row with the blocks level at their middles.
func CentredRow(parts ...Block) Block { return row(true, parts) }

func row(centred bool, parts []Block) Block {
	const pictureWidth, between = 1100, 3 // in pixels, and in characters
	b := group(parts, func(drawings []*figure.Drawing) *figure.Drawing {
		var lines []*figure.Drawing
		for _, line := range filled(drawings, pictureWidth, (*figure.Drawing).Width) {
			lines = append(lines, figure.Beside(centred, line...))
		}
		return figure.Above(lines...)
	})
	var blocks []string
	for _, part := range parts {
		blocks = append(blocks, part.html)
		b.width = min(pageWidth, b.width+part.width+between)
	}
	b.html = typeset.Row(centred, blocks...)
	for _, line := range filled(parts, pageWidth, func(part Block) float64 { return float64(part.width + between) }) {
		var formulas []string
		for _, part := range line {
			formulas = append(formulas, part.formula())
		}
		b.latex = append(b.latex, paragraph{text: strings.Join(formulas, `\quad `)})
	}
	return b
}

// filled breaks items into lines that are no wider than room, unless one item is.
func filled[T any](items []T, room float64, width func(T) float64) (lines [][]T) {
	used := 0.0
	for _, item := range items {
		if used += width(item); lines == nil || used > room {
			lines, used = append(lines, nil), width(item)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], item)
	}
	return lines
}

// Apart keeps a block out of any picture, so that its text can be selected.
func Apart(b Block) Block {
	b.draw = nil
	return b
}
