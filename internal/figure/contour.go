package figure

import (
	"math"
	"slices"
)

// Contour returns the curves on which a function equals level, by marching
// squares, with NaN between them. values[i][j] is the function at (xs[j], ys[i]).
// No curve enters a cell at whose corner it is not finite.
func Contour(xs, ys []float64, values [][]float64, level float64) (x, y []float64) {
	type node struct{ i, j int }
	type edge struct{ below, above node }
	// Each piece keeps the lower values on the same side, so pieces chain one way.
	next, entered := map[edge]edge{}, map[edge]bool{}
	var order []edge
	for i := range len(ys) - 1 {
		for j := range len(xs) - 1 {
			a, b, c, d := values[i][j], values[i][j+1], values[i+1][j], values[i+1][j+1]
			if lo, hi := min(a, b, c, d), max(a, b, c, d); lo >= level || hi < level || !Finite(lo) || !Finite(hi) {
				continue
			}
			corners := [4]node{{i, j}, {i, j + 1}, {i + 1, j + 1}, {i + 1, j}}
			low := func(k int) bool { return values[corners[k%4].i][corners[k%4].j] < level }
			for k := range corners {
				if low(k) || !low(k+1) {
					continue
				}
				end := k + 1
				for low(end + 1) {
					end++
				}
				from, to := edge{corners[(k+1)%4], corners[k]}, edge{corners[end%4], corners[(end+1)%4]}
				next[from], entered[to], order = to, true, append(order, from)
			}
		}
	}
	open := slices.DeleteFunc(slices.Clone(order), func(e edge) bool { return entered[e] })
	for _, e := range append(open, order...) {
		if _, more := next[e]; !more {
			continue
		}
		for more := true; more; {
			a, b := e.below, e.above
			t := (level/2 - values[a.i][a.j]/2) / (values[b.i][b.j]/2 - values[a.i][a.j]/2) // halved, against overflow
			x, y = append(x, xs[a.j]+t*(xs[b.j]-xs[a.j])), append(y, ys[a.i]+t*(ys[b.i]-ys[a.i]))
			done := e
			e, more = next[done]
			delete(next, done)
		}
		x, y = append(x, math.NaN()), append(y, math.NaN())
	}
	return x, y
}

// RoundLevels returns about n round numbers strictly between lo and hi, with their labels.
func RoundLevels(lo, hi float64, n int) (levels []float64, labels []string) {
	step := roundStep(hi/2-lo/2, n)
	for _, level := range multiples(lo, hi, step) {
		if level > lo && level < hi {
			levels, labels = append(levels, level), append(labels, tickLabel(level, step, max(-lo, hi)))
		}
	}
	return levels, labels
}
