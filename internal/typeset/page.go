package typeset

import (
	"encoding/base64"
	"fmt"
	"html"
	"strings"
	"unicode/utf8"
)

// MathJax looks for its delimiters in HTML too, but never across elements.
var delimiters = strings.NewReplacer("$", "<span>$</span>", `\`, `<span>\</span>`)

// HTML returns markup that shows s as it is.
func HTML(s string) string { return delimiters.Replace(html.EscapeString(s)) }

// Inline returns markup that typesets latex.
func Inline(latex string) string { return `\(\displaystyle ` + html.EscapeString(latex) + `\)` }

// Caption returns markup for a line of small, faint text.
func Caption(s string) string {
	return `<div style="color:` + Faint + `;font-size:90%">` + HTML(s) + `</div>`
}

// Pre returns markup for plain text.
func Pre(s string) string { return "<pre>" + HTML(s) + "</pre>" }

// Image returns markup that holds a picture.
func Image(mime string, data []byte, alt string) string {
	return fmt.Sprintf(`<img alt="%s" style="max-width:100%%" src="data:%s;base64,%s">`,
		html.EscapeString(alt), mime, base64.StdEncoding.EncodeToString(data))
}

// Row returns markup that sets blocks side by side, and wraps. The sanitiser of an
// untrusted notebook would strip a flex layout.
func Row(centred bool, blocks ...string) string {
	align := "top"
	if centred {
		align = "middle"
	}
	var b strings.Builder
	for _, block := range blocks {
		const style = "display:inline-block;vertical-align:%s;max-width:100%%;margin:0 20px 10px 0"
		fmt.Fprintf(&b, `<div style="`+style+`">%s</div>`, align, block)
	}
	return "<div>" + b.String() + "</div>"
}

// Table returns markup for rows of markup, of which the first is a header. So many columns
// are aligned left. It has no th, thead or tbody, which nbconvert's sanitiser would show as text.
func Table(rows [][]string, leftAligned int) string {
	var b strings.Builder
	b.WriteString(`<table style="margin-left:0;table-layout:auto">`)
	for i, row := range rows {
		b.WriteString("<tr>")
		for j, cell := range row {
			b.WriteString("<td")
			if i == 0 {
				b.WriteString(` role="columnheader"`)
				cell = "<b>" + cell + "</b>"
			}
			if j < leftAligned {
				b.WriteString(` style="text-align:left"`)
			}
			b.WriteString(">" + cell + "</td>")
		}
		b.WriteString("</tr>")
	}
	return b.String() + "</table>"
}

// Wrap breaks text at spaces, into lines of about a width at most.
func Wrap(text string, width int) (lines []string) {
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// Grid returns rows as plain text, in columns aligned on the right.
func Grid(rows [][]string) []string {
	var widths []int
	for _, row := range rows {
		for j, cell := range row {
			if j == len(widths) {
				widths = append(widths, 0)
			}
			widths[j] = max(widths[j], utf8.RuneCountInString(cell))
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = fmt.Sprintf("%*s", widths[j], cell)
		}
		lines[i] = strings.Join(cells, "  ")
	}
	return lines
}

// Brackets returns rows as a matrix in plain text.
func Brackets(rows [][]string) string {
	return "[ " + strings.Join(Grid(rows), " ]\n[ ") + " ]"
}

// Beside sets blocks of plain text side by side, centred on one line.
func Beside(blocks ...string) string {
	height := 0
	for _, block := range blocks {
		height = max(height, strings.Count(block, "\n")+1)
	}
	lines := make([]string, height)
	for _, block := range blocks {
		own, width := strings.Split(block, "\n"), 0
		for _, line := range own {
			width = max(width, utf8.RuneCountInString(line))
		}
		for i := range lines {
			line := ""
			if k := i - (height-len(own))/2; k >= 0 && k < len(own) {
				line = own[k]
			}
			lines[i] += fmt.Sprintf("%-*s ", width, line)
		}
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n")
}

// Clip returns s cut to at most n characters, with a mark if it was cut.
func Clip(s string, n int) string {
	for i := range s {
		if n <= 0 {
			return s[:i] + "…"
		}
		n--
	}
	return s
}
