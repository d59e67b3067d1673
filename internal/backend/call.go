package backend

// Call is one operation as plain data.
//
// Unless a contract says otherwise:
//   - No operand is empty; package tensor settles empty cases itself.
//   - Operands share one dtype. For an operation on matrices, that
//     is one of Fields; "real" means its Real().
//   - In is only read. Out is wholly written, and is also read where it is
//     marked "in place" (see Reads).
//   - No output overlaps itself or another operand.
//   - "Packed" [batch, m, n] is View.Packed: LAPACK's layout with lda = m.
//     Lists such as [batch, n] are View.Contiguous.
//   - Matrices given to a factorisation have passed OpScreen. A triangle that
//     is "not read" may hold anything, NaN included.
//   - Pivots are Int64 in LAPACK's convention, counted from 1.
type Call struct {
	Op  Op
	In  []View
	Out []View
	Attr
}

// Attr holds the attributes of all operations. Each contract names its own.
type Attr struct {
	Fn            Fn
	Part          Part
	Axis          int
	Diagonal      int
	Alpha, Beta   complex128
	Precision     Precision
	Adjoint       bool
	Unit          bool
	Descending    bool
	AllowSingular bool
	Careful       bool
	Vectors       bool
	Jacobi        bool
	Normal        bool
	Tol           float64
	Sweeps        int
	Seed, Counter uint64
	Formula       Formula
}

// Part is a part of a matrix. Triangles include the diagonal.
type Part uint8

// The parts.
const (
	Whole Part = iota
	Lower
	Upper
)

// Reads reports whether the call depends on what Out[i] held before it.
func (c *Call) Reads(i int) bool {
	return i < c.Op.Info().InPlace && (c.Op != OpGemm || c.Beta != 0)
}

// Keeps reports whether Out[i] holds a result after the call.
func (c *Call) Keeps(i int) bool {
	destroys := c.Op.Info().Destroys
	return i > 0 || destroys == nil || !destroys(c)
}
