package resolvent

import (
	"math"
	"testing"

	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/gallery"
)

func TestGridAgreesWithTheSVD(t *testing.T) {
	xs := linalg.Linspace(-1, 1, 9).Floats()
	for name, a := range map[string]*linalg.Array{
		"Grcar": gallery.Grcar(30).Div(3), "complex": gallery.Ginibre(20, linalg.NewRandom(1, linalg.Complex128)),
		"Jordan": linalg.Eye(8, linalg.Offset(1)), "symmetric": gallery.Laplacian(25).Div(4), "scalar": linalg.Eye(1), "zero": linalg.Zeros(3, 3),
	} {
		n := a.Dim(0)
		for i, row := range Grid(a.Complexes(), n, xs, xs) {
			for j, got := range row {
				want := linalg.Svdvals(linalg.Eye(n).Mul(complex(xs[j], xs[i])).Sub(a)).At(-1)
				if !(math.Abs(got-want) <= 5e-3*want+1e-15) {
					t.Errorf("%s at %g%+gi: got %g, want %g", name, xs[j], xs[i], got, want)
				}
			}
		}
	}
}
