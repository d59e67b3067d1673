package cores

import (
	"fmt"
	"runtime"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"
)

func TestOnlyOtherProcessesTakeCoresAway(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	for runnable, want := range map[int]int{1: 4, 2: 4, 3: 3, 5: 1, 9: -3} {
		m := newMachine(fstest.MapFS{
			"stat":             file("cpu  9\ncpu0 1\ncpu1 1\ncpu2 1\ncpu3 1\nintr 5\n"),
			"loadavg":          file(fmt.Sprintf("9.00 0.50 0.10 %d/300 77\n", runnable)),
			"self/task/1/stat": file("1 (a) R b) S 0"),
			"self/task/2/stat": file("2 (a) R 0"),
			"self/task/3/stat": file("3 (a) R 0"),
		})
		if got := m.unused(4); got != want {
			t.Errorf("with %d runnable, %d cores are unused, not %d", runnable, got, want)
		}
	}
	if got := newMachine(fstest.MapFS{}).unused(4); got != 4 {
		t.Errorf("with no /proc, got %d", got)
	}
}

func TestLongWorkWaitsForABurstToPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for patience, want := range map[time.Duration]int{0: 1, 10 * time.Millisecond: 2} {
			quiet := time.Now().Add(3 * time.Millisecond)
			found, _ := look(2, patience, func(int) int {
				if time.Now().Before(quiet) {
					return 1
				}
				return 2
			})
			if found != want {
				t.Errorf("with a patience of %v, found %d", patience, found)
			}
		}
	})
}

func TestTheQuotaIsALimit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if got := Free(1e9); got != 1 {
		t.Errorf("got %d", got)
	}
}
