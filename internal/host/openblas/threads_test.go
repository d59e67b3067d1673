package openblas

import (
	"os"
	"runtime"
	"slices"
	"testing"
)

func TestItsThreadsAreNeverInsideOurs(t *testing.T) {
	var settings []int32
	record := func(n int32) { settings = append(settings, n) }
	var l Library
	t.Setenv("OPENBLAS_NUM_THREADS", "8")
	l.threads.start(record, 8)
	l.Enter(1, true) // a batch that we spread
	l.Leave()
	l.Enter(1, false)
	l.Enter(1, false) // another goroutine
	l.Leave()
	l.Leave()
	l.Enter(1, false)
	l.Leave()

	t.Setenv("OPENBLAS_NUM_THREADS", "")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	l.threads.start(record, 8)
	l.Enter(1, false)
	if want := []int32{1, 8, 1, 8, 1}; !slices.Equal(settings, want) {
		t.Errorf("the settings were %v, not %v", settings, want)
	}
}

// A Python that we start must find the variables as the user left them.
func TestSpinningIsShortenedOnlyWhileLoading(t *testing.T) {
	const variable = "OPENBLAS_THREAD_TIMEOUT"
	for _, c := range []struct{ before, during string }{{"28", "28"}, {"", "20"}} {
		t.Setenv(variable, c.before)
		if c.before == "" {
			_ = os.Unsetenv(variable)
		}
		restore := shortenSpinning()
		during := os.Getenv(variable)
		restore()
		if after := os.Getenv(variable); during != c.during || after != c.before {
			t.Errorf("from %q, it was %q while loading and %q afterwards", c.before, during, after)
		}
	}
}
