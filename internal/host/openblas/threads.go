package openblas

import (
	"os"
	"sync"

	"github.com/eigenpad/eigenpad/internal/cores"
)

// threads decides how many threads OpenBLAS uses. That is one setting for the whole process.
type threads struct {
	set    func(int32)
	most   int  // OpenBLAS's own choice, which takes no account of a quota
	pinned bool // the user has chosen, so it does not depend on how busy the machine is

	mu      sync.Mutex
	current int
	callers int
}

// shortenSpinning sets a variable that OpenBLAS reads as it is loaded, unless the user has. After a call, its
// threads then spin for 2²⁰ clock ticks. By default they would keep the cores from ours for tens of milliseconds.
func shortenSpinning() (restore func()) {
	const variable = "OPENBLAS_THREAD_TIMEOUT"
	if _, chosen := os.LookupEnv(variable); chosen {
		return func() {}
	}
	_ = os.Setenv(variable, "20") // it fails only for a bad name
	return func() { _ = os.Unsetenv(variable) }
}

func (t *threads) start(set func(int32), most int) {
	t.set, t.most, t.current = set, most, most
	t.pinned = os.Getenv("OPENBLAS_NUM_THREADS") != ""
}

// Enter comes before calls of some rough nanoseconds in all, and Leave after them. If they are
// shared among our threads, or others are under way, each call keeps to its caller's thread.
func (l *Library) Enter(cost float64, shared bool) {
	t, wanted := &l.threads, 1
	switch {
	case shared:
	case t.pinned:
		wanted = t.most
	default:
		wanted = min(t.most, cores.Free(cost))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.callers++; t.callers > 1 {
		wanted = 1
	}
	if wanted != t.current {
		t.current = wanted
		t.set(int32(wanted))
	}
}

// Leave ends what Enter began.
func (l *Library) Leave() {
	l.threads.mu.Lock()
	defer l.threads.mu.Unlock()
	l.threads.callers--
}
