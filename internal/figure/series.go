package figure

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A series may have millions of points. They are placed on the page a piece at a
// time, so that drawing needs no memory in proportion to their number.

const (
	pieceLength = 1 << 16
	// Beyond these numbers of points, lines and markers become an image.
	mostOnLines = 6000
	mostMarkers = 3000
	// A series of so many points is never an image, and does not count among those that share the limits.
	fewPoints = 100
	// A Trace of more points than this has no markers.
	mostTraced = 80
)

// points yields those of m's points that can be drawn.
func (p pen) points(m *Mark) iter.Seq[vg.Point] {
	return func(yield func(vg.Point) bool) {
		for i, y := range m.Y {
			if pt, ok := p.at(m.X[i], y); ok && !yield(pt) {
				return
			}
		}
	}
}

// runs yields the unbroken runs of m's points, in one buffer. A run of more than
// longest points comes in pieces, each of which starts where the last one ended.
func (p pen) runs(m *Mark, longest int) iter.Seq[[]vg.Point] {
	return func(yield func([]vg.Point) bool) {
		var run []vg.Point
		for i, y := range m.Y {
			pt, ok := p.at(m.X[i], y)
			ends := len(run) == longest || !ok && len(run) > 0
			if ends && !yield(run) {
				return
			}
			switch {
			case !ok:
				run = run[:0]
			case ends:
				run = append(run[:0], run[longest-1], pt)
			default:
				run = append(run, pt)
			}
		}
		if len(run) > 0 {
			yield(run)
		}
	}
}

func (p pen) curve(m *Mark) {
	lines, dots := p.newLines(m.line()), p.newDots(m, 3.2)
	for run := range p.runs(m, pieceLength) {
		lines.add(p.ClipLinesXY(thin(run))...)
		if len(run) == 1 || m.Kind == Trace && len(m.Y) <= mostTraced {
			for _, pt := range run {
				dots.addPoint(pt)
			}
		}
	}
	lines.finish()
	dots.finish()
}

// thin drops the points of a long line that change no pixel: within one column
// it keeps the first, lowest, highest and last.
func thin(run []vg.Point) []vg.Point {
	if len(run) < 1000 {
		return run
	}
	var kept []vg.Point
	for start := 0; start < len(run); {
		end, low, high := start, start, start
		for ; end < len(run) && math.Floor(float64(run[end].X)) == math.Floor(float64(run[start].X)); end++ {
			if run[end].Y < run[low].Y {
				low = end
			} else if run[end].Y > run[high].Y {
				high = end
			}
		}
		for _, i := range slices.Compact([]int{start, min(low, high), max(low, high), end - 1}) {
			kept = append(kept, run[i])
		}
		start = end
	}
	return kept
}

func (p pen) dots(m *Mark, radius vg.Length) {
	dots := p.newDots(m, radius)
	for pt := range p.points(m) {
		dots.addPoint(pt)
	}
	dots.finish()
}

func (p pen) stems(m *Mark) {
	lines := p.newLines(draw.LineStyle{Color: m.colour(), Width: 1.4})
	// In an image, a stem shows only if it is the longest yet on its side of a column.
	type side struct {
		column int
		above  bool
	}
	longest, ground := map[side]float64{}, p.ground()
	for top := range p.points(m) {
		at, length := side{int(top.X - p.Min.X), top.Y > ground}, math.Abs(float64(top.Y-ground))
		if !p.ContainsX(top.X) || lines.isPainted() && length < longest[at] {
			continue
		}
		longest[at] = max(longest[at], math.Nextafter(length, math.Inf(1)))
		lines.add(p.ClipLinesXY([]vg.Point{{X: top.X, Y: ground}, top})...)
	}
	lines.finish()
}
