package display

import (
	"fmt"
	"math"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
)

// blockSizes returns the orders of the blocks on the diagonal of a Schur form.
func blockSizes(t *linalg.Array) (sizes []int) {
	below := append(t.Diagonal(linalg.Offset(-1)).Complexes(), 0)
	for k := 0; k < len(below); k += sizes[len(sizes)-1] {
		if below[k] != 0 {
			sizes = append(sizes, 2)
		} else {
			sizes = append(sizes, 1)
		}
	}
	return sizes
}

// schurData shows a Schur form as a heatmap with a frame round each block of its diagonal,
// beside its entries if they are few.
func schurData(t *linalg.Array, text, about string) Data {
	const mostFramed = 60
	sizes := blockSizes(t)
	pairs := t.Dim(0) - len(sizes)
	blocks := "triangular"
	if pairs > 0 {
		blocks = fmt.Sprintf("%s, and %s in 2×2 blocks",
			tensor.Plural(len(sizes)-pairs, "real eigenvalue"), tensor.Plural(pairs, "complex pair"))
	}
	f := heatmap(t, 260)
	f.Raster.Numbers = false
	f.Summary += "; " + blocks
	frames := figure.Mark{Kind: figure.Line, Style: figure.Ink, Solid: true, Guide: true, Loose: true}
	lo := -0.5
	for _, size := range sizes {
		hi := lo + float64(size)
		frames.X = append(frames.X, lo, hi, hi, lo, lo, math.NaN())
		frames.Y = append(frames.Y, lo, lo, hi, hi, lo, math.NaN())
		lo = hi
	}
	if t.Dim(0) <= mostFramed {
		f.Marks = append(f.Marks, frames)
	}
	block := sheet.Figure(f)
	if small(t) {
		block = sheet.CentredRow(typesetWhole(t), block)
	}
	return sheet.Column(block, sheet.Caption(about+"; "+blocks)).Bundle(text)
}
