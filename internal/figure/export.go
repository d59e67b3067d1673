package figure

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"strings"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// Encode returns the drawing on white, as a file with the extension .svg, .png or .pdf.
func (d *Drawing) Encode(extension string) ([]byte, error) {
	switch strings.ToLower(extension) {
	case ".svg":
		return d.svg(false), nil
	case ".pdf":
		return d.pdf(&pdfCanvas{outlined: true}, 1), nil
	case ".png":
		canvas := vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(d.width, d.height), vgimg.UseDPI(pngZoom*72))}
		d.replay(pngCanvas{canvas})
		var file bytes.Buffer
		_, err := canvas.WriteTo(&file)
		return file.Bytes(), err
	}
	return nil, fmt.Errorf("a figure is saved as .svg, .png or .pdf, not %q", extension)
}

const pngZoom = 3

// pngCanvas mends what gonum's canvas would lose: sharp cells, and the characters that the font lacks.
type pngCanvas struct{ vg.Canvas }

func (c pngCanvas) DrawImage(box vg.Rectangle, img image.Image) {
	size, pixels := box.Size().Scale(pngZoom), img.(*packedImage).Image
	sharp := image.NewNRGBA(image.Rect(0, 0, int(math.Ceil(float64(size.X))), int(math.Ceil(float64(size.Y)))))
	xdraw.NearestNeighbor.Scale(sharp, sharp.Rect, pixels, pixels.Bounds(), xdraw.Src, nil)
	c.Canvas.DrawImage(box, sharp)
}

func (c pngCanvas) FillString(face font.Face, at vg.Point, s string) {
	var path vg.Path
	for g := range glyphs(face, at, s) {
		path = append(path, g.outline()...)
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
