package display

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/sparse"
)

func TestASparsePatternIsThatOfItsDenseTwin(t *testing.T) {
	for _, s := range []*sparse.Matrix{
		sparse.Laplacian2D(3, 4), sparse.Laplacian2D(25, 27).Slice(":, 100:"), sparse.New(2, 2, []int{0}, []int{1}, 0), sparse.Eye(0),
	} {
		if got, want := Spy(s).inner().Draw().SVG(), Spy(s.Dense()).inner().Draw().SVG(); string(got) != string(want) {
			t.Errorf("the pictures of %s differ", s.Describe())
		}
	}
}

func TestFillHasItsOwnColour(t *testing.T) {
	arrow := sparse.From(linalg.Parse("4 1 1; 1 4 0; 1 0 4"))
	if cells := Spy(sparse.Factor(arrow, sparse.Natural)).inner().Raster.Values; !slices.Equal(cells, []float64{1, 0, 0, 1, 1, 0, 1, 0.5, 1}) {
		t.Errorf("the cells are %v", cells)
	}
}

func TestSparseResultsDrawThemselves(t *testing.T) {
	s, b := sparse.Laplacian2D(20, 20), linalg.Ones(400)
	smallest, _ := sparse.Eigh(s, 3, sparse.Smallest)
	near, _ := sparse.Eig(s, 2, sparse.Near(1))
	_, largest, _ := sparse.SVD(s, 2)
	for _, c := range []struct {
		value any
		words string
	}{
		{sparse.Laplacian1D(2), "2×2 sparse float64"},
		{sparse.Laplacian2D(700, 700), "2447200 entries"},
		{sparse.Eye(0), "0×0"},
		{sparse.LU(s), "LU factors of order 400"},
		{sparse.Factor(sparse.Eye(0)), "order 0"},
		{sparse.CG(s, b), "CG converged"},
		{sparse.CG(s, b.Mul(0)), "converged in 0 iterations"},
		{sparse.CG(s, b, sparse.MaxIterations(3)), "did not converge"},
		{Convergence("<i>", sparse.CG(s, b), sparse.GMRES(s, b, sparse.MaxIterations(3))), "GMRES did not converge"},
		{smallest, "the 3 smallest, of 400"},
		{smallest, "2 distinct"},
		{near, "the 2 nearest to 1, of 400"},
		{largest, "the 2 largest, of 400"},
	} {
		d := Auto(c.value).Data
		text, markup := d[MIMETypeText].(string), d[MIMETypeHTML].(string)
		if !strings.Contains(text, c.words) || strings.Contains(text, "rank") || strings.Contains(markup, "<i>") {
			t.Errorf("got %q, want %q", text, c.words)
		}
		if !strings.Contains(markup, "<img") || len(markup) > 100_000 {
			t.Errorf("%q has %d bytes of markup", c.words, len(markup))
		}
	}
}

func ExampleConvergence() {
	S, b := sparse.Diag([]float64{1, 2, 4, 8}), linalg.Ones(4)
	fmt.Println(Convergence("one step", sparse.CG(S, b, linalg.Tolerance(0.8))))
	// Output: one step: CG converged in 1 iteration; the relative residual is 0.71
}
