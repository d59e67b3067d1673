package steps_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/gallery"
	"github.com/eigenpad/eigenpad/linalg/steps"
)

func ExampleEig() {
	working := steps.Eig("2 1; 1 2") // as a cell's last value, it shows every step
	fmt.Println(working.Result("values"))
	fmt.Println(working.Result("P"))
	// Output:
	// [1 3]
	// [[-1 1]
	//  [ 1 1]]
}

func TestWhatEigSays(t *testing.T) {
	cubic := linalg.Parse("0 0 2; 1 0 0; 0 1 0")
	twice := linalg.BlockDiag(cubic, cubic)
	for want, a := range map[string]any{
		"For λ = (1 + √5)/2,":                                  "1 1; 1 0",
		"For λ = 1 - 2i√2,":                                    "1 -8; 1 1",
		"A is defective":                                       "5 -3; 3 -1",
		"root 2 times, and its eigenspace has dimension 2":     "2 1 1; 1 2 1; 1 1 2",
		"(λ² - 3λ + 1) (λ² - 5λ + 5)":                          gallery.Laplacian(4),
		"For λ = 100000000000000000001/100000000000000000000,": "1 1e-20; 1e-20 1",
		"no such closed form":                                  gallery.Hilbert(3),
		"A can be diagonalised":                                twice,
		"cannot be diagonalised":                               twice.Add(linalg.Eye(6, linalg.Offset(3))),
	} {
		if got := steps.Eig(a).String(); !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
	// The smaller root would cancel to nothing in floating point.
	if got := steps.Eig("1e10 1; 1 0").Result("values").At(0); got != -1e-10 {
		t.Errorf("got %v", got)
	}
}

// Each matrix is similar to one with blocks of order 1 and 2, so all its eigenvalues have closed forms.
func TestEigFindsEveryClosedForm(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 9))
	for range 60 {
		var blocks []*linalg.Array
		for range 1 + r.IntN(6) {
			k := 1 + r.IntN(2)
			blocks = append(blocks, linalg.NewRandom(r.IntN(99)).Normal(k, k).Mul(2).Round())
		}
		A := linalg.BlockDiag(blocks...)
		n := A.Dim(0)
		for range n {
			if i, j := r.IntN(n), r.IntN(n); i != j {
				A.Row(i).Assign(A.Row(i).Add(A.Row(j)))
				A.Col(j).Assign(A.Col(j).Sub(A.Col(i)))
			}
		}
		A = A.Div(1 + r.IntN(10))
		w := steps.Eig(A)
		defective := w.Result("vectors").Dim(1) < n
		if text := w.String(); strings.Contains(text, "closed form") || defective != strings.Contains(text, "defective") || defective == w.Has("P") {
			t.Fatal(text)
		}
		if !linalg.AllClose(w.Result("values").Sum(), linalg.Trace(A)) {
			t.Fatal(w)
		}
		if w.Has("P") && (!linalg.AllClose(A.MatMul(w.Result("P")), w.Result("P").MatMul(w.Result("D"))) || linalg.Rank(w.Result("P")).Int() != n) {
			t.Fatal(w)
		}
	}
}

func TestSteadyStatesSurviveRounding(t *testing.T) {
	check := func(p, q, below int, dtype linalg.DType) {
		M := linalg.Parse(fmt.Sprintf("%d/%d %d/%[2]d; %[4]d/%[2]d %[5]d/%[2]d", below-p, below, q, p, below-q), dtype)
		null := steps.Solve(M.Sub(linalg.Eye(2, dtype)), "0; 0").Exact("null")
		if want := steps.Det(fmt.Sprintf("%d/%d", q, p)).Exact("det")[0][0]; len(null[0]) != 1 || null[0][0].Cmp(want) != 0 {
			t.Fatalf("the null space for\n%v is %v", M, null)
		}
	}
	for _, below := range []int{3, 7, 10, 12, 100, 997, 1000, 1_000_000} {
		for p := 1; p < min(below, 300); p++ {
			check(p, 1+p*7%(below-1), below, linalg.Float64)
		}
	}
	check(1, 2, 10, linalg.Float32)
	check(1, 2, 3, linalg.Float32)
	for _, x := range []float64{math.Pi, math.Sqrt2 * 1e-17, math.E * 1e9} {
		if linalg.Try(func() { steps.RREF([]float64{x}) }) == nil {
			t.Errorf("%v was read as a fraction", x)
		}
	}
	for _, typed := range []string{"1e-20", "0.1000000000001", "0.3333333333333"} {
		if got := steps.RREF("1 "+typed).Result("R").At(0, 1); got != linalg.Parse(typed).At(0, 0) {
			t.Errorf("%s was read as %v", typed, got)
		}
	}
}
