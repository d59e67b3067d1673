package conformance

import (
	"fmt"
	"math"
	"testing"

	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/gallery"
	"github.com/eigenpad/eigenpad/linalg/lapack"
)

// These orders are past those at which the host changes to strips, and to finding only some eigenpairs.

func within(t *testing.T, what string, difference *linalg.Array, limit float64) {
	t.Helper()
	if got := linalg.Norm(difference.Reshape(-1)).Float(); !(got <= limit) {
		t.Errorf("%s is %.3g, and %.3g is allowed", what, got, limit)
	}
}

func TestSomeEigenpairsAreThoseOfTheWhole(t *testing.T) {
	const n = 105
	wilkinson := gallery.Wilkinson(21)
	glued := linalg.Kron(linalg.Eye(5), wilkinson).Add(gallery.Laplacian(n).Mul(1e-14))
	r := linalg.NewRandom(3)
	noise := r.Normal(n, n).Add(r.Normal(n, n).Mul(1i))
	grades := linalg.Logspace(0, -30, n)
	for name, given := range map[string]*linalg.Array{
		"random": noise.Add(noise.H()), "zero": linalg.Zeros(n, n), "identity": linalg.Eye(n), "ones": linalg.Ones(n, n),
		"glued": glued, "graded": noise.Add(noise.H()).Mul(linalg.Outer(grades, grades)), "grid": gallery.Laplacian2D(15, 7),
		"cluster": gallery.WithSpectrum(linalg.Linspace(1, 1+1e-13, n), r),
	} {
		for _, device := range []*linalg.Device{open(t, "go"), open(t, "cpu")} {
			for dtype, scale := range map[linalg.DType]float64{linalg.Float32: 1e-30, linalg.Float64: 1e200, linalg.Complex64: 1, linalg.Complex128: 1e-200} {
				a := given
				if !dtype.IsComplex() {
					a = a.Real()
				}
				a = a.Mul(scale).As(dtype).To(device)
				all, limit := linalg.Eigvalsh(a), n*dtype.Eps()
				size := linalg.Norm(a).Float()
				values, basis := linalg.Eigh(a)
				within(t, name+": all of w", values.Sub(all), limit*size)
				within(t, name+": all of A V - V W", a.MatMul(basis).Sub(basis.Mul(values)), limit*size)
				within(t, name+": all of Vᴴ V - I", basis.H().MatMul(basis).Sub(linalg.Eye(n, device)), 4*limit)
				for _, first := range []int{0, 47, n - 12} {
					what := fmt.Sprint(name, " ", dtype, " on ", device, " from ", first)
					w, v := linalg.Eigh(a, linalg.IndexRange(first, first+12))
					within(t, what+": w", w.Sub(all.Slice(linalg.Span(first, first+12))), limit*size)
					within(t, what+": w alone", w.Sub(linalg.Eigvalsh(a, linalg.IndexRange(first, first+12))), limit*size)
					within(t, what+": A V - V W", a.MatMul(v).Sub(v.Mul(w)), limit*size)
					within(t, what+": Vᴴ V - I", v.H().MatMul(v).Sub(linalg.Eye(12, device)), limit)
				}
			}
		}
	}
	a, b := linalg.Stack([]*linalg.Array{glued, gallery.Laplacian(n)}), gallery.Laplacian(n).Add(linalg.Eye(n))
	w, v := linalg.Eigh(linalg.Triu(a), linalg.Upper, linalg.IndexRange(2, 5), linalg.Generalized(b))
	within(t, "A V - B V W", a.MatMul(v).Sub(b.MatMul(v).Mul(w.Reshape(2, 1, 3))), 1e-13)
}

func TestOurOwnRealSchurForm(t *testing.T) {
	device, r := open(t, "go"), linalg.NewRandom(4)
	for _, n := range []int{15, 16, 17, 18, 33, 50, 67, 130} {
		noise, rotation := r.Normal(n, n), linalg.Parse("0 -1; 1 0")
		grades := linalg.Logspace(0, -8, n)
		for name, a := range map[string]*linalg.Array{
			"random": noise, "cycle": gallery.Circulant(linalg.Eye(n).Col(1)), "Grcar": gallery.Grcar(n), "skew": noise.Sub(noise.T()),
			"Jordan": linalg.Eye(n, linalg.Offset(-1)), "graded": noise.Mul(linalg.Outer(grades, grades)), "ones": linalg.Ones(n, n),
			"blocks":      linalg.BlockDiag(noise.Slice(":7, :7"), noise.Slice("7:, 7:")).Add(linalg.Triu(noise)),
			"equal pairs": linalg.Kron(linalg.Eye(n/2), rotation).Add(linalg.Eye(n/2*2, linalg.Offset(2))),
		} {
			a, what := a.To(device), fmt.Sprint(name, " ", n)
			limit := 4 * float64(n) * linalg.Float64.Eps()
			size := linalg.Norm(a).Float()
			form, z := linalg.Schur(a)
			within(t, what+": Z T Zᵀ - A", z.MatMul(form).MatMul(z.T()).Sub(a), limit*size)
			within(t, what+": Zᵀ Z - I", z.T().MatMul(z).Sub(linalg.Eye(a.Dim(0), device)), limit*math.Sqrt(float64(n)))
			within(t, what+": T below its blocks", linalg.Tril(form, linalg.Offset(-2)), 0)
			w, left, right, err := lapack.Geev(a)
			if err != nil {
				t.Fatal(err)
			}
			within(t, what+": A V - V W", a.MatMul(right).Sub(right.Mul(w)), limit*size)
			within(t, what+": Aᴴ U - U Wᴴ", a.T().MatMul(left).Sub(left.Mul(w.Conj())), limit*size)
			within(t, what+": the values alone", linalg.Eigvals(a).Sum().Sub(linalg.Trace(a)), limit*size)
		}
	}
}
