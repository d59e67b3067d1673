package dense

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/eigenpad/eigenpad/internal/cores"
	"github.com/eigenpad/eigenpad/internal/memory"
)

// grain is the work, in rough nanoseconds, from which it is worth waking another core.
const grain = 20_000

// Serial reports whether n items of the given cost are best done by one
// goroutine. A caller can ask first, so that a small call allocates no closure for Parallel.
func Serial(n, cost int) bool { return n < 2 || float64(n)*float64(cost) < 2*grain }

// Parallel covers [0, n) with calls of work, in any order, on all free cores if n items
// of the given cost, in rough nanoseconds, are worth it. A panic reaches the caller.
func Parallel(n, cost int, work func(lo, hi int)) {
	workers := 1
	if !Serial(n, cost) {
		workers = min(cores.Free(float64(n)*float64(cost)), n)
	}
	if workers == 1 {
		work(0, n)
		return
	}
	// Several pieces a worker even out a core that is busy with something else.
	size := max((n+8*workers-1)/(8*workers), grain/cost, 1)
	j := &job{work: work, n: n, size: size}
	j.finished.Add(1)
	posted.Store(j)
	helpers := workers - 1
	// Another caller may take the idle helpers, so a long job starts its own.
	if float64(n)*float64(cost) < 100*grain {
		helpers -= int(idleHelpers.Load())
	}
	for range helpers {
		go j.help()
	}
	j.drain(true)
	posted.CompareAndSwap(j, nil)
	spinUntil(func() bool { return j.done.Load() == int64(n) })
	j.finished.Wait()
	j.work = nil // a helper may keep j for a while, and must not keep the arrays
	if r := j.failure.Load(); r != nil {
		panic(*r)
	}
}

// job is one call of Parallel. The caller waits for the pieces that helpers have
// taken, never for a helper to wake.
type job struct {
	work                  func(lo, hi int)
	n, size               int
	taken, takenByHelpers atomic.Int64 // pieces
	done                  atomic.Int64 // items
	finished              sync.WaitGroup
	failure               atomic.Pointer[any]
}

var (
	posted      atomic.Pointer[job] // the latest job, until all its pieces are taken
	idleHelpers atomic.Int32        // how many helpers are watching posted
)

// drain does pieces of the job until none is left to take. The caller takes them from the front, and
// helpers from the back. In a run of like jobs, the caller then finds its pieces in its own cache.
func (j *job) drain(isCaller bool) {
	pieces := (j.n + j.size - 1) / j.size
	for front := 0; j.taken.Add(1) <= int64(pieces); front++ {
		piece := front
		if !isCaller {
			piece = pieces - int(j.takenByHelpers.Add(1))
		}
		lo := piece * j.size
		j.piece(lo, min(lo+j.size, j.n))
	}
}

func (j *job) piece(lo, hi int) {
	defer func() {
		if r := recover(); r != nil {
			j.failure.CompareAndSwap(nil, new(r))
		}
		if j.done.Add(int64(hi-lo)) == int64(j.n) {
			j.finished.Done()
		}
	}()
	j.work(lo, hi)
}

// help works on j, and on any job that follows soon. A factorisation posts many
// short ones, and waking a core for each would take as long as the job.
func (j *job) help() {
	for j != nil {
		j.drain(false)
		last := j
		findNext := func() bool {
			j = posted.Load()
			if j == last {
				j = nil
			}
			return j != nil
		}
		idleHelpers.Add(1)
		spinUntil(func() bool { return findNext() || memory.Collecting() })
		idleHelpers.Add(-1)
		findNext() // a caller may have counted on this helper just now
	}
}

// spinUntil returns when ready does, or after about the time of a few wake-ups.
func spinUntil(ready func() bool) {
	for start := time.Now(); !ready() && time.Since(start) < 200*time.Microsecond; {
	}
}
