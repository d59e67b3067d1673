package bench

import (
	"slices"

	"github.com/eigenpad/eigenpad/display"
)

// paired returns the points of s that the first device has too, and that device's.
func (r *Result) paired(s series) (own, base series) {
	own.label = s.label
	points := distinct(r.Points)
	for _, p := range s.points {
		k := slices.IndexFunc(points, func(b Point) bool {
			return b.Device == points[0].Device && sameProblem(b, p) && b.N == p.N
		})
		if k >= 0 {
			own.points, base.points = append(own.points, p), append(base.points, points[k])
		}
	}
	return own, base
}

// withTransfer adds the transfer to a point's time, and takes that to be as noisy as the rest.
func withTransfer(p Point) Point {
	total := p.Seconds + p.TransferSeconds
	p.Spread *= total / p.Seconds
	p.Seconds = total
	return p
}

func (r *Result) crossover() (*display.Figure, bool) {
	lines := func(s series) []*display.Figure {
		own, base := r.paired(s)
		if base.points == nil || base.points[0].Device == own.points[0].Device {
			return nil
		}
		compare := func(label string, counted func(Point) Point) (line, band *display.Figure) {
			var ratios []ratio
			for k, p := range own.points {
				ratios = append(ratios, speedup(counted(p), counted(base.points[k])))
			}
			line, band = own.ratioLine(label, ratios)
			return line.Note(label + ": " + own.overtaking(ratios)), band
		}
		line, band := compare(s.label, func(p Point) Point { return p })
		lines := []*display.Figure{line.Markers(), band}
		if own.points[0].TransferSeconds > 0 {
			line, band = compare(s.label+" with transfer", withTransfer)
			lines = append(lines, line.Dashed(), band)
		}
		return lines
	}
	f, drawn := r.draw(chart{"Crossover", "n", "", "A crossover needs two devices.", lines})
	if drawn {
		f = f.YLabel("times faster than " + r.Points[0].deviceLabel()).HLine(1)
	}
	return f, drawn
}
