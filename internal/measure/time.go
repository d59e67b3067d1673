// Package measure times code and profiles its array operations, on any device.
package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eigenpad/eigenpad/internal/tensor"
)

var reported sync.Map // the last failure of each device

// Sync waits for the work that is queued on every open device. A device that
// stays broken is reported once, so that it does not spoil timings on the others.
func Sync() error {
	var errs []error
	for d := range tensor.OpenDevices {
		if err := d.Backend().Sync(); err != nil {
			if last, _ := reported.Swap(d, err.Error()); last != err.Error() {
				errs = append(errs, err)
			}
		}
	}
	return errors.Join(errs...)
}

// Settle is Sync before a timing. A host that has already gone is no failure of what is timed next.
func Settle() error {
	if err := Sync(); !errors.Is(err, tensor.ErrDevice) {
		return err
	}
	return nil
}

// Options override Time's choices. The zero value leaves them all to it.
type Options struct {
	// Runs is how many times the loop is timed: 7, or as few as 3 for slow code.
	Runs int
	// Loops is the calls in one run: enough for a run to last a seventh of Budget.
	Loops int
	// Budget is roughly how long all the runs take together: one second.
	Budget time.Duration
}

// Timing is the seconds that one call takes, over several runs.
type Timing struct {
	Median    float64
	Spread    float64 // the median distance from Median
	Low, High float64
	Runs      int
	Loops     int
	// Emulated is set if a product's lower precision was emulated, so that the time says nothing of a card's.
	Emulated bool
}

// String is the line that %timeit prints.
func (t Timing) String() string {
	line := fmt.Sprintf("%s ± %s per loop (median ± median deviation of %s, %s each; %s to %s)",
		Seconds(t.Median), Seconds(t.Spread),
		tensor.Plural(t.Runs, "run"), tensor.Plural(t.Loops, "loop"), Seconds(t.Low), Seconds(t.High))
	if t.Emulated {
		line += "\nThe lower precision was emulated, so this time says nothing of a card's."
	}
	return line
}

// now is a variable so that tests need not depend on the machine's speed.
var now = time.Now

// Time measures f. A first call, which pays for compiling kernels and filling
// pools, is not counted. Each run ends by waiting for every device, so queued
// work counts. Once ctx is done, f is not called again. A panic in f goes on.
func Time(ctx context.Context, f func(), o Options) (Timing, error) {
	if o.Runs < 0 || o.Loops < 0 || o.Budget < 0 {
		return Timing{}, errors.New("the runs, loops and time of a timing cannot be negative")
	}
	var stopped atomic.Bool // cheaper to ask than ctx
	defer context.AfterFunc(ctx, func() { stopped.Store(true) })()
	run := func(loops int) (float64, error) {
		if err := context.Cause(ctx); err != nil {
			return 0, err
		}
		start := now()
		for i := 0; i < loops && !stopped.Load(); i++ {
			f()
		}
		err := Sync()
		return now().Sub(start).Seconds(), cmp.Or(context.Cause(ctx), err)
	}
	if err := Settle(); err != nil {
		return Timing{}, err
	}
	emulations := tensor.Emulations()
	t, err := TimeRuns(run, o)
	t.Emulated = tensor.Emulations() != emulations
	return t, err
}

// TimeRuns is Time for work that keeps its own clock: run makes some calls, waits for
// them, and returns the seconds that they took.
func TimeRuns(run func(loops int) (seconds float64, err error), o Options) (Timing, error) {
	if _, err := run(1); err != nil {
		return Timing{}, err
	}

	const usualRuns, fewestRuns = 7, 3
	budget := cmp.Or(o.Budget, time.Second).Seconds()
	loops := max(o.Loops, 1)
	elapsed, err := run(loops)
	for target := budget / usualRuns; err == nil && o.Loops == 0 && elapsed < target/2; elapsed, err = run(loops) {
		loops = roundLoops(float64(loops) * min(target/elapsed, 100))
	}
	runs := cmp.Or(o.Runs, max(fewestRuns, int(min(2*budget/elapsed, usualRuns))))
	times := []float64{elapsed / float64(loops)}
	for err == nil && len(times) < runs {
		elapsed, err = run(loops)
		times = append(times, elapsed/float64(loops))
	}
	if err != nil {
		return Timing{}, err
	}
	t := Timing{Median: median(times), Low: slices.Min(times), High: slices.Max(times), Runs: runs, Loops: loops}
	for i, x := range times {
		times[i] = math.Abs(x - t.Median)
	}
	t.Spread = median(times)
	return t, nil
}

// roundLoops keeps one significant digit.
func roundLoops(n float64) int {
	unit := math.Pow10(len(fmt.Sprint(int(n))) - 1)
	return int(math.Round(n/unit) * unit)
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// Seconds gives a time to three digits, in the unit that suits it.
func Seconds(s float64) string {
	x, units := s*1e9, []string{"ns", "µs", "ms", "s"}
	for len(units) > 1 && x >= 999.5 {
		x, units = x/1000, units[1:]
	}
	if x >= 100 {
		return fmt.Sprintf("%.0f %s", x, units[0])
	}
	return fmt.Sprintf("%.3g %s", x, units[0])
}
