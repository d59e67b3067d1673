// Package figure draws charts on gonum canvases. A Figure is plain data: it knows
// nothing of arrays, and is drawn once, to a Drawing, which is written as SVG, PNG or PDF.
// Start reading at Figure, then layout.go.
package figure

import (
	"fmt"
	"image/color"
	"math"
	"strings"
)

// Figure is one pair of axes and what is drawn on them.
type Figure struct {
	Title         string
	Note          string  // a faint line below the title
	Summary       string  // what the figure shows, for those who cannot see it
	Width, Height float64 // in pixels; zero for the default
	X, Y          Axis
	Equal         bool // a unit is as long on one axis as on the other
	Bare          bool // no axes
	Raster        *Raster
	Marks         []Mark
	Shades        *Raster // a colour bar for the Shade of the marks
	Space         *Space  // nil for a figure of the plane
	// A figure with Panels has only its headings besides them.
	Panels  []*Figure
	Columns int
}

// Axis says how one coordinate is laid out.
type Axis struct {
	Label  string
	Log    bool
	Whole  bool     // ticks at integers only
	Flip   bool     // increases downwards
	Hidden bool     // no ticks
	Names  []string // if any, the labels of the only ticks, at 0, 1, 2...
	Lo, Hi float64  // the range, if Lo < Hi; otherwise that of the data
}

// Kind is a way to draw points.
type Kind uint8

// The kinds. NaN breaks a Line, and parts the polygons of an Area.
const (
	Line  Kind = iota
	Trace      // a line with a marker on each point
	Dots
	Stems
	Bars     // X has the edges, one more than Y
	Area     // translucent polygons
	Arrow    // from the origin to each point
	Words    // Text beside each point
	Level    // a dashed line across the figure at each Y
	Upright  // the same, up the figure at each X
	Straight // the whole line through two points
	Columns  // a bar of some Breadth from zero to each point
	Tags     // Text over each point
	Callouts // Text with an arrow to each point
	Network  // a ring round the Text of each point, and Links
	Flat     // in space, the whole plane through three points
	Mesh     // in space, a surface through rows of points
)

// Styles that are not in the cycle of a series' colours.
const (
	Ink = -1 - iota
	Grey
)

// Mark is a set of points, drawn in one way.
type Mark struct {
	Kind         Kind
	X, Y         []float64
	Z            []float64 // in space; with none, the mark lies on the floor
	Across       int       // the points in a row of a Mesh
	Breadth      float64
	Crowd        int // if the mark is one class of some Dots, the number of them all
	Links        []Link
	Text         []string
	Label        string      // in the legend
	Style        int         // the number of a series, or Ink or Grey
	Pinned       bool        // Style stays when the mark is added to another figure
	Shade        uint8       // if not zero, the colour is this place in the sequential map
	Solid        bool        // no dashes, whatever the series
	Colour       color.NRGBA // unless it is transparent, it overrides the series' own
	Dash, Marker uint8       // the same, as places in DashNames and MarkerNames that count from 1
	Faint        bool        // a thin, translucent line
	Guide        bool        // not data: points that cannot be drawn are not reported
	Loose        bool        // does not widen the axes
	Edged        bool        // the axes leave no room round it
}

// Finite reports whether x is neither NaN nor infinite.
func Finite(x float64) bool { return x-x == 0 }

// Extent returns the least and greatest finite values; lo > hi if there are none.
func Extent(values []float64) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if Finite(v) {
			lo, hi = min(lo, v), max(hi, v)
		}
	}
	return lo, hi
}

// Count returns 0, 1, ..., n-1, each plus first.
func Count(first, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(first + i)
	}
	return x
}

// Circle returns a closed polygon that passes for a circle.
func Circle(centre complex128, radius float64) (x, y []float64) {
	const sides = 72
	for k := range sides + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / sides)
		x, y = append(x, real(centre)+radius*cos), append(y, imag(centre)+radius*sin)
	}
	return x, y
}

func (f *Figure) size() (width, height float64) {
	if f.Width > 0 {
		return f.Width, f.Height
	}
	if f.Space != nil {
		return 500, 420
	}
	return 540, 320
}

// notes returns Note, and owns up to data that is not in the picture.
func (f *Figure) notes() []string {
	var notes []string
	if f.Note != "" {
		notes = strings.Split(f.Note, "\n")
	}
	var points, nonFinite, nonPositive int
	for _, m := range f.Marks {
		for i := 0; i < len(m.Y) && !m.Guide; i++ {
			points++
			if x, y := m.X[i], m.Y[i]; !Finite(x) || !Finite(y) || m.Z != nil && !Finite(m.Z[i]) {
				nonFinite++
			} else if m.Kind != Bars && (f.X.Log && x <= 0 || f.Y.Log && y <= 0) {
				nonPositive++
			}
		}
	}
	if nonFinite > 0 {
		notes = append(notes, fmt.Sprintf("not drawn: %d NaN or Inf", nonFinite))
	}
	if nonPositive > 0 {
		notes = append(notes, fmt.Sprintf("not drawn: %d zero or negative", nonPositive))
	}
	if points == 0 && f.Raster == nil && notes == nil && f.Panels == nil && !f.hasGuides() {
		notes = append(notes, "no data")
	}
	return notes
}

// String describes the figure in words.
func (f *Figure) String() string {
	var lines []string
	for _, line := range append([]string{f.Title, f.Summary}, f.notes()...) {
		if line != "" {
			lines = append(lines, line)
		}
	}
	for _, panel := range f.Panels {
		lines = append(lines, panel.String())
	}
	return strings.Join(lines, "\n")
}

// hasGuides reports whether there is a shape to see, such as a plane, that is made of no data.
func (f *Figure) hasGuides() bool {
	for _, m := range f.Marks {
		if m.Guide && len(m.Y) > 0 && m.Kind != Level && m.Kind != Upright {
			return true
		}
	}
	return false
}
