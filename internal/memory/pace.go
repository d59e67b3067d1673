package memory

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// Go collects when the heap has doubled. For arrays, which cost nothing to scan,
// that is too often when they are small and too seldom when they are large.

// ballast is hardly touched, so it takes no memory itself. It lets as much more
// garbage wait. A small program would otherwise collect after every few results
// of order 256, and spend longer on that than on finding them.
var ballast = sync.OnceValue(func() []byte { return allocateUncleared(ballastSize) })

const ballastSize = 8 << 20

// huge is the size of a result that takes longer to fill than a collection does.
const huge = 16 << 20

// leastGarbage is how many bytes of arrays may always wait for the collector.
const leastGarbage = 8 << 20

var (
	// handedOut counts the bytes of arrays since the collector was last known to run.
	handedOut atomic.Int64
	// allowance is how far beyond leastGarbage that may go.
	allowance atomic.Int64
	lastCycle atomic.Uint64
)

// heap is what the last collection found.
type heap struct{ cycles, live, scanned uint64 }

func readHeap() heap {
	samples := []metrics.Sample{
		{Name: "/gc/cycles/total:gc-cycles"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"},
	}
	metrics.Read(samples)
	return heap{samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()}
}

// pace comes before an array is allocated. It collects once the arrays since the last collection
// are many beside what is in use, and beside the pointers that the collector would have to follow.
func pace(size int) {
	const liveShare, scanCost = 3, 4
	if Reclaim(size) || handedOut.Add(int64(size)) <= leastGarbage+allowance.Load() {
		return
	}
	ballast()
	h := readHeap()
	allowed := max(int64(h.live-min(h.live, ballastSize))/liveShare, scanCost*int64(h.scanned))
	allowance.Store(max(0, allowed-leastGarbage))
	if lastCycle.Swap(h.cycles) != h.cycles {
		handedOut.Store(int64(size))
	} else if handedOut.Load() > allowed {
		collect(h, size)
	}
}

func collect(before heap, size int) {
	runtime.GC()
	lastCycle.Store(before.cycles + 1)
	handedOut.Store(int64(size))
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
	collect(h, 0)
	return true
}
