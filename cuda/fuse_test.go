package cuda_test

import (
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/cuda/internal/cudatest"
	"github.com/eigenpad/eigenpad/linalg"
)

func TestAFusedCallIsOneLaunchOfOneKernel(t *testing.T) {
	double := cudatest.UseDouble(t)
	gpu := open(t, "cuda")
	gain := 2.0
	f := linalg.Fuse(func(v ...*linalg.Array) *linalg.Array { return v[0].Mul(gain).Add(v[1]).Tanh().Sum() })
	x, y := linalg.Ones(100, gpu), linalg.Ones(100, gpu)
	if got := costOf(t, double, gpu, func() arrays { return arrays{f(x, y)} }); got != (cost{launches: 1}) {
		t.Errorf("got %+v", got)
	}
	// Another constant, length and stride are only other parameters.
	gain = -1
	modules := double.Get("live module")
	if got := f(x.Slice(":10"), y.Slice(":20:2")).Float(); got != 0 {
		t.Errorf("got %v", got)
	}
	if double.Get("live module") != modules {
		t.Error("it loaded another kernel")
	}
}

// This has many inputs, dtypes and loops, each of which adds to the kernel's parameters.
func TestAWideFormula(t *testing.T) {
	gpu, cpu := anyGPU(t), open(t, "cpu")
	f := linalg.Fuse(func(v ...*linalg.Array) *linalg.Array {
		sum := v[0].As(linalg.Float16).Greater(0).As(linalg.Int64)
		for _, a := range v {
			sum = sum.Add(a)
		}
		return sum.Max(linalg.Axis(0, 2, 4, 6, 8, 10))
	})
	var here, there arrays
	for i := range 22 {
		// Reversing every other axis keeps the loops from merging.
		a := linalg.NewRandom(i, cpu).Normal(2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2)
		const cut = "::-1, :, ::-1, :, ::-1, :, ::-1, :, ::-1"
		here, there = append(here, a.Slice(cut)), append(there, a.To(gpu).Slice(cut))
	}
	if got, want := f(there...).To(cpu), f(here...); !got.Equal(want).All().Bool() {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestACardDoesNotEmulate(t *testing.T) {
	cudatest.UseDouble(t)
	a := linalg.Ones(16, 16, linalg.Float32, open(t, "cuda"))
	if text := a.MatMul(a, linalg.TF32).Describe(); strings.Contains(text, "emulated") {
		t.Errorf("got %s", text)
	}
}
