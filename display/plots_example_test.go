package display_test

import (
	"fmt"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/linalg"
)

func ExampleContour() {
	x := linalg.Linspace(-1, 1, 41)
	bowl := func(x, y float64) float64 { return x*x + 3*y*y }
	display.Show(display.Contour(x, x, bowl).EqualAxes().Annotate("minimum", 0, 0))
	// Output:
	// contours on a 41×41 grid, of 1681 values from 0 to 4
	// marked: minimum
}

func ExampleHeatmapXY() {
	X, Y := linalg.Meshgrid(linalg.Linspace(0, 2, 21), linalg.Linspace(0, 1, 11))
	display.Show(display.HeatmapXY(X, Y, X.Mul(Y)))
	// Output: heatmap on a 11×21 grid, of 231 values from 0 to 2
}

func ExampleSurface() {
	x := linalg.Linspace(-1, 1, 41)
	display.Show(display.Surface(x, x, func(x, y float64) float64 { return x*x - y*y }).View(30, 20))
	// Output: surface of 1681 heights from -1 to 1
}

func ExampleLine3D() {
	t := linalg.Linspace(0, 12, 200)
	display.Show(display.Line3D(t.Cos(), t.Sin(), "time", t))
	// Output: plot in space of 200 heights from 0 to 12
}

func ExampleScatter3D() {
	display.Show(display.Scatter3D(linalg.Parse("0 0 1; 1 0 2; 0 1 3"), []string{"a", "a", "b"}))
	// Output: plot in space of 3 heights from 1 to 3, in 2 groups
}

func ExampleSpan() {
	display.Show(display.Arrows("b", "1 1 2").Add(display.Span("1 0 0", "0 1 1").Label("column space")))
	// Output:
	// b: arrow to (1, 1, 2)
	// the span is a plane
}

func ExampleHyperplane() {
	display.Show(display.Hyperplane("1 2", 3).Add(display.Hyperplane("1 -1", 0)))
	// Output:
	// the solutions of (1, 2)·x = 3
	// the solutions of (1, -1)·x = 0
}

func ExampleBar() {
	display.Show(display.Bar([]string{"LU", "QR"}, "seconds", []float64{0.2, 0.5}).Color("green"))
	// Output: seconds: 2 bars from 0.2 to 0.5
}

func ExampleDigraph() {
	display.Show(display.Digraph("0.9 0.1; 0.5 0.5", nil, "sunny", "rainy"))
	// Output: directed graph of 2 nodes and 4 edges
}

func ExamplePanels() {
	y := []int{1, 10, 100}
	display.Show(display.Panels(2, display.Line(y), display.Line(y).LogY()).Title("Growth"))
	// Output:
	// Growth
	// line plot of 3 points from 1 to 100
	// line plot of 3 points from 1 to 100
}

func ExampleFigure_ColorBy() {
	y := linalg.Vector(3, -1, 2)
	display.Show(display.Scatter(y).ColorBy(y.Greater(0)).Marker("square"))
	// Output: scatter plot of 3 points from -1 to 3, in 2 groups
}

func ExampleRequire() {
	display.Require("1 + 1 is 2", 1+1 == 2)
	fmt.Println(linalg.Try(func() { display.Require("1 + 1 is 3", 1+1 == 3) }))
	// Output:
	// ✓ Correct: 1 + 1 is 2
	// display.Require: not yet: 1 + 1 is 3
}
