package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"slices"
	"sync"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// Drawing is a finished picture: the strokes that it takes, in order. However
// many points a figure has, its Drawing is small, and quick to write in each format.
type Drawing struct {
	width, height vg.Length
	strokes       []func(vg.Canvas)
	// markup, if there is any, stands for the strokes in an SVG.
	markup string
}

// Record returns what paint draws.
func Record(width, height vg.Length, paint func(vg.Canvas)) *Drawing {
	d := &Drawing{width: width, height: height}
	paint(recorder{d})
	return d
}

// Width is in pixels.
func (d *Drawing) Width() float64 { return float64(d.width) }

// Bitmap returns a drawing of an image, at a pixel for each of its own.
func Bitmap(img image.Image) *Drawing {
	size := vg.Point{X: vg.Length(img.Bounds().Dx()), Y: vg.Length(img.Bounds().Dy())}
	return Record(size.X, size.Y, func(c vg.Canvas) { c.DrawImage(vg.Rectangle{Max: size}, img) })
}

func (d *Drawing) replay(c vg.Canvas) {
	if svg, ok := c.(*svgCanvas); ok && d.markup != "" {
		svg.embed(d)
		return
	}
	for _, stroke := range d.strokes {
		stroke(c)
	}
}

// place adds part to the drawing, with its top left corner so far from the drawing's.
func (d *Drawing) place(part *Drawing, left, top vg.Length) {
	d.strokes = append(d.strokes, func(c vg.Canvas) {
		c.Push()
		defer c.Pop()
		c.Translate(vg.Point{X: left, Y: d.height - top - part.height})
		part.replay(c)
	})
	d.width, d.height = max(d.width, left+part.width), max(d.height, top+part.height)
}

// recorder is a vg.Canvas that adds to a Drawing.
type recorder struct{ to *Drawing }

func (r recorder) add(stroke func(vg.Canvas)) { r.to.strokes = append(r.to.strokes, stroke) }

func (r recorder) SetLineWidth(w vg.Length) { r.add(func(c vg.Canvas) { c.SetLineWidth(w) }) }
func (r recorder) SetColor(to color.Color)  { r.add(func(c vg.Canvas) { c.SetColor(to) }) }
func (r recorder) Rotate(angle float64)     { r.add(func(c vg.Canvas) { c.Rotate(angle) }) }
func (r recorder) Translate(by vg.Point)    { r.add(func(c vg.Canvas) { c.Translate(by) }) }
func (r recorder) Scale(x, y float64)       { r.add(func(c vg.Canvas) { c.Scale(x, y) }) }
func (r recorder) Push()                    { r.add(vg.Canvas.Push) }
func (r recorder) Pop()                     { r.add(vg.Canvas.Pop) }

func (r recorder) SetLineDash(pattern []vg.Length, offset vg.Length) {
	r.add(func(c vg.Canvas) { c.SetLineDash(pattern, offset) })
}

func (r recorder) Stroke(path vg.Path) {
	if path = slices.Clone(path); len(path) > 0 {
		r.add(func(c vg.Canvas) { c.Stroke(path) })
	}
}

func (r recorder) Fill(path vg.Path) {
	if path = slices.Clone(path); len(path) > 0 {
		r.add(func(c vg.Canvas) { c.Fill(path) })
	}
}

func (r recorder) FillString(face font.Face, at vg.Point, s string) {
	r.add(func(c vg.Canvas) { c.FillString(face, at, s) })
}

// DrawImage does not read the pixels yet, so the caller may go on painting them.
func (r recorder) DrawImage(box vg.Rectangle, img image.Image) {
	packed := &packedImage{Image: img}
	r.add(func(c vg.Canvas) { c.DrawImage(box, packed) })
}

// packedImage is compressed once, for all the formats that hold it.
type packedImage struct {
	image.Image
	once   sync.Once
	format string // png or jpeg
	file   []byte
}

// pack takes an image that a recorder has passed on.
func pack(img image.Image) *packedImage {
	const largestPhoto = 60_000 // bytes as PNG
	p := img.(*packedImage)
	p.once.Do(func() {
		var file bytes.Buffer
		p.format = "png"
		_ = png.Encode(&file, p.Image) // writes to memory do not fail
		if model := p.ColorModel(); (model == color.RGBAModel || model == color.GrayModel) && file.Len() > largestPhoto {
			file.Reset()
			p.format = "jpeg"
			_ = jpeg.Encode(&file, p.Image, &jpeg.Options{Quality: 90})
		}
		p.file = file.Bytes()
	})
	return p
}
