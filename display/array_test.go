package display_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/gallery"
)

func TestSmallArraysAreTypeset(t *testing.T) {
	for _, c := range []struct {
		a    *linalg.Array
		want string
	}{
		{linalg.Parse("1 -0.5; 1/3 2e10"), `1 & -0.5 \\ 0.3333 & 2{\cdot}10^{10}`},
		{linalg.Vector(1-1e-12, 1.0001, 1e-17), `1.000 & 1.0001 & {\color{gray}{10^{-17}}}`},
		{linalg.Parse("1+2i -i 3+21i"), `1+2i & -i & 3+21i`},
		{linalg.Vector(math.NaN(), math.Inf(-1)), `{\color{red}{\mathbf{NaN}}} & {\color{red}{-\infty }}`},
		{linalg.Vector(0.1).As(linalg.Float32), `{r}0.1\end`},
		{linalg.From([]int{1<<62 + 1}), `4611686018427387905`},
		{linalg.From([]bool{true, false}), `\text{true} & \text{false}`},
	} {
		contains(t, latex(c.a), c.want, c.a.DType().String()+" on "+c.a.Device().String())
	}
	defer display.SetDigits(display.SetDigits(8))
	contains(t, latex(linalg.Vector(math.Pi)), "3.1415927")
}

func TestLargerArrays(t *testing.T) {
	A := linalg.Arange(0, 600, 1).Reshape(20, 30)
	A.Set(math.NaN(), 10, 10)
	contains(t, markup(A), ">19</span></td><td>570</td>", "<td>⋯</td><td>597</td><td>598</td><td>599</td>", "20×30 float64", "1 NaN")
	contains(t, strings.Join(words(t, pictures(A)[0]), " "), "NaN")
	contains(t, markup(linalg.Arange(0, 40, 1).Reshape(2, 5, 2, 2)), "[0, 2]", `8 &amp; 9 \\ 10 &amp; 11`, "and 7 more")
	contains(t, text(linalg.Zeros(0, 3)), "empty: 0×3")
	long := linalg.Zeros(100_001)
	long.Set(-70, 54_321)
	contains(t, strings.Join(words(t, pictures(long)[0]), " "), "−60")
	A.Free()
	contains(t, text(A), "error: ")
}

// raster returns the first image in an SVG.
func raster(t *testing.T, svg string) image.Image {
	t.Helper()
	data, _ := base64.StdEncoding.DecodeString(regexp.MustCompile(`base64,([^"]*)`).FindStringSubmatch(svg)[1])
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func TestReductionKeepsALoneEntry(t *testing.T) {
	A := linalg.Zeros(1003, 2001)
	A.Set(-7, 1002, 10)
	for _, a := range []*linalg.Array{A, A.Copy(linalg.Fortran)} {
		for _, f := range []*display.Figure{display.Heatmap(a), display.Spy(a)} {
			img := raster(t, pictures(f)[0])
			var marked []image.Point
			for y := range img.Bounds().Dy() {
				for x := range img.Bounds().Dx() {
					if img.At(x, y) != img.At(0, 0) {
						marked = append(marked, image.Pt(x, y))
					}
				}
			}
			if len(marked) != 1 || marked[0] != image.Pt(1, img.Bounds().Dy()-1) {
				t.Errorf("%v marks %v", f, marked)
			}
		}
	}
	contains(t, display.Heatmap(A).String(), "from -7 to 0")
}

func TestAHugeArrayIsASmallOutput(t *testing.T) {
	A := linalg.NewRandom(1, linalg.Float32).Uniform(4000, 4000).Sub(0.5).Mul(linalg.NewRandom(2, linalg.Float32).Uniform(4000))
	for _, v := range []any{A, display.Heatmap(A), display.Spy(A.Greater(0.47)), A.Reshape(-1), A.Reshape(16, 1000, 1000), display.Picture(A)} {
		if data, _ := json.Marshal(display.Auto(v)); len(data) > 300_000 {
			t.Errorf("%d bytes for %s", len(data), text(v))
		}
	}
}

func BenchmarkHugeArray(b *testing.B) {
	A := linalg.NewRandom(1).Normal(4000, 4000)
	for name, a := range map[string]*linalg.Array{"rows": A, "columns": A.T(), "complex": A.Mul(1 + 1i)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				data, _ := json.Marshal(display.Auto(a))
				b.ReportMetric(float64(len(data))/1000, "KB")
			}
		})
	}
	b.Run("copy", func(b *testing.B) {
		for b.Loop() {
			A.Copy()
		}
	})
}

func TestSpectra(t *testing.T) {
	r := linalg.NewRandom(3)
	w := linalg.Eigvalsh(gallery.WithSpectrum([]float64{1, 1, 1, 2, 2 + 1e-9, 5}, r))
	contains(t, text(w), "6 real eigenvalues", "4 distinct")
	contains(t, pictures(w)[0], "multiplicity")
	contains(t, pictures(linalg.Eigvalsh(gallery.GOE(150, r)))[0], "density")
	turns := linalg.Eigvals(linalg.Kron(linalg.Eye(2), gallery.Rotation(1)))
	contains(t, pictures(turns)[0], "imaginary part", "×2")
	contains(t, pictures(linalg.Eigvals(r.Normal(1000, 4, 4)))[0], "eigenvalues in each cell", "1000 matrices pooled")
	contains(t, pictures(display.Spectrum("first", w, "second", []float64{0, math.NaN()}))[0], "first", "second", "1 NaN or Inf")
	refuses(t, linalg.ErrShape, "call Eigvals first", func() { display.Spectrum(linalg.Eye(3)) })
}

func TestTheRankShownIsLinalgs(t *testing.T) {
	contains(t, text(linalg.Svdvals(linalg.Parse("1 2 3; 4 5 6; 7 8 9"))), "numerical rank 2 of 3")
	contains(t, text(linalg.Svdvals(linalg.Zeros(3, 3))), "numerical rank 0 of 3", "3 zero")
	tall := linalg.Zeros(1000, 2)
	tall.Set(1, 0, 0)
	tall.Set(1e-14, 1, 1) // above 2ε, and below 1000ε
	u, s, vh := linalg.SVD(tall, linalg.Thin)
	for _, v := range []any{display.Group(u, s, vh), s, s.Copy(), linalg.Svdvals(tall.T()), linalg.Svdvals(tall.Reshape(1, 1000, 2)).Index(0)} {
		contains(t, text(v), "numerical rank "+linalg.Rank(tall).String()+" of 2")
	}
}

func TestTableAndEquation(t *testing.T) {
	if got := text(display.Table("n", []int{2, 10}, "name", []string{"a", "b"}, "x", linalg.Vector(1.0/3, 2))); got != " n  name       x\n 2     a  0.3333\n10     b       2" {
		t.Errorf("got\n%s", got)
	}
	contains(t, markup(display.Table(linalg.Arange(0, 3000, 1).Reshape(100, 30))), ">99</span></td><td>2970</td>", "<td>2999</td>", "⋮", "⋯")
	refuses(t, linalg.ErrShape, "has 1 rows", func() { display.Table([]int{1, 2}, []int{1}) })
	equation := display.Equation(linalg.Parse("1 2; 3 4"), []int{1, 0}, "=", 1, linalg.Vector(1, 3))
	if got := text(equation); got != "[ 1  2 ] [ 1 ] = 1 [ 1 ]\n[ 3  4 ] [ 0 ]     [ 3 ]" {
		t.Errorf("got\n%s", got)
	}
	contains(t, latex(display.Equation(display.Latex("A^2"), linalg.Eye(50))), "{A^2}", `\ddots`)
}
