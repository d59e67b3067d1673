//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/eigenpad/eigenpad/internal/testenv"
)

// TestMain lets this program stand in for the bundle's own, which times the peers.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == peerCommand {
		main()
		return
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// faulty returns a bundle that times real NumPy, with stand-ins that have the named faults.
func faulty(t *testing.T, faults string) (b *bundle, out string) {
	t.Setenv("EIGENPAD_PYTHON", testenv.Python(t, "numpy", "scipy"))
	here, err := os.Getwd()
	check(t, err)
	self, err := os.Executable()
	check(t, err)
	t.Setenv("FAULTS", faults)
	t.Setenv("PYTHONPATH", filepath.Join(here, "testdata", "python"))
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")

	const timeout = 20 * time.Second
	b = &bundle{dir: t.TempDir(), rehearse: true, limits: limits{time.Minute, timeout, timeout, timeout, timeout}}
	tests := func(name string) []byte {
		return fmt.Appendf(nil, "#!/bin/sh\ncase $1 in -test.list*) echo %s ;; *) exec '%s' \"$@\" ;; esac\n", name, self)
	}
	check(t, errors.Join(
		os.Symlink(filepath.Join(here, "testdata", "eigenpad"), b.path("eigenpad")),
		os.Symlink(self, b.path("check")),
		os.WriteFile(b.path("backend.test"), tests("TestRoutes"), 0o755),
		os.WriteFile(b.path("cuda.test"), tests("TestEndless"), 0o755),
		os.Mkdir(b.path("notebooks"), 0o755),
		os.WriteFile(b.path("notebooks/first.ipynb"), []byte("cuda"), 0o644),
		os.WriteFile(b.path("notebooks/second.ipynb"), []byte("cuda"), 0o644),
	))
	return b, t.TempDir()
}

// shortWait is the limit where a hang is planted.
const shortWait = 2 * time.Second

// wantReport wants the report and a whole archive, nothing else, and these phrases in the report.
func wantReport(t *testing.T, out string, phrases ...string) (report string) {
	t.Helper()
	entries, err := os.ReadDir(out)
	check(t, err)
	if len(entries) != 2 {
		t.Errorf("the run left %v", entries)
	}
	logs, err := exec.Command("tar", "-xzOf", filepath.Join(out, "logs.tar.gz"), "logs/first-start.log").Output()
	if err != nil || !strings.Contains(string(logs), "bench --device=cuda") {
		t.Errorf("the archive gives %q, %v", logs, err)
	}
	text, err := os.ReadFile(filepath.Join(out, "report.md"))
	check(t, err)
	for _, phrase := range phrases {
		if !strings.Contains(string(text), phrase) {
			t.Errorf("the report lacks %q", phrase)
		}
	}
	if t.Failed() {
		t.Logf("the report:\n%s", text)
	}
	return string(text)
}

func TestASoundRunAfterASlowStart(t *testing.T) {
	b, out := faulty(t, "slow start")
	check(t, b.run(t.Context(), out))
	report := wantReport(t, out, "came to its end", "No check failed", "cuda:0: a card", "This is a rehearsal",
		"| Batched Eigh, n ≤ 8 | 0.5 × that of CuPy and of PyTorch | **met** | 6 met |",
		"| eigh float64 2000x16 | own | library 2, own 3 | **library is 1.5 times as fast** |",
		"| second.ipynb | passed |", "| solve float32 100000x8 |", "CuPy: NumPy",
		"| Fused expressions | 1.05 × that of CuPy | **met** | 4 met |", "| matmul-tf32 float32 1x4096 |")
	if strings.Contains(report, "Failures of the peers") {
		t.Errorf("a peer failed:\n%s", report)
	}
}

func TestNoRouteHidesAnother(t *testing.T) {
	b, out := faulty(t, "routes")
	b.limits.silence = shortWait
	testenv.WantError(t, b.run(t.Context(), out), "not every check passed")
	report := wantReport(t, out, "| backend.test TestRoutes | FAILED |", "| cuda.test TestEndless | passed |",
		"off by 7", "panic: index out of range", "is_killed\n\n    signal: killed", "hangs\n\n    it hung",
		"CUDA_ERROR_ILLEGAL_ADDRESS", "the last route ran", "broken\n\n    exit status 3", "library 2, own 3")
	if strings.Count(report, "off by 7") != 1 || strings.Contains(report, "ascending/first") {
		t.Errorf("a route ran twice, or a sound one is blamed:\n%s", report)
	}
}

func TestAPeersFailureLosesOneTiming(t *testing.T) {
	b, out := faulty(t, "peer")
	b.limits.timing = shortWait
	check(t, b.run(t.Context(), out))
	wantReport(t, out, "No check failed",
		"PyTorch on eigh float32 100000x3", "its Python ended: signal: segmentation fault",
		"PyTorch on eigh float64 100000x4\n\n    it hung",
		"PyTorch on eigh float64 100000x8", "illegal memory access",
		"PyTorch on eigh float64 2000x16", "on torch:cpu, n = 16: the result is wrong",
		"**not judged** | 3 met, 3 not judged |", "**met** | 6 met |", "**not judged** | 7 met, 1 not judged |")
}

func TestAPeerThatWastesTimeIsDropped(t *testing.T) {
	b, out := faulty(t, "peer")
	b.limits.wasted = time.Nanosecond
	check(t, b.run(t.Context(), out))
	wantReport(t, out, "timed no more", "1 met, 5 not judged", "CuPy | **met** | 2 met |")
}

func TestAPeerThatCannotBeImported(t *testing.T) {
	b, out := faulty(t, "no import")
	check(t, b.run(t.Context(), out))
	wantReport(t, out, "PyTorch could not start", "libcudnn.so.9", "**not judged** | 6 not judged |", "CuPy | **met** | 2 met |")
}

func TestWithoutPython(t *testing.T) {
	b, out := faulty(t, "")
	t.Setenv("EIGENPAD_PYTHON", filepath.Join(out, "no-python"))
	check(t, b.run(t.Context(), out))
	wantReport(t, out, "CuPy could not start", "| svd float32 1x2048 | 1e-06 |  |  |  | not judged |")
}

func TestOurOwnFailuresHideNothing(t *testing.T) {
	b, out := faulty(t, "no start, ours")
	b.limits.timing = shortWait
	testenv.WantError(t, b.run(t.Context(), out), "not every check passed")
	wantReport(t, out, "| first start | FAILED |", "there is no driver", "cell 3 failed", "| second.ipynb | passed |",
		"Eigenpad on eigh float64 100000x3\n\n    signal: segmentation fault", "the result is wrong",
		"Eigenpad on add float32 1x16\n\n    it hung", "**MISSED** | 3 met, 1 not judged, 2 missed |",
		"| backend.test TestRoutes | passed |")
}

func TestASlowCheckLeavesTimeForTheTimings(t *testing.T) {
	b, out := faulty(t, "endless")
	b.limits.whole = 8 * time.Second
	testenv.WantError(t, b.run(t.Context(), out), "not every check passed")
	wantReport(t, out, "| cuda.test TestEndless | CUT SHORT |", "| eigh float64 100000x3 | 1e-06 |")
}

// What is on the disk in mid-run is what a SIGKILL would leave.
func TestTheReportStandsWhenTheRunIsStopped(t *testing.T) {
	b, out := faulty(t, "endless")
	ctx, stop := context.WithCancelCause(t.Context())
	done := make(chan error)
	go func() { done <- b.run(ctx, out) }()
	var text []byte
	for !strings.Contains(string(text), "TestRoutes | passed") || !strings.Contains(string(text), "TestEndless | not finished") {
		select {
		case err := <-done:
			t.Fatalf("the run ended with %v, and the report was never more than:\n%s", err, text)
		case <-time.After(20 * time.Millisecond):
			text, _ = os.ReadFile(filepath.Join(out, "report.md"))
		}
	}
	if !strings.Contains(string(text), "The run did not finish") {
		t.Errorf("in mid-run, the report is:\n%s", text)
	}
	stop(errors.New("terminated"))
	testenv.WantError(t, <-done, "not every check passed")
	wantReport(t, out, "cut short (terminated)", "TestRoutes | passed", "TestEndless | CUT SHORT", "6 not judged")
}
