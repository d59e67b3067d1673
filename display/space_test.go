package display_test

import (
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/linalg"
)

func TestAContourLiesOnItsLevel(t *testing.T) {
	x := linalg.Linspace(-2, 2, 81)
	circle := func(x, y float64) float64 { return x*x + y*y }
	svg := pictures(display.Contour(x, x, circle, 1).EqualAxes().Add(display.Scatter([]int{0, 1}, []int{0, 0})))[0]
	dots := numbers(dot, svg)
	_, path, _ := strings.Cut(svg, `stroke-width="1.2" d="M`)
	points := numbers(`([\d.]+) ([\d.]+)`, path[:strings.IndexByte(path, '"')])
	for _, p := range points {
		if radius := math.Hypot(p[0]-dots[0][0], p[1]-dots[0][1]); math.Abs(radius-(dots[1][0]-dots[0][0])) > 0.3 {
			t.Fatalf("%v is not on the circle about %v", p, dots)
		}
	}
	X, Y := linalg.Meshgrid(x, x.Slice(":40"))
	if len(points) < 100 || markup(display.Contour(X, Y, circle)) != markup(display.Contour(x, x.Slice(":40"), X.Mul(X).Add(Y.Mul(Y)))) {
		t.Error("a function and its matrix differ")
	}
}

func TestAHeatmapFollowsItsCoordinates(t *testing.T) {
	// y falls, and the first column is much the narrowest.
	img := raster(t, pictures(display.HeatmapXY([]int{0, 1, 9}, []int{5, 4}, "1 2 3; 4 5 6"))[0])
	same := raster(t, pictures(display.Heatmap("1 2 3; 4 5 6"))[0])
	width := img.Bounds().Dx()
	for x, column := range map[int]int{0: 0, width / 5: 1, width / 2: 2, width - 1: 2} {
		if img.At(x, 0) != same.At(column, 0) || img.At(x, 1) != same.At(column, 1) {
			t.Errorf("pixel %d is not column %d", x, column)
		}
	}
}

func TestSpaceIsSeenFromWhereTheViewSays(t *testing.T) {
	f := display.Scatter3D(linalg.Parse("0 0 0; 1 0 0; 0 1 0; 0 0 1")).EqualAxes()
	for view, want := range map[[2]float64][3][2]float64{
		{-90, 90}: {{1, 0}, {0, 1}, {0, 0}}, {0, 0}: {{0, 0}, {1, 0}, {0, 1}}, {90, 0}: {{-1, 0}, {0, 0}, {0, 1}},
	} {
		d := numbers(dot, pictures(f.View(view[0], view[1]))[0])
		unit := max(math.Abs(d[1][0]-d[0][0]), math.Abs(d[2][0]-d[0][0]))
		for k, w := range want {
			if math.Abs(d[k+1][0]-d[0][0]-unit*w[0]) > 0.2 || math.Abs(d[0][1]-d[k+1][1]-unit*w[1]) > 0.2 {
				t.Errorf("from %v the points are at %v", view, d)
			}
		}
	}
}

func TestASurfaceHidesWhatIsBehindIt(t *testing.T) {
	side := []int{-1, 1}
	level := func(z float64) *display.Figure {
		return display.Surface(side, side, func(_, _ float64) float64 { return z })
	}
	two := level(0).Color("#ff0000").Add(level(1).Color("#0000ff"))
	for elevation, blue := range map[float64]bool{90: true, -90: false} {
		img := raster(t, pictures(two.View(0, elevation))[0])
		c := color.NRGBAModel.Convert(img.At(img.Bounds().Dx()/2, img.Bounds().Dy()/2)).(color.NRGBA)
		if c.B > c.R != blue {
			t.Errorf("from %g° the surface is %v", elevation, c)
		}
		svg := pictures(level(0).Add(display.Scatter3D([]int{0, 0, 1})).View(0, elevation))[0]
		if strings.Contains(svg, `opacity="0.43"`) == blue {
			t.Errorf("from %g° the point above the surface is wrongly faint or not", elevation)
		}
	}
}

func TestEigenvectorsOfATransformation(t *testing.T) {
	for matrix, want := range map[string]struct {
		lines int
		note  string
	}{
		"5 -3; 3 -1":                        {1, "λ = 2, 2;"},
		"1 1; 0 1":                          {1, "defective: λ = 1 has only a line"},
		"0.7 0.1; -0.1 0.9":                 {1, "defective: λ = 0.8 "},
		"1 1; 1e-10 1":                      {2, "0.99999;"},
		"1 1; -1e-10 1":                     {0, "i"},
		"2 0; 0 2":                          {0, "every vector"},
		"0 1 0; 0 0 1; 8 -12 6":             {1, "λ = 2, 2, 2;"},
		"2 1 1; 1 2 1; 1 1 2":               {1, "det = 4"},
		"1 0 0; 0 1.000001 0; 0 0 0.999999": {3, "λ = 1"},
	} {
		f := display.Transformation(matrix)
		contains(t, f.String(), want.note)
		if got := max(0, strings.Count(pictures(f)[0], `stroke-width="2" stroke-dasharray`)-1); got != want.lines {
			t.Errorf("%s has %d lines of eigenvectors", matrix, got)
		}
	}
}

func TestNewPlotsSayWhatTheyShow(t *testing.T) {
	x, nan := []int{1, 2, 3}, math.NaN()
	for want, f := range map[string]*display.Figure{
		"the span is a line":        display.Span("1 2 3", "2 4 6"),
		"the span is a plane":       display.Span("1 0 0", "0 1e-30 0"),
		"span everything":           display.Span(linalg.Eye(2)),
		"no contour":                display.Contour(x, x, linalg.Ones(3, 3)),
		"not drawn: 1 NaN":          display.Surface(x[:2], x[:2], [][]float64{{1, 2}, {3, nan}}),
		"no data":                   display.Bar([]string{}, []int{}),
		"3 nodes and 2 edges":       display.Digraph("0 1 0; 0 0 1; 0 0 0", nil),
		"in 2 groups":               display.Scatter(x).ColorBy([]bool{true, false, true}),
		"coloured by 3 values from": display.Scatter3D(x, x, x).ColorBy([]float64{0.5, 1, nan}),
	} {
		contains(t, f.String(), want)
	}
	const s = `<b>&$x$`
	f := display.Panels(1, display.Bar([]string{s}, []int{1}).Text(s, 0, 1), display.Digraph("0.25", nil, s), display.Line3D(s, x, x, x).Annotate(s, 1, 1, 1)).Title(s)
	got := words(t, pictures(f)[0])
	if !slices.Contains(got, "0.25") || len(slices.DeleteFunc(got, func(w string) bool { return w != s })) != 6 {
		t.Errorf("got %q", got)
	}
	contains(t, pictures(display.Line(x).Color("#123456").Dash("dotted"))[0], `stroke="#123456" stroke-width="2" stroke-dasharray="1.5 3.5"`)
}

func TestNewPlotsRefuseWhatTheyCannotDraw(t *testing.T) {
	x := []int{1, 2, 3}
	for cause, f := range map[string]func(){
		"which is 2×3":          func() { display.Contour(x, x[:2], linalg.Ones(3, 2)) },
		"3, 3 and 2 values":     func() { display.Line3D(x, x, x[:2]) },
		"2 values for 3 names":  func() { display.Bar(x, x[:2]) },
		"2 names for 1 nodes":   func() { display.Digraph("1", nil, "a", "b") },
		"both 2 and 3":          func() { display.Arrows(x, x[:2]) },
		"it has 3, not 2":       func() { display.Scatter(x).ColorBy(x[:2]) },
		"past the limit of 500": func() { display.Bar(linalg.Ones(501), linalg.Ones(501)) },
	} {
		refuses(t, linalg.ErrShape, cause, f)
	}
	for cause, f := range map[string]func(){
		"rise or fall":       func() { display.Surface([]int{1, 3, 2}, x, linalg.Ones(3, 3)) },
		"three dimensions":   func() { display.Line(x).View(0, 0) },
		"3 finite":           func() { display.Line3D(x, x, x).Text("a", 1, 2) },
		"neither #rrggbb":    func() { display.Line(x).Color(`"/><script>`) },
		"one of circle":      func() { display.Line(x).Marker("o") },
		"normal is not zero": func() { display.Hyperplane("0 0", 1) },
		"panels or its":      func() { display.Animate(2, func(k int) *display.Figure { return display.Arrows(x[:2+k]) }) },
	} {
		refuses(t, linalg.ErrArgument, cause, f)
	}
}
