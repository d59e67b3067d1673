package display

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
)

// panel is a part of a larger output.
type panel struct {
	label string
	data  Data
}

func textOf(d Data) string {
	text, _ := d.Data[MIMETypeText].(string)
	return text
}

// beside returns the panels as a row, under a heading if there is one.
func beside(heading string, panels []panel) Data {
	var blocks []sheet.Block
	var texts []string
	anyRich, separator := false, " "
	if heading != "" {
		texts = append(texts, heading)
	}
	for _, p := range panels {
		block, text := sheet.Of(p.data), textOf(p.data)
		if p.label != "" {
			block, text = sheet.Column(sheet.Label(p.label), block), p.label+":\n"+text
		}
		if strings.Contains(text, "\n") {
			separator = "\n\n"
		}
		blocks, texts = append(blocks, block), append(texts, text)
		anyRich = anyRich || p.label != "" || len(p.data.Data) > 1
	}
	whole, text := sheet.Row(blocks...), strings.Join(texts, separator)
	if !anyRich {
		return onlyText(text)
	}
	if heading != "" {
		whole = sheet.Column(sheet.Sentence(heading), whole)
	}
	return whole.Bundle(text)
}

// Group shows several values together, as a cell does with the results of one
// call. Strings are quoted, and the factors of a matrix are labelled.
func Group(values ...any) Data {
	panels, labels := make([]panel, len(values)), make([]string, len(values))
	for i, v := range values {
		if a, ok := v.(*linalg.Array); ok && a != nil {
			labels[i] = role(a).String()
		}
		panels[i] = panel{labels[i], auto(v, true)}
	}
	if len(panels) == 1 {
		return panels[0].data
	}
	return beside(factorisations[strings.Join(labels, ",")], panels)
}

// factorisations says how factors with these labels fit together.
var factorisations = map[string]string{
	"eigenvalues,eigenvectors": "Column k of the eigenvectors belongs to eigenvalue k.",
	"U,singular values,Vh":     "A = U Σ Vh, with the singular values on the diagonal of Σ",
	"Q,R":                      "A = Q R",
	"H,Q":                      "A = Q H Qᴴ",
	"T,Z":                      "A = Z T Zᴴ",
	"U,P":                      "A = U P",
	"Q,R,order":                "Q R is the columns of A in this order",
	"P,L,U":                    "A = P L U",
}

// Row shows values side by side. A string labels the value that follows it.
//
//	display.Row("before", A, "after", display.Spy(L))
func Row(values ...any) Data {
	var panels []panel
	for _, it := range labelled("Row", values) {
		panels = append(panels, panel{it.name, Auto(it.value)})
	}
	return beside("", panels)
}

// Equation typesets matrices, numbers and text in a line. A vector is a column,
// and a large matrix is cut to its corners. Strings are text; for a formula,
// pass [Latex]. Nothing checks that the equation is true.
//
//	display.Equation(A, "=", Q, R)
func Equation(terms ...any) Data {
	var latex, text []string
	for _, term := range terms {
		l, t := equationTerm(term)
		latex, text = append(latex, l), append(text, t)
	}
	return MakeData3(MIMETypeLatex, typeset.Beside(text...), typeset.Display(strings.Join(latex, `\;`)))
}

var operators = map[string]string{
	"=": "=", "+": "+", "-": "-", "−": "-", "*": `\cdot`, "·": `\cdot`, "×": `\times`, "≈": `\approx`, "→": `\to`,
}

func equationTerm(term any) (latex, text string) {
	switch term := term.(type) {
	case string:
		if latex, ok := operators[term]; ok {
			return latex + " ", term
		}
		return typeset.Text(term), term
	case Data:
		if latex, ok := term.Data[MIMETypeLatex].(string); ok {
			return "{" + typeset.Undelimited(latex) + "}", textOf(term)
		}
		return typeset.Text(textOf(term)), textOf(term)
	}
	a := array("Equation", term)
	switch a.NDim() {
	case 0:
		e := entries(a, false)[0]
		return e.Latex(), e.Text
	case 1:
		a = a.Reshape(a.Size(), 1)
	}
	g := excerpt(matrix("Equation", a), 8, 8)
	return sheet.MatrixLatex(g.cells), typeset.Brackets(g.texts())
}

// Table shows columns of equal length under their names. A column is a vector or
// a slice of anything; a matrix gives several. Past 60 rows, or 20 columns of
// one matrix, the middle is left out.
//
//	display.Table("n", []int{2, 4}, "cond", conds)
func Table(columns ...any) Data {
	const mostRows, mostColumns = 60, 20
	var g grid
	length := 0
	add := func(name string, n int, cells func() []entry) {
		if g.header == nil {
			length, g.rows = n, places(n, mostRows)
			g.cells = make([][]entry, len(g.rows))
		} else if n != length {
			fail("Table", linalg.ErrShape, "column %d has %d rows, and the first has %d", len(g.header)+1, n, length)
		}
		g.header = append(g.header, name)
		list := cells()
		if at := slices.Index(g.rows, gap); at >= 0 {
			list = slices.Insert(list, at, entry{Text: "⋮"})
		}
		for i := range g.cells {
			g.cells[i] = append(g.cells[i], list[i])
		}
	}
	for _, it := range items("Table", columns) {
		if v := reflect.ValueOf(it.value); v.Kind() == reflect.Slice && v.Type().Elem().Kind() != reflect.Slice {
			add(it.name, v.Len(), func() []entry { return sliceEntries(v, g.rows) })
			continue
		}
		a := array("Table", it.value)
		if a.NDim() < 2 {
			add(it.name, a.Size(), func() []entry { return entries(pick(a.Reshape(a.Size()), 0, g.rows), false) })
			continue
		}
		g.numbered = true
		for _, j := range places(matrix("Table", a).Dim(1), mostColumns) {
			add(strings.TrimSpace(it.name+" "+indexText(j, "⋯")), a.Dim(0), func() []entry {
				if j == gap {
					return slices.Repeat([]entry{{Text: "⋯"}}, len(g.rows))
				}
				return entries(pick(a.Col(j), 0, g.rows), false)
			})
		}
	}
	textRows := typeset.Grid(slices.Insert(g.texts(), 0, g.header))
	return g.table().Bundle(strings.Join(textRows, "\n"))
}

func sliceEntries(v reflect.Value, rows []int) []entry {
	var list []entry
	for _, i := range rows {
		if i == gap {
			continue
		}
		switch x := v.Index(i).Interface().(type) {
		case float32, float64, complex64, complex128:
			list = append(list, entries(array("Table", x), false)...)
		case *linalg.Array:
			if array("Table", x).Size() == 1 {
				list = append(list, entries(x, false)...)
			} else {
				list = append(list, entry{Text: fmt.Sprintf("%.4g", x)})
			}
		default:
			list = append(list, entry{Text: typeset.Clip(plain(x, false), 200)})
		}
	}
	return list
}
