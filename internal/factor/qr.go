package factor

import (
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

// Geqrf returns R above the Householder vectors, and their factors tau.
func (s Setup) Geqrf(a *Tensor) (factors, tau *Tensor) { return s.householder(backend.OpGeqrf, a) }

// householder runs OpGeqrf, or OpGeqp3 with its order.
func (s Setup) householder(op backend.Op, a *Tensor, order ...*Tensor) (factors, tau *Tensor) {
	_, m, n := a.Matrices()
	packed, shift := s.Measured(a)
	factors, tau = shift.Apply(packed), s.list(s.DType, min(m, n))
	s.run(request{Op: op}, append([]*Tensor{factors, tau}, order...)...)
	shift.Power(-1).UpdateUpper(factors)
	return factors, tau
}

// Orgqr returns the first columns of the Q that Geqrf left.
func (s Setup) Orgqr(factors, tau *Tensor, columns int) *Tensor {
	k := tau.Dim(-1)
	q := s.Identity(factors.Dim(-2), columns)
	q.Narrow(-1, 0, k).Assign(factors.Narrow(-1, 0, k))
	tau = s.list(s.DType, k).Assign(tau)
	s.run(request{Op: backend.OpOrgqr}, tau, q)
	free(tau)
	return q
}

// Ormqr returns Q c, or Qᴴ c, for the Q that Geqrf left.
func (s Setup) Ormqr(factors, tau, c *Tensor, adjoint bool) *Tensor {
	k := tau.Dim(-1)
	out := s.pack(c)
	tau, factors = s.list(s.DType, k).Assign(tau), s.Screened(factors.Narrow(-1, 0, k))
	s.run(request{Op: backend.OpOrmqr, Attr: attr{Adjoint: adjoint}}, tau, factors, out)
	free(tau, factors)
	return out
}

// QR returns the thin or the complete factorisation.
func (s Setup) QR(a *Tensor, complete bool) (q, r *Tensor) {
	if q, r = s.smallQR(a, innerOfQR(a, complete)); q != nil {
		return q, r
	}
	factors, tau := s.Geqrf(a)
	return s.unpackQR(factors, tau, complete)
}

// PivotedQR is QR for the columns of a in the returned order.
func (s Setup) PivotedQR(a *Tensor, complete bool) (q, r, order *Tensor) {
	_, _, n := a.Matrices()
	order = s.list(backend.Int64, n).Assign(tensor.Arange(s.Device, n)) // as it stays if a has no rows
	factors, tau := s.householder(backend.OpGeqp3, a, order)
	q, r = s.unpackQR(factors, tau, complete)
	return q, r, order
}

// innerOfQR is the number of Q's columns and R's rows.
func innerOfQR(a *Tensor, complete bool) int {
	_, m, n := a.Matrices()
	if complete {
		return m
	}
	return min(m, n)
}

// unpackQR uses up the results of householder.
func (s Setup) unpackQR(factors, tau *Tensor, complete bool) (q, r *Tensor) {
	n, inner := factors.Dim(-1), innerOfQR(factors, complete)
	r = s.pack(factors.Narrow(-2, 0, inner)).Triangle(backend.Upper, 0)
	if inner != n {
		q = s.Orgqr(factors, tau, inner)
		free(factors, tau)
		return q, r
	}
	s.run(request{Op: backend.OpOrgqr}, tau, factors)
	free(tau)
	return factors, r
}
