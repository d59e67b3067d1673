// Package dense holds what the host's numerical routines share: column-major
// matrices, generic scalars, and the interface that a set of routines fills.
//
// Start with Matrix and Routines. Parallel shares a loop among the cores, and
// Scratch and Loan are workspace.
package dense

// Matrix is stored column by column, with the columns Ld elements apart: element (i, j) is Data[i+j*Ld].
type Matrix[T Field] struct {
	Data           []T
	Rows, Cols, Ld int
}

// Packed returns the m×n matrix at the start of data, with no gaps between its columns.
func Packed[T Field](data []T, m, n int) Matrix[T] { return Matrix[T]{data[:m*n], m, n, m} }

// Col returns column j.
func (a *Matrix[T]) Col(j int) []T { return a.Data[j*a.Ld : j*a.Ld+a.Rows] }

// At returns the address of element (i, j).
func (a *Matrix[T]) At(i, j int) *T { return &a.Data[i+j*a.Ld] }

// Block returns the m×n block whose first element is (i, j).
func (a *Matrix[T]) Block(i, j, m, n int) Matrix[T] {
	return Matrix[T]{a.Data[min(i+j*a.Ld, len(a.Data)):], m, n, a.Ld}
}

// Factor is a factor of a product: element (i, j) is Data[i*RowStep+j*ColStep].
// One of the steps is 1, and the other is a valid leading dimension.
type Factor[T Field] struct {
	Data             []T
	Rows, Cols       int
	RowStep, ColStep int
}

// Factor returns a as a factor.
func (a Matrix[T]) Factor() Factor[T] { return Factor[T]{a.Data, a.Rows, a.Cols, 1, a.Ld} }

// Transposed returns aᵀ.
func (a Factor[T]) Transposed() Factor[T] {
	return Factor[T]{a.Data, a.Cols, a.Rows, a.ColStep, a.RowStep}
}

// Triangle says how a triangular matrix is stored and applied.
type Triangle struct{ Upper, Adjoint, Unit bool }

// Routines works on one matrix at a time, to the contracts of the backend.Op of
// the same name. An int result is LAPACK's info. Outputs whose Data is nil are
// not wanted. A value keeps its workspace between calls, so it serves one
// goroutine. It panics with an error that wraps backend.ErrMemory when a
// problem is too large.
type Routines[T Field] interface {
	Gemm(alpha T, a, b Factor[T], beta T, c Matrix[T])
	Trsm(t Matrix[T], form Triangle, b Matrix[T])
	Tbsv(t Matrix[T], form Triangle, x []T)
	Getrf(a Matrix[T], pivots []int64) int
	Getrs(lu Matrix[T], pivots []int64, adjoint bool, b Matrix[T])
	Potrf(a Matrix[T]) int
	Sytrf(a Matrix[T], pivots []int64) int
	Sytrs(ld Matrix[T], pivots []int64, b Matrix[T])
	Geqrf(a Matrix[T], tau []T)
	Orgqr(a Matrix[T], tau []T)
	Ormqr(a Matrix[T], tau []T, adjoint bool, c Matrix[T])
	Eigh(a Matrix[T], w []float64, vectors bool) int
	EighRange(a Matrix[T], first int, w []float64, v Matrix[T]) int
	SVD(a Matrix[T], s []float64, u, vh Matrix[T]) int
	Eig(a Matrix[T], w []complex128, right, left Matrix[complex128]) int
	Hessenberg(a, q Matrix[T])
	Schur(a, z Matrix[T]) int
	OrderSchur(t, z Matrix[T], chosen []bool) int
	Geqp3(a Matrix[T], tau []T, order []int64)
	// Ggev gives each eigenvalue as alpha/beta, and vectors of any length. The norms of a
	// and b are near 1.
	Ggev(a, b Matrix[T], alpha, beta []complex128, v Matrix[complex128]) int
}
