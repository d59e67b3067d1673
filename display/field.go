package display

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
)

// field is a function of the plane on a grid: z[i*len(x)+j] is its value at (x[j], y[i]).
type field struct{ x, y, z []float64 }

const mostEvaluated = 25_000_000

// fieldOf reads the arguments of Contour and its kin.
func fieldOf(op string, x, y, z any) (g field) {
	as(op, func() {
		g.x, g.y = gridLine(op, "x", array(op, x), 1), gridLine(op, "y", array(op, y), 0)
		if fn, ok := z.(func(x, y float64) float64); ok {
			g.evaluate(op, fn)
			return
		}
		values := array(op, z)
		if values.Size() == 0 && len(g.x)*len(g.y) == 0 {
			return
		}
		if values.NDim() != 2 || values.Dim(0) != len(g.y) || values.Dim(1) != len(g.x) {
			fail(op, linalg.ErrShape, "Z needs a row for each y and a column for each x, which is %d×%d, not shape %s",
				len(g.y), len(g.x), shapeText(values))
		}
		g.z = reals(op, values)
	})
	return g
}

func (g *field) evaluate(op string, fn func(x, y float64) float64) {
	if len(g.x)*len(g.y) > mostEvaluated {
		fail(op, linalg.ErrShape, "%d×%d points are past the limit of 25 million", len(g.y), len(g.x))
	}
	g.z = make([]float64, 0, len(g.x)*len(g.y))
	for _, y := range g.y {
		for _, x := range g.x {
			g.z = append(g.z, fn(x, y))
		}
	}
}

// gridLine returns a vector, or the one that Meshgrid repeated in a matrix that varies along an axis.
func gridLine(op, name string, a *linalg.Array, axis int) []float64 {
	if a.NDim() > 2 {
		fail(op, linalg.ErrShape, "%s must be a vector, not shape %s", name, shapeText(a))
	}
	if isGrid(a) {
		first := a.Take([]int{0}, linalg.Axis(1-axis))
		if a.NotEqual(first).Any().Bool() {
			fail(op, linalg.ErrArgument, "%s must be a vector, or a matrix as Meshgrid makes it", name)
		}
		a = first
	}
	values := reals(op, a)
	for i, v := range values {
		if !figure.Finite(v) || i > 0 && (v == values[i-1] || v > values[i-1] != (values[1] > values[0])) {
			fail(op, linalg.ErrArgument, "%s must be finite, and rise or fall throughout: entry %d is %g", name, i, v)
		}
	}
	return values
}

func isGrid(a *linalg.Array) bool { return a.NDim() == 2 && min(a.Dim(0), a.Dim(1)) > 1 }

func (g field) describe(what string) string {
	return fmt.Sprintf("%s on a %d×%d grid, of %s", what, len(g.y), len(g.x), span(g.z, "value"))
}

func (g field) gaps() string {
	count := 0
	for _, z := range g.z {
		if !figure.Finite(z) {
			count++
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("not drawn: %d NaN or Inf", count)
}

// spaced returns at most so many indices below n, evenly spaced, with the first and the last.
func spaced(n, most int) []int {
	indices := make([]int, min(n, most))
	for k := range indices {
		indices[k] = k * (n - 1) / max(1, len(indices)-1)
	}
	return indices
}

// coarse returns the field on at most so many lines each way, with the values in rows.
func (g field) coarse(most int) (x, y []float64, rows [][]float64) {
	columns := spaced(len(g.x), most)
	for _, j := range columns {
		x = append(x, g.x[j])
	}
	for _, i := range spaced(len(g.y), most) {
		row := make([]float64, len(columns))
		for k, j := range columns {
			row[k] = g.z[i*len(g.x)+j]
		}
		y, rows = append(y, g.y[i]), append(rows, row)
	}
	return x, y, rows
}

// Contour draws the curves on which a function of the plane has each of some levels, at most 50,
// or else about ten round ones. x and y are vectors, or the matrices of [linalg.Meshgrid]. z is a
// func(x, y float64) float64, or a matrix with a row for each y and a column for each x. NaN leaves a gap.
//
//	display.Contour(x, y, func(x, y float64) float64 { return x*x + 3*y*y }).EqualAxes()
func Contour(x, y, z any, levels ...float64) *Figure {
	const op, mostLevels, mostLines = "Contour", 50, 300
	if len(levels) > mostLevels || slices.ContainsFunc(levels, isNotFinite) {
		fail(op, linalg.ErrArgument, "need at most %d levels, all finite", mostLevels)
	}
	g := fieldOf(op, x, y, z)
	f := figure.Figure{Width: 440, Height: 370, Summary: g.describe("contours"), Note: g.gaps()}
	lo, hi := figure.Extent(g.z)
	if lo > hi {
		return newFigure(f)
	}
	levels = slices.Compact(slices.Sorted(slices.Values(levels)))
	var labels []string
	for _, level := range levels {
		labels = append(labels, typeset.Entry{Text: typeset.Short(level), IsNumber: true}.Shown())
	}
	if len(levels) == 0 && hi/2-lo/2 > 1e-14*max(-lo, hi, 1e-280) {
		levels, labels = figure.RoundLevels(lo, hi, 14)
	}
	xs, ys, rows := g.coarse(mostLines)
	if len(xs)*len(ys) < len(g.z) {
		f.Note = lines(f.Note, fmt.Sprintf("traced on %d×%d of the points", len(ys), len(xs)))
	}
	tags := figure.Mark{Kind: figure.Tags, Style: figure.Ink, Guide: true}
	for k, level := range levels {
		// The ends of the map would vanish on white or on black.
		m := figure.Mark{Style: figure.Ink, Shade: uint8(85 + 125*k/max(1, len(levels)-1)), Guide: true}
		if m.X, m.Y = figure.Contour(xs, ys, rows, level); m.X != nil {
			f.Marks = append(f.Marks, m)
			g.tag(&tags, m, labels[k])
		}
	}
	if f.Marks == nil {
		f.Note = lines(f.Note, "no contour: there are "+span(g.z, "value"))
	}
	corners := figure.Mark{Kind: figure.Words, Style: figure.Ink, Edged: true}
	corners = through(corners, []float64{g.x[0], g.y[0]}, []float64{g.x[len(g.x)-1], g.y[len(g.y)-1]})
	f.Marks = append(f.Marks, tags, corners)
	return newFigure(f)
}

// tag labels a contour where it is furthest from the edges and from the other labels, if there is room.
func (g field) tag(tags *figure.Mark, contour figure.Mark, label string) {
	const tries, enough = 200, 0.05
	width, height := g.x[len(g.x)-1]/2-g.x[0]/2, g.y[len(g.y)-1]/2-g.y[0]/2
	best, most := -1, enough
	for _, i := range spaced(len(contour.X), tries) {
		x, y := contour.X[i]/2, contour.Y[i]/2
		u, v := (x-g.x[0]/2)/width, (y-g.y[0]/2)/height
		room := 2 * min(u, 1-u, v, 1-v, 0.08)
		for k := range tags.X {
			room = min(room, math.Hypot((x-tags.X[k]/2)/width, (y-tags.Y[k]/2)/height))
		}
		if room > most {
			best, most = i, room
		}
	}
	if best >= 0 {
		tags.X, tags.Y, tags.Text = append(tags.X, contour.X[best]), append(tags.Y, contour.Y[best]), append(tags.Text, label)
	}
}

// HeatmapXY is [Heatmap] on real coordinates, with y upwards. It takes what [Contour] does,
// and the grid need not be evenly spaced.
//
//	display.HeatmapXY(x, y, Z).Add(display.Contour(x, y, Z))
func HeatmapXY(x, y, z any) *Figure {
	g := fieldOf("HeatmapXY", x, y, z)
	f := figure.Figure{Width: 440, Height: 370, Summary: g.describe("heatmap")}
	if len(g.z) == 0 {
		return newFigure(f)
	}
	across, up := pixelsOf(g.x), pixelsOf(g.y)
	r := &figure.Raster{Rows: len(up.cells), Cols: len(across.cells), X0: across.lo, X1: across.hi, Y0: up.hi, Y1: up.lo}
	for _, rows := range slices.Backward(up.cells) {
		for _, columns := range across.cells {
			r.Values = append(r.Values, g.largest(rows, columns))
		}
	}
	if across.merges || up.merges {
		f.Note = "largest modulus in each pixel"
	}
	chooseColours(r)
	f.Raster = r
	return newFigure(f)
}

// largest returns the value of largest modulus in a block, or a NaN that is there.
func (g field) largest(rows, columns [2]int) (found float64) {
	for i := rows[0]; i < rows[1]; i++ {
		for _, z := range g.z[i*len(g.x):][columns[0]:columns[1]] {
			if math.IsNaN(z) || math.Abs(z) > math.Abs(found) {
				found = z
			}
		}
	}
	return found
}

// pixels divides an axis evenly, from lo to hi. Each part shows a range of the grid's lines.
type pixels struct {
	lo, hi float64
	cells  [][2]int
	merges bool // some range has several
}

func pixelsOf(grid []float64) (p pixels) {
	const most = 256
	n, sorted := len(grid), slices.Sorted(slices.Values(grid))
	if n == 1 {
		return pixels{lo: grid[0] - 0.5, hi: grid[0] + 0.5, cells: [][2]int{{0, 1}}}
	}
	p.lo = max(-math.MaxFloat64, sorted[0]-(sorted[1]/2-sorted[0]/2))
	p.hi = min(math.MaxFloat64, sorted[n-1]+(sorted[n-1]/2-sorted[n-2]/2))
	at := func(share float64) float64 { return p.lo*(1-share) + p.hi*share }
	count := min(n, most)
	for j, v := range sorted {
		if math.Abs(v/2-at((float64(j)+0.5)/float64(n))/2) > 1e-4*(p.hi/2-p.lo/2) {
			count = most
		}
	}
	for k := range count {
		first := sort.SearchFloat64s(sorted, at(float64(k)/float64(count)))
		end := sort.SearchFloat64s(sorted, at(float64(k+1)/float64(count)))
		if first >= end { // no line is in the pixel, so it shows the nearest
			centre := at((float64(k) + 0.5) / float64(count))
			if first == n || first > 0 && centre-sorted[first-1] < sorted[first]-centre {
				first--
			}
			end = first + 1
		}
		p.merges = p.merges || end-first > 1
		if grid[0] > grid[1] {
			first, end = n-end, n-first
		}
		p.cells = append(p.cells, [2]int{first, end})
	}
	return p
}
