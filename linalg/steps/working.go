// Package steps shows the working of linear algebra, as one would at a blackboard.
//
//	steps.Solve("1 2; 3 4", "5; 6")
//	L := steps.LU(A).Result("L")
//
// A matrix is a *linalg.Array, slices of numbers, or text for linalg.Parse. It is
// real, with at most 12 rows and 12 columns. Rows and columns are numbered from
// 1 in the working, as in a textbook.
//
// Elimination and its kin are exact. Each entry is read as the fraction that it
// stands for, so 0.1 is 1/10, 1.0/3 is 1/3, and 0.9 − 1 is −1/10 despite its rounding
// error; one that is no short fraction, such as √2, is refused. The iterations work in float64. Misuse panics with a
// *linalg.Error.
//
// In the source, start reading at Working, then reduce.go.
package steps

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
)

// Working is a worked example. It shows itself, and holds its results by name.
type Working struct {
	blocks  []sheet.Block
	text    []string
	results map[string]result
}

type result struct {
	array *linalg.Array
	exact [][]*big.Rat // nil if it was computed in floating point
}

// work runs f, and names a failure after the function that the user called.
func work(op string, f func(w *Working)) *Working {
	w := &Working{results: map[string]result{}}
	if e, ok := linalg.Try(func() { f(w) }).(*linalg.Error); ok {
		e.Op = "steps." + op
		panic(e)
	}
	return w
}

func fail(kind error, format string, args ...any) {
	panic(&linalg.Error{Err: fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...))})
}

// Has reports whether there is a result of that name. A system with no solution
// has no "x", and a singular matrix no "inverse".
func (w *Working) Has(name string) bool { return w.results[name].array != nil }

func (w *Working) find(op, name string) result {
	work(op, func(*Working) {
		if !w.Has(name) {
			fail(linalg.ErrArgument, "there is no result %q, only %q", name, slices.Sorted(maps.Keys(w.results)))
		}
	})
	return w.results[name]
}

// Result returns the result of that name, rounded to float64. Each function
// lists the names of its results.
func (w *Working) Result(name string) *linalg.Array { return w.find("Result", name).array.Copy() }

// Exact returns the rows of a result as fractions. A vector is one column.
func (w *Working) Exact(name string) [][]*big.Rat {
	r := w.find("Exact", name)
	work("Exact", func(*Working) {
		if r.exact == nil {
			fail(linalg.ErrArgument, "%q is not rational, or was computed in floating point", name)
		}
	})
	return matrix(r.exact).clone()
}

// keep stores an exact result, in a shape if that is not the matrix's own.
func (w *Working) keep(name string, m matrix, shape ...int) {
	var values []float64
	for _, x := range slices.Concat(m...) {
		f, _ := x.Float64()
		values = append(values, f)
	}
	w.results[name] = result{linalg.Vector(values...).Reshape(shape...), m.clone()}
}

func (w *Working) keepMatrix(name string, m matrix) { w.keep(name, m, len(m), m.columns()) }

// String returns the working as plain text.
func (w *Working) String() string { return strings.Join(w.text, "\n\n") }

// Render returns the working typeset, for a notebook.
func (w *Working) Render() display.Data {
	whole := sheet.Column(w.blocks...)
	return whole.Bundle(w.String(), display.MIMETypeLatex, whole.Document())
}

// term is a piece of mathematics, typeset and plain.
type term struct{ latex, text string }

func symbol(s string) term { return term{s, s} }

func indexed(letter string, i int) term {
	return term{fmt.Sprintf("%s_{%d}", letter, i+1), fmt.Sprintf("%s%d", letter, i+1)}
}

func join(terms ...term) term {
	var latex, text []string
	for _, t := range terms {
		latex, text = append(latex, t.latex), append(text, t.text)
	}
	return term{strings.Join(latex, " "), typeset.Beside(text...)}
}

var equals = symbol("=")

// say adds a sentence.
func (w *Working) say(format string, args ...any) {
	s := fmt.Sprintf(format, args...)
	w.add(sheet.Sentence(s), s)
}

func (w *Working) add(b sheet.Block, text string) {
	w.blocks, w.text = append(w.blocks, b), append(w.text, text)
}

// show adds formulas that run on in a line, which may break between them.
func (w *Working) show(formulas ...term) {
	var blocks []sheet.Block
	var texts []string
	for _, f := range formulas {
		blocks, texts = append(blocks, sheet.Formula(f.latex, f.text)), append(texts, f.text)
	}
	w.add(sheet.CentredRow(blocks...), strings.Join(texts, "\n\n"))
}
