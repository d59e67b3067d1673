package figure

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// svgCanvas is a vg.Canvas. Unlike gonum's own it writes short elements, whose
// colours a style sheet can swap on a dark page.
type svgCanvas struct {
	svgState
	saved    []svgState
	height   float64
	elements []string
}

type svgState struct {
	colour      color.NRGBA
	width       vg.Length
	dashes      []vg.Length
	turn, shift complex128 // a point z lands on turn*z + shift
}

func (c *svgCanvas) SetLineWidth(w vg.Length)               { c.width = w }
func (c *svgCanvas) SetLineDash(d []vg.Length, _ vg.Length) { c.dashes = d }
func (c *svgCanvas) Rotate(angle float64)                   { c.turn *= cmplx.Rect(1, angle) }
func (c *svgCanvas) Push()                                  { c.saved = append(c.saved, c.svgState) }
func (c *svgCanvas) Scale(float64, float64)                 { panic("figure: nothing is drawn scaled") }

func (c *svgCanvas) Translate(pt vg.Point) {
	c.shift += c.turn * complex(float64(pt.X), float64(pt.Y))
}

func (c *svgCanvas) Pop() {
	c.svgState, c.saved = c.saved[len(c.saved)-1], c.saved[:len(c.saved)-1]
}

func (c *svgCanvas) SetColor(colour color.Color) {
	c.colour = color.NRGBAModel.Convert(colour).(color.NRGBA)
}

func short(v float64) string { return strconv.FormatFloat(math.Round(v*10)/10+0, 'f', -1, 64) }

func hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func (c *svgCanvas) place(pt vg.Point) (x, y string) {
	z := c.turn*complex(float64(pt.X), float64(pt.Y)) + c.shift
	return short(real(z)), short(c.height - imag(z))
}

func (c *svgCanvas) add(format string, args ...any) {
	c.elements = append(c.elements, fmt.Sprintf(format, args...))
}

func (c *svgCanvas) paint(attribute string) string {
	s := fmt.Sprintf(`%s="%s"`, attribute, hex(c.colour))
	if c.colour.A < 255 {
		s += fmt.Sprintf(` opacity="%.2f"`, float64(c.colour.A)/255)
	}
	return s
}

// trace returns the data of a path of lines or of discs. A disc is written as a
// line of no length, which a round cap of its diameter turns into one.
func (c *svgCanvas) trace(path vg.Path) (data string, diameter vg.Length) {
	var b strings.Builder
	for i, part := range path {
		x, y := c.place(part.Pos)
		switch part.Type {
		case vg.MoveComp:
			if i+1 < len(path) && path[i+1].Type != vg.ArcComp {
				b.WriteString("M" + x + " " + y)
			}
		case vg.LineComp:
			b.WriteString(" " + x + " " + y)
		case vg.ArcComp:
			b.WriteString("M" + x + " " + y + "h0")
			diameter = 2 * part.Radius
		case vg.CloseComp:
			b.WriteByte('z')
		}
	}
	return b.String(), diameter
}

func (c *svgCanvas) Stroke(path vg.Path) {
	data, _ := c.trace(path)
	if data == "" || c.width <= 0 {
		return
	}
	style := c.paint("stroke")
	if c.width != 1 {
		style += fmt.Sprintf(` stroke-width="%g"`, c.width)
	}
	if len(c.dashes) > 0 {
		style += fmt.Sprintf(` stroke-dasharray="%s"`, strings.Trim(fmt.Sprint(c.dashes), "[]"))
	}
	c.add(`<path %s d="%s"/>`, style, data)
}

func (c *svgCanvas) Fill(path vg.Path) {
	if data, diameter := c.trace(path); diameter > 0 {
		c.add(`<path %s stroke-width="%.1f" stroke-linecap="round" d="%s"/>`, c.paint("stroke"), diameter, data)
	} else if data != "" {
		c.add(`<path %s d="%s"/>`, c.paint("fill"), data)
	}
}

func (c *svgCanvas) FillString(face font.Face, pt vg.Point, s string) {
	x, y := c.place(pt)
	style := c.paint("fill")
	if face.Font.Size != 12 {
		style += fmt.Sprintf(` font-size="%g"`, face.Font.Size)
	}
	if c.turn != 1 {
		style += fmt.Sprintf(` transform="rotate(%s %s %s)"`, short(-cmplx.Phase(c.turn)*180/math.Pi), x, y)
	}
	// A viewer that lacks the font takes another, whose words would overlap or be cut off.
	if utf8.RuneCountInString(s) > 4 && hasAll(face, s) {
		style += fmt.Sprintf(` textLength="%.1f" lengthAdjust="spacingAndGlyphs"`, face.Width(s))
	}
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(s)) // writes to memory do not fail
	c.add(`<text x="%s" y="%s" %s>%s</text>`, x, y, style, &escaped)
}

func (c *svgCanvas) DrawImage(box vg.Rectangle, img image.Image) {
	packed := pack(img)
	x, y := c.place(vg.Point{X: box.Min.X, Y: box.Max.Y})
	style := ` style="image-rendering:pixelated"`
	if vg.Length(img.Bounds().Dx()) > box.Size().X+3 { // shrinking by pixels would drop some
		style = ""
	}
	c.add(`<image x="%s" y="%s" width="%.1f" height="%.1f" `+
		`preserveAspectRatio="none"%s href="data:image/%s;base64,%s"/>`,
		x, y, box.Size().X, box.Size().Y, style, packed.format, base64.StdEncoding.EncodeToString(packed.file))
}

// embed adds a drawing that has markup of its own.
func (c *svgCanvas) embed(d *Drawing) {
	x, y := c.place(vg.Point{Y: d.height})
	c.add(`<g transform="translate(%s %s)">%s</g>`, x, y, d.markup)
}

func (d *Drawing) elements() []string {
	c := &svgCanvas{svgState: svgState{turn: 1}, height: float64(d.height)}
	d.replay(c)
	return c.elements
}

// WithSVG returns a drawing that an SVG shows by a file of the same picture.
func (d *Drawing) WithSVG(file []byte) *Drawing {
	const element = `<image width="%.1f" height="%.1f" href="data:image/svg+xml;base64,%s"/>`
	same := *d
	same.markup = fmt.Sprintf(element, d.width, d.height, base64.StdEncoding.EncodeToString(file))
	return &same
}

// SVG returns the drawing in colours that follow the page's.
func (d *Drawing) SVG() []byte { return d.svg(true) }

// svg writes a picture that has its own background, so it is legible
// even where a viewer's idea of the colour scheme is not the page's.
func (d *Drawing) svg(themed bool) []byte {
	body := strings.Join(d.elements(), "")
	var b bytes.Buffer
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]g" height="%[2]g" viewBox="0 0 %[1]g %[2]g" `+
		`fill="none" stroke-linejoin="round" font-size="12" `+
		`font-family="Liberation Sans,Arial,Helvetica,sans-serif">`, d.width, d.height)
	if themed {
		b.WriteString("<style>@media(prefers-color-scheme:dark){")
		for _, pair := range dark {
			for _, property := range []string{"fill", "stroke"} {
				if selector := fmt.Sprintf(`%s="%s"`, property, hex(pair[0])); strings.Contains(body, selector) {
					fmt.Fprintf(&b, "[%s]{%s:%s}", selector, property, hex(pair[1]))
				}
			}
		}
		b.WriteString("}</style>")
	}
	b.WriteString(body + "</svg>")
	return b.Bytes()
}

// Film returns a drawing that, as an SVG, shows the figures in turn for ever, each for
// the given seconds and on common axes. It has no script. A viewer that does not animate
// shows the first, and the other formats hold the last.
func Film(figures []*Figure, seconds float64) *Drawing {
	drawings := drawTogether(figures)
	frames := make([][]string, len(figures))
	common := math.MaxInt
	for i, d := range drawings {
		frames[i] = d.elements()
		same := 0
		for same < min(common, len(frames[i])) && frames[i][same] == frames[0][same] {
			same++
		}
		common = same
	}
	elements, n := slices.Clone(frames[0][:common]), float64(len(frames))
	for i, own := range frames {
		start := "hidden"
		if i == 0 {
			start = "visible"
		}
		const group = `<g visibility="%s"><animate attributeName="visibility" calcMode="discrete" ` +
			`values="hidden;visible;hidden" keyTimes="0;%.5f;%.5f" dur="%.3fs" repeatCount="indefinite"/>%s</g>`
		shown, hidden := float64(i)/n, float64(i+1)/n
		drawing := strings.Join(own[common:], "")
		elements = append(elements, fmt.Sprintf(group, start, shown, hidden, n*seconds, drawing))
	}
	film := drawings[len(drawings)-1]
	film.markup = strings.Join(elements, "")
	return film
}
