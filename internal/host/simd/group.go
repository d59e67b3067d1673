package simd

// Group is the kernels that work on several column-major matrices, one in each lane.
//
// Here a vector has Lanes numbers, and may take several registers. An element is a vector of
// real parts, and then for complex matrices one of imaginary parts. Counts and steps are
// in elements. An int result has a bit set for each lane whose result is unreliable, and must
// be computed in another way.
type Group[R any] struct {
	// Lanes is the number of matrices, and Parts the number of vectors in an element.
	Lanes, Parts int

	// Gather reads a line of count >= 4 numbers for each lane, step numbers apart, and puts number i
	// in the vector that is places[i] bytes after a. Scatter does the opposite.
	Gather, Scatter func(a *R, places *int, count int, lines *R, step int)
	// Identity writes an identity of order n, whose columns are step apart.
	Identity func(a *R, n, step int)

	// Norm1 gives the largest column sum as a vector, or NaN if any is not finite. It squares complex elements.
	Norm1 func(a *R, n, cols int, norm *R)
	// Eliminate makes a upper triangular by partial pivoting, and leaves the rest unspecified.
	// It gives the sign of the permutation as an element.
	Eliminate func(a *R, n, cols int, sign *R)
	// BackSubstitute then solves for the columns after the first n.
	BackSubstitute func(a *R, n, cols int)
	// Determinant multiplies sign by the diagonal. A lane is unreliable if a pivot
	// is extreme, or the product leaves the range.
	Determinant func(a *R, n int, sign *R) int
	// Asymmetric returns the lanes that fail backend.OpScreen's test, apart from that of a real diagonal.
	Asymmetric func(a *R, n int, tol R) int
	// Cholesky replaces a by the factor of its lower triangle.
	Cholesky func(a *R, n int) int

	// The rest are for float64.

	// InverseBound gives a vector that is at least the 1-norm of the upper triangle's inverse, or else is
	// NaN. It needs n elements of work.
	InverseBound func(a *R, n int, work, bound *R)
	// Triangularise makes the first steps columns upper triangular by reflections, which it also
	// applies to the others. Squares must not overflow, and a lane is unreliable if they underflow.
	Triangularise func(a *R, n, steps, cols int) int
	// Tridiagonalise reduces the lower triangle to the vectors d and e, with n elements of
	// work. FormQ then makes a the basis.
	Tridiagonalise func(a *R, n int, d, e, tau, work *R)
	FormQ          func(a *R, n int, tau *R)
	// Orthogonalise rotates each pair of columns whose first m rows have a cosine
	// above tol, and returns the lanes in which it found any.
	Orthogonalise func(a *R, m, n, rows int, tol R) int

	// These know nothing of complex numbers, and count in vectors.

	// Normalise scales a by a power of two. A denormal or non-finite matrix is unreliable.
	Normalise func(a *R, count int, scale *R) int
	// Diagonalise turns d into the eigenvalues of the tridiagonal matrix, and rotates the columns of z to match.
	Diagonalise func(d, e *R, n int, z *R, rows int) int
	// Lengths divides the first m rows of each column by their length, s. A lane is
	// unreliable if a column is too short to have a direction.
	Lengths func(a *R, m, n, rows int, s *R) int
	// Sort puts order*w in ascending order, with the columns of z, and undoes Normalise on w.
	Sort func(w *R, n int, order R, scale, z *R, rows int)

	// These are for complex matrices whose norms are moderate.

	// Imbalanced returns the lanes in which a row and its column differ much in size.
	Imbalanced func(a *R, n, rows int) int
	// Schur makes the first n rows triangular, by a similarity that it also applies to the columns of the rest.
	Schur func(a *R, n, rows int) int
	// Eigenvectors takes the result of Schur with n more rows, and n elements of work. Each
	// column of v gets norm 1, and a real largest element. The eigenvalues must be well apart.
	Eigenvectors func(a *R, n int, v, work *R)
}
