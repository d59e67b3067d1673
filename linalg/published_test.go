package linalg

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/internal/testenv"
)

func TestSuiteSparseNorms(t *testing.T) {
	for name, want := range map[string]float64{
		"494_bus": 30005.141764126438, "LFAT5": 21452186.65510263, "ash219": 3.484571740335903, "c": 42.3386659841747,
		"can___24": 7.33556822669799, "west0479": 318951.75980514265, "young1c": 470.196054809183,
	} {
		for _, device := range hostDevices(t) {
			a := Must(Load(testenv.Shared(t, "suitesparse", name+".mtx"), device))
			if got := Norm(a, Ord(2)).Float(); !(math.Abs(got-want) <= 1e-13*want) {
				t.Errorf("%s on %v: the 2-norm is %v, want %v", name, device, got, want)
			}
		}
	}
}

func TestSTCollectionEigenvalues(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "stcollection"), "*.dat"))
	if len(files) == 0 {
		t.Fatal("no matrices")
	}
	for _, file := range files {
		rows := Must(Load(file, SkipRows(1)))
		want := Must(Load(strings.TrimSuffix(file, "dat")+"eig", SkipRows(1))).Sort()
		a := Diag(rows.Col(1)).Add(Diag(rows.Col(2).Slice(":-1"), Offset(-1)))
		for _, device := range hostDevices(t) {
			for method, got := range map[string]*Array{
				"Eigh":     first(Eigh(a.To(device), Lower)),
				"Eigvalsh": Eigvalsh(a.T().To(device), Upper),
				"complex":  Eigvalsh(a.As(Complex128).To(device), Lower),
				"Jacobi":   Eigvalsh(a.To(device), Lower, Jacobi),
			} {
				if miss := got.Sub(want).Abs().Max().Div(want.Abs().Max()).Float(); !(miss <= 1e-13) {
					t.Errorf("%s by %s on %v: off by %.1e of the largest", filepath.Base(file), method, device, miss)
				}
			}
		}
	}
}

func TestLongleyToTenDigits(t *testing.T) {
	data := Must(Load(testenv.Shared(t, "nist", "longley.csv")))
	certified := Must(Load(testenv.Shared(t, "nist", "longley-certified.csv")))
	design := Concatenate([]*Array{Ones(16, 1), data.Slice(":, 1:")}, Axis(1))
	for _, device := range hostDevices(t) {
		fit := Lstsq(design.To(device), data.Col(0))
		if miss := fit.X.Div(certified).Sub(1).Abs().Max().Float(); !(miss <= 1e-10) || fit.Rank.Int() != 7 {
			t.Errorf("on %v: rank %v, and a coefficient is off by %.1e of itself", device, fit.Rank, miss)
		}
	}
}
