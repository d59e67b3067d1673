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
	FactorP // of LU, or the stretch of a polar decomposition
	FactorL // of LU or Cholesky
	FactorU // of LU or a polar decomposition, or an upper Cholesky factor
	FactorH
	FactorT // a Schur form
	FactorZ
	ColumnOrder
	Roots
)

var roleNames = [...]string{
	Eigenvalues: "eigenvalues", Eigenvectors: "eigenvectors", LeftEigenvectors: "left eigenvectors",
	SingularValues: "singular values", LeftSingular: "U", RightSingular: "Vh",
	FactorQ: "Q", FactorR: "R", FactorP: "P", FactorL: "L", FactorU: "U", FactorH: "H",
	FactorT: "T", FactorZ: "Z", ColumnOrder: "order", Roots: "roots",
}

// String returns a label for a display.
func (r Role) String() string { return roleNames[r] }

// Rank is the number of axes that one result of this role has.
func (r Role) Rank() int {
	if r == Eigenvalues || r == SingularValues || r == ColumnOrder || r == Roots {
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

// TagOf is Tag for a result of factoring the matrices of source.
func (t *Tensor) TagOf(r Role, source *Tensor) *Tensor {
	t.side = uint32(max(source.Dim(-2), source.Dim(-1)))
	return t.Tag(r)
}

// TagLike is Tag for a copy or a view of u.
func (t *Tensor) TagLike(u *Tensor) *Tensor {
	t.side, t.portion, t.emulated = u.side, u.portion, u.emulated
	return t.Tag(u.role)
}

// Side returns the longer side of the matrix that was given to TagOf. The
// numerical rank depends on it, and the singular values alone do not tell it.
func (t *Tensor) Side() int { return int(t.side) }

// Portion says which of a matrix's eigenvalues or singular values a tensor holds, if not all.
type Portion struct {
	Of    int    // how many there are in all
	Which string // such as "smallest"
	// If Lo < Hi, they all lie between these, or for complex ones within Hi of zero.
	Lo, Hi float64
}

// TagPortion is Tag for some of a matrix's eigenvalues or singular values.
func (t *Tensor) TagPortion(r Role, p *Portion) *Tensor {
	t.portion = p
	return t.Tag(r)
}

// Portion returns what was given to TagPortion, or nil.
func (t *Tensor) Portion() *Portion { return t.portion }
