package figure

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pdfCanvas is a vg.Canvas. Every figure in a notebook carries a PDF for LaTeX, and
// gonum's own canvas would take many times the SVG's size and time.
type pdfCanvas struct {
	content []byte
	images  []string // each is an object
	alphas  []uint8
	// outlined has all text drawn as shapes. Otherwise what it can is left to the reader's
	// Helvetica, whose letters are as wide as those of Liberation Sans.
	outlined bool
}

// write adds an operator after its operands.
func (c *pdfCanvas) write(operator string, decimals int, operands ...vg.Length) {
	scale := math.Pow10(decimals)
	for _, x := range operands {
		c.content = strconv.AppendFloat(c.content, math.Round(float64(x)*scale)/scale, 'f', -1, 64)
		c.content = append(c.content, ' ')
	}
	c.content = append(append(c.content, operator...), '\n')
}

func (c *pdfCanvas) SetLineWidth(w vg.Length) { c.write("w", 2, w) }
func (c *pdfCanvas) Translate(by vg.Point)    { c.write("cm", 2, 1, 0, 0, 1, by.X, by.Y) }
func (c *pdfCanvas) Scale(x, y float64)       { c.write("cm", 4, vg.Length(x), 0, 0, vg.Length(y), 0, 0) }
func (c *pdfCanvas) Push()                    { c.write("q", 0) }
func (c *pdfCanvas) Pop()                     { c.write("Q", 0) }
func (c *pdfCanvas) Stroke(path vg.Path)      { c.trace(path, 1, "S") }
func (c *pdfCanvas) Fill(path vg.Path)        { c.trace(path, 1, "f") }

func (c *pdfCanvas) Rotate(angle float64) {
	sin, cos := vg.Length(math.Sin(angle)), vg.Length(math.Cos(angle))
	c.write("cm", 4, cos, sin, -sin, cos, 0, 0)
}

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	c.write("[", 0)
	c.write("]", 1, pattern...)
	c.write("d", 1, offset)
}

func (c *pdfCanvas) SetColor(colour color.Color) {
	if colour == nil {
		colour = color.Black
	}
	to := color.NRGBAModel.Convert(colour).(color.NRGBA)
	red, green, blue := vg.Length(to.R)/255, vg.Length(to.G)/255, vg.Length(to.B)/255
	c.write("rg", 2, red, green, blue)
	c.write("RG", 2, red, green, blue)
	c.write("/A"+strconv.Itoa(int(to.A))+" gs", 0)
	if !slices.Contains(c.alphas, to.A) {
		c.alphas = append(c.alphas, to.A)
	}
}

// discs fills a path of discs as the SVG does: each is a line of no length, with round ends.
func (c *pdfCanvas) discs(path vg.Path) {
	c.write("q 1 J [] 0 d", 0)
	c.SetLineWidth(2 * path[1].Radius)
	for i := 1; i < len(path); i += 2 {
		c.write("m", 1, path[i].Pos.X, path[i].Pos.Y)
		c.write("l", 1, path[i].Pos.X, path[i].Pos.Y)
	}
	c.write("S Q", 0)
}

func (c *pdfCanvas) trace(path vg.Path, decimals int, operator string) {
	if operator == "f" && len(path) > 1 && path[1].Type == vg.ArcComp && path[1].Angle == 2*math.Pi {
		c.discs(path)
		return
	}
	for _, part := range path {
		to := part.Pos
		switch part.Type {
		case vg.MoveComp:
			c.write("m", decimals, to.X, to.Y)
		case vg.LineComp:
			c.write("l", decimals, to.X, to.Y)
		case vg.CurveComp:
			first, last := part.Control[0], part.Control[len(part.Control)-1]
			c.write("c", decimals, first.X, first.Y, last.X, last.Y, to.X, to.Y)
		case vg.ArcComp:
			const sides = 24
			for k := range sides + 1 {
				on := to.Add(towards(part.Start + part.Angle*float64(k)/sides).Scale(part.Radius))
				c.write("l", decimals, on.X, on.Y)
			}
		case vg.CloseComp:
			c.write("h", 0)
		}
	}
	if len(path) > 0 {
		c.write(operator, 0)
	}
}

// inHelvetica reports whether a character has its own number in the encoding WinAnsi.
func inHelvetica(r rune) bool { return r >= ' ' && r <= '~' || r > 0xa0 && r <= 0xff }

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, s string) {
	byName := !c.outlined && face.Font.Variant == sans.Variant
	var run []byte // of characters in Helvetica
	var start glyph
	flush := func() {
		if len(run) > 0 {
			c.write("BT /F", 0)
			c.write("Tf", 1, start.size)
			c.write(fmt.Sprintf("Td <%x> Tj ET", run), 1, start.origin.X, start.origin.Y)
		}
		run = nil
	}
	for g := range glyphs(face, at, s) {
		if g.character == '−' && byName {
			g.character = 0x96 // the en dash, which is as wide
		} else if !byName || !inHelvetica(g.character) {
			flush()
			c.trace(g.outline(), 2, "f")
			continue
		}
		if len(run) == 0 || g.size != start.size || g.origin.Y != start.origin.Y {
			flush()
			start = g
		}
		run = append(run, byte(g.character))
	}
	flush()
}

func (c *pdfCanvas) DrawImage(box vg.Rectangle, img image.Image) {
	c.write("q", 0)
	c.SetColor(color.Black) // for its opacity
	c.write(fmt.Sprintf("cm /I%d Do Q", len(c.images)), 2, box.Size().X, 0, 0, box.Size().Y, box.Min.X, box.Min.Y)
	c.images = append(c.images, imageObject(pack(img)))
}

func streamObject(entries string, data []byte) string {
	return fmt.Sprintf("<<%s/Length %d>>stream\n%s\nendstream", entries, len(data), data)
}

// imageObject holds the compressed pixels as they are, since PDF reads those of both JPEG and PNG.
func imageObject(p *packedImage) string {
	size := p.Bounds().Size()
	entries := fmt.Sprintf("/Subtype/Image/Width %d/Height %d", size.X, size.Y)
	space, channels := "/DeviceRGB", 3
	if p.ColorModel() == color.GrayModel {
		space, channels = "/DeviceGray", 1
	}
	if p.format == "jpeg" {
		return streamObject(entries+"/ColorSpace"+space+"/BitsPerComponent 8/Filter/DCTDecode", p.file)
	}
	chunks := pngChunks(p.file)
	const hasAlpha = 4 // a bit of the colour type
	bits, colourType := chunks["IHDR"][8], chunks["IHDR"][9]
	if palette, ok := p.ColorModel().(color.Palette); ok {
		space, channels = indexedSpace(palette), 1
	} else if colourType&hasAlpha != 0 || bits != 8 {
		return imageObject(pack(&packedImage{Image: onWhite(p.Image)}))
	}
	const rest = "/ColorSpace%s/BitsPerComponent %d/Filter/FlateDecode" +
		"/DecodeParms<</Predictor 15/Colors %d/BitsPerComponent %[2]d/Columns %[4]d>>"
	return streamObject(entries+fmt.Sprintf(rest, space, bits, channels, size.X), chunks["IDAT"])
}

// pngChunks returns the data of a PNG file's chunks, with those of one name joined.
func pngChunks(file []byte) map[string][]byte {
	const signature, head, checksum = 8, 8, 4
	chunks := map[string][]byte{}
	for rest := file[signature:]; len(rest) > 0; {
		end, name := head+int(binary.BigEndian.Uint32(rest)), string(rest[4:head])
		chunks[name] = append(chunks[name], rest[head:end]...)
		rest = rest[end+checksum:]
	}
	return chunks
}

// indexedSpace gives a palette's colours as they look on white, and masks a transparent one.
func indexedSpace(palette color.Palette) string {
	var table []byte
	mask := ""
	for i, colour := range palette {
		c := color.RGBAModel.Convert(colour).(color.RGBA)
		behind := 255 - c.A
		table = append(table, c.R+behind, c.G+behind, c.B+behind)
		if c.A == 0 {
			mask = fmt.Sprintf("/Mask[%d %[1]d]", i)
		}
	}
	return fmt.Sprintf("[/Indexed/DeviceRGB %d<%x>]%s", len(palette)-1, table, mask)
}

func onWhite(img image.Image) image.Image {
	opaque := image.NewRGBA(img.Bounds())
	draw.Draw(opaque, opaque.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(opaque, opaque.Rect, img, opaque.Rect.Min, draw.Over)
	return opaque
}

// A new compressor would cost more than a figure's text does.
var compressors = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}

func compressed(data []byte) []byte {
	var packed bytes.Buffer
	z := compressors.Get().(*zlib.Writer)
	defer compressors.Put(z)
	z.Reset(&packed)
	_, _ = z.Write(data) // writes to memory do not fail
	_ = z.Close()
	return packed.Bytes()
}

// PDF returns the drawing on white, at the size that it has on a screen.
func (d *Drawing) PDF() []byte { return d.pdf(&pdfCanvas{}, 0.75) }

func (d *Drawing) pdf(c *pdfCanvas, pointsPerPixel float64) []byte {
	c.Scale(pointsPerPixel, pointsPerPixel)
	c.write("1 j", 0)
	d.replay(c)

	const firstImage = 5 // its number as an object
	var alphas, images strings.Builder
	for _, alpha := range c.alphas {
		fmt.Fprintf(&alphas, "/A%d<</CA %.2f/ca %.2[2]f>>", alpha, float64(alpha)/255)
	}
	for i := range c.images {
		fmt.Fprintf(&images, "/I%d %d 0 R", i, firstImage+i)
	}
	fonts := "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
	if c.outlined {
		fonts = ""
	}
	const page = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 %.2f %.2f]/Contents 4 0 R" +
		"/Resources<<%s/ExtGState<<%s>>/XObject<<%s>>>>>>"
	width, height := float64(d.width)*pointsPerPixel, float64(d.height)*pointsPerPixel
	objects := append([]string{
		"<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Kids[3 0 R]/Count 1>>",
		fmt.Sprintf(page, width, height, fonts, &alphas, &images),
		streamObject("/Filter/FlateDecode", compressed(c.content)),
	}, c.images...)

	file := bytes.NewBufferString("%PDF-1.4\n")
	index := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(file, "%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", index, len(objects)+1, file.Len())
	return file.Bytes()
}
