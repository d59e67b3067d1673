package tensor

// Role says which result of a factorisation a tensor is, so that a display can
// draw it aptly. It survives copies, conversions and taking one result out of a
// batch. It does not survive other views, arithmetic or a write.
type Role uint8

// The roles.
const (
	NoRole Role = iota
	Eigenvalues
	Eigenvectors
	LeftEigenvectors
	SingularValues
	LeftSingular  // U of an SVD
	RightSingular // Vh of an SVD
	FactorQ
	FactorR
	FactorP
	FactorL // of LU or Cholesky
	FactorU // of LU, or an upper Cholesky factor
)

var roleNames = [...]string{"", "eigenvalues", "eigenvectors", "left eigenvectors", "singular values", "U", "Vh", "Q", "R", "P", "L", "U"}

// String returns a label for a display.
func (r Role) String() string { return roleNames[r] }

// Rank is the number of axes that one result of this role has.
func (r Role) Rank() int {
	if r == Eigenvalues || r == SingularValues {
		return 1
	}
	return 2
}

// Role returns the tag.
func (t *Tensor) Role() Role { return t.role }

// Tag sets the role of a tensor that nobody else holds yet, and returns it.
func (t *Tensor) Tag(r Role) *Tensor {
	t.role = r
	return t
}
