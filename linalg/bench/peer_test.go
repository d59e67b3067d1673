package bench

import (
	"cmp"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/testenv"
	"github.com/eigenpad/eigenpad/linalg"
)

type warnings struct {
	frontend.Frontend
	strings.Builder
}

func (w *warnings) Stderr() io.Writer { return &w.Builder }

func listen(t *testing.T) *warnings {
	w := &warnings{Frontend: frontend.Current()}
	t.Cleanup(frontend.Attach(w))
	return w
}

func onPeers(t *testing.T, devices ...string) Plan {
	t.Setenv("EIGENPAD_PYTHON", testenv.Python(t, "numpy"))
	plan := hurried(12)
	plan.Devices = devices
	return plan
}

// With a Python that has them, EIGENPAD_TEST_PEER=torch or cupy tries the others.
func TestAPeerDoesEveryOp(t *testing.T) {
	name := cmp.Or(os.Getenv("EIGENPAD_TEST_PEER"), "numpy")
	plan := onPeers(t, name)
	plan.DTypes = fields
	for _, op := range all {
		for _, plan.Batch = range []int{1, 3} {
			r, err := Sweep(op, plan)
			if err != nil || len(r.Points) != 4 || r.Points[3].Device != name || r.Devices[name] == "" {
				t.Fatalf("%s: %v, %v", op.Name, r, err)
			}
		}
	}
}

// The errors can agree only if the two are given the same inputs, and round them alike.
func TestLowerPrecisionsHaveNumPysErrors(t *testing.T) {
	plan := onPeers(t, "cpu", "numpy")
	for _, c := range []struct {
		op    Op
		dtype linalg.DType
	}{{MatMulTF32, linalg.Float32}, {MatMulTF32, linalg.Complex64}, {MatMulHalf, linalg.Float32}, {MatMul, linalg.Float16}} {
		plan.DTypes = []linalg.DType{c.dtype}
		r, err := Sweep(c.op, plan)
		if err != nil {
			t.Fatal(err)
		}
		ours, theirs := r.Points[0], r.Points[1]
		if ours.Residual < 1e-4 || math.Abs(ours.Residual/theirs.Residual-1) > 0.01 || ours.Bytes != theirs.Bytes {
			t.Errorf("got %+v and %+v", ours, theirs)
		}
		if !ours.Emulated || !strings.Contains(r.String(), "cpu (emulated)") {
			t.Errorf("got %v", r)
		}
	}
}

func TestWhatIsMissingIsLeftOut(t *testing.T) {
	plan, heard := onPeers(t, "torch", "cuda:99", "go", "numpy"), listen(t)
	standIns, _ := filepath.Abs("testdata/python")
	t.Setenv("PYTHONPATH", standIns)
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	r, err := Sweep(Add, plan)
	if err != nil || len(r.Points) != 2 {
		t.Fatalf("got %v, %v", r, err)
	}
	for _, phrase := range []string{"torch was left out", "No module named 'torch'", "EIGENPAD_PYTHON", "cuda:99 was left out"} {
		if !strings.Contains(heard.String(), phrase) || !strings.Contains(r.String(), phrase) {
			t.Errorf("no %q in %s\n%v", phrase, heard, r)
		}
	}
	own := Add
	own.Python, plan.Devices = "", []string{"numpy"}
	_, err = Sweep(own, plan)
	wantError(t, err, "has no Python")
	t.Setenv("EIGENPAD_PYTHON", "no-such-python")
	_, err = Sweep(Add, plan)
	wantError(t, err, "numpy was left out", "no-such-python")
}

func TestAPeersFailureKeepsTheOtherPoints(t *testing.T) {
	plan := onPeers(t, "numpy", "go")
	plan.DTypes = fields[:1]
	for python, complaint := range map[string]string{
		"a - b":                     "the result is wrong",
		"(a + b).astype('float64')": "computed in float64",
		"a +":                       "SyntaxError",
		"(a + b).astype('int8')":    "the dtype int8",
		"import os\nos._exit(3)":    "its Python ended: exit status 3",
	} {
		op := Add
		op.Python = python
		r, err := Sweep(op, plan)
		if wantError(t, err, "float32 on numpy, n = 12", complaint); len(r.Points) != 1 {
			t.Errorf("got %v", r)
		}
	}
}

func TestACardsPeerIsWarmedUpAndWaitedFor(t *testing.T) {
	plan, log := onPeers(t, "cupy"), filepath.Join(t.TempDir(), "log")
	standIns, _ := filepath.Abs("testdata/python")
	t.Setenv("PYTHONPATH", standIns)
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	t.Setenv("CUPY_LOG", log)
	plan.DTypes = fields[:1]
	r, err := Sweep(MatMulTF32, plan)
	if err != nil || r.Points[0].Emulated || r.Points[0].TransferSeconds <= 0 || r.Devices["cupy"] != "CuPy 0.0 on no card" {
		t.Fatalf("got %v, %v", r, err)
	}
	text, _ := os.ReadFile(log)
	calls := strings.Join(strings.Fields(string(text)), " ")
	start := "tf32 tf32 sync" + strings.Repeat(" product2 sync", 1+r.Points[0].Runs) + " sync"
	if !strings.HasPrefix(calls, start) || !strings.HasSuffix(calls, "default default release") {
		t.Errorf("got %s", calls)
	}
}

func TestStopEndsAPeerAndKeepsThePoints(t *testing.T) {
	plan, heard := onPeers(t, "go", "numpy"), listen(t)
	op := Add
	op.Python = "import time\ntime.sleep(60)"
	calls := 0
	op.Inputs = func(r *linalg.Random, batch, n int) arrays {
		if calls++; calls == 2 {
			time.AfterFunc(50*time.Millisecond, measure.Interrupt)
		}
		return Add.Inputs(r, batch, n)
	}
	_, err := Sweep(op, plan)
	if wantError(t, err, "interrupted"); len(Last().Points) != 1 || !strings.Contains(heard.String(), "after 1 point,") {
		t.Errorf("got %v and %q", Last(), heard)
	}
}
