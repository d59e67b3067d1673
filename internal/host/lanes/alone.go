package lanes

import (
	"math/bits"

	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// A matrix whose spectrum the kernels report as unreliable is computed again on its own, by package
// portable. Its results then replace those in its lane.

// double is the types in which spectra are found.
type double interface{ float64 | complex128 }

// alone is one matrix of a group.
type alone struct {
	*group[float64]
	lane int
}

// redo calls work on the matrix in each of the given lanes, until it returns false.
func redo(g *group[float64], lanes int, work func(alone) bool) bool {
	for lanes &= 1<<g.count - 1; lanes != 0; lanes &= lanes - 1 {
		if !work(alone{g, bits.TrailingZeros(uint(lanes))}) {
			return false
		}
	}
	return true
}

func (m alone) index() int { return m.first + m.lane }

func (m alone) number(place int) *float64 { return &m.space[place*m.Lanes+m.lane] }

// get returns the complex element at a place.
func (m alone) get(place int) complex128 { return complex(*m.number(place), *m.number(place + 1)) }

// put sets the element at a place.
func (m alone) put(place int, z complex128) {
	*m.number(place) = real(z)
	if m.Parts == 2 {
		*m.number(place + 1) = imag(z)
	}
}

func (m alone) putReals(r region, values []float64) {
	for i, x := range values {
		*m.number(r.at(i, 0)) = x
	}
}

func putMatrix[W double](m alone, r region, a dense.Matrix[W]) {
	for j := range a.Cols {
		for i, x := range a.Col(j) {
			m.put(r.at(i, j), dense.Widen(x))
		}
	}
}

func newMatrix[W double](rows, cols int) dense.Matrix[W] {
	return dense.Packed(make([]W, rows*cols), rows, cols)
}

// copyOf returns a matrix of a port, or its lower triangle, and whether that is finite.
func copyOf[W double](p *port, matrix int, lower bool) (a dense.Matrix[W], finite bool) {
	a = newMatrix[W](p.rows, p.cols)
	var zeroIfFinite float64
	for j := range p.cols {
		for i := range p.rows {
			if i >= j || !lower {
				z := p.element(matrix, i, j)
				*a.At(i, j) = dense.Narrow[W](z)
				zeroIfFinite += 0*real(z) + 0*imag(z)
			}
		}
	}
	return a, zeroIfFinite == 0
}
