package openblas

import (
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
