package bench

import (
	"fmt"
	"maps"
	"slices"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

// Comparison is what [Compare] found. As the value of a cell it draws itself.
type Comparison struct {
	Changes []Change

	names [2]string
	notes []string
}

// Change compares two timings of one problem.
type Change struct {
	_ struct{} // literals must name their fields, so that more can be added

	Before, After Point
	// Speedup is the time before over the time after. Noise could put it anywhere from Low to High.
	Speedup, Low, High float64
	// Verdict is "faster" or "slower" if that whole interval is on one side of 1, and otherwise "within noise".
	Verdict string
}

// Compare pairs the points of two named results, and tells how many times faster the second of each
// pair is. Points pair up if they have the same size, batch, operation, dtype and device. If each
// result has only one operation, dtype or device, that may differ between the two.
//
//	bench.Compare("before", old, "after", r)
func Compare(beforeName string, before *Result, afterName string, after *Result) *Comparison {
	before, after = Join(before), Join(after) // which makes nil an empty result
	c := &Comparison{names: [2]string{beforeName, afterName}}
	olds, news := distinct(before.Points), distinct(after.Points)
	pairs := pairing(olds, news)
	for _, p := range news {
		i := slices.IndexFunc(olds, func(old Point) bool { return pairs(old, p) })
		if i < 0 {
			continue
		}
		r := speedup(p, olds[i])
		change := Change{Before: olds[i], After: p, Speedup: r.value, Low: r.low, High: r.high, Verdict: "within noise"}
		if r.low > 1 {
			change.Verdict = "faster"
		} else if r.high < 1 {
			change.Verdict = "slower"
		}
		c.Changes = append(c.Changes, change)
	}

	for i, count := range []int{len(olds), len(news)} {
		if alone := count - len(c.Changes); alone > 0 {
			c.note("%s of %s had nothing to be compared with", tensor.Plural(alone, "point"), c.names[i])
		}
	}
	c.noteDifference("the host", before.Host, after.Host)
	for _, name := range slices.Sorted(maps.Keys(after.Devices)) {
		c.noteDifference(name, before.Devices[name], after.Devices[name])
	}
	c.notes = append(c.notes, Join(before, after).caveats()...)
	return c
}

// pairing returns the test of whether two points are of the same problem.
func pairing(olds, news []Point) func(old, p Point) bool {
	traits := []func(Point) string{
		func(p Point) string { return p.Op },
		func(p Point) string { return p.DType },
		func(p Point) string { return p.Device },
	}
	traits = slices.DeleteFunc(traits, func(trait func(Point) string) bool {
		return !varies(olds, trait) && !varies(news, trait)
	})
	return func(old, p Point) bool {
		differs := func(trait func(Point) string) bool { return trait(old) != trait(p) }
		return old.N == p.N && old.Batch == p.Batch && !slices.ContainsFunc(traits, differs)
	}
}

func varies(points []Point, trait func(Point) string) bool {
	return slices.ContainsFunc(points, func(p Point) bool { return trait(p) != trait(points[0]) })
}

func (c *Comparison) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

func (c *Comparison) noteDifference(what, before, after string) {
	if before != after && before != "" && after != "" {
		c.note("%s differs: %s had %s, and %s had %s", what, c.names[0], before, c.names[1], after)
	}
}

// arrow gives a trait of a pair once if the two agree.
func arrow(before, after string) string {
	if before == after {
		return after
	}
	return before + " → " + after
}

// labelled returns the second point, with whatever differs between the two in its names.
func (c Change) labelled() Point {
	p := c.After
	p.Op, p.DType = arrow(c.Before.Op, p.Op), arrow(c.Before.DType, p.DType)
	p.Device, p.Emulated = arrow(c.Before.deviceLabel(), p.deviceLabel()), false
	return p
}

func (c *Comparison) table() measure.Table {
	header := []string{"op", "device", "dtype", "n", "batch", c.names[0], c.names[1], "speedup", "interval", "verdict"}
	t := measure.Table{Header: header, Words: 3}
	tally := map[string]int{}
	for _, change := range c.Changes {
		p := change.labelled()
		t.Rows = append(t.Rows, []string{
			p.Op, p.Device, p.DType, fmt.Sprint(p.N), fmt.Sprint(p.Batch),
			measure.Seconds(change.Before.Seconds), measure.Seconds(p.Seconds),
			number(change.Speedup), number(change.Low) + " to " + number(change.High), change.Verdict,
		})
		tally[change.Verdict]++
	}
	summary := fmt.Sprintf("%s against %s: %d faster, %d slower, %d within noise",
		c.names[1], c.names[0], tally["faster"], tally["slower"], tally["within noise"])
	t.Notes = append([]string{summary}, c.notes...)
	return t
}

// String is a table of the changes.
func (c *Comparison) String() string { return c.table().String() }

// Figure draws each speedup against size, within a dotted outline of the intervals.
func (c *Comparison) Figure() *display.Figure {
	shown, ratios := new(Result), map[Point]ratio{}
	for _, change := range c.Changes {
		shown.Points = append(shown.Points, change.labelled())
		ratios[change.labelled()] = ratio{change.Speedup, change.Low, change.High}
	}
	lines := func(s series) []*display.Figure {
		var own []ratio
		for _, p := range s.points {
			own = append(own, ratios[p])
		}
		line, band := s.ratioLine(s.label, own)
		return []*display.Figure{line.Markers(), band}
	}
	f, drawn := shown.draw(chart{c.names[1], "n", "times faster than " + c.names[0], "No points pair up.", lines})
	if drawn {
		f = f.HLine(1)
	}
	return f
}

// Render returns the figure and the table.
func (c *Comparison) Render() display.Data {
	return sheet.Column(sheet.Of(c.Figure().Render()), sheet.Apart(sheet.Report(c.table()))).Bundle(c.String())
}
