package display

import (
	"reflect"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
)

// Bar draws a bar for each of at most 500 names, which are a slice or an array of anything.
// Several series stand side by side. After a *linalg.Table, strings name its columns.
// The bars are at x = 0, 1, 2 and so on, for what is added to the figure.
//
//	display.Bar([]string{"LU", "QR"}, "float32", single, "float64", double)
func Bar(names any, series ...any) *Figure {
	const op, mostNames, breadth = "Bar", 500, 0.8
	var f figure.Figure
	list := items(op, append([]any{names}, series...))
	if len(list) < 2 {
		fail(op, linalg.ErrArgument, "need the names, and then their values")
	}
	f.X = figure.Axis{Label: list[0].name, Names: namesOf(op, list[0].value, mostNames)}
	var samples []sample
	for _, it := range list[1:] {
		samples = append(samples, columns(op, it)...)
	}
	for k, s := range samples {
		if len(s.values) != len(f.X.Names) {
			fail(op, linalg.ErrShape, "series %d has %d values for %d names", k+1, len(s.values), len(f.X.Names))
		}
		m := figure.Mark{Kind: figure.Columns, Y: s.values, Label: s.name, Style: k}
		m.Breadth = breadth / float64(len(samples))
		for i := range s.values {
			m.X = append(m.X, float64(i)-breadth/2+(float64(k)+0.5)*m.Breadth)
		}
		f.Marks, f.Summary = append(f.Marks, m), lines(f.Summary, named(s.name, span(s.values, "bar")))
	}
	if len(f.Marks) == 1 {
		f.Y.Label, f.Marks[0].Label = f.Marks[0].Label, ""
	}
	return newFigure(f)
}

// namesOf returns the elements of a slice or an array as text.
func namesOf(op string, v any, most int) []string {
	names := []string{}
	limit := func(count int) {
		if count > most {
			fail(op, linalg.ErrShape, "%d names are past the limit of %d; a Histogram or a Line can show more", count, most)
		}
	}
	if list := reflect.ValueOf(v); list.Kind() == reflect.Slice || list.Kind() == reflect.Array {
		limit(list.Len())
		for i := range list.Len() {
			names = append(names, plain(list.Index(i).Interface(), false))
		}
		return names
	}
	a := array(op, v)
	limit(a.Size())
	for _, z := range a.Complexes() {
		names = append(names, typeset.Complex(z, defaultDigits, 64))
	}
	return names
}
