package factor

import (
	"errors"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/memory"
	"github.com/eigenpad/eigenpad/internal/rescale"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

// reclaim lets the collector run before an iteration, beside which it costs little.
func (s Setup) reclaim(a *Tensor) {
	if s.Device.IsHost() {
		memory.Reclaim(8 * a.Len() * s.DType.Size())
	}
}

// Eigh solves A V = V diag(w), or A V = B V diag(w) if b is not nil. The method
// holds the attributes of backend.OpEigh; v is nil unless it asks for vectors.
func (s Setup) Eigh(a, b *Tensor, part backend.Part, method backend.Attr) (w, v *Tensor) {
	s.reclaim(a)
	if b == nil && !method.Jacobi {
		w, v = s.smallEigh(a, part, method.Vectors)
		if w != nil {
			return w, v
		}
	}
	return s.ordinaryEigh(a, b, part, func(lower *Tensor) (w, v *Tensor) {
		w = s.list(s.DType.Real(), lower.Dim(-1))
		s.run(request{Op: backend.OpEigh, Attr: method}, lower, w)
		if !method.Vectors {
			free(lower)
			return w, nil
		}
		return w, lower
	})
}

// PrefersRange reports whether EighRange is the faster way to so many of n eigenvalues.
func (s Setup) PrefersRange(count, n int) bool {
	const smallest, share = 48, 8
	return n >= smallest && count >= 1 && count <= n/share && s.has(backend.OpEighRange)
}

// EighRange is Eigh for so many eigenvalues, from number first on.
func (s Setup) EighRange(a, b *Tensor, part backend.Part, first, count int, vectors bool) (w, v *Tensor) {
	s.reclaim(a)
	return s.ordinaryEigh(a, b, part, func(lower *Tensor) (w, v *Tensor) {
		w = s.list(s.DType.Real(), count)
		operands := []*Tensor{lower, w}
		if vectors {
			v = tensor.Packed(s.Device, s.DType, s.Batch, lower.Dim(-1), count)
			operands = append(operands, v)
		}
		s.run(request{Op: backend.OpEighRange, Attr: attr{Vectors: vectors, Diagonal: first}}, operands...)
		free(lower)
		return w, v
	})
}

// ordinaryEigh gives solve a packed lower triangle of its own, whose problem is that of a and b.
func (s Setup) ordinaryEigh(a, b *Tensor, part backend.Part, solve func(lower *Tensor) (w, v *Tensor)) (w, v *Tensor) {
	c := s.lower(a, part, true)
	if b == nil {
		return solve(c)
	}
	if _, order := b.Squares(); order != c.Dim(-1) {
		tensor.Fail(tensor.ErrShape, "the two matrices differ in order")
	}
	// With B = L Lᴴ, the ordinary problem is for L⁻¹ A L⁻ᴴ.
	l := s.Cholesky(b, part)
	c = s.mirrored(c, true)
	shift := rescale.Factors.Matrices(c)
	c = shift.Apply(c)
	s.trsm(l, c, backend.Lower, false)
	c = s.pack(c.H())
	s.trsm(l, c, backend.Lower, false)
	w, v = solve(s.lower(c, backend.Lower, true))
	if v != nil {
		s.trsm(l, v, backend.Lower, true)
	}
	return shift.Power(-1).ApplyToLists(w), v
}

// Vectors says how many singular vectors are wanted.
type Vectors uint8

// The choices.
const (
	NoVectors Vectors = iota
	ThinVectors
	AllVectors
)

// SVD factors A = U diag(values) Vh.
func (s Setup) SVD(a *Tensor, vectors Vectors) (u, values, vh *Tensor) {
	_, m, n := a.Matrices()
	if m < n {
		vh, values, u = s.SVD(a.T(), vectors)
		if vectors != NoVectors {
			u, vh = u.T(), vh.T()
		}
		return u, values, vh
	}
	s.reclaim(a)
	values = s.list(s.DType.Real(), n)
	if vectors == NoVectors {
		if !s.smallSVD(a, values) {
			s.largeSVD(a, values)
		}
		return nil, values, nil
	}
	columns := n
	if vectors == AllVectors {
		columns = m
	}
	if n == 0 {
		return s.Identity(m, columns), values, s.Identity(0, 0)
	}
	u, vh = tensor.Packed(s.Device, s.DType, s.Batch, m, columns), tensor.Packed(s.Device, s.DType, s.Batch, n, n)
	if !s.smallSVD(a, values, u, vh) {
		s.largeSVD(a, values, u, vh)
	}
	return u, values, vh
}

// largeSVD fills the results of backend.OpSVD.
func (s Setup) largeSVD(a *Tensor, results ...*Tensor) {
	work := s.Screened(a)
	operands := append([]*Tensor{work}, results...)
	s.run(request{Op: backend.OpSVD, Attr: attr{Vectors: len(results) > 1}}, operands...)
	free(work)
}

// Eig returns the eigenvalues and, for sides 1 or 2, the right and then the
// left eigenvectors.
func (s Setup) Eig(a *Tensor, sides int) (w, right, left *Tensor) {
	a.Squares()
	if sides < 2 {
		s.reclaim(a)
		if w, right = s.smallEig(a, sides == 1); w != nil {
			return w, right, nil
		}
	}
	a = a.As(s.DType)
	shift := rescale.Quotients.Matrices(a)
	a = shift.Apply(a)
	w, right, left = s.eig(a, sides)
	if right != nil {
		s.mendVectors(a, w, right)
	}
	if left != nil {
		s.mendVectors(a.H(), w.Conj(), left)
	}
	return shift.Power(-1).ApplyToLists(w), right, left
}

func (s Setup) eig(a *Tensor, sides int) (w, right, left *Tensor) {
	n := a.Dim(-1)
	s.reclaim(a)
	d := s.DType.Complex()
	out := [4]*Tensor{s.Screened(a), s.list(d, n)}
	for i := range sides {
		out[2+i] = tensor.Packed(s.Device, d, s.Batch, n, n)
	}
	f := tensor.Attempt(func() { s.run(request{Op: backend.OpEig}, out[:2+sides]...) })
	free(out[0])
	switch {
	case f == nil:
		return out[1], out[2], out[3]
	case sides == 2 && errors.Is(f.Err, backend.ErrUnsupported):
		return s.eigByInverse(a)
	}
	panic(f)
}

// eigByInverse serves a device with no left eigenvectors. They are the rows of
// V⁻¹, unless V is too near singular, as for a defective matrix.
func (s Setup) eigByInverse(a *Tensor) (w, right, left *Tensor) {
	w, right, _ = s.eig(a, 1)
	n := a.Dim(-1)
	complexSetup := SetupFor(s.Op, right)
	rows := complexSetup.SolveQuietly(right, complexSetup.Identity(n, n))
	rows = rows.Div(rows.Reduce(backend.Norm2, -1).Insert(-1))
	// Each row y should have y A = λ y.
	residual := rows.MatMul(a).Sub(rows.Mul(w.Insert(-1))).Reduce(backend.Norm2, -2, -1)
	tolerance := a.As(s.DType).Reduce(backend.Norm2, -2, -1).Mul(10 * float64(n) * s.DType.Eps())
	if residual.AtMost(tolerance).All() {
		return w, right, rows.H()
	}
	const warning = "the eigenvectors are too nearly dependent for %s to find the left ones, so the host did the work"
	tensor.Warn(s.Op, warning, s.Device.Name())
	onHost := a.Host()
	w, right, left = SetupFor(s.Op, onHost).eig(onHost, 2)
	return w.On(s.Device), right.On(s.Device), left.On(s.Device)
}
