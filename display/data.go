// Package display shows values in a notebook: arrays, spectra, plots, progress
// bars, animations and sliders.
//
// A cell's last value is shown by [Auto], so most pictures take no call:
//
//	linalg.Eigvalsh(A)
//	display.Spectrum("A", linalg.Eigvalsh(A), "B", linalg.Eigvalsh(B)).Title("Two spectra")
//
// [Show] displays values from the middle of a cell. Where a function takes a
// list of data, each is an array or a slice of numbers, and a string names the
// one that follows it. Misuse panics with a *linalg.Error.
//
// Every output has plain text, which is what a program with no notebook prints.
// None needs a script, and text that you pass is never read as markup, except by
// the functions that are named for a format.
//
// In the source, start reading at auto.go, and at plot.go for figures.
package display

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"strings"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/internal/typeset"
)

// MIMEMap holds one value for each MIME type.
type MIMEMap = map[string]any

// Data is one output, in any number of formats. Since it is an alias, a library
// can make one without importing this package.
type Data = struct {
	Data      MIMEMap
	Metadata  MIMEMap
	Transient MIMEMap
}

// The MIME types that notebooks show.
const (
	MIMETypeHTML       = "text/html"
	MIMETypeJavaScript = "application/javascript"
	MIMETypeJPEG       = "image/jpeg"
	MIMETypeJSON       = "application/json"
	MIMETypeLatex      = "text/latex"
	MIMETypeMarkdown   = "text/markdown"
	MIMETypePNG        = "image/png"
	MIMETypePDF        = "application/pdf"
	MIMETypeSVG        = "image/svg+xml"
	MIMETypeText       = "text/plain"
)

// Display adds d to the cell's output.
func Display(d Data) error { return frontend.Current().Display(d) }

// Show adds values to the cell's output, as if they were its last ones.
func Show(values ...any) {
	if len(values) == 1 {
		check("Show", Display(Auto(values[0])))
	} else if len(values) > 1 {
		check("Show", Display(Group(values...)))
	}
}

// Clear empties the cell's output.
func Clear() { frontend.Current().Clear(false) }

// MIME returns a bundle of the given maps.
func MIME(data, metadata MIMEMap) Data { return Data{Data: data, Metadata: metadata} }

// MakeData returns a bundle that holds v as the given type, and as plain text.
func MakeData(mime string, v any) Data {
	if b, ok := v.([]byte); ok && !textual(mime) {
		return MakeData3(mime, fmt.Sprintf("%s, %d bytes", mime, len(b)), v)
	} else if ok {
		v = string(b)
	}
	return MakeData3(mime, plain(v, false), v)
}

// MakeData3 is [MakeData] with the plain text given.
func MakeData3(mime, text string, v any) Data {
	d := onlyText(text)
	if b, ok := v.([]byte); ok && textual(mime) {
		v = string(b) // bytes would travel as base64
	}
	d.Data[mime] = v
	return d
}

func textual(mime string) bool {
	return strings.HasPrefix(mime, "text/") || mime == MIMETypeSVG || mime == MIMETypeJavaScript
}

func onlyText(text string) Data { return Data{Data: MIMEMap{MIMETypeText: text}} }

// HTML shows markup.
func HTML(html string) Data { return MakeData(MIMETypeHTML, html) }

// Markdown shows Markdown, which may hold mathematics between dollar signs.
func Markdown(markdown string) Data { return MakeData(MIMETypeMarkdown, markdown) }

// Latex shows a formula in the size of running text.
func Latex(latex string) Data { return formula("$", latex) }

// Math shows a formula on a line of its own.
func Math(latex string) Data { return formula("$$", latex) }

func formula(delimiter, latex string) Data {
	return MakeData3(MIMETypeLatex, latex, delimiter+typeset.Undelimited(latex)+delimiter)
}

// SVG shows a drawing.
func SVG(svg string) Data { return MakeData(MIMETypeSVG, svg) }

// JavaScript runs a script in a trusted notebook.
func JavaScript(script string) Data { return MakeData(MIMETypeJavaScript, script) }

// JSON shows a tree that can be folded.
func JSON(json map[string]any) Data { return MakeData(MIMETypeJSON, json) }

// PNG shows the contents of a PNG file.
func PNG(png []byte) Data { return MakeData(MIMETypePNG, png) }

// JPEG shows the contents of a JPEG file.
func JPEG(jpeg []byte) Data { return MakeData(MIMETypeJPEG, jpeg) }

// PDF shows the contents of a PDF file.
func PDF(pdf []byte) Data { return MakeData(MIMETypePDF, pdf) }

// Image shows a Go image. [Picture] shows a matrix as one.
func Image(img image.Image) Data {
	if img == nil {
		return problem(errors.New("the image is nil"))
	}
	var b bytes.Buffer
	if err := png.Encode(&b, img); err != nil {
		return problem(err)
	}
	size := img.Bounds().Size()
	d := MakeData3(MIMETypePNG, fmt.Sprintf("image of %d×%d pixels", size.X, size.Y), b.Bytes())
	d.Metadata = MIMEMap{MIMETypePNG: MIMEMap{"width": size.X, "height": size.Y}}
	return d
}

// File shows a file's contents as the given type, or says why it cannot.
func File(mime, path string) Data {
	b, err := os.ReadFile(path)
	if err != nil {
		return problem(err)
	}
	return Any(mime, b)
}

// Any shows v as the given type. v is a string, bytes, an io.Reader, or what
// JSON can encode. If it renders itself, or mime is empty, Any is [Auto].
func Any(mime string, v any) Data {
	if d, ok := rendered(v); ok {
		return d
	}
	if mime == "" {
		return Auto(v)
	}
	if r, ok := v.(io.Reader); ok {
		b, err := io.ReadAll(r)
		if err != nil {
			return problem(err)
		}
		v = b
	}
	if b, ok := v.([]byte); ok && mime == MIMETypeJSON {
		return decodedJSON(b)
	}
	return MakeData(mime, v)
}

// problem shows an error from a function that has no other way to return it.
func problem(err error) Data { return verdict(typeset.Alert, "error: "+err.Error()) }

func verdict(colour, text string) Data { return sheet.Verdict(colour, text).Bundle(text) }
