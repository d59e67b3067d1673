package host

import (
	"cmp"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/schurform"
)

// member is one matrix of a batched call, with the routines that are to work on it.
type member[T dense.Field] struct {
	*backend.Call
	dense.Routines[T]
	index  int
	worker *worker[T]
}

func (m *member[T]) in(k int) dense.Matrix[T]  { return m.matrix(&m.In[k]) }
func (m *member[T]) out(k int) dense.Matrix[T] { return m.matrix(&m.Out[k]) }

// matrix returns the member's part of a packed view.
func (m *member[T]) matrix(v *backend.View) dense.Matrix[T] {
	rows, columns := v.Shape[1], v.Shape[2]
	return dense.Packed(elements[T](v)[v.Offset+m.index*rows*columns:], rows, columns)
}

func (m *member[T]) list(v *backend.View) []T       { return row[T](v, m.index) }
func (m *member[T]) pivots(v *backend.View) []int64 { return row[int64](v, m.index) }

// row returns row i of a contiguous view.
func row[E any](v *backend.View, i int) []E {
	return elements[E](v)[v.Offset+i*v.Shape[1]:][:v.Shape[1]]
}

func (m *member[T]) triangle() dense.Triangle {
	return dense.Triangle{Upper: m.Part == backend.Upper, Adjoint: m.Adjoint, Unit: m.Unit}
}

func (m *member[T]) eigh() (info int) {
	a := m.out(0)
	values := m.worker.reals.Take(a.Cols)
	if m.Jacobi {
		tolerance := cmp.Or(m.Tol, m.Out[1].DType.Eps())
		info = m.worker.portable.Jacobi(a, values, m.Vectors, tolerance, m.Sweeps)
	} else {
		info = m.Eigh(a, values, m.Vectors)
	}
	m.storeValues(values)
	return info
}

func (m *member[T]) eighRange() (info int) {
	values := m.worker.reals.Take(m.Out[1].Shape[1])
	var v dense.Matrix[T]
	if m.Vectors {
		v = m.out(2)
	}
	info = m.EighRange(m.out(0), m.Diagonal, values, v)
	m.storeValues(values)
	return info
}

func (m *member[T]) svd() (info int) {
	a := m.out(0)
	values := m.worker.reals.Take(a.Cols)
	var u, vh dense.Matrix[T]
	if m.Vectors {
		u, vh = m.out(2), m.out(3)
	}
	info = m.SVD(a, values, u, vh)
	m.storeValues(values)
	return info
}

// storeValues rounds real values to the dtype of Out[1].
func (m *member[T]) storeValues(values []float64) {
	out := &m.Out[1]
	bytes, first := bytesOf(out), out.Offset+m.index*len(values)
	for k, x := range values {
		out.DType.Store(bytes, first+k, complex(x, 0))
	}
}

func (m *member[T]) orderSchur() (info int) {
	// A library would follow the blocks of any other matrix out of bounds.
	if !schurform.Is(m.out(0)) {
		return -1
	}
	return m.OrderSchur(m.out(0), m.out(1), row[bool](&m.In[0], m.index))
}

func (m *member[T]) eig() (info int) {
	results := m.spectra()
	info = m.Eig(m.out(0), results[0].Data, results[1], results[2])
	m.storeSpectra(results)
	return info
}

// spectra returns room in complex128 for the eigenvalues, and for the right and
// left vectors if the call wants them.
func (m *member[T]) spectra() (results [3]dense.Matrix[complex128]) {
	n := m.Out[0].Shape[1]
	for k := range m.Out[1:] {
		out := &m.Out[1+k]
		size := out.Len() / out.Shape[0]
		if out.DType == backend.Complex64 {
			results[k] = dense.Packed(m.worker.complexes[k].Take(size), n, size/n)
		} else {
			results[k] = dense.Packed(elements[complex128](out)[out.Offset+m.index*size:], n, size/n)
		}
	}
	return results
}

// storeSpectra rounds the results, if the call wants complex64. Others are in place already.
func (m *member[T]) storeSpectra(results [3]dense.Matrix[complex128]) {
	if m.Out[1].DType != backend.Complex64 {
		return
	}
	for k := range m.Out[1:] {
		out, wide := &m.Out[1+k], results[k].Data
		narrow := elements[complex64](out)[out.Offset+m.index*len(wide):]
		for j, z := range wide {
			narrow[j] = complex64(z)
		}
	}
}
