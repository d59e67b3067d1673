package typeset

import (
	"regexp"
	"strconv"
	"strings"
)

// Entry is what a matrix or a table has in one place.
type Entry struct {
	Text     string
	Colour   string // one of this package's, or empty
	IsNumber bool   // Text is from Real or Complex
}

// Latex returns the entry for math mode.
func (e Entry) Latex() string {
	latex := Text(e.Text)
	if e.IsNumber {
		latex = Number(e.Text)
	}
	if e.Colour != "" {
		return Coloured(e.Colour, latex)
	}
	return latex
}

// HTML returns the entry as markup.
func (e Entry) HTML() string {
	style := ""
	if e.Colour != "" {
		style = "color:" + e.Colour + ";"
	}
	if e.Colour == Alert {
		style += "font-weight:bold;"
	}
	if strings.LastIndex(e.Text, "-") > 0 && !strings.Contains(e.Text, " ") { // a line could break within the number
		style += "white-space:nowrap"
	}
	if style == "" {
		return HTML(e.Text)
	}
	return `<span style="` + style + `">` + HTML(e.Text) + "</span>"
}

var exponent = regexp.MustCompile(`e-?\d+`)

// Shown returns the entry as a picture writes it: a number has true minus signs and powers of ten.
func (e Entry) Shown() string {
	if !e.IsNumber {
		return e.Text
	}
	raised := exponent.ReplaceAllStringFunc(e.Text, func(power string) string {
		n, _ := strconv.Atoi(power[1:])
		return "·10" + Superscript(n)
	})
	return strings.ReplaceAll(raised, "-", "−")
}
