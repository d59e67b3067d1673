package display

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/linalg"
)

// gonumPlot stands for *plot.Plot, whose package would add to a browser's download.
type gonumPlot interface {
	WriterTo(width, height vg.Length, format string) (io.WriterTo, error)
	Draw(draw.Canvas)
}

const (
	plotWidth, plotHeight = 5 * vg.Inch, 3.5 * vg.Inch
	pixelsPerPoint        = 4.0 / 3
	// A drawing of more bytes than this slows the page, and is sent as pixels.
	mostPlotBytes = 1 << 20
	// A matrix that has to be copied is drawn up to this many entries.
	mostCopiedEntries = 25e6
)

// gonumData returns the display of a gonum plot or matrix.
func gonumData(v any) (d Data, ok bool) {
	defer func() {
		// gonum panics at such faults as a zero on a logarithmic axis.
		if fault := recover(); fault != nil {
			d, ok = problem(fmt.Errorf("%T cannot be drawn: %v", v, fault)), true
		}
	}()
	switch x := gonumCopy(v).(type) {
	case error, fmt.Stringer, fmt.Formatter: // it has chosen its own text
	case gonumPlot:
		return plotData(x), true
	case mat.Matrix:
		return matrixData(x), true
	case mat.CMatrix:
		return matrixData(x), true
	}
	return Data{}, false
}

// gonumCopy returns a pointer to a shallow copy of one of gonum's structs, and any
// other value as it is. Their methods need a pointer, and drawing a plot would fix
// the ranges of its axes.
func gonumCopy(v any) any {
	value := reflect.Indirect(reflect.ValueOf(v))
	if value.Kind() != reflect.Struct || !strings.HasPrefix(value.Type().PkgPath(), "gonum.org/") {
		return v
	}
	switch v.(type) {
	case mat.Transpose, mat.TransposeVec, mat.CTranspose: // which AsArray knows as values
		return v
	}
	pointer := reflect.New(value.Type())
	pointer.Elem().Set(value)
	return pointer.Interface()
}

func matrixData(m interface{ Dims() (rows, cols int) }) Data {
	rows, cols := m.Dims()
	if float64(rows)*float64(cols) > mostCopiedEntries && !isDense(m) {
		return onlyText(fmt.Sprintf("%d×%d %T, which is too large to draw", rows, cols, m))
	}
	return arrayData(linalg.AsArray(m, host()))
}

// isDense reports whether an array can share the memory of a gonum matrix.
func isDense(m any) bool {
	switch m := m.(type) {
	case *mat.Dense, *mat.VecDense, *mat.CDense:
		return true
	case mat.Transpose:
		return isDense(m.Matrix)
	}
	return false
}

func plotData(p gonumPlot) Data {
	svg, err := encodePlot(p, "svg")
	if err != nil {
		return problem(err)
	}
	text := "plot"
	if title := plotTitle(p); title != "" {
		text += ": " + title
	}
	if len(svg) <= mostPlotBytes {
		paint := func(c vg.Canvas) {
			c.Scale(pixelsPerPoint, pixelsPerPoint)
			p.Draw(draw.NewCanvas(c, plotWidth, plotHeight))
		}
		drawing := figure.Record(plotWidth*pixelsPerPoint, plotHeight*pixelsPerPoint, paint)
		return sheet.Foreign(svg, drawing, text).Bundle(text, MIMETypeSVG, string(svg))
	}
	pixels, err := encodePlot(p, "png")
	if err != nil {
		return problem(err)
	}
	return MakeData3(MIMETypePNG, text, pixels)
}

func encodePlot(p gonumPlot, format string) ([]byte, error) {
	canvas, err := p.WriterTo(plotWidth, plotHeight, format)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	_, err = canvas.WriteTo(&file)
	return file.Bytes(), err
}

// plotTitle returns p.Title.Text, if there is such a field.
func plotTitle(p gonumPlot) string {
	value := reflect.Indirect(reflect.ValueOf(p))
	for _, field := range []string{"Title", "Text"} {
		if value.Kind() != reflect.Struct {
			return ""
		}
		value = value.FieldByName(field)
	}
	if value.Kind() != reflect.String {
		return ""
	}
	return value.String()
}
