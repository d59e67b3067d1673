package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"

	"github.com/eigenpad/eigenpad/internal/measure"
)

// A series is the points that differ only in size.
type series struct {
	label  string
	points []Point
}

// series groups the points. A label names the device, and whatever else varies.
func (r *Result) series() (all []series, common string) {
	for _, p := range r.Points {
		i := slices.IndexFunc(all, func(s series) bool { return s.points[0].Device == p.Device && sameProblem(s.points[0], p) })
		if i < 0 {
			i, all = len(all), append(all, series{})
		}
		all[i].points = append(all[i].points, p)
	}
	var shared []string
	for _, trait := range []func(Point) string{
		func(p Point) string { return p.Op },
		func(p Point) string { return p.DType },
		func(p Point) string { return fmt.Sprint("batch ", p.Batch) },
	} {
		if slices.ContainsFunc(r.Points, func(p Point) bool { return trait(p) != trait(r.Points[0]) }) {
			for i := range all {
				all[i].label += " " + trait(all[i].points[0])
			}
		} else if len(all) > 0 && trait(r.Points[0]) != "batch 1" {
			shared = append(shared, trait(r.Points[0]))
		}
	}
	for i := range all {
		all[i].label = all[i].points[0].Device + all[i].label
		slices.SortStableFunc(all[i].points, func(a, b Point) int { return a.N - b.N })
	}
	return all, strings.Join(shared, ", ")
}

func sameProblem(a, b Point) bool { return a.Op == b.Op && a.DType == b.DType && a.Batch == b.Batch }

func (s series) over(y func(Point) float64) (xys plotter.XYs) {
	for _, p := range s.points {
		xys = append(xys, plotter.XY{X: float64(p.N), Y: y(p)})
	}
	return xys
}

// chart has draw add the lines of each series.
func (r *Result) chart(c *Chart, draw func(colour int, s series, all []series)) *Chart {
	all, common := r.series()
	if common != "" {
		c.title += ": " + common
	}
	for i, s := range all {
		draw(i, s, all)
	}
	return c
}

// Time draws the time of a call against its size.
func (r *Result) Time() *Chart {
	c := &Chart{title: "Time", xLabel: "n", yTick: measure.Seconds, empty: "There are no points."}
	return r.chart(c, func(colour int, s series, _ []series) {
		c.add(line{s.label, colour, solid, s.over(func(p Point) float64 { return p.Seconds })})
	})
}

// Rate draws GFLOP/s against size.
func (r *Result) Rate() *Chart {
	c := &Chart{title: "Rate", xLabel: "n", yLabel: "GFLOP/s", empty: "The operation has no count of flops."}
	return r.chart(c, func(colour int, s series, _ []series) {
		c.add(line{s.label, colour, solid, s.over(func(p Point) float64 { return p.GFLOPS })})
	})
}

// Crossover draws how many times faster each device is than the first, with and
// without the transfer of its arrays, and gives the size from which it wins.
func (r *Result) Crossover() *Chart {
	c := &Chart{title: "Crossover", xLabel: "n", level: 1, empty: "A crossover needs two devices."}
	return r.chart(c, func(colour int, s series, all []series) {
		first := r.Points[0].Device
		i := slices.IndexFunc(all, func(b series) bool { return b.points[0].Device == first && sameProblem(b.points[0], s.points[0]) })
		if i < 0 || i == colour {
			return
		}
		c.yLabel = "times faster than " + first
		compare := func(label string, pattern pattern, transfers float64) {
			ratios := s.over(func(p Point) float64 {
				if k := slices.IndexFunc(all[i].points, func(b Point) bool { return b.N == p.N }); k >= 0 {
					base := all[i].points[k]
					return (base.Seconds + transfers*base.TransferSeconds) / (p.Seconds + transfers*p.TransferSeconds)
				}
				return 0
			})
			c.add(line{label + ": " + verdict(ratios), colour, pattern, ratios})
		}
		compare(s.label, solid, 0)
		if s.points[0].TransferSeconds > 0 {
			compare(s.label+" with transfer", dashed, 1)
		}
	})
}

// verdict tells from which measured size on every ratio is above 1.
func verdict(ratios plotter.XYs) string {
	text := "ahead at every size"
	for i, r := range ratios {
		if r.Y > 0 && r.Y <= 1 {
			if text = "behind at the largest size"; i+1 < len(ratios) {
				text = fmt.Sprintf("ahead from n = %.0f", ratios[i+1].X)
			}
		}
	}
	return text
}

// Transfer draws the time to move a call's arrays beside the time to compute.
func (r *Result) Transfer() *Chart {
	c := &Chart{title: "Transfer against compute", xLabel: "n", yTick: measure.Seconds, empty: "Arrays on the host are not transferred."}
	return r.chart(c, func(colour int, s series, _ []series) {
		if s.points[0].TransferSeconds > 0 {
			c.add(line{s.label + " compute", colour, solid, s.over(func(p Point) float64 { return p.Seconds })})
			c.add(line{s.label + " transfer", colour, dashed, s.over(func(p Point) float64 { return p.TransferSeconds })})
		}
	})
}

// Roofline draws each rate against the flops for each byte of inputs and
// results, under the device's measured ceilings. A problem that fits in a cache
// can rise above the sloping roof.
func (r *Result) Roofline() *Chart {
	c := &Chart{title: "Roofline", xLabel: "flops per byte", yLabel: "GFLOP/s", empty: "A roofline needs ceilings and a count of flops."}
	intensity := func(p Point) float64 { return p.Flops / float64(p.Bytes) }
	low, high := math.Inf(1), 0.0
	for _, p := range r.Points {
		if roof := r.ceiling(p.Device, p.DType); roof != nil && p.Flops > 0 {
			ridge := roof.GFLOPS / roof.GBPerSecond
			low, high = min(low, intensity(p), ridge), max(high, intensity(p), ridge)
		}
	}
	var drawn []*Ceiling
	return r.chart(c, func(colour int, s series, _ []series) {
		roof := r.ceiling(s.points[0].Device, s.points[0].DType)
		if roof == nil || s.points[0].Flops == 0 {
			return
		}
		var xys plotter.XYs
		for _, p := range s.points {
			xys = append(xys, plotter.XY{X: intensity(p), Y: p.GFLOPS})
		}
		c.add(line{s.label, colour, solid, xys})
		if !slices.Contains(drawn, roof) {
			drawn = append(drawn, roof)
			c.add(line{fmt.Sprintf("%s %s roof: %s GB/s, %s GFLOP/s", roof.Device, roof.DType, number(roof.GBPerSecond), number(roof.GFLOPS)), colour, bound,
				plotter.XYs{{X: low / 2, Y: low / 2 * roof.GBPerSecond}, {X: roof.GFLOPS / roof.GBPerSecond, Y: roof.GFLOPS}, {X: 2 * high, Y: roof.GFLOPS}}})
		}
	})
}
