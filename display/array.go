package display

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
)

const (
	mostTypeset   = 10  // rows, or real columns
	mostTabulated = 500 // rows or columns
	mostSlices    = 3   // of a batch
)

func shapeText(a *linalg.Array) string {
	var sides []string
	for _, n := range a.Shape() {
		sides = append(sides, strconv.Itoa(n))
	}
	return strings.Join(sides, "×")
}

// caption gives an array's shape, dtype and device.
func caption(a *linalg.Array) string {
	shape := shapeText(a)
	if a.NDim() == 1 {
		shape = "vector of " + shape + ","
	}
	note := (*tensor.Tensor)(a).EmulationNote()
	return strings.TrimSpace(fmt.Sprintf("%s %v on %v%s", shape, a.DType(), a.Device(), note))
}

func small(a *linalg.Array) bool {
	columns := mostTypeset
	if a.DType().IsComplex() {
		columns = 6
	}
	if a.NDim() == 1 {
		return a.Size() <= mostTypeset
	}
	return a.NDim() == 2 && a.Dim(0) <= mostTypeset && a.Dim(1) <= columns
}

func arrayData(a *linalg.Array) (d Data) {
	if err := linalg.Try(func() { d = present(a) }); err != nil {
		return problem(err)
	}
	return d
}

// present chooses how to show an array.
func present(a *linalg.Array) Data {
	if a.NDim() == 0 {
		return onlyText(a.String())
	}
	about := caption(a)
	if a.Size() == 0 {
		return onlyText("[] (empty: " + about + ")")
	}
	text := a.String() + "\n" + about
	var block sheet.Block
	switch {
	case isSpectrum(a):
		return spectrumData(a, text, about)
	case role(a) == tensor.FactorT && a.NDim() == 2:
		return schurData(a, text, about)
	case small(a):
		block = sheet.Column(typesetWhole(a), sheet.Caption(about))
		return block.Bundle(text, MIMETypeLatex, block.Document())
	case a.NDim() > 2:
		block = firstSlices(a)
	case a.NDim() == 1:
		block = sheet.Column(excerpt(a, 1, tableColumns(a)+2).table(), sheet.Figure(profile(a)))
	case max(a.Dim(0), a.Dim(1)) > mostTabulated:
		block = sheet.Figure(heatmap(a, 380))
	default:
		block = sheet.CentredRow(excerpt(a, 8, tableColumns(a)).table(), sheet.Figure(heatmap(a, 260)))
	}
	return sheet.Column(block, sheet.Caption(about+nonFinite(a))).Bundle(text)
}

// typesetWhole takes an array that is small.
func typesetWhole(a *linalg.Array) sheet.Block { return excerpt(a, mostTypeset, mostTypeset).matrix() }

func spectrumData(a *linalg.Array, text, about string) Data {
	f := spectrum("Auto", []item{{value: a}}, false)
	if f.Width == 0 {
		f.Width, f.Height = 480, 250
	}
	if a.Size() <= tableColumns(a) { // so that other factors fit beside it
		f.Width, f.Height = 290, max(150, 0.72*f.Height)
	}
	picture := sheet.Figure(f)
	parts := []sheet.Block{picture}
	if region := whereabouts(a); region != nil {
		parts = append(parts, sheet.Figure(region))
	}
	whole := sheet.Column(append(parts, values(a), sheet.Caption(about))...)
	return whole.Bundle(text+"\n"+f.String(), MIMETypeSVG, picture.SVG())
}

func tableColumns(a *linalg.Array) int {
	if a.DType().IsComplex() {
		return 4
	}
	return 6
}

// values lists eigenvalues or singular values below their picture.
func values(a *linalg.Array) sheet.Block {
	if a.NDim() > 2 {
		a = a.Reshape(-1, a.Dim(-1))
	}
	e := excerpt(a, 4, tableColumns(a))
	if a.NDim() > 1 {
		return e.table()
	}
	return e.matrix()
}

// nonFinite counts the NaN and Inf, which an excerpt may leave out.
func nonFinite(a *linalg.Array) string {
	if a.DType().Eps() == 0 {
		return ""
	}
	// A sum is cheaper than a count, and is finite only if every term is.
	if sum := a.Sum().Complex(); figure.Finite(real(sum)) && figure.Finite(imag(sum)) {
		return ""
	}
	nan := a.IsNaN().Sum().Int()
	inf := a.Size() - a.IsFinite().Sum().Int() - nan
	var text string
	if nan > 0 {
		text += fmt.Sprintf(", %d NaN", nan)
	}
	if inf > 0 {
		text += fmt.Sprintf(", %d Inf", inf)
	}
	return text
}

func firstSlices(a *linalg.Array) sheet.Block {
	batch := a.Shape()[:a.NDim()-2]
	count := tensor.Count(batch)
	var blocks []sheet.Block
	for k := range min(count, mostSlices) {
		index := tensor.Unravel(k, batch)
		place := sheet.Caption(strings.ReplaceAll(fmt.Sprint(index), " ", ", "))
		if slice := a.Index(index...); small(slice) {
			blocks = append(blocks, sheet.Column(place, typesetWhole(slice)))
		} else {
			blocks = append(blocks, sheet.Column(place, sheet.Figure(heatmap(slice, 200))))
		}
	}
	if count > mostSlices {
		blocks = append(blocks, sheet.Caption(fmt.Sprintf("… and %d more", count-mostSlices)))
	}
	return sheet.CentredRow(blocks...)
}

// profile plots a long vector. Of a very long one only the least and greatest
// entry of each stretch leave the device.
func profile(a *linalg.Array) *figure.Figure {
	f := &figure.Figure{Width: 540, Height: 200, Summary: "plot of the entries"}
	f.X = figure.Axis{Label: "index", Whole: true}
	if a.DType().IsComplex() {
		a, f.Y.Label = a.Abs(), "modulus"
	}
	n := a.Size()
	m := figure.Mark{Kind: figure.Trace}
	if block := (n + 499) / 500; block == 1 {
		m.X, m.Y = figure.Count(0, n), a.Floats()
	} else {
		column := a.Reshape(n, 1)
		low := poolRows(column, block, (*linalg.Array).Min).Floats()
		high := poolRows(column, block, (*linalg.Array).Max).Floats()
		for i := range low {
			x := math.Min(float64(i*block)+float64(block-1)/2, float64(n-1))
			m.X, m.Y = append(m.X, x, x), append(m.Y, low[i], high[i])
		}
		m.Guide, f.Note = true, fmt.Sprintf("least and greatest of every %d entries", block)
	}
	f.Marks = []figure.Mark{m}
	return f
}
