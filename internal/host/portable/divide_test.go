package portable

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// Poles that nearly meet, and weights near the threshold of deflation, are what a root finder finds hard.
func TestDivisionOnHardTridiagonals(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 1))
	tiny := func() float64 { return math.Pow(10, -17*r.Float64()) }
	kinds := []func(i int) (d, e float64){
		func(int) (float64, float64) { return r.NormFloat64(), r.NormFloat64() },
		func(int) (float64, float64) { return 2, -1 },
		func(int) (float64, float64) { return 0, tiny() },
		func(int) (float64, float64) { return 1 + tiny(), tiny() },
		func(int) (float64, float64) { return float64(r.IntN(3)), float64(r.IntN(2)) },
		func(i int) (float64, float64) {
			return math.Abs(float64(i%21 - 10)), max(float64(min(20-i%21, 1)), tiny())
		},
		func(i int) (float64, float64) { return 1, 1e-8 * r.Float64() },
	}
	for trial := range 140 {
		n := 41 + r.IntN(200)
		d, e := make([]float64, n), make([]float64, n)
		for i := range d {
			d[i], e[i] = kinds[trial%len(kinds)](i)
		}
		e[n-1] = 0
		square := func() dense.Matrix[float64] { return dense.Packed(make([]float64, n*n), n, n) }
		p := division{slices.Clone(d), slices.Clone(e), square(), square(), square()}
		if !divideAndConquer(p) {
			t.Fatalf("trial %d does not converge", trial)
		}
		norm := max(slices.Max(p.d), -slices.Min(p.d))
		gemm(1, p.z.Factor().Transposed(), p.z.Factor(), 0, p.q)
		for k, value := range p.d {
			*p.q.At(k, k)--
			off, wrong := dense.Norm(p.q.Col(k)), residual(d, e, value, p.z.Col(k), p.u.Col(0))
			if !(off <= 30*eps && wrong <= 30*eps*norm) {
				t.Fatalf("trial %d, vector %d: %.3g ε from orthonormal, with a residual of %.3g ε", trial, k, off/eps, wrong/norm/eps)
			}
		}
	}
}
