package factor

import (
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

// Copying, screening and factoring a small matrix in separate passes costs several
// times its arithmetic. A device may have an optional operation that does all in one.
// These functions return nil if it has not, or if it declines the data, and the
// caller then composes the result.

func (s Setup) has(op backend.Op) bool { return s.Device.Backend().Has(op, attr{}, s.DType) }

// hasSmall reports whether the device has an optional operation for these square matrices.
func (s Setup) hasSmall(op backend.Op, a *Tensor) bool {
	_, n := a.Squares()
	return n <= backend.MaxSmall && s.has(op)
}

// mayPreferGPU leaves the larger matrices on auto to the operations that it can send elsewhere.
func (s Setup) mayPreferGPU(a *Tensor) bool {
	const largest = 8
	return max(a.Dim(-1), a.Dim(-2)) > largest && s.Device.Name() == "auto"
}

// offer reports whether the device performed an optional operation.
func (s Setup) offer(r request, operands ...*Tensor) bool {
	done, warning := r.Offer(len(s.Batch), operands...)
	if warning != nil {
		s.warnOfSingular(warning.Info, warning.Batch, warning.Condition)
	}
	return done
}

// operand returns a in the setup's dtype and batch, copied only if the dtype differs.
func (s Setup) operand(a *Tensor) *Tensor {
	_, m, n := a.Matrices()
	return a.As(s.DType).Expand(s.Batch, m, n)
}

// smallSolve returns A⁻¹b, or A⁻¹ if b is nil.
func (s Setup) smallSolve(a, b *Tensor) *Tensor {
	if b == nil {
		return s.smallSquare(request{Op: backend.OpInv}, a)
	}
	batch, n := a.Squares()
	// One matrix for many right-hand sides is better factored once.
	sharedMatrix := tensor.Count(batch) == 1 && tensor.Count(s.Batch) > 1
	r := b.Dim(-1)
	if sharedMatrix || b.Dim(-2) != n || r > backend.MaxSmall || !s.hasSmall(backend.OpSolve, a) {
		return nil
	}
	x := tensor.Packed(s.Device, s.DType, s.Batch, n, r)
	if !s.offer(request{Op: backend.OpSolve}, s.operand(a), s.operand(b), x) {
		return nil
	}
	return x
}

// smallSquare returns the result of an operation that maps square matrices to others.
func (s Setup) smallSquare(r request, a *Tensor) *Tensor {
	if !s.hasSmall(r.Op, a) {
		return nil
	}
	result := tensor.Packed(s.Device, s.DType, s.Batch, a.Dim(-1), a.Dim(-1))
	if !s.offer(r, s.operand(a), result) {
		return nil
	}
	return result
}

// SmallDet returns the determinants, or nil. None has overflowed or underflowed.
func (s Setup) SmallDet(a *Tensor) *Tensor {
	if !s.hasSmall(backend.OpDet, a) {
		return nil
	}
	det := tensor.Empty(s.Device, s.DType, s.Batch)
	if !s.offer(request{Op: backend.OpDet}, s.operand(a), det) {
		return nil
	}
	return det
}

func (s Setup) smallCholesky(a *Tensor, part backend.Part) *Tensor {
	if !s.hasSmall(backend.OpCholesky, a) {
		return nil
	}
	a, tol := s.hermitian(a, part)
	return s.smallSquare(request{Op: backend.OpCholesky, Attr: attr{Tol: tol}}, a)
}

// hermitian is reading for a Hermitian matrix, whose upper triangle is the conjugate of the lower.
func (s Setup) hermitian(a *Tensor, part backend.Part) (turned *Tensor, tol float64) {
	if part == backend.Upper {
		return a.H(), 0
	}
	return s.reading(a, part)
}

func (s Setup) smallEigh(a *Tensor, part backend.Part, vectors bool) (w, v *Tensor) {
	_, n := a.Squares()
	if n > backend.MaxSmallRows || !s.has(backend.OpSmallEigh) || s.mayPreferGPU(a) {
		return nil, nil
	}
	a, tol := s.hermitian(a, part)
	return s.offerSpectrum(request{Op: backend.OpSmallEigh, Attr: attr{Tol: tol, Vectors: vectors}}, a, s.DType.Real())
}

// smallQR returns factors that have inner columns and inner rows.
func (s Setup) smallQR(a *Tensor, inner int) (q, r *Tensor) {
	_, m, n := a.Matrices()
	if max(m, n) > backend.MaxSmall || !s.has(backend.OpSmallQR) || s.mayPreferGPU(a) {
		return nil, nil
	}
	q, r = tensor.Packed(s.Device, s.DType, s.Batch, m, inner), tensor.Packed(s.Device, s.DType, s.Batch, inner, n)
	if !s.offer(request{Op: backend.OpSmallQR}, s.operand(a), q, r) {
		return nil, nil
	}
	return q, r
}

func (s Setup) smallEig(a *Tensor, vectors bool) (w, v *Tensor) {
	const fewest = 8 // a shorter batch leaves lanes empty, and gains little
	_, n := a.Squares()
	if n < 2 || n > backend.MaxSmallEig || tensor.Count(s.Batch) < fewest || !s.has(backend.OpSmallEig) {
		return nil, nil
	}
	return s.offerSpectrum(request{Op: backend.OpSmallEig, Attr: attr{Vectors: vectors}}, a, s.DType.Complex())
}

// offerSpectrum returns eigenvalues of the given dtype, and the vectors if the request asks for them.
func (s Setup) offerSpectrum(r request, a *Tensor, values tensor.DType) (w, v *Tensor) {
	n := a.Dim(-1)
	w = s.list(values, n)
	operands := append(make([]*Tensor, 0, 3), s.operand(a), w)
	if r.Vectors {
		d := s.DType
		if values.IsComplex() {
			d = values
		}
		v = tensor.Packed(s.Device, d, s.Batch, n, n)
		operands = append(operands, v)
	}
	if !s.offer(r, operands...) {
		return nil, nil
	}
	return w, v
}

// smallSVD fills the results of backend.OpSVD, and reports whether it could.
func (s Setup) smallSVD(a *Tensor, results ...*Tensor) bool {
	_, m, n := a.Matrices()
	vectors := len(results) > 1
	thin := !vectors || results[1].Dim(-1) == n
	if !thin || m > backend.MaxSmallRows || n > backend.MaxSmallColumns || !s.has(backend.OpSmallSVD) {
		return false
	}
	operands := append([]*Tensor{s.operand(a)}, results...)
	return s.offer(request{Op: backend.OpSmallSVD, Attr: attr{Vectors: vectors}}, operands...)
}
