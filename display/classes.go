package display

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
)

const mostGroups = 20

// ColorBy colours the points of a figure's one series by a value for each. Text, truth values and
// up to 20 different whole numbers are classes, which a legend names. Other numbers take their
// colours from a scale.
//
//	display.Scatter(x, y).ColorBy(cluster)
func (f *Figure) ColorBy(values any) *Figure {
	const op = "ColorBy"
	return f.withAxes(func(f *figure.Figure) {
		if names, ok := values.([]string); ok {
			splitByGroup(op, f, names)
			return
		}
		as(op, func() {
			a := array(op, values)
			numbers := reals(op, a)
			if classes := wholeValues(numbers); classes != nil {
				splitByClass(op, f, numbers, classes, a.DType() == linalg.Bool)
			} else {
				splitByShade(op, f, numbers)
			}
		})
	})
}

// wholeValues returns the different numbers in order, if they are few and whole.
func wholeValues(numbers []float64) []float64 {
	seen := map[float64]bool{}
	for _, x := range numbers {
		if seen[x+0] = true; x != math.Trunc(x) || len(seen) > mostGroups {
			return nil
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// split replaces the one series of a figure by several. Point i goes to number partOf(i).
func split(op string, f *figure.Figure, points int, parts []figure.Mark, partOf func(i int) int) {
	if len(f.Marks) != 1 || f.Marks[0].Guide || f.Marks[0].Kind > figure.Stems {
		fail(op, linalg.ErrShape, "only one series of points can be sorted into groups; Add the others afterwards")
	}
	whole := f.Marks[0]
	if points != len(whole.Y) {
		fail(op, linalg.ErrShape, "the series needs a name for each of its points: it has %d, not %d", len(whole.Y), points)
	}
	for i := range points {
		m := &parts[partOf(i)]
		m.X, m.Y = append(m.X, whole.X[i]), append(m.Y, whole.Y[i])
		if whole.Z != nil {
			m.Z = append(m.Z, whole.Z[i])
		}
	}
	for k := range parts {
		m := &parts[k]
		m.Kind, m.Crowd, m.Marker, m.Dash = whole.Kind, points, whole.Marker, whole.Dash
	}
	if f.Y.Label == "" {
		f.Y.Label = whole.Label
	}
	f.Marks = parts
}

// splitByGroup makes a series for each name, in the order in which they first occur.
func splitByGroup(op string, f *figure.Figure, groups []string) {
	var parts []figure.Mark
	places := map[string]int{}
	for _, group := range groups {
		if _, known := places[group]; known {
			continue
		}
		if len(parts) == mostGroups {
			fail(op, linalg.ErrShape, "the text names more than %d groups, which colours cannot tell apart", mostGroups)
		}
		places[group] = len(parts)
		parts = append(parts, figure.Mark{Label: group, Style: len(parts)})
		if group == "" {
			parts[len(parts)-1].Label = "(empty)"
		}
	}
	split(op, f, len(groups), parts, func(i int) int { return places[groups[i]] })
	f.Summary += ", in " + tensor.Plural(len(parts), "group")
}

func splitByClass(op string, f *figure.Figure, numbers, classes []float64, truthValues bool) {
	parts := make([]figure.Mark, len(classes))
	for k, class := range classes {
		parts[k] = figure.Mark{Label: fmt.Sprint(class), Style: k}
		if truthValues {
			parts[k].Label = fmt.Sprint(class != 0)
		}
	}
	split(op, f, len(numbers), parts, func(i int) int { return slices.Index(classes, numbers[i]) })
	f.Summary += ", in " + tensor.Plural(len(parts), "group")
}

func splitByShade(op string, f *figure.Figure, numbers []float64) {
	const shades = 32
	lo, hi := figure.Extent(numbers)
	parts := make([]figure.Mark, shades+1)
	for k := range shades {
		parts[k].Shade = uint8((2*k + 1) * 128 / shades)
	}
	parts[shades].Style = figure.Grey
	split(op, f, len(numbers), parts, func(i int) int {
		switch {
		case !figure.Finite(numbers[i]):
			parts[shades].Label = "NaN or Inf"
			return shades
		case lo/2 == hi/2:
			return shades / 2
		}
		return min(shades-1, int(shades*((numbers[i]/2-lo/2)/(hi/2-lo/2))))
	})
	f.Shades = &figure.Raster{Ramp: figure.Sequential, Lo: lo, Hi: hi}
	f.Summary += ", coloured by " + span(numbers, "value")
}
