package benchsuite

import (
	"fmt"

	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/bench"
	"github.com/eigenpad/eigenpad/linalg/sparse"
)

// These benchmarks use the Laplacian of an n×n grid. A vector is laid out as the grid is.

// cgTolerance is within reach of single precision.
const cgTolerance = 1e-3

var (
	sparseProduct = gridBenchmark("spmv", "S @ x", 0,
		func(s *sparse.Matrix, x *linalg.Array) *linalg.Array { return s.MatMul(x) },
		func(x, y *linalg.Array) float64 { return relativeError(y, stencil(x)) })
	conjugateGradients = gridBenchmark("cg", "solvers.cg(S, x, atol=limit)[0]", 1.1*cgTolerance,
		func(s *sparse.Matrix, b *linalg.Array) *linalg.Array {
			return sparse.CG(s, b, linalg.Tolerance(cgTolerance)).X
		},
		func(b, x *linalg.Array) float64 { return relativeError(stencil(x), b) })
)

// gridPython builds the Laplacian S with SciPy, or with CuPy's copy of it, and applies an expression in
// S and x to each grid. The relative tolerance of their cg has had two names, and the absolute one only this.
const gridPython = `
import importlib
package = {"numpy": "scipy.sparse", "cupy": "cupyx.scipy.sparse"}.get(xp.__name__)
if not package:
    raise NotImplementedError("this benchmark needs the sparse matrices of SciPy or CuPy")
sparse, solvers = importlib.import_module(package), importlib.import_module(package + ".linalg")
n = len(a)
line, identity = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(n, n)), sparse.identity(n)
S = (sparse.kron(line, identity, format="csr") + sparse.kron(identity, line, format="csr")).astype(a.dtype)
problems = [(grid.ravel(), %v * float(xp.linalg.norm(grid))) for grid in inputs]
[(%s).reshape(n, n) for x, limit in problems]
`

func gridBenchmark(name, python string, tolerance float64,
	run func(*sparse.Matrix, *linalg.Array) *linalg.Array, residual func(in, out *linalg.Array) float64,
) bench.Op {
	var laplacian *sparse.Matrix // of the last inputs
	return bench.Op{
		Name: name, Tolerance: tolerance, Python: fmt.Sprintf(gridPython, cgTolerance, python),
		Inputs: func(r *linalg.Random, batch, n int) (grids []*linalg.Array) {
			for range batch {
				grids = append(grids, r.Normal(n, n))
			}
			laplacian = sparse.Laplacian2D(n, n, grids[0].DType(), grids[0].Device())
			run(laplacian, grids[0].Reshape(-1)) // which checks the matrix, and sends it to the device
			return grids
		},
		Run: func(grids []*linalg.Array) (results []*linalg.Array) {
			for _, grid := range grids {
				results = append(results, run(laplacian, grid.Reshape(-1)).Reshape(grid.Shape()...))
			}
			return results
		},
		Residual: func(in, out []*linalg.Array) (worst float64) {
			for i := range in {
				worst = max(worst, residual(in[i], out[i]))
			}
			return worst
		},
	}
}

// stencil applies the Laplacian by dense products.
func stencil(grid *linalg.Array) *linalg.Array {
	differences := sparse.Laplacian1D(grid.Dim(0), grid.Device()).Dense()
	return differences.MatMul(grid).Add(grid.MatMul(differences))
}

func relativeError(got, want *linalg.Array) float64 {
	return linalg.Norm(got.Sub(want)).Div(linalg.Norm(want)).Float()
}
