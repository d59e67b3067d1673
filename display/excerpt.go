package display

import (
	"math"
	"math/cmplx"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/eigenpad/eigenpad/internal/figure"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
)

const defaultDigits = 4

var extraDigits atomic.Int64

// SetDigits sets the significant digits, from 1 to 17, of typeset matrices and
// tables, and returns the former setting. It is 4 at first.
func SetDigits(n int) (was int) {
	if n < 1 || n > 17 {
		fail("SetDigits", linalg.ErrArgument, "need 1 to 17 digits, not %d", n)
	}
	return int(extraDigits.Swap(int64(n-defaultDigits))) + defaultDigits
}

// entry is an element as text, with its colour if it is remarkable.
type entry = typeset.Entry

// entries formats all of a small array. With dim, what is no larger than the
// rounding error of the largest entry is faint and short, but never hidden.
func entries(a *linalg.Array, dim bool) []entry {
	list := make([]entry, a.Size())
	if a.DType().Eps() == 0 {
		flat := a.Reshape(-1)
		for i := range list {
			list[i] = entry{Text: flat.Index(i).String(), IsNumber: a.DType() != linalg.Bool}
		}
		return list
	}
	digits, bits := int(extraDigits.Load())+defaultDigits, 64
	if a.DType().Eps() > linalg.Float64.Eps() {
		bits = 32
	}
	numbers, noise := a.Complexes(), 0.0
	for _, z := range numbers {
		if size := cmplx.Abs(z); dim && figure.Finite(size) && a.DType() != linalg.Float16 {
			noise = max(noise, 16*a.DType().Eps()*size)
		}
	}
	part := func(x float64) string {
		if math.Abs(x) < noise && digits <= defaultDigits {
			return typeset.Real(x, 2, bits)
		}
		return typeset.Real(x, digits, bits)
	}
	for i, z := range numbers {
		list[i] = entry{Text: typeset.Join(part(real(z)), part(imag(z))), IsNumber: true}
		if cmplx.IsNaN(z) || cmplx.IsInf(z) {
			list[i].Colour = typeset.Alert
		} else if z != 0 && cmplx.Abs(z) < noise {
			list[i].Colour = typeset.Faint
		}
	}
	return list
}

// gap stands for the rows or columns that are left out.
const gap = -1

// places returns the indices to show of n, or most of them with a gap in the middle.
func places(n, most int) []int {
	var list []int
	for i := 0; i < n; i++ {
		if n > most+1 && i == most/2 {
			list, i = append(list, gap), n-most/2
		}
		list = append(list, i)
	}
	return list
}

// pick returns the places along an axis that are not the gap.
func pick(a *linalg.Array, axis int, places []int) *linalg.Array {
	if !slices.Contains(places, gap) {
		return a
	}
	return a.Take(slices.DeleteFunc(slices.Clone(places), func(i int) bool { return i == gap }), linalg.Axis(axis))
}

// grid is the corners of a matrix.
type grid struct {
	rows, columns []int
	header        []string
	cells         [][]entry
	numbered      bool // the rows show their indices
}

// excerpt reads only what it will show. A vector is a row.
func excerpt(a *linalg.Array, rows, columns int) grid {
	g := grid{numbered: a.NDim() == 2}
	a = matrix("Auto", a)
	g.rows, g.columns = places(a.Dim(0), rows), places(a.Dim(1), columns)
	list := entries(pick(pick(a, 0, g.rows), 1, g.columns), true)
	for _, j := range g.columns {
		g.header = append(g.header, indexText(j, "⋯"))
	}
	for _, i := range g.rows {
		var row []entry
		for _, j := range g.columns {
			switch {
			case i == gap && j == gap:
				row = append(row, entry{Text: "⋱"})
			case i == gap:
				row = append(row, entry{Text: "⋮"})
			case j == gap:
				row = append(row, entry{Text: "⋯"})
			default:
				row, list = append(row, list[0]), list[1:]
			}
		}
		g.cells = append(g.cells, row)
	}
	return g
}

func indexText(i int, dots string) string {
	if i == gap {
		return dots
	}
	return strconv.Itoa(i)
}

func (g grid) texts() [][]string { return sheet.Texts(g.cells) }

func (g grid) matrix() sheet.Block { return sheet.Matrix(g.cells) }

func (g grid) table() sheet.Block {
	rows := append(sheet.Words(g.header), g.cells...)
	for i := 0; g.numbered && i < len(rows); i++ {
		var label entry
		if i > 0 {
			label = entry{Text: indexText(g.rows[i-1], "⋮"), Colour: typeset.Faint}
		}
		rows[i] = append([]entry{label}, rows[i]...)
	}
	return sheet.Table(rows, 0)
}
