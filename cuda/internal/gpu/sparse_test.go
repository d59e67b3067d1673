package gpu

import (
	"errors"
	"testing"

	"github.com/eigenpad/eigenpad/cuda/internal/cudatest"
	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/sparse"
)

// stringOf returns a problem that takes each solver many steps.
func stringOf(r *testDevice, n int) (*sparse.Matrix, *linalg.Array) {
	device := (*linalg.Device)(tensor.DeviceFor(r.Device))
	return sparse.Laplacian1D(n, device), linalg.NewRandom(1, device).Normal(n)
}

func TestIterationsSeldomWaitForTheCard(t *testing.T) {
	r := onDouble(t, Options{})
	a, b := stringOf(r, 100)
	a.MatMul(b) // the first product sends the matrix, whichever solver makes it
	jacobi := sparse.Preconditioner(sparse.Jacobi(a))
	for name, run := range map[string]func() bool{
		"CG":       func() bool { return sparse.CG(a, b, jacobi).Converged },
		"MINRES":   func() bool { return sparse.MINRES(a, b).Converged },
		"GMRES":    func() bool { return sparse.GMRES(a, b, sparse.Restart(100)).Converged },
		"BiCGStab": func() bool { return sparse.BiCGStab(a, b).Converged },
		"LSQR":     func() bool { return sparse.LSQR(a, b, sparse.MaxIterations(5000), linalg.Tolerance(0.01)).Converged },
		"Eigh": func() bool {
			w, _ := sparse.Eigh(a, 1)
			return w.At(0) > 3.999
		},
	} {
		var products int64
		waits := r.double.Count("waits", func() {
			products = r.double.Count("cusparseSpMV", func() {
				if !run() {
					t.Errorf("%s failed", name)
				}
			})
		})
		// Eigh must also fetch a small matrix, and send one back, at each restart.
		if products < 100 || waits > products/map[bool]int64{false: 16, true: 7}[name == "Eigh"]+8 {
			t.Errorf("%s waited %d times in %d products", name, waits, products)
		}
	}
}

func TestFailedSparseProductLeavesNothing(t *testing.T) {
	r := onDouble(t, Options{})
	const internalError = 7
	a, b := stringOf(r, 9)
	product := func() { a.MatMul(b).Free() }
	product()
	for _, routine := range []string{"cusparseCreateCsr", "cusparseCreateDnVec", "cusparseSpMV_bufferSize", "cusparseSpMV"} {
		r.double.Set("fail "+routine, internalError)
		err := linalg.Try(product)
		wantError(t, err, "CUSPARSE_STATUS_INTERNAL_ERROR")
		if live := r.double.Live(); !errors.As(err, new(*nv.Error)) || live["csr"]+live["vector"] != 0 {
			t.Errorf("got %v, and %v are alive", err, live)
		}
	}
}

func TestHostMultipliesWithoutCuSPARSE(t *testing.T) {
	r := openTestDevice(t, cudatest.UseDouble(t, "cusparse"), 0, Options{})
	a, b := stringOf(r, 9)
	if r.api.HasSparse() || !linalg.AllClose(a.MatMul(b), a.Dense().MatMul(b)) {
		t.Error("cuSPARSE was found, or the product is wrong")
	}
}
