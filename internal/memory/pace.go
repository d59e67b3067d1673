package memory

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// Go collects when the heap has doubled. For arrays, which cost nothing to scan,
// that is too often when they are small and too seldom when they are large.

// ballast is hardly touched, so it takes no memory itself. It lets as much more
// garbage wait. A small program would otherwise collect after every few results
// of order 256, and spend longer on that than on finding them.
var ballast = sync.OnceValue(func() []byte { return allocateUncleared(ballastSize) })

const (
	ballastSize = 8 << 20
	// huge is the size of a result that takes longer to fill than a collection does.
	huge = 16 << 20
	// leastGarbage is how many bytes of arrays may always wait for the collector.
	leastGarbage = 6 << 20
)

// handedOut counts the bytes of arrays since the last collection that pace knows of.
var handedOut atomic.Int64

// last is that collection.
var last struct {
	sync.Mutex
	cycle     uint64
	took      time.Duration
	restUntil time.Time // pace leaves collecting to Go until then
}

// heap is what the last collection found.
type heap struct{ cycles, live, scanned uint64 }

func readHeap() heap {
	samples := []metrics.Sample{
		{Name: "/gc/cycles/total:gc-cycles"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"},
	}
	metrics.Read(samples)
	return heap{samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()}
}

// pace comes before an array is allocated. It collects once the arrays since the last collection are
// many beside those in use, and beside the pointers that a collection must follow. The results
// repay that by finding their memory in the cache, and by sparing the page faults of a heap whose size swings.
func pace(size int) {
	const liveShare, scanCost = 3, 4
	if Reclaim(size) || handedOut.Add(int64(size)) <= leastGarbage || !last.TryLock() {
		return
	}
	defer last.Unlock()
	ballast()
	if time.Now().Before(last.restUntil) {
		return
	}
	h := readHeap()
	allowed := max((h.live-min(h.live, ballastSize))/liveShare, scanCost*h.scanned)
	switch {
	case h.cycles != last.cycle: // Go has collected by itself
		last.cycle = h.cycles
		handedOut.Store(int64(size))
	case uint64(handedOut.Load()) > allowed:
		collect(h)
		handedOut.Store(int64(size))
	}
}

var collecting atomic.Bool

// Collecting reports whether an allocation is waiting for the collector. A goroutine that
// only waits for work should then leave its core.
func Collecting() bool { return collecting.Load() }

func collect(before heap) {
	const slow, timeShare = time.Millisecond, 12
	start := time.Now()
	collecting.Store(true)
	runtime.GC()
	collecting.Store(false)
	took := time.Since(start)
	// Two slow ones in a row mean that other threads have the cores.
	if usual := min(took, last.took); usual > slow {
		last.restUntil = time.Now().Add(timeShare * usual)
	}
	last.cycle, last.took = before.cycles+1, took
	handedOut.Store(0)
}

// Reclaim collects garbage ahead of work that is as long as filling size bytes, if the collection is
// short beside that, and reports whether it did. The result then takes the pages of the one before.
func Reclaim(size int) bool {
	const scanCost = 16
	if size < huge {
		return false
	}
	h := readHeap()
	if uint64(size) < scanCost*h.scanned {
		return false
	}
	last.Lock()
	defer last.Unlock()
	collect(h)
	return true
}
