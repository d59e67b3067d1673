// Package cores says how many threads a computation should use.
//
// Threads that wait for each other by spinning, as OpenBLAS's do, can be twenty times slower than
// one thread if another program keeps one of them from running. So the answer leaves out the cores
// that other programs are using.
package cores

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// Looking at the machine takes at most about one part in this many of the time.
	thrift       = 100
	leastBetween = 25 * time.Millisecond
	mostPatience = 20 * time.Millisecond
	longAgo      = time.Second
)

var (
	start     = time.Now()
	looking   sync.Mutex
	lastFound int
	// The answer for now, and when the next look is due.
	free, due atomic.Int64
)

// Free returns the threads for work of some rough nanoseconds: from 1 to GOMAXPROCS, which
// Go sets from the processors and the quota that the process has.
func Free(cost float64) int {
	most := runtime.GOMAXPROCS(0)
	if most == 1 || !canLook {
		return most
	}
	if now := time.Since(start); int64(now) >= due.Load() && looking.TryLock() {
		patience := time.Duration(min(cost/thrift, float64(mostPatience)))
		found, spent := look(most, patience, unused)
		// In a run of work, one look that finds the machine busy is not believed.
		believed := found
		if now < time.Duration(due.Load())+longAgo {
			believed = max(found, lastFound)
		}
		lastFound = found
		free.Store(int64(believed))
		due.Store(int64(time.Since(start) + max(leastBetween, thrift*spent)))
		looking.Unlock()
	}
	return max(1, min(most, int(free.Load())))
}

// look asks how many cores are unused, and returns the best answer with the time that one took.
// Jupyter itself is busy for a moment as a cell starts, so long work waits a little for that to pass.
func look(enough int, patience time.Duration, unused func(enough int) int) (found int, spent time.Duration) {
	const leastTries = 2
	begun := time.Now()
	for try := 1; ; try++ {
		asked := time.Now()
		found = max(found, unused(enough))
		if try == 1 {
			spent = min(time.Since(asked), 5*time.Millisecond) // the thread may have been stopped meanwhile
		}
		isPatient := time.Since(begun) < patience
		if found >= enough || try >= leastTries && !isPatient {
			return found, spent
		}
		if isPatient {
			time.Sleep(time.Millisecond)
		}
	}
}
