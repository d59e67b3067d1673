package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/bench"
)

func ExampleSweep() {
	plan := bench.Plan{Sizes: []int{8, 16}, Devices: []string{"go"}, Time: time.Millisecond}
	r, err := bench.Sweep(bench.MatMul, plan)
	if err != nil {
		panic(err)
	}
	for _, p := range r.Points {
		fmt.Println(p.Op, p.Device, p.N, p.Flops, p.Seconds > 0)
	}
	// Output:
	// matmul go 8 1024 true
	// matmul go 16 8192 true
}

func ExampleOp() {
	square := bench.Op{
		Name: "square",
		Inputs: func(r *linalg.Random, batch, n int) []*linalg.Array {
			return []*linalg.Array{r.Normal(batch, n, n)}
		},
		Run: func(in []*linalg.Array) []*linalg.Array { return []*linalg.Array{in[0].Pow(2)} },
		Residual: func(in, out []*linalg.Array) float64 {
			want := in[0].Mul(in[0])
			return out[0].Sub(want).Abs().Max().Div(want.Max()).Float()
		},
		Flops: func(n int) float64 { return float64(n * n) },
	}
	r, err := bench.Sweep(square, bench.Plan{Sizes: []int{8}, Devices: []string{"go"}, Time: time.Millisecond})
	fmt.Println(r.Points[0].Op, r.Points[0].Flops, err)
	// Output: square 64 <nil>
}

func ExampleCompare() {
	timed := func(seconds float64) *bench.Result {
		p := bench.Point{Op: "solve", Device: "cpu", DType: "float64", N: 100, Batch: 1, Runs: 7}
		p.Seconds, p.Spread = seconds, seconds/50
		return &bench.Result{Points: []bench.Point{p}}
	}
	for _, seconds := range []float64{0.5, 0.95} {
		c := bench.Compare("before", timed(1), "after", timed(seconds)).Changes[0]
		fmt.Printf("%.2f (%.2f to %.2f): %s\n", c.Speedup, c.Low, c.High, c.Verdict)
	}
	// Output:
	// 2.00 (1.81 to 2.21): faster
	// 1.05 (0.95 to 1.16): within noise
}

func ExampleLoad() {
	r, _ := bench.Sweep(bench.Add, bench.Plan{Sizes: []int{8}, Devices: []string{"go"}, Time: time.Millisecond})
	folder, _ := os.MkdirTemp("", "")
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "add.csv")
	if err := r.Save(path); err != nil {
		panic(err)
	}
	old, err := bench.Load(path)
	fmt.Println(old.Points[0] == r.Points[0], err)
	// Output: true <nil>
}

func ExampleLast() {
	_, _ = bench.Sweep(bench.Add, bench.Plan{Sizes: []int{8, 16}, Devices: []string{"go"}, Time: time.Millisecond})
	fmt.Println(len(bench.Last().Points))
	// Output: 2
}
