package factor

import (
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/portable"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

// mendVectors makes sure that the packed v holds eigenvectors of a for the values w.
//
// Every library first balances A, to D⁻¹ A D. That keeps the digits of a graded
// matrix's small eigenvalues, but multiplying the vectors by D can magnify their
// errors without bound. So the residuals are checked, and the rare vector that
// fails is found again on the host, from A itself.
func (s Setup) mendVectors(a, w, v *Tensor) {
	n := a.Dim(-1)
	tolerance := 8 * float64(n) * s.DType.Eps()
	residuals := s.residualNorms(a, w, v)
	passed := residuals.AtMost(a.Reduce(backend.Norm2, -2, -1).Mul(tolerance).Insert(-1))
	if passed.All() {
		return
	}
	host := s.Device.Staging()
	vectors := v.Host().Pack(host, backend.Complex128, s.Batch)
	matrices := backend.Slice[complex128](a.Host().As(backend.Complex128).T().Bytes())
	values := backend.Slice[complex128](w.Host().As(backend.Complex128).Bytes())
	columns := backend.Slice[complex128](vectors.T().Bytes())
	verdicts, warned := passed.Ints(), false
	for i := range tensor.Count(s.Batch) {
		var failed []int
		for k, verdict := range verdicts[i*n:][:n] {
			if verdict == 0 {
				failed = append(failed, k)
			}
		}
		if failed == nil {
			continue
		}
		matrix, basis := dense.Packed(matrices[i*n*n:], n, n), dense.Packed(columns[i*n*n:], n, n)
		worst := portable.RefineVectors(matrix, values[i*n:][:n], basis, failed)
		if !(worst <= 10*tolerance) && !warned {
			const warning = "%s is so badly scaled that A v - λ v is %.1e of its norm for one eigenvalue"
			tensor.Warn(s.Op, warning, s.name(i), worst)
			warned = true
		}
	}
	v.Assign(vectors.As(v.DType()).On(s.Device))
}

// residualNorms returns ‖A v − λ v‖ for each column v. It takes a panel of columns at a time, to save memory.
func (s Setup) residualNorms(a, w, v *Tensor) *Tensor {
	const panel = 128
	n := a.Dim(-1)
	norms := s.list(s.DType.Real(), n)
	for lo := 0; lo < n; lo += panel {
		hi := min(lo+panel, n)
		vectors := v.Narrow(-1, lo, hi).Copy()
		difference := tensor.Empty(s.Device, v.DType(), vectors.Shape())
		difference.Update(backend.Mul, vectors, w.Narrow(-1, lo, hi).Insert(-2))
		factor, result := vectors, difference
		if !a.DType().IsComplex() {
			// A real A multiplies the real and imaginary parts as columns of their own, which is half the work.
			parts := tensor.With(s.Batch, n, 2*(hi-lo))
			factor, result = vectors.Parts().Reshape(parts...), difference.Parts().Reshape(parts...)
		}
		tensor.Gemm(attr{Alpha: 1, Beta: -1}, a, factor, result) // A V − V W
		norms.Narrow(-1, lo, hi).Assign(difference.Reduce(backend.Norm2, -2))
		free(vectors)
		free(difference)
	}
	return norms
}
