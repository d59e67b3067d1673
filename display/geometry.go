package display

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
)

// euclidean returns axes for the plane or for space, on which angles are true.
func euclidean(dimensions int) figure.Figure {
	if dimensions == 3 {
		f := spatial()
		f.Equal = true
		return f
	}
	return figure.Figure{Equal: true, Width: 390, Height: 370}
}

// through returns m with more points, of two or three coordinates. They are no data.
func through(m figure.Mark, points ...[]float64) figure.Mark {
	for _, point := range points {
		m.X, m.Y = append(m.X, point[0]), append(m.Y, point[1])
		if len(point) == 3 {
			m.Z = append(m.Z, point[2])
		}
	}
	m.Guide = true
	return m
}

// room returns an empty mark that holds points within the axes.
func room(points ...[]float64) figure.Mark {
	return through(figure.Mark{Kind: figure.Words, Style: figure.Ink}, points...)
}

func scaled(by float64, v []float64) []float64 { return floats.ScaleTo(make([]float64, len(v)), by, v) }

func sum(u, v []float64) []float64 { return floats.AddTo(make([]float64, len(u)), u, v) }

// lifted is the point that breaks a line.
func lifted(dimensions int) []float64 { return slices.Repeat([]float64{math.NaN()}, dimensions) }

func pointText(v []float64) string {
	var texts []string
	for _, x := range v {
		texts = append(texts, typeset.Short(x))
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// parsedVectors reads the strings that are vectors, such as "1 2", and not names. Arrows alone takes
// such a string as the name of an array that follows it.
func parsedVectors(op string, arguments []any) []any {
	arguments = slices.Clone(arguments)
	isText := func(i int) bool {
		_, ok := arguments[i].(string)
		return ok
	}
	for i := 0; i < len(arguments) && !startsWithTable(arguments); i++ {
		if !isText(i) || op == "Arrows" && i+1 < len(arguments) && !isText(i+1) {
			continue
		}
		var a *linalg.Array
		if linalg.Try(func() { a = array(op, arguments[i]) }) == nil && a.Size() > 1 {
			arguments[i] = a
		}
	}
	return arguments
}

// vectorsOf returns, for each argument, the vectors that it holds. All have 2 entries, or all 3.
func vectorsOf(op string, arguments []any) (lists [][]sample, dimensions int) {
	for _, it := range items(op, parsedVectors(op, arguments)) {
		list := columns(op, it)
		for _, v := range list {
			if n := len(v.values); n != 2 && n != 3 {
				fail(op, linalg.ErrShape, "need vectors of 2 entries or of 3, not %d", n)
			} else if dimensions != 0 && n != dimensions {
				fail(op, linalg.ErrShape, "there are vectors of both 2 and 3 entries")
			}
			dimensions = len(v.values)
		}
		lists = append(lists, list)
	}
	return lists, max(dimensions, 2)
}

// Arrows draws vectors of the plane or of space from the origin. A matrix of two or
// three rows gives an arrow for each column.
//
//	display.Arrows("u", u, "v", v, "u + v", u.Add(v))
func Arrows(vectors ...any) *Figure {
	lists, dimensions := vectorsOf("Arrows", vectors)
	f, origin := euclidean(dimensions), make([]float64, dimensions)
	for i, list := range lists {
		m, names := figure.Mark{Kind: figure.Arrow, Style: i}, figure.Mark{Kind: figure.Words, Style: i}
		// In space, a faint path by way of the plane z = 0 shows where a tip is.
		path, held := figure.Mark{Style: i, Faint: true}, [][]float64{origin}
		for _, v := range list {
			m, names = through(m, v.values), through(names, v.values)
			names.Text, held = append(names.Text, v.name), append(held, scaled(1.2, v.values))
			if dimensions == 3 {
				path = through(path, origin, []float64{v.values[0], v.values[1], 0}, v.values, lifted(3))
			}
			f.Summary = lines(f.Summary, named(v.name, "arrow to "+pointText(v.values)))
		}
		m.Guide = false
		f.Marks = append(f.Marks, m, names, room(held...))
		if dimensions == 3 {
			f.Marks = append(f.Marks, path)
		}
	}
	return newFigure(f)
}

// flat returns the point, line or plane through a point along some independent directions.
func flat(point []float64, directions [][]float64, m figure.Mark) []figure.Mark {
	m.Kind = []figure.Kind{figure.Dots, figure.Straight, figure.Flat}[len(directions)]
	m, held := through(m, point), room(point)
	for _, direction := range directions {
		m, held = through(m, sum(point, direction)), through(held, sum(point, scaled(-1, direction)))
	}
	return []figure.Mark{m, held}
}

func columnsOf(a *linalg.Array) (list [][]float64) {
	for j := range a.Dim(1) {
		list = append(list, a.Col(j).Floats())
	}
	return list
}

// Span draws all the combinations of some vectors of the plane or of space: a line or a plane
// through the origin, from edge to edge. A matrix gives its columns.
//
//	display.Arrows("b", b).Add(display.Span(A).Label("column space"))
func Span(vectors ...any) *Figure {
	const op = "Span"
	lists, dimensions := vectorsOf(op, vectors)
	f := euclidean(dimensions)
	var rows [][]float64
	longest := 0.0
	for _, v := range slices.Concat(lists...) {
		if slices.ContainsFunc(v.values, isNotFinite) {
			f.Note = "nothing to draw: a vector holds NaN or Inf"
			return newFigure(f)
		}
		if size := floats.Norm(v.values, math.Inf(1)); size > 1e-300 { // a short vector counts as much as a long one
			rows, longest = append(rows, scaled(1/size, v.values)), max(longest, size)
		}
	}
	var basis [][]float64
	if rows != nil {
		as(op, func() { basis = columnsOf(linalg.Orth(linalg.From(rows, host()).T()).Mul(longest)) })
	}
	f.Summary = "the span is " + []string{"the origin", "a line", "a plane", "all of space"}[len(basis)]
	if len(basis) == dimensions {
		f.Note, f.Summary = "the vectors span everything", ""
	} else {
		f.Marks = flat(make([]float64, dimensions), basis, figure.Mark{})
	}
	return newFigure(f)
}

// Hyperplane draws the solutions of one equation, normal·x = offset: a line if the normal has
// two entries, and a plane if it has three. Where two planes meet, a line is drawn.
//
//	display.Hyperplane("1 1 1", 3).Add(display.Hyperplane("1 -1 0", 0))
func Hyperplane(normal any, offset float64) *Figure {
	const op = "Hyperplane"
	lists, dimensions := vectorsOf(op, []any{array(op, normal)})
	if len(lists[0]) != 1 {
		fail(op, linalg.ErrShape, "the normal must be one vector")
	}
	f, n := euclidean(dimensions), lists[0][0].values
	size := floats.Norm(n, 2)
	distance := offset / size
	if !figure.Finite(size) || !figure.Finite(distance) || !figure.Finite(1/size) {
		fail(op, linalg.ErrArgument, "need a finite equation whose normal is not zero, not %v and %g", n, offset)
	}
	unit := scaled(1/size, n)
	as(op, func() {
		directions := linalg.NullSpace(linalg.From([][]float64{unit}, host())).Mul(max(1, math.Abs(distance)))
		f.Marks = flat(scaled(distance, unit), columnsOf(directions), figure.Mark{})
	})
	f.Summary = fmt.Sprintf("the solutions of %s·x = %s", pointText(n), typeset.Short(offset))
	return newFigure(f)
}
