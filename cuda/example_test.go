package cuda_test

import (
	"fmt"

	"github.com/eigenpad/eigenpad/cuda"
	"github.com/eigenpad/eigenpad/linalg"
)

func ExampleCover() {
	grid := cuda.Cover(1000) // at least one thread for each of 1000 elements
	fmt.Println(grid.Blocks, grid.Threads)
	// Output: [4] [256]
}

func ExampleCompile() {
	kernel, err := cuda.Compile(`__global__ void scale(double* x, double by, int n) {
		int i = blockIdx.x * blockDim.x + threadIdx.x;
		if (i < n) x[i] *= by;
	}`, "scale")
	if err != nil {
		fmt.Println(err) // this machine has no NVRTC
		return
	}
	card, err := linalg.Open("cuda")
	if err != nil {
		fmt.Println(kernel.Resources()) // which needs no card
		return
	}
	x := linalg.Vector(1, 2, 3).To(card)
	err = kernel.Launch(cuda.Cover(x.Size()), x, 10.0, x.Size())
	fmt.Println(x, err) // [10 20 30] <nil>
}

func ExampleRun() {
	saxpy := func(t cuda.Thread, a float32, x, y []float32) {
		if i := t.Global(); i < len(y) {
			y[i] += a * x[i]
		}
	}
	x, y := linalg.Ones(3, linalg.Float32), linalg.Ones(3, linalg.Float32)
	err := cuda.Run(saxpy, cuda.Cover(3), 2.5, x, y)
	fmt.Println(y, err)
	// Output:
	// kernel: simulated on the host, so its time says nothing about a GPU
	// [3.5 3.5 3.5] <nil>
}

func ExampleSimulate() {
	square := func(t cuda.Thread, x []float64) { x[t.Global()] *= x[t.Global()] }
	work, err := cuda.Simulate(square, cuda.Cover(256), linalg.Ones(256))
	fmt.Println(work.Flops, work.GlobalBytes, err) // 256 6144 <nil>, in a notebook
}

func ExampleSource() {
	text, err := cuda.Source(func(t cuda.Thread, x []float64) { x[t.Global()]++ })
	fmt.Println(text, err) // CUDA C, in a notebook
}
