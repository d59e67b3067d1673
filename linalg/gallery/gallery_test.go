package gallery_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/gallery"
)

func near(t *testing.T, name string, got, want any, tolerance float64) {
	t.Helper()
	if !linalg.AllClose(got, want, linalg.Tolerance(0), linalg.AbsTolerance(tolerance)) {
		t.Errorf("%s: got %v, want %v", name, got, want)
	}
}

func TestEntries(t *testing.T) {
	for want, got := range map[string]*linalg.Array{
		"1 1/2; 1/2 1/3":      gallery.Hilbert(2),
		"1 1 0; 1 0 1; 0 1 1": gallery.Wilkinson(3),
		"1 1 1 1 0; -1 1 1 1 1; 0 -1 1 1 1; 0 0 -1 1 1; 0 0 0 -1 1": gallery.Grcar(5),
		"4 -1 -1 0; -1 4 0 -1; -1 0 4 -1; 0 -1 -1 4":                gallery.Laplacian2D(2, 2),
		"1 -1 0; -1 2 -1; 0 -1 1":                                   gallery.GraphLaplacian(linalg.Parse("0 1 0; 1 0 1; 0 1 0").As(linalg.Bool)),
		"0 -1; 1 0":                                                 gallery.Rotation(math.Pi / 2),
		"0 0 -1; 0 1 0; 1 0 0":                                      gallery.Givens(3, 0, 2, math.Pi/2),
		"0 0 1; 1 0 0; 0 1 0":                                       gallery.Rotation3D([]int{2, 2, 2}, 2*math.Pi/3),
		"1 2 4; 1 0 0":                                              gallery.Vandermonde([]int{2, 0}, 3),
		"1 i -1; 1 2 4":                                             gallery.Vandermonde(linalg.Parse("i 2"), 3),
		"1 3 4i; 2 1 3":                                             gallery.Toeplitz([]int{1, 2}, linalg.Parse("1 3 4i")),
		"1 3 2; 2 1 3; 3 2 1":                                       gallery.Circulant(linalg.Vector(1, 2, 3)),
	} {
		near(t, want, got, linalg.Parse(want), 1e-15)
	}
	if a := gallery.Hilbert(0, linalg.Float32); a.Size() != 0 || a.DType() != linalg.Float32 {
		t.Errorf("got %s", a.Describe())
	}
}

func TestKnownSpectra(t *testing.T) {
	modes := func(n int) *linalg.Array {
		return linalg.Arange(1, float64(n+1), 1).Mul(math.Pi / float64(n+1)).Cos().Mul(-2).Add(2)
	}
	near(t, "Laplacian", linalg.Eigvalsh(gallery.Laplacian(9)), modes(9), 1e-14)
	near(t, "Laplacian2D", linalg.Eigvalsh(gallery.Laplacian2D(3, 5)), modes(3).Reshape(3, 1).Add(modes(5)).Reshape(-1).Sort(), 1e-13)
	near(t, "Wilkinson", linalg.Eigvalsh(gallery.Wilkinson(21)).Slice("-2:"), 10.7461941829034, 1e-12)
}

func TestRandomMatrices(t *testing.T) {
	for _, dtype := range []linalg.DType{linalg.Float64, linalg.Complex128} {
		r := linalg.NewRandom(1, dtype)
		P := gallery.Markov(6, r)
		near(t, "Markov sums", P.Sum(linalg.Axis(0)), 1, 1e-15)
		near(t, "Markov signs", P.Sign(), 1, 0)
		S := gallery.GOE(200, r)
		near(t, "GOE symmetry", S, S.H(), 0)
		near(t, "GOE variance", linalg.Norm(S).Pow(2).Div(200), 1, 0.05)
		near(t, "Ginibre variance", linalg.Norm(gallery.Ginibre(200, r)).Pow(2).Div(200), 1, 0.05)
		A := gallery.WithSpectrum([]float64{3, -1, 3}, r)
		near(t, "WithSpectrum symmetry", A, A.H(), 0)
		near(t, "WithSpectrum", linalg.Eigvalsh(A), []float64{-1, 3, 3}, 1e-14)
		near(t, "complex WithSpectrum", linalg.Eigvals(gallery.WithSpectrum([]complex128{1i, 2}, r)).Sort(), []complex128{1i, 2}, 1e-14)
		near(t, "WithCondition", linalg.Svdvals(gallery.WithCondition(3, 5, 1e4, r)), []float64{1, 1e-2, 1e-4}, 1e-14)
	}
}

func TestMisuse(t *testing.T) {
	r := linalg.NewRandom(1)
	for op, c := range map[string]struct {
		kind error
		f    func()
	}{
		"Hilbert":       {linalg.ErrShape, func() { gallery.Hilbert(-1) }},
		"Grcar":         {linalg.ErrMemory, func() { gallery.Grcar(1 << 24) }},
		"Toeplitz":      {linalg.ErrArgument, func() { gallery.Toeplitz([]int{1}, []int{2}) }},
		"Circulant":     {linalg.ErrShape, func() { gallery.Circulant(linalg.Eye(2)) }},
		"Givens":        {linalg.ErrIndex, func() { gallery.Givens(2, 1, 1, 0) }},
		"Rotation3D":    {linalg.ErrArgument, func() { gallery.Rotation3D([]int{0, 0, 0}, 1) }},
		"WithCondition": {linalg.ErrArgument, func() { gallery.WithCondition(2, 2, 0.5, r) }},
	} {
		if err := linalg.Try(c.f); !errors.Is(err, c.kind) || !strings.HasPrefix(err.Error(), "gallery."+op) {
			t.Errorf("%s: got %v", op, err)
		}
	}
}
