package figure

import (
	"math"
	"testing"
)

func TestContourTracesCircles(t *testing.T) {
	axis := Count(0, 41)
	// One circle lies within the grid, and the edge cuts the other.
	distance := func(x, y float64) float64 { return min(math.Hypot(x-12, y-20), math.Hypot(x-40, y-20)) }
	values := make([][]float64, len(axis))
	for i, y := range axis {
		for _, x := range axis {
			values[i] = append(values[i], distance(x, y))
		}
	}
	x, y := Contour(axis, axis, values, 7.3)
	curves, length := 0, 0.0
	for k := range x {
		if math.IsNaN(x[k]) {
			curves++
		} else if math.Abs(distance(x[k], y[k])-7.3) > 0.02 {
			t.Errorf("(%g, %g) is off the circles", x[k], y[k])
		} else if !math.IsNaN(x[k+1]) {
			length += math.Hypot(x[k+1]-x[k], y[k+1]-y[k])
		}
	}
	if curves != 2 || math.Abs(length-3*math.Pi*7.3) > 0.2 {
		t.Errorf("%d curves of length %g", curves, length)
	}
}
