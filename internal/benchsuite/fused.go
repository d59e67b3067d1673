package benchsuite

import (
	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/bench"
)

// These benchmarks have six operations on n×n elements. The terms of the sum are
// squares, so that no cancellation spoils its check.
var (
	fusedElements = fusedBenchmark("fuse", "(2*a + b) * (a - 3*b) + 1", func(v ...*linalg.Array) *linalg.Array {
		return v[0].Mul(2).Add(v[1]).Mul(v[0].Sub(v[1].Mul(3))).Add(1)
	})
	fusedSum = fusedBenchmark("fuse-sum", "xp.sum(xp.square(xp.tanh(2*a + b) - b))",
		func(v ...*linalg.Array) *linalg.Array { return v[0].Mul(2).Add(v[1]).Tanh().Sub(v[1]).Pow(2).Sum() })
)

func fusedBenchmark(name, python string, f func(v ...*linalg.Array) *linalg.Array) bench.Op {
	fused := linalg.Fuse(f)
	return bench.Op{
		Name:   name,
		Python: "f = fuse(lambda a, b: " + python + ")\nf(a, b)",
		Inputs: bench.Add.Inputs,
		Flops:  func(n int) float64 { return 6 * float64(n) * float64(n) },
		Run:    func(in []*linalg.Array) []*linalg.Array { return []*linalg.Array{fused(in...)} },
		Residual: func(in, out []*linalg.Array) float64 {
			return relativeError(out[0].Reshape(-1), f(in...).Reshape(-1))
		},
	}
}
