package figure

import (
	"math"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Link is an arrow between two points of a Network.
type Link struct {
	From, To int
	Text     string
}

const loopRadius = 13

// nodeRadius is that of a ring that holds the longest name, or of a dot if there are no names.
func (m *Mark) nodeRadius() vg.Length {
	const dot, least, most = 4, 14, 40
	if m.Text == nil {
		return dot
	}
	radius := vg.Length(least)
	for _, name := range m.Text {
		radius = max(radius, keyText.Width(fit(name, keyText, 2*most))/2+5)
	}
	return min(radius, most)
}

// inset is the room that the marks need round the outermost of their points.
func (f *Figure) inset() (room vg.Length) {
	for i := range f.Marks {
		if m := &f.Marks[i]; m.Kind == Network {
			room = max(room, m.nodeRadius()+2*loopRadius)
		}
	}
	return room
}

func (p pen) network(m *Mark) {
	radius := m.nodeRadius()
	nodes, drawn := make([]vg.Point, len(m.Y)), make([]bool, len(m.Y))
	for i := range nodes {
		nodes[i], drawn[i] = p.at(m.X[i], m.Y[i])
		drawn[i] = drawn[i] && p.inside(nodes[i])
	}
	linked := map[[2]int]bool{}
	for _, l := range m.Links {
		linked[[2]int{l.From, l.To}] = true
	}
	var curves [][]vg.Point
	var heads vg.Path
	for _, l := range m.Links {
		if !drawn[l.From] || !drawn[l.To] {
			continue
		}
		from, to := nodes[l.From], nodes[l.To]
		curve, label := bow(from, to, radius, linked[[2]int{l.To, l.From}])
		if length(to.Sub(from)) < 1 {
			curve, label = loop(from, from.Sub(p.Center()), radius)
		}
		curves = append(curves, curve)
		polyline(&heads, arrowhead(curve[max(0, len(curve)-4)], curve[len(curve)-1]))
		defer p.tag(l.Text, label)
	}
	style := draw.LineStyle{Color: grey, Width: 1.3}
	if m.Faint {
		style.Color, style.Width = translucent(grey, 110), 0.8
	}
	p.stroke(style, curves...)
	p.Fill(heads)
	for i, centre := range nodes {
		if !drawn[i] {
			continue
		}
		p.markers(&Mark{Colour: m.colour()}, nodes[i:i+1], radius)
		if m.Text != nil {
			p.markers(&Mark{Colour: paper}, nodes[i:i+1], radius-2)
			name := fit(m.Text[i], keyText, 2*radius-6)
			p.FillText(lettering(13, ink, text.XCenter, text.YCenter), centre.Add(vg.Point{Y: 2}), name)
		}
	}
}

// bow returns an arrow between the rims of two nodes, bent if another comes back, and a place for its label.
func bow(from, to vg.Point, radius vg.Length, bent bool) (curve []vg.Point, label vg.Point) {
	// The label is off the middle, where links often cross.
	const pieces, labelled = 16, 6
	pull := from.Add(to).Scale(0.5)
	if bent {
		pull = pull.Add(across(to.Sub(from)).Scale(max(26, length(to.Sub(from))/7)))
	}
	rim := func(centre vg.Point) vg.Point {
		return centre.Add(pull.Sub(centre).Scale(min(0.9, (radius+1)/length(pull.Sub(centre)))))
	}
	from, to = rim(from), rim(to)
	if !bent {
		return []vg.Point{from, to}, from.Add(to.Sub(from).Scale(vg.Length(labelled) / pieces))
	}
	for k := range pieces + 1 {
		t := vg.Length(k) / pieces
		// A quadratic Bézier curve
		curve = append(curve, from.Scale((1-t)*(1-t)).Add(pull.Scale(2*t*(1-t))).Add(to.Scale(t*t)))
	}
	return curve, curve[labelled+1]
}

// loop returns an arrow from a node to itself, on its outer side, and a place for its label.
func loop(node, outward vg.Point, radius vg.Length) (curve []vg.Point, label vg.Point) {
	const pieces = 24
	angle := math.Pi / 2
	if length(outward) > 1 {
		angle = math.Atan2(float64(outward.Y), float64(outward.X))
	}
	centre := node.Add(towards(angle).Scale(radius + loopRadius*0.6))
	for k := range pieces + 1 {
		pt := centre.Add(towards(angle + math.Pi - 2*math.Pi*float64(k)/pieces).Scale(loopRadius))
		if length(pt.Sub(node)) > radius-1 {
			curve = append(curve, pt)
		}
	}
	return curve, centre.Add(towards(angle).Scale(loopRadius + 14))
}
