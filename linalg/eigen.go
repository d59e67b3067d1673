package linalg

import (
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/factor"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

// Eigh solves A V = V diag(w) for real symmetric or complex Hermitian matrices
// (..., n, n). The eigenvalues w are real and ascending, and the columns of V
// are orthonormal eigenvectors, each known only up to sign or phase.
//
// With [Lower] or [Upper], the other triangle is never read. With neither, the
// lower one is used, and there is a warning if the matrix is clearly not symmetric.
//
// Further options:
//   - [Jacobi] uses that method. It stops when the norm off the diagonal is at most
//     [Tolerance] (by default eps) times the matrix's norm, and fails after
//     [Sweeps] (by default 100) passes over the matrix.
//   - [IndexRange] or [ValueRange] keeps some of the eigenvalues. On the host, an IndexRange of
//     up to an eighth of them saves the work of finding the rest. In a batch, a ValueRange must hold equally many for each matrix.
//   - [Generalized] solves A V = B V diag(w), with Vᴴ B V = I.
func Eigh(a *Array, opts ...Option) (w, v *Array) { return eigh("Eigh", a, true, opts) }

// Eigvalsh returns the eigenvalues of [Eigh], and takes its options.
func Eigvalsh(a *Array, opts ...Option) *Array {
	w, _ := eigh("Eigvalsh", a, false, opts)
	return w
}

func eigh(op string, a *Array, vectors bool, opts []Option) (values, basis *Array) {
	defer guard(op, a)
	o := parse(opts, Lower, Upper, Jacobi, keyTolerance, keySweeps, keyIndexRange, keyValueRange, keyGeneralized)
	method := backend.Attr{Vectors: vectors, Jacobi: o.has(Jacobi), Tol: o.tol}
	method.Sweeps = or(o, keySweeps, o.sweeps, 100)
	_, n := a.inner().Squares()
	lo, hi := o.indices[0], o.indices[1]
	switch {
	case !method.Jacobi && (o.has(keyTolerance) || o.has(keySweeps)):
		tensor.Fail(ErrArgument, "Tolerance and Sweeps need Jacobi")
	case method.Sweeps < 1:
		tensor.Fail(ErrArgument, "Sweeps must be at least 1")
	case lo < 0 || lo > hi || hi > n:
		tensor.Fail(ErrIndex, "IndexRange(%d, %d) of %s", lo, hi, tensor.Plural(n, "eigenvalue"))
	case !(o.values[0] <= o.values[1]):
		tensor.Fail(ErrArgument, "ValueRange(%v, %v) is no interval", o.values[0], o.values[1])
	}
	var metric *tensor.Tensor
	inputs := []*tensor.Tensor{a.inner(), nil}[:1] // with room for the metric
	if o.has(keyGeneralized) {
		metric = o.metric.inner()
		inputs = append(inputs, metric)
	}
	var w, v *tensor.Tensor
	setup := factor.SetupFor("linalg."+op, inputs...)
	if o.has(keyIndexRange) && !method.Jacobi && setup.PrefersRange(hi-lo, n) {
		w, v = setup.EighRange(a.inner(), metric, o.part(), lo, hi-lo, vectors)
	} else {
		w, v = o.keepWanted(setup.Eigh(a.inner(), metric, o.part(), method))
	}
	given := tensor.Promote(inputs...)
	if vectors {
		basis = result(v.Restore(given).Tag(tensor.Eigenvectors))
	}
	return result(w.Restore(given).Tag(tensor.Eigenvalues)), basis
}

// keepWanted takes all the eigenvalues, and their vectors or nil.
func (o *options) keepWanted(w, v *tensor.Tensor) (values, vectors *tensor.Tensor) {
	chosen := o.subset(w)
	if chosen == nil {
		return w, v
	}
	if v != nil {
		v = v.Gather(-1, chosen.Insert(-2))
	}
	return w.Gather(-1, chosen), v
}

// subset returns the places of the wanted eigenvalues, or nil for all.
func (o *options) subset(w *tensor.Tensor) *tensor.Tensor {
	batch := w.Shape()[:w.Rank()-1]
	if o.has(keyIndexRange) {
		lo, hi := o.indices[0], o.indices[1]
		return tensor.Arange(w.Device(), hi).Narrow(0, lo, hi).Expand(batch, hi-lo)
	}
	if !o.has(keyValueRange) {
		return nil
	}
	w = w.As(backend.Float64)
	first := w.AtMost(o.values[0]).Reduce(backend.Sum, -1)
	end := w.AtMost(o.values[1]).Reduce(backend.Sum, -1)
	count := 0
	for i, n := range end.Sub(first).Ints() {
		if i > 0 && int(n) != count {
			tensor.Fail(ErrShape, "ValueRange holds %s of the first matrix and %d of the one at batch index %s",
				tensor.Plural(count, "eigenvalue"), n, backend.FormatShape(tensor.Unravel(i, batch)))
		}
		count = int(n)
	}
	return first.Insert(-1).Add(tensor.Arange(w.Device(), count))
}

// Eig solves A V = V diag(w) for square matrices. Both results are always
// complex. The eigenvalues are in no particular order, and the columns of V
// have norm 1. Each column is checked against A, and computed again if it is
// inaccurate, as it may be when the elements of A differ greatly in size.
// lapack.Geev also gives the left eigenvectors.
//
// With [Generalized] it solves A V = B V diag(w) for any square B, by the QZ method on the
// host. An eigenvalue is +Inf where B v is zero to within rounding. If A - λB is singular
// for every λ, the error is [ErrSingular].
func Eig(a *Array, opts ...Option) (w, v *Array) { return eig("Eig", a, true, opts) }

// Eigvals returns the eigenvalues of [Eig], and takes its option.
func Eigvals(a *Array, opts ...Option) *Array {
	w, _ := eig("Eigvals", a, false, opts)
	return w
}

func eig(op string, a *Array, vectors bool, opts []Option) (values, basis *Array) {
	defer guard(op, a)
	o, t := parse(opts, keyGeneralized), a.inner()
	var w, v *tensor.Tensor
	switch {
	case o.has(keyGeneralized):
		b := o.metric.inner()
		w, v = factor.SetupFor("linalg."+op, t, b).GeneralizedEig(t, b, vectors)
	case vectors:
		w, v, _ = factor.SetupFor("linalg."+op, t).Eig(t, 1)
	default:
		w, _, _ = factor.SetupFor("linalg."+op, t).Eig(t, 0)
	}
	values = factorOf(a, w, tensor.Eigenvalues)
	if vectors {
		basis = factorOf(a, v, tensor.Eigenvectors)
	}
	return values, basis
}
