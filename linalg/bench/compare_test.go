package bench

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/measure"
)

func timed(device string, n int, seconds, spread float64) Point {
	return Point{Op: "op", Device: device, DType: "float64", N: n, Batch: 1, Seconds: seconds, Spread: spread, Runs: 7}
}

func TestCompare(t *testing.T) {
	before := &Result{Host: "one", Points: []Point{
		timed("cpu", 1, 2, 0.02), timed("cpu", 2, 2, 0.02), timed("cpu", 3, 2, 0.5), timed("cpu", 4, 2, 0), timed("cpu", 5, 2, 0),
	}}
	after := &Result{Host: "two", Points: []Point{
		timed("go", 1, 1, 0.01), timed("go", 2, 3, 0.01), timed("go", 3, 1, 0.01), timed("go", 4, 2.04, 0),
	}}
	c := Compare("<old>", before, "new", after)
	var verdicts []string
	for _, change := range c.Changes {
		verdicts = append(verdicts, change.Verdict)
	}
	first := c.Changes[0]
	if !slices.Equal(verdicts, []string{"faster", "slower", "within noise", "within noise"}) || first.Speedup != 2 ||
		math.Abs(first.High-2.1355) > 1e-3 || math.Abs(first.Low*first.High-4) > 1e-12 {
		t.Errorf("got %v", c)
	}
	for _, phrase := range []string{"cpu → go", "1.87 to 2.14", "1 faster, 1 slower, 2 within noise", "1 point of <old> had nothing", "the host differs"} {
		if !strings.Contains(c.String(), phrase) {
			t.Errorf("no %q in %v", phrase, c)
		}
	}
	if page := c.Render().Data[display.MIMETypeHTML].(string); strings.Contains(page, "<old>") || !strings.Contains(page, "<img ") {
		t.Errorf("got %.300s", page)
	}
	if c := Compare("a", Join(before, after), "b", after); len(c.Changes) != 4 || c.Changes[0].Speedup != 1 {
		t.Errorf("devices were mixed: %v", c)
	}
	if c := Compare("a", nil, "b", after); c.Changes != nil || !strings.Contains(c.Figure().String(), "No points pair up") {
		t.Errorf("got %v", c)
	}
}

func TestNoiseIsSeldomCalledADifference(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	measured := func(seconds, deviation float64, runs int) Point {
		run := func(int) (float64, error) { return seconds * (1 + deviation*rng.NormFloat64()), nil }
		timing, _ := measure.TimeRuns(run, measure.Options{Runs: runs, Loops: 1})
		return Point{Seconds: timing.Median, Spread: timing.Spread, Runs: runs}
	}
	const trials = 4000
	for runs := 3; runs <= 7; runs++ {
		for _, deviation := range []float64{0.01, 0.05, 0.15} {
			called, found := 0, 0
			for range trials {
				base := measured(1, deviation, runs)
				if r := speedup(measured(1, deviation, runs), base); r.low > 1 || r.high < 1 {
					called++
				}
				if speedup(measured(1/(1.1+10*deviation), deviation, runs), base).low > 1 {
					found++
				}
			}
			if called > trials/20 || found < trials*2/3 {
				t.Errorf("%d runs that deviate by %v: %d false differences, and %d true ones", runs, deviation, called, found)
			}
		}
	}
}

func TestCrossoverStatesItsUncertainty(t *testing.T) {
	for want, seconds := range map[string][]float64{
		"ahead from n = 4; overtakes between 1 and 4":  {2, 1.01, 0.99, 0.5},
		"ahead from n = 2, and nowhere clearly behind": {1, 0.5, 0.5, 0.5},
		"within the noise at the largest size":         {2, 2, 0.5, 0.99},
		"behind at the largest size":                   {0.5, 0.5, 0.5, 2},
		"ahead at every size":                          {0.5, 0.5, 0.5, 0.5},
	} {
		r := new(Result)
		for i, s := range seconds {
			r.Points = append(r.Points, timed("cpu", i+1, 1, 0.01), timed("other", i+1, s, 0.01))
		}
		if got := r.Crossover().String(); !strings.Contains(got, "other: "+want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestJoinedRepeatsAreOnePoint(t *testing.T) {
	one := &Result{Points: []Point{timed("cpu", 1, 1, 0), timed("cpu", 2, 2, 0)}}
	other := &Result{Points: []Point{timed("cpu", 2, 4, 0), timed("cpu", 3, 5, 0)}}
	all, _ := Join(other, one).series()
	if want := []Point{timed("cpu", 1, 1, 0), timed("cpu", 2, 3, 1), timed("cpu", 3, 5, 0)}; !slices.Equal(all[0].points, want) {
		t.Errorf("got %v", all)
	}
}
