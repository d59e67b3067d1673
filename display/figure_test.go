package display_test

import (
	"bytes"
	"errors"
	"flag"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/testenv"
	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/gallery"
)

func TestAnyDataDrawsASoundPicture(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("6")
	}
	odd := []float64{0, 1, -1, 1 + 1e-15, 1e-310, 1e-200, 1e200, math.MaxFloat64, -math.MaxFloat64, math.NaN(), math.Inf(1), math.Inf(-1)}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 4).Draw(t, "n")
		pool := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(odd), rapid.Float64()), 1, 4).Draw(t, "pool")
		A := linalg.Vector(rapid.SliceOfN(rapid.SampledFrom(pool), n*n, n*n).Draw(t, "entries")...).Reshape(n, n)
		v, d := A.Reshape(n*n), A.Diagonal()
		figures := []any{
			display.Line(v), display.Line(v, v).LogX().LogY(), display.Scatter(v, v.Neg()).EqualAxes(), display.Stem(v).LogY(),
			display.Histogram(v), display.Histogram(v).LogY(), display.Heatmap(A), display.Spy(A), display.Picture(A), display.Spectrum(v),
			display.Plane(v.Mul(1i)), display.Gershgorin(A), display.Modes(d, A), display.Graph(A, linalg.Stack([]*linalg.Array{d, d}, linalg.Axis(1))),
			display.Animate(2, func(int) *display.Figure { return display.Line(v) }),
		}
		at := linalg.Arange(0, float64(n), 1)
		figures = append(figures, display.Contour(at, at, A), display.HeatmapXY(at, at, A), display.Bar(v, v), display.Bar(d, d).LogY(),
			display.Scatter(v).ColorBy(v), display.Line3D(v, v, v).EqualAxes(), display.Digraph(A, linalg.Stack([]*linalg.Array{d, d}, linalg.Axis(1))))
		if n == 2 || n == 3 {
			figures = append(figures, display.Transformation(A), display.Arrows(A), display.Span(A.Slice(":, 1:")), display.Surface(A, A.T(), A).Add(display.Scatter3D(v, v, v)))
		}
		for _, f := range figures {
			if words(t, pictures(f)[0]); text(f) == "" {
				t.Fatalf("a figure has no text")
			}
		}
	})
}

func TestUsersTextStaysText(t *testing.T) {
	const s = `<i>"a" & $x_1$ \(y\) 5%}`
	f := display.Line(s, []int{1, 2}, s, []int{3, 4}).Title(s).YLabel(s + "\x00\xff")
	if got := words(t, pictures(f)[0]); len(slices.DeleteFunc(got, func(w string) bool { return !strings.HasPrefix(w, s) })) != 4 {
		t.Errorf("got %q", got)
	}
	tags := regexp.MustCompile(`alt="[^"]*"`)
	for _, v := range []any{f, display.Table(s, []string{s}), display.Row(s, s), display.Check(s, true), display.Group(s, linalg.Eye(1))} {
		if got := tags.ReplaceAllString(markup(v), ""); strings.Contains(got, "<i>") || strings.Contains(got, "$x") || strings.Contains(got, `\(y`) {
			t.Errorf("got %.500s", got)
		}
	}
	contains(t, latex(display.Equation(`a_b $} \c`)), `\text{a}\_\text{b }\$\}\text{ }\backslash \text{c}`)
}

// numbers returns the groups of every match, as numbers.
func numbers(pattern, svg string) (list [][]float64) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(svg, -1) {
		var row []float64
		for _, group := range match[1:] {
			x, _ := strconv.ParseFloat(group, 64)
			row = append(row, x)
		}
		list = append(list, row)
	}
	return list
}

const dot = `M([\d.]+) ([\d.]+)h0`

func TestPointsLieWhereTheAxesSay(t *testing.T) {
	svg := pictures(display.Scatter([]int{0, 0, 0}, []float64{1, 1e3, 1e6}).LogY().YRange(1, 1e6))[0]
	dots, labels := numbers(dot, svg), numbers(`y="([\d.]+)"[^>]*>10[⁰³⁶]<`, svg)
	for i := range 3 {
		if offset := labels[i][0] - dots[i][1]; offset < 2 || offset > 6 { // text stands on its baseline
			t.Errorf("dots at %v, labels at %v", dots, labels)
		}
	}
	for _, f := range []*display.Figure{display.Scatter([]int{0, 3}, []int{0, 3}), display.Scatter([]int{0, 3}, []int{0, 3}).XRange(-1, 9).YRange(-1, 4)} {
		if d := numbers(dot, pictures(f.EqualAxes())[0]); math.Abs((d[1][0]-d[0][0])-(d[0][1]-d[1][1])) > 0.3 {
			t.Errorf("a square's corners are at %v", d)
		}
	}
}

func TestPlots(t *testing.T) {
	x := linalg.Linspace(0, 1, 5)
	contains(t, display.Line(x, "e", math.Exp, "m", linalg.Ones(5, 2)).String(), "e: line plot of 5 points from 1 to 2.718", "m 1: ")
	contains(t, display.Line([]float64{1, 0, math.NaN()}).LogY().String(), "1 NaN or Inf", "1 zero or negative")
	contains(t, display.Gershgorin(linalg.Parse("5 -1 2; 0 1i 0; 3 4 0")).String(), "centre 5, radius 3", "centre 1i, radius 0", "centre 0, radius 7")
	contains(t, display.Transformation(linalg.Parse("3 0; 4 5")).String(), "σ = 6.71, 2.24", "det = 15")
	contains(t, display.Modes(linalg.Eigh(gallery.Laplacian(3))).String(), "λ[0] = 0.586", "λ[2] = 3.41")
	contains(t, display.Pseudospectra(gallery.Grcar(12), 0.1, 1e-30).String(), "matrix, ε = 10⁻¹", "10⁻³⁰ is too small")
	contains(t, display.Pseudospectra(linalg.Zeros(2, 2)).String(), "ε = 10⁻¹")
	// Bins of width 1 hold 1/4 and 3/4 of the values.
	contains(t, strings.Join(words(t, pictures(display.Histogram([]float64{0, 1, 2, 2}, 2))[0]), " "), "0.6")
	fixed := display.Heatmap([]float64{0, 5, 99}).ColorRange(-5, 5)
	if img := raster(t, pictures(fixed)[0]); img.At(1, 0) != img.At(2, 0) || img.At(0, 0) == img.At(1, 0) {
		t.Errorf("got %v", img)
	}
	many := linalg.NewRandom(1).Normal(300_000)
	for _, f := range []*display.Figure{display.Line(many), display.Scatter(many), display.Stem(many.Slice(":30000")), display.Line(many, many.Sin()).Size(200, 200)} {
		if size := len(pictures(f)[0]); size > 100_000 {
			t.Errorf("%d bytes for %v", size, f)
		}
	}
	refuses(t, linalg.ErrShape, "3 values for 5", func() { display.Line(x, []int{1, 2, 3}) })
	refuses(t, linalg.ErrDType, "take Real", func() { display.Line(x.Mul(1i)) })
	refuses(t, linalg.ErrArgument, "nothing follows", func() { display.Line(x, "late") })
	refuses(t, linalg.ErrShape, "display.Transformation", func() { display.Transformation(linalg.Eye(4)) })
	refuses(t, linalg.ErrShape, "limit of 200", func() { display.Pseudospectra(linalg.Eye(201)) })
	refuses(t, linalg.ErrArgument, "lo < hi", func() { display.Line(x).XRange(1, 1) })
}

func TestAFigureNeverChanges(t *testing.T) {
	y := linalg.Vector(1, 2)
	f := display.Line(y)
	before := markup(f)
	y.Set(5, 0)
	if f.Title("t").Add(display.Scatter(y)).LogY(); markup(f) != before {
		t.Error("it changed")
	}
}

func TestSave(t *testing.T) {
	dir := t.TempDir()
	f := display.Heatmap(gallery.Hilbert(3)).Title("λ₁ = 10⁻³")
	for name, magic := range map[string]string{"a.svg": "<svg", "a.PNG": "\x89PNG", "a.pdf": "%PDF"} {
		path := filepath.Join(dir, name)
		if err := f.Save(path); err != nil {
			t.Fatal(err)
		}
		if data, _ := os.ReadFile(path); !bytes.HasPrefix(data, []byte(magic)) || bytes.Contains(data, []byte("prefers-color")) {
			t.Errorf("%s begins %.20q", name, data)
		}
	}
	if saved := linalg.Must(display.LoadImage(filepath.Join(dir, "a.PNG"))); saved.At(0, 0) != 1 || saved.Min().Float() > 0.2 {
		t.Errorf("the PNG is not ink on white: %v", saved)
	}
	for _, name := range []string{"a.bmp", "missing/a.svg"} {
		if f.Save(filepath.Join(dir, name)) == nil {
			t.Errorf("saved %s", name)
		}
	}
}

func TestAPDFLooksLikeThePNG(t *testing.T) {
	if _, err := exec.LookPath("pdftoppm"); err != nil {
		testenv.Missing(t, "needs poppler: %v", err)
	}
	for _, f := range []*display.Figure{display.Heatmap(linalg.Tril(gallery.Hilbert(4))), display.Histogram([]int{1, 1, 1, 2}, 2).Title("λ")} {
		base := filepath.Join(t.TempDir(), "a")
		if err := errors.Join(f.Save(base+".png"), f.Save(base+".pdf"), exec.Command("pdftoppm", "-png", "-r", "216", "-singlefile", base+".pdf", base+"-pdf").Run()); err != nil {
			t.Fatal(err)
		}
		want, got := linalg.Must(display.LoadColorImage(base+".png")), linalg.Must(display.LoadColorImage(base+"-pdf.png"))
		if difference := got.Slice(":900, :1000").Sub(want.Slice(":900, :1000")).Abs().Mean().Float(); difference > 0.01 {
			t.Errorf("they differ by %g: %v", difference, f)
		}
	}
}

func TestImagesGoBothWays(t *testing.T) {
	img := image.NewNRGBA(image.Rect(0, 0, 3, 1))
	img.Set(0, 0, color.NRGBA{R: 255, A: 255})
	img.Set(1, 0, color.Gray{Y: 51})
	var file bytes.Buffer
	path := filepath.Join(t.TempDir(), "a.png")
	if png.Encode(&file, img) != nil || os.WriteFile(path, file.Bytes(), 0o600) != nil {
		t.Fatal("cannot write the image")
	}
	grey, colour := linalg.Must(display.LoadImage(path)), linalg.Must(display.LoadColorImage(path))
	if !linalg.AllClose(grey, linalg.Parse("0.299 0.2 1")) || !linalg.AllClose(colour.Index(0), linalg.Parse("1 0 0; 0.2 0.2 0.2; 1 1 1")) {
		t.Errorf("got %v and %v", grey, colour)
	}
	shown := raster(t, pictures(display.Picture(colour))[0])
	if shown.At(0, 0) != (color.RGBA{R: 255, A: 255}) || raster(t, pictures(display.Picture(grey))[0]).At(1, 0) != (color.Gray{Y: 51}) {
		t.Errorf("got %v", shown)
	}
	contains(t, pictures(display.Picture(grey).Size(316, 316))[0], `width="300.0" height="100.0"`)
	contains(t, display.Picture(grey.Mul(255)).String(), "white is 255")
	if _, err := display.LoadImage("figure_test.go"); err == nil || !strings.Contains(err.Error(), "figure_test.go") {
		t.Errorf("got %v", err)
	}
}

func TestAnimationFramesShareAxes(t *testing.T) {
	a := display.Animate(3, func(k int) *display.Figure { return display.Scatter([]int{k}, []int{k}) }).FPS(2)
	svg := pictures(a)[0]
	contains(t, svg, `dur="1.500s"`, `keyTimes="0;0.33333;0.66667"`)
	if d := numbers(dot, svg); len(d) != 3 || d[0][0] >= d[1][0] || d[1][0] >= d[2][0] || strings.Count(svg, `visibility="visible"`) != 1 {
		t.Errorf("dots at %v", d)
	}
}

func TestASeriesKeepsTheColourItWasGiven(t *testing.T) {
	y := []float64{1, 2, 3}
	svg := func(f *display.Figure) string { return f.Render().Data[display.MIMETypeSVG].(string) }
	const second, third = "#d55e00", "#009e73"
	pinned := svg(display.Line(y).Add(display.Line(y).Series(2).Dashed()))
	if !strings.Contains(pinned, third) || strings.Contains(pinned, second) || !strings.Contains(pinned, "stroke-dasharray") {
		t.Errorf("got %s", pinned)
	}
	plain := display.Line(y)
	for name, changed := range map[string]*display.Figure{"Markers": plain.Markers(), "HLine": plain.HLine(2)} {
		if strings.Count(svg(changed), "<path") != strings.Count(svg(plain), "<path")+1 {
			t.Errorf("%s does not add one path", name)
		}
	}
}
