package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/display"
)

// A series is the points that differ only in size.
type series struct {
	label  string
	points []Point
}

// series groups the points. A label names the device, and whatever else varies.
func (r *Result) series() (all []series, common string) {
	for _, p := range distinct(r.Points) {
		i := slices.IndexFunc(all, func(s series) bool { return s.holds(p) })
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
		if varies(r.Points, trait) {
			for i := range all {
				all[i].label += " " + trait(all[i].points[0])
			}
		} else if len(all) > 0 && trait(r.Points[0]) != "batch 1" {
			shared = append(shared, trait(r.Points[0]))
		}
	}
	for i := range all {
		all[i].label = all[i].points[0].deviceLabel() + all[i].label
		slices.SortStableFunc(all[i].points, func(a, b Point) int { return a.N - b.N })
	}
	return all, strings.Join(shared, ", ")
}

func (s series) holds(p Point) bool {
	return s.points[0].Device == p.Device && s.points[0].Emulated == p.Emulated && sameProblem(s.points[0], p)
}

func sameProblem(a, b Point) bool { return a.Op == b.Op && a.DType == b.DType && a.Batch == b.Batch }

// values returns a quantity at each point.
func (s series) values(quantity func(Point) float64) (values []float64) {
	for _, p := range s.points {
		values = append(values, quantity(p))
	}
	return values
}

// against returns a line of y against the series' sizes.
func (s series) against(label string, y []float64) *display.Figure {
	return display.Line(s.values(size), label, y)
}

func size(p Point) float64            { return float64(p.N) }
func seconds(p Point) float64         { return p.Seconds }
func transferSeconds(p Point) float64 { return p.TransferSeconds }
func gflops(p Point) float64          { return p.GFLOPS }
func intensity(p Point) float64       { return p.Flops / float64(p.Bytes) }

// chart is one of the pictures of a Result, all of which have logarithmic axes.
type chart struct {
	title, x, y string
	whyEmpty    string
	// lines returns what is drawn for a series, in that series' colour.
	lines func(s series) []*display.Figure
}

// draw returns the chart, and whether it has any line. If not, the figure says why.
func (r *Result) draw(c chart) (f *display.Figure, drawn bool) {
	all, common := r.series()
	if common != "" {
		c.title += ": " + common
	}
	f = display.Line().Title(c.title).Size(400, 270)
	for i, s := range all {
		for _, line := range c.lines(s) {
			f, drawn = f.Add(line.Series(i)), true
		}
	}
	if !drawn {
		return f.Note(c.whyEmpty), false
	}
	return f.XLabel(c.x).YLabel(c.y).LogX().LogY(), true
}

func figureOf(f *display.Figure, _ bool) *display.Figure { return f }

// Time draws the time of a call against its size.
func (r *Result) Time() *display.Figure { return figureOf(r.time()) }

// Rate draws GFLOP/s against size.
func (r *Result) Rate() *display.Figure { return figureOf(r.rate()) }

// Crossover draws how many times faster each device is than the first, with and
// without the transfer of its arrays. A dotted outline spans the noise. A note gives
// the size from which the device wins by more than that, and the sizes between which it overtakes.
func (r *Result) Crossover() *display.Figure { return figureOf(r.crossover()) }

// Transfer draws the time to move a call's arrays beside the time to compute.
func (r *Result) Transfer() *display.Figure { return figureOf(r.transfer()) }

// Roofline draws each rate against the flops for each byte of inputs and
// results, under the device's measured ceilings. A problem that fits in a cache
// can rise above the sloping roof.
func (r *Result) Roofline() *display.Figure { return figureOf(r.roofline()) }

// Accuracy draws each point's residual against its speed, which shows what a lower precision
// buys and what it costs. The speed is in GFLOP/s, or in calls a second if there is no count of flops.
func (r *Result) Accuracy() *display.Figure { return figureOf(r.accuracy()) }

func (r *Result) time() (*display.Figure, bool) {
	lines := func(s series) []*display.Figure {
		return []*display.Figure{s.against(s.label, s.values(seconds)).Markers()}
	}
	return r.draw(chart{"Time", "n", "seconds", "There are no points.", lines})
}

func (r *Result) rate() (*display.Figure, bool) {
	lines := func(s series) []*display.Figure {
		if s.points[0].Flops == 0 {
			return nil
		}
		return []*display.Figure{s.against(s.label, s.values(gflops)).Markers()}
	}
	return r.draw(chart{"Rate", "n", "GFLOP/s", "The operation has no count of flops.", lines})
}

// variesPrecision reports whether the points have several dtypes, or products of several precisions.
func (r *Result) variesPrecision() bool {
	return slices.ContainsFunc(r.Points, func(p Point) bool {
		first := r.Points[0]
		products := strings.HasPrefix(p.Op, MatMul.Name) && strings.HasPrefix(first.Op, MatMul.Name)
		return p.DType != first.DType || products && p.Op != first.Op
	})
}

func (r *Result) accuracy() (*display.Figure, bool) {
	unit, speed := "GFLOP/s", gflops
	if slices.ContainsFunc(r.Points, func(p Point) bool { return p.Flops == 0 }) {
		unit, speed = "calls a second", func(p Point) float64 { return 1 / p.Seconds }
	}
	lines := func(s series) []*display.Figure {
		// A logarithmic axis has no place for an exact result.
		s.points = slices.DeleteFunc(s.points, func(p Point) bool { return p.Residual == 0 })
		if len(s.points) == 0 {
			return nil
		}
		residuals := s.values(func(p Point) float64 { return p.Residual })
		return []*display.Figure{display.Line(s.values(speed), s.label, residuals).Markers()}
	}
	return r.draw(chart{"Error against speed", unit, "residual", "No point has any error.", lines})
}

func (r *Result) transfer() (*display.Figure, bool) {
	lines := func(s series) []*display.Figure {
		if s.points[0].TransferSeconds == 0 {
			return nil
		}
		return []*display.Figure{
			s.against(s.label+" compute", s.values(seconds)).Markers(),
			s.against(s.label+" transfer", s.values(transferSeconds)).Dashed(),
		}
	}
	const whyEmpty = "Arrays on the host are not transferred."
	return r.draw(chart{"Transfer against compute", "n", "seconds", whyEmpty, lines})
}

// ridge is the intensity at which a device's two ceilings meet.
func (c *Ceiling) ridge() float64 { return c.GFLOPS / c.GBPerSecond }

func (r *Result) roofline() (*display.Figure, bool) {
	low, high := math.Inf(1), 0.0
	for _, p := range r.Points {
		if roof := r.ceiling(p.Device, p.DType); roof != nil && p.Flops > 0 {
			low = min(low, intensity(p)/2, roof.ridge()/2)
			high = max(high, 2*intensity(p), 2*roof.ridge())
		}
	}
	drawn := map[*Ceiling]bool{}
	lines := func(s series) []*display.Figure {
		roof := r.ceiling(s.points[0].Device, s.points[0].DType)
		if roof == nil || s.points[0].Flops == 0 {
			return nil
		}
		lines := []*display.Figure{display.Line(s.values(intensity), s.label, s.values(gflops)).Markers()}
		if drawn[roof] {
			return lines
		}
		drawn[roof] = true
		// rate = min(intensity × bandwidth, peak)
		x := []float64{low, roof.ridge(), high}
		y := []float64{low * roof.GBPerSecond, roof.GFLOPS, roof.GFLOPS}
		return append(lines, display.Line(x, roof.Device+" "+roof.DType+" roof", y).Dashed())
	}
	const whyEmpty = "A roofline needs ceilings and a count of flops."
	return r.draw(chart{"Roofline", "flops per byte", "GFLOP/s", whyEmpty, lines})
}
