package cuda_test

import (
	"os"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/cuda"
	"github.com/eigenpad/eigenpad/cuda/internal/cudatest"
	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/testenv"
	"github.com/eigenpad/eigenpad/linalg"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

// Only a notebook can compile Go, so these are cells, which panic at a wrong number.
func TestKernelsInGo(t *testing.T) {
	toolkit := cudatest.Toolkit(t)
	program := testenv.Build(t)
	cudatest.UseDouble(t)
	t.Setenv("EIGENPAD_COMPILE", "auto")
	const bundle = "../install/gpu-bundle/check/kernels/"
	five := readText(t, bundle+"1-kernels.txt")

	t.Run("five kernels give the host's result", func(t *testing.T) {
		out := program.Run(t, "const rehearse, budget = true, 0", five, readText(t, bundle+"2-compare.txt"))
		wantPhrases(t, out, "timed saxpy", "timed reduction", "timed transpose", "timed product", "timed histogram")
	})
	t.Run("the language means the same everywhere", func(t *testing.T) {
		const fault = " cuda.Run(beyond): index out of range [15] with length 15, in thread (1, 1) of block (1, 1)\n  cell [1], line"
		wantPhrases(t, program.Run(t, readText(t, "testdata/language.txt")), "cpu"+fault, "cuda:0"+fault,
			"the argument whole is on the host, and another is on cuda:0", "a simulation needs them on cpu")
	})
	t.Run("NVRTC alone", func(t *testing.T) {
		t.Setenv(nv.PathVariable, toolkit) // which has the real libraries, and no driver
		if _, err := os.Stat("/dev/nvidiactl"); err == nil {
			t.Skip("this machine has a driver")
		}
		wantPhrases(t, program.Run(t, five, readText(t, "testdata/nvrtc.txt")),
			"product: sm_90 true 0 0 2048", "tensor cores: true", "spills: true true",
			"cuda kernel k: cuda is not available", "not those of C or C++")
	})
}

func TestResourcesOnACard(t *testing.T) {
	anyGPU(t)
	const source = "__global__ void k(float *x) { __shared__ float s[100]; s[threadIdx.x] = *x; __syncthreads(); *x = s[9]; }"
	used, err := compile(t, source, "k").Resources()
	check(t, err)
	if used.Registers == 0 || used.SharedBytes != 400 || used.SpillStoreBytes != 0 {
		t.Errorf("got %v", used)
	}
}

func neighbours(t cuda.Thread, x, total []float64) {
	first, second := cuda.Shared[[64]float64](t), cuda.Shared[[64]float64](t)
	i := t.ThreadIdx.X
	first[i], second[i] = x[t.Global()], 1
	t.Sync()
	x[t.Global()] = cuda.ShuffleDown(t, first[63-i]+second[i], 1)
	cuda.AtomicAdd(&total[0], first[i])
}

func TestAPlainProgramSimulates(t *testing.T) {
	x, total := linalg.Arange(0, 128, 1), linalg.Zeros(1)
	check(t, cuda.Run(neighbours, cuda.Grid{Blocks: []int{2}, Threads: []int{64}}, x, total))
	if x.At(0) != 63 || x.At(31) != 33 || x.At(64) != 127 || total.At(0) != 127*64 {
		t.Errorf("got %v and %v", x, total)
	}
	wantError(t, cuda.Run(neighbours, cuda.Grid{Blocks: []int{3}, Threads: []int{64}}, x, total),
		"cuda.Run(neighbours)", "index out of range [128] with length 128, in thread 0 of block 2\n  run_test.go, line")
	half := func(t cuda.Thread) {
		if t.Global() < 128 {
			t.Sync()
		}
	}
	wantError(t, cuda.Run(half, cuda.Cover(1)), "divergent barrier", "run_test.go, line", "thread 128 of block 0 has returned")
	_, err := cuda.Source(neighbours)
	wantError(t, err, "only a notebook can turn Go into CUDA C")
}

func TestAPlainProgramCannotCompileGoForACard(t *testing.T) {
	x := linalg.Zeros(64, anyGPU(t))
	wantError(t, cuda.Run(neighbours, cuda.Cover(1), x, x), "only a notebook can compile Go for a card")
}
