package figure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Space is what a figure of three dimensions has besides the rest.
type Space struct {
	Z Axis
	// The viewer stands Azimuth degrees round from the x axis, and Elevation degrees above the floor.
	Azimuth, Elevation float64
}

// A spot is a place in the box that the axes enclose. Each coordinate runs from 0 to 1.
type spot [3]float64

const slack = 1e-9 // for rounding at the ends of an axis

func (s spot) inside() bool {
	return s[0] >= -slack && s[0] <= 1+slack && s[1] >= -slack && s[1] <= 1+slack && s[2] >= -slack && s[2] <= 1+slack
}

// between returns s + share·(to − s).
func (s spot) between(to spot, share float64) spot {
	for k := range s {
		s[k] += share * (to[k] - s[k])
	}
	return s
}

func (s spot) with(axis int, value float64) spot {
	s[axis] = value
	return s
}

func (s spot) vec() r3.Vec { return r3.Vec{X: s[0], Y: s[1], Z: s[2]} }

// camera projects the box on the page along parallel rays.
type camera struct {
	scales [3]scale
	centre vg.Point
	// A spot's product with each of these is its distance rightwards, upwards, and towards the viewer, in pixels.
	right, up, near spot
	labelled        []vg.Point // where ticks have their labels
}

func newCamera(f *Figure, scales [3]scale, page draw.Canvas) camera {
	const labelRoom = 16
	sides := spot{1, 1, 0.75}
	if f.Equal {
		longest := max(scales[0].half(), scales[1].half(), scales[2].half())
		for k := range scales {
			if scales[k].Lo >= scales[k].Hi {
				scales[k].widen(longest - scales[k].half())
			}
			sides[k] = scales[k].half() / longest
		}
	}
	// The size is that of the box's diagonal, so that it does not change as the view turns.
	room := min(page.Size().X-5*labelRoom, page.Size().Y-labelRoom)
	zoom := float64(room) / r3.Norm(sides.vec())
	sinA, cosA := math.Sincos(f.Space.Azimuth * math.Pi / 180)
	sinE, cosE := math.Sincos(f.Space.Elevation * math.Pi / 180)
	c := camera{scales: scales, centre: page.Center().Add(vg.Point{X: labelRoom / 2, Y: labelRoom / 2})}
	c.right = spot{-sinA, cosA, 0}
	c.up = spot{-sinE * cosA, -sinE * sinA, cosE}
	c.near = spot{cosE * cosA, cosE * sinA, sinE}
	for k, side := range sides {
		c.right[k] *= side * zoom
		c.up[k] *= side * zoom
		c.near[k] *= side * zoom
	}
	return c
}

// spot returns point i of a mark. A mark of the plane lies on the floor.
func (c *camera) spot(m *Mark, i int) spot {
	s := spot{c.scales[0].unit(m.X[i]), c.scales[1].unit(m.Y[i]), 0}
	if m.Z != nil {
		s[2] = c.scales[2].unit(m.Z[i])
	}
	return s
}

func (c *camera) origin() spot {
	return spot{c.scales[0].unit(0), c.scales[1].unit(0), c.scales[2].unit(0)}
}

func (s spot) along(direction spot) float64 {
	return (s[0]-0.5)*direction[0] + (s[1]-0.5)*direction[1] + (s[2]-0.5)*direction[2]
}

func (c *camera) project(s spot) vg.Point {
	return c.centre.Add(vg.Point{X: vg.Length(s.along(c.right)), Y: vg.Length(s.along(c.up))})
}

// far is the end of an axis that is further from the viewer, 0 or 1.
func (c *camera) far(axis int) float64 {
	if c.near[axis] >= 0 {
		return 0
	}
	return 1
}

// edge returns the line through s that runs the length of an axis.
func (c *camera) edge(s spot, axis int) []vg.Point {
	return []vg.Point{c.project(s.with(axis, 0)), c.project(s.with(axis, 1))}
}

// box draws the three far walls with their grids, and an axis along an outer edge of each.
func (c *camera) box(p pen) {
	corner := spot{c.far(0), c.far(1), c.far(2)}
	var grid, outline [][]vg.Point
	for axis := range 3 {
		second, third := (axis+1)%3, (axis+2)%3
		outer := corner.with(second, 1-corner[second])
		other := corner.with(third, 1-corner[third])
		outline = append(outline, c.edge(corner, axis), c.edge(outer, axis), c.edge(other, axis))
		// The labels go below the box, or to its left.
		if a, b := c.project(outer), c.project(other); axis < 2 && b.Y < a.Y || axis == 2 && b.X < a.X {
			outer = other
		}
		ends := c.edge(outer, axis)
		ticks := c.scales[axis].ticks(int(length(ends[1].Sub(ends[0])) / 45))
		for _, t := range ticks {
			on := corner.with(axis, t.at)
			grid = append(grid, c.edge(on, second), c.edge(on, third))
		}
		defer c.label(p, ends, ticks, c.scales[axis].Label)
	}
	p.stroke(draw.LineStyle{Color: pale, Width: 0.6}, grid...)
	p.stroke(draw.LineStyle{Color: pale, Width: 1.2}, outline...)
}

func (c *camera) label(p pen, ends []vg.Point, ticks []tick, name string) {
	const shortest = 50 // an axis that points at the viewer has no room for labels
	run := ends[1].Sub(ends[0])
	if length(run) < shortest {
		return
	}
	middle, outward := ends[0].Add(run.Scale(0.5)), across(run)
	if outward.Dot(middle.Sub(c.centre)) < 0 {
		outward = outward.Scale(-1)
	}
	// write centres s just clear of a distance from the axis, and returns the distance that it takes up.
	write := func(s string, size vg.Length, on vg.Point, distance vg.Length) vg.Length {
		style := lettering(size, ink, text.XCenter, text.YCenter)
		reach := (abs(outward.X)*style.Width(s) + abs(outward.Y)*size) / 2
		p.FillText(style, on.Add(outward.Scale(distance+reach)).Add(vg.Point{Y: 1}), s)
		return distance + 2*reach
	}
	others := c.labelled
	lines, taken := [][]vg.Point{ends}, vg.Length(0)
	for _, t := range ticks {
		on := ends[0].Add(run.Scale(vg.Length(t.at)))
		lines = append(lines, []vg.Point{on, on.Add(outward.Scale(tickLength))})
		// Two axes meet at a corner, and only one has room for a label there.
		if !slices.ContainsFunc(others, func(other vg.Point) bool { return length(other.Sub(on)) < 12 }) {
			taken = max(taken, write(t.label, 11, on, tickLength+2))
			c.labelled = append(c.labelled, on)
		}
	}
	write(fit(name, keyText, 90), 13, middle, taken+gap)
	p.stroke(draw.LineStyle{Color: grey, Width: 1}, lines...)
}

// clip returns the shares of the way from a to b between which their line is in the box,
// among those from first to last (Liang and Barsky). If there are none, first > last.
func clip(a, b spot, first, last float64) (float64, float64) {
	for k := range a {
		step := b[k] - a[k]
		if step == 0 && a[k] >= -slack && a[k] <= 1+slack {
			continue
		}
		enters, leaves := (-slack/2-a[k])/step, (1+slack/2-a[k])/step
		if step == 0 || math.IsNaN(enters) {
			return 1, 0
		}
		first, last = max(first, min(enters, leaves)), min(last, max(enters, leaves))
	}
	return first, last
}

func length(v vg.Point) vg.Length { return vg.Length(math.Hypot(float64(v.X), float64(v.Y))) }

func abs(x vg.Length) vg.Length { return max(x, -x) }

// across returns the unit vector a quarter turn to the left of v.
func across(v vg.Point) vg.Point { return vg.Point{X: -v.Y, Y: v.X}.Scale(1 / length(v)) }

// towards returns the unit vector at an angle.
func towards(angle float64) vg.Point {
	return vg.Point{X: vg.Length(math.Cos(angle)), Y: vg.Length(math.Sin(angle))}
}
