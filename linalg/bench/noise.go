package bench

import (
	"fmt"
	"math"
	"slices"

	"github.com/eigenpad/eigenpad/display"
)

// drift is how much two sweeps of the same code differ even when each one's runs agree, as
// the clock rate and the placement of memory change between them. It is an assumption.
const drift = 0.05

// noise is the relative uncertainty of a point's time. A median deviation of a few runs is
// itself uncertain, the more so the fewer they are. The factor is one with which normal noise
// puts a ratio outside its interval in fewer than one comparison of twenty, as a test checks.
func (p Point) noise() float64 {
	runs := min(max(p.Runs, 3), 7)
	return 21 / float64(runs) * p.Spread / p.Seconds
}

// ratio is how many times faster one point is than another, with the interval that noise allows.
type ratio struct{ value, low, high float64 }

func speedup(of, over Point) ratio {
	value := over.Seconds / of.Seconds
	width := math.Exp(math.Hypot(drift, math.Hypot(of.noise(), over.noise())))
	return ratio{value, value / width, value * width}
}

// distinct merges the points that were measured more than once, and keeps the order.
func distinct(points []Point) (merged []Point) {
	var repeats [][]Point
	for _, p := range points {
		i := slices.IndexFunc(repeats, func(r []Point) bool { return series{points: r}.holds(p) && r[0].N == p.N })
		if i < 0 {
			i, repeats = len(repeats), append(repeats, nil)
		}
		repeats[i] = append(repeats[i], p)
	}
	for _, r := range repeats {
		merged = append(merged, merge(series{points: r}))
	}
	return merged
}

// merge returns the median of some repeats, whose spread covers their disagreement.
func merge(repeats series) Point {
	p := repeats.points[0]
	if len(repeats.points) == 1 {
		return p
	}
	middle := median(repeats.values(seconds))
	disagreement := median(repeats.values(func(q Point) float64 { return math.Abs(q.Seconds - middle) }))
	p.Spread = max(disagreement, median(repeats.values(func(q Point) float64 { return q.Spread })))
	p.Seconds, p.GFLOPS = middle, p.Flops/middle/1e9
	p.TransferSeconds = median(repeats.values(transferSeconds))
	return p
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// ratioLine draws ratios against the series' sizes, and a dotted outline round their intervals.
func (s series) ratioLine(label string, ratios []ratio) (line, band *display.Figure) {
	var values, lows, highs []float64
	for _, r := range ratios {
		values, lows, highs = append(values, r.value), append(lows, r.low), append(highs, r.high)
	}
	out, back := s.values(size), s.values(size)
	slices.Reverse(back)
	slices.Reverse(highs)
	outline := display.Line(slices.Concat(out, back, out[:1]), slices.Concat(lows, highs, lows[:1]))
	return s.against(label, values), outline.Dash("dotted")
}

// overtaking tells from which measured size on every ratio is above 1 by more than
// the noise, and the last size at which one is below 1 by more than the noise.
func (s series) overtaking(ratios []ratio) string {
	ahead := len(ratios)
	for ahead > 0 && ratios[ahead-1].low > 1 {
		ahead--
	}
	behind := ahead - 1
	for behind >= 0 && ratios[behind].high >= 1 {
		behind--
	}
	switch {
	case ahead == 0:
		return "ahead at every size"
	case behind == len(ratios)-1:
		return "behind at the largest size"
	case ahead == len(ratios):
		return "within the noise at the largest size"
	case behind < 0:
		return fmt.Sprintf("ahead from n = %d, and nowhere clearly behind", s.points[ahead].N)
	}
	return fmt.Sprintf("ahead from n = %d; overtakes between %d and %[1]d", s.points[ahead].N, s.points[behind].N)
}
