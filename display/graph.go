package display

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
)

const mostNodes = 1000

// nodePlaces returns the rows of an n×2 matrix, or with none, n places round a circle from its top.
func nodePlaces(op string, a *linalg.Array, positions any) (x, y []float64) {
	n := a.Dim(0)
	if positions == nil && n <= mostNodes {
		first := math.Pi / 2
		if n == 2 {
			first = math.Pi
		}
		for k := range n {
			sin, cos := math.Sincos(first - 2*math.Pi*float64(k)/float64(n))
			x, y = append(x, math.Round(1e9*cos)/1e9), append(y, math.Round(1e9*sin)/1e9)
		}
		return x, y
	}
	if n > mostNodes {
		fail(op, linalg.ErrShape, "need an n×n matrix with n at most %d, not %s", mostNodes, shapeText(a))
	}
	at := matrix(op, positions)
	if at.Dim(0) != n || at.Dim(1) != 2 {
		fail(op, linalg.ErrShape, "need n×n and n×2 matrices, not %s and %s", shapeText(a), shapeText(at))
	}
	return reals(op, at.Col(0)), reals(op, at.Col(1))
}

func limitEdges(op string, count, most int) {
	if count > most {
		fail(op, linalg.ErrArgument, "%d edges are past the limit of %d; Spy can show them", count, most)
	}
}

// Graph draws n vertices, at most 1000, at the rows of an n×2 matrix, or on a circle if that is nil.
// It joins two where an n×n matrix is not zero. Add a [Scatter] to mark some of them.
func Graph(adjacency, positions any) *Figure {
	const op = "Graph"
	f := figure.Figure{Equal: true, Bare: true, Width: 400, Height: 320}
	as(op, func() {
		a := square(op, adjacency)
		n := a.Dim(0)
		x, y := nodePlaces(op, a, positions)
		joined := a.NotEqual(0).Or(a.T()).Floats()
		edges := figure.Mark{Style: figure.Grey, Guide: true}
		for i := range n {
			for j := range i {
				if joined[i*n+j] != 0 {
					edges.X = append(edges.X, x[i], x[j], math.NaN())
					edges.Y = append(edges.Y, y[i], y[j], math.NaN())
				}
			}
		}
		count := len(edges.X) / 3 // two ends and a break
		limitEdges(op, count, 20_000)
		edges.Faint = count > 120
		f.Marks = []figure.Mark{edges, {Kind: figure.Dots, X: x, Y: y, Style: figure.Grey}}
		f.Summary = fmt.Sprintf("graph of %s and %s", tensor.Plural(n, "node"), tensor.Plural(count, "edge"))
	})
	return newFigure(f)
}

// Digraph is [Graph] with directions: an entry (i, j) that is not zero is an arrow from node i to
// node j. For a Markov matrix whose columns sum to 1, pass its transpose. There may be 2000 arrows.
// Up to 60 show their weights, unless all are 1. Up to 30 nodes show their names, or else their numbers.
//
//	display.Digraph("0.9 0.1; 0.5 0.5", nil, "sunny", "rainy")
func Digraph(weights, positions any, names ...string) *Figure {
	const op, mostNamed, mostWeighted = "Digraph", 30, 60
	f := figure.Figure{Equal: true, Bare: true, Width: 460, Height: 400}
	as(op, func() {
		a := square(op, weights)
		n := a.Dim(0)
		if len(names) != 0 && len(names) != n {
			fail(op, linalg.ErrShape, "there are %d names for %d nodes", len(names), n)
		}
		m := figure.Mark{Kind: figure.Network}
		m.X, m.Y = nodePlaces(op, a, positions)
		limitEdges(op, a.NotEqual(0).Sum().Int(), 2000)
		entries := reals(op, a)
		for k, weight := range entries {
			if weight != 0 {
				text := typeset.Entry{Text: typeset.Real(weight, 2, 32), IsNumber: true}.Shown()
				m.Links = append(m.Links, figure.Link{From: k / n, To: k % n, Text: text})
			}
		}
		weighted := slices.ContainsFunc(entries, func(weight float64) bool { return weight != 0 && weight != 1 })
		for i := 0; i < len(m.Links) && (!weighted || len(m.Links) > mostWeighted); i++ {
			m.Links[i].Text = ""
		}
		for i := 0; i < n && n <= mostNamed; i++ {
			m.Text = append(m.Text, strconv.Itoa(i))
		}
		copy(m.Text, names)
		m.Faint = len(m.Links) > 120
		f.Marks = []figure.Mark{m}
		f.Summary = fmt.Sprintf("directed graph of %s and %s", tensor.Plural(n, "node"), tensor.Plural(len(m.Links), "edge"))
		if n == 2 && positions == nil {
			f.Height = 200
		}
	})
	return newFigure(f)
}
