package linalg

import (
	"math"
	"testing"
)

func TestEigOfBadlyScaledMatrices(t *testing.T) {
	// Far smaller elements around a tiny, repeated diagonal give complex pairs that coincide.
	const count, n = 200, 11
	r := NewRandom(2)
	noise := r.Normal(count, n, n).Mul(5e-272).Mul(r.Uniform(count, n, n).Less(0.3))
	tiny := Diag(Vector(0, 0, 1, 1, 2, 1, 1, 1, 2, 1, 1)).Mul(1e-160).Add(noise)
	for _, device := range hostDevices(t) {
		for i, a := range []*Array{Parse("-2i -5e-33; -3 5e-33"), Parse("3e122 -2e149; -2e122 -5e149"), tiny} {
			a = a.To(device)
			w, v := Eig(a)
			residuals := Norm(a.MatMul(v).Sub(v.Mul(w.Slice("..., None, :"))), Frobenius)
			if miss := residuals.Div(Norm(a, Frobenius)).Max().Float(); !(miss < 1e-13) {
				t.Errorf("on %v, case %d has a residual of %g times its norm", device, i, miss)
			}
		}
	}
}

// A residual cannot show whether an eigenvalue far below the norm has its digits.
func TestEigKeepsSmallEigenvalues(t *testing.T) {
	// The large eigenvalue is the trace, and the product of the two is the determinant.
	a, want := Parse("-2i -5e-33; -3 5e-33"), (-2i*5e-33-3*5e-33)/-2i
	for _, device := range hostDevices(t) {
		w, _ := Eig(a.To(device))
		if miss := w.Sub(want).Abs().Min().Float() / math.Abs(real(want)); !(miss < 1e-14) {
			t.Errorf("on %v, got %v, which lacks %v", device, w, want)
		}
	}
}

// The vectors are checked some columns at a time, and these matrices have more columns than that.
func TestEigOfLargeGradedMatrices(t *testing.T) {
	const count, n = 2, 150
	r := NewRandom(3)
	grades := r.Uniform(count, n, 1).Mul(200).Exp()
	realStack := r.Normal(count, n, n).Mul(grades)
	complexStack := realStack.Add(r.Normal(count, n, n).Mul(grades).Mul(1i))
	for _, device := range hostDevices(t) {
		for _, a := range []*Array{realStack.To(device), complexStack.To(device)} {
			w, v := Eig(a)
			residuals := Norm(a.MatMul(v).Sub(v.Mul(w.Slice("..., None, :"))), Frobenius)
			if miss := residuals.Div(Norm(a, Frobenius)).Max().Float(); !(miss < 1e-12) {
				t.Errorf("on %v, %s has a residual of %g times its norm", device, a.Describe(), miss)
			}
		}
	}
}
