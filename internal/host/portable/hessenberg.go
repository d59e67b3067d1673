package portable

import "github.com/eigenpad/eigenpad/internal/host/dense"

// Hessenberg implements dense.Routines.
func (r *Routines[T]) Hessenberg(a, q dense.Matrix[T]) {
	vectors := r.vectors.Take(2 * a.Cols)
	hessenberg(a, q, vectors[:a.Cols], vectors[a.Cols:])
}

// hessenberg overwrites a with the H of A = Q H Qᴴ, and sets q unless it is empty.
// It is Householder's reduction (Golub and Van Loan, Matrix Computations, §7.4).
func hessenberg[T dense.Field](a, q dense.Matrix[T], tau, work []T) {
	n := a.Cols
	for k := range n - 1 {
		// A ← Pₖᴴ A Pₖ, where Pₖ = I − τ v vᴴ clears column k below its subdiagonal.
		tau[k] = clearColumn(a, k+1, k)
		reflectRight(tau[k], a.Col(k)[k+1:], a.Block(0, k+1, n, n-k-1), work)
	}
	if q.Data != nil {
		for j := range n {
			copy(q.Col(j), a.Col(j))
		}
		formShiftedQ(q, tau) // Q = P₀ P₁ ⋯ Pₙ₋₂
	}
	for k := range n - 1 {
		clear(a.Col(k)[k+2:])
	}
}
