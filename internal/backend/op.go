package backend

// Call is one operation as plain data.
//
// Unless a contract says otherwise:
//   - No operand is empty; the front settles empty cases itself.
//   - Operands share one dtype. For OpGemm and every operation after it, that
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
}

// Part is a part of a matrix. Triangles include the diagonal.
type Part uint8

// The parts.
const (
	Whole Part = iota
	Lower
	Upper
)

// Precision is the least precision to which a product may round its float32 or
// complex64 factors. Sums stay in float32. It is leave, not an order.
type Precision uint8

// The precisions.
const (
	FullPrecision Precision = iota
	TF32Precision
	HalfPrecision
)

// Op names an operation.
type Op uint8

const (
	// OpCopy sets Out[0] = In[0]: one shape, any strides, any two dtypes,
	// Float16 included. From a constant it is a fill. Numbers round to nearest
	// even, once; to Bool is x != 0; to Int64 is Truncate; complex to any other
	// number drops the imaginary part.
	OpCopy Op = iota

	// OpMap sets Out[0] = Fn(In...) elementwise: one shape, any strides, with
	// the arity and dtypes that Fn's row gives. Out[0] may be the very same view
	// as an input. IEEE rules apply, denormals included; it never fails.
	OpMap

	// OpReduce folds the last axis of In[0] [..., r] with Fn into Out[0] [...],
	// both with any strides. Sums are pairwise, or accumulate in a wider type,
	// so that their error does not grow like r.
	OpReduce

	// OpGather sets Out[0][..., j, ...] = In[0][..., In[1][..., j, ...], ...],
	// indexing along Axis. In[1] is Int64 with Out[0]'s shape; In[0] differs from
	// that shape at most on Axis. Any strides; dtypes Computed. An index outside
	// In[0] yields zero, and reads nothing.
	OpGather

	// OpArgSort sets each row of Out[0] [rows, n], Int64 and contiguous, to the
	// indices that sort that row of In[0] [rows, n] (any strides; Ordered):
	// ascending, or Descending. In both directions it is stable, -0 equals 0,
	// and NaN comes last.
	OpArgSort

	// OpTriangle zeroes in place the elements of Out[0] [batch, m, n] (any
	// strides; Computed) outside Part: Lower keeps j-i <= Diagonal, Upper keeps
	// j-i >= Diagonal.
	OpTriangle

	// OpRandom fills Out[0] [n], contiguous and one of Reals. Element i comes
	// from x = Philox(Seed, Counter+i), with u = ((x[0]<<32 | x[1]) >> 11) / 2⁵³
	// and v likewise from x[2] and x[3]. It is u in Float64 and (x[0]>>8) / 2²⁴
	// in Float32, exactly; or, if Normal, sqrt(-2 log(1-u)) cos(2πv) worked in
	// float64, on which devices agree to rounding.
	OpRandom

	// OpScreen inspects Part of In[0] [batch, m, n] (any strides; Fields), and
	// has no output. If it holds NaN or Inf, it fails with ErrNonFinite, Batch
	// the first such matrix, and Info the number of such elements in the whole
	// batch. Otherwise, if Tol > 0 (then m = n, and both triangles are read), it
	// fails with ErrAsymmetric at the first matrix with an i >= j for which
	//	|a[i,j] - conj(a[j,i])| <= Tol * (|a[i,j]| + |a[i,i]| + |a[j,j]|)
	// is false, as it is for NaN. There |z| is |re z| + |im z|.
	OpScreen

	// OpGemm sets C = Alpha*A*B + Beta*C, for In = A [batch, m, k], B
	// [batch, k, n] and Out = C [batch, m, n]. Each has a View.Layout, by rows or
	// by columns; the batch stride of an input may be 0. C is read only if Beta
	// is not 0. Alpha is not 0, and NaN and Inf propagate, even times zero.
	// Attribute: Precision. Dot, gemv and ger arrive as products in which m, n or
	// k is 1, which deserve their own routines.
	OpGemm

	// OpTrsm solves T*X = B, or Tᴴ*X = B if Adjoint. In = T [batch, n, n],
	// packed, of which only Part (Lower or Upper) is read, and not the diagonal
	// if Unit. Out = B [batch, n, r], packed, in place. A zero on the diagonal
	// is not detected.
	OpTrsm

	// OpTbsv is OpTrsm for a band matrix and one vector. In = T [1, k+1, n],
	// packed, in BLAS band storage: t[i,j] is in column j, at row k+i-j if Part
	// is Upper and i-j if Lower. Out = x [1, n, 1], packed, in place.
	// Attributes: Part, Adjoint, Unit.
	OpTbsv

	// OpGetrf factors A = P*L*U with partial pivoting, as getrf. Out = A
	// [batch, m, n], packed, in place; pivots [batch, min(m,n)]. An exactly zero
	// pivot fails with ErrSingular and its position from 1, unless AllowSingular,
	// when the factorisation is completed all the same. A backend whose fast
	// routine mishandles a denormal pivot may answer ErrUnsupported on meeting
	// one, unless Careful; the front then starts again with Careful.
	OpGetrf

	// OpGetrs solves A*X = B, or Aᴴ*X = B if Adjoint. In = the two outputs of
	// OpGetrf, square. Out = B [batch, n, r], packed, in place.
	OpGetrs

	// OpPotrf factors A = L*Lᴴ, as potrf. Out = A [batch, n, n], packed, in
	// place. The strict upper triangle is not read, and is unspecified after.
	// The diagonal is real. It fails with ErrNotPositive and the order of the
	// first leading minor that is not positive.
	OpPotrf

	// OpSytrf factors a symmetric (even if complex) A = L*D*Lᵀ by Bunch-Kaufman
	// pivoting, as sytrf with uplo L. Out = A [batch, n, n], packed, in place,
	// its strict upper triangle not read; pivots [batch, n]. An exactly singular
	// D fails with ErrSingular and the position from 1.
	OpSytrf

	// OpSytrs solves A*X = B. In = the two outputs of OpSytrf. Out = B
	// [batch, n, r], packed, in place.
	OpSytrs

	// OpGeqrf factors A = Q*R, as geqrf: R, with a real diagonal, above the
	// Householder vectors. Out = A [batch, m, n], packed, in place; tau
	// [batch, min(m,n)].
	OpGeqrf

	// OpOrgqr forms the first q columns of Q, as orgqr or ungqr. In = tau
	// [batch, k]. Out = A [batch, m, q], packed, in place, with m >= q >= k,
	// whose first k columns are OpGeqrf's and whose others are not read.
	OpOrgqr

	// OpOrmqr sets C = Q*C, or Qᴴ*C if Adjoint, as ormqr or unmqr from the left.
	// In = tau [batch, k]. Out = A [batch, m, k], packed, OpGeqrf's first k
	// columns, in place because libraries scribble on it and then restore it;
	// C [batch, m, r], packed, in place.
	OpOrmqr

	// OpEigh solves A*V = V*diag(w) for Hermitian A. Out = A [batch, n, n],
	// packed, in place; w [batch, n], real, ascending. The strict upper triangle
	// is not read, and the diagonal is real. A becomes V, with orthonormal
	// columns, if Vectors, and is otherwise destroyed. Any finite scale works.
	//
	// The backend picks the algorithm, unless Jacobi asks for that method. It
	// then stops when the off-diagonal Frobenius norm is at most Tol times A's
	// (0 means the dtype's Eps), and fails after Sweeps >= 1 sweeps with Info
	// n+1. Failure is ErrNoConvergence.
	OpEigh

	// OpSVD factors A = U*diag(s)*Vh, for m >= n only. Out = A [batch, m, n],
	// packed, in place and destroyed; s [batch, n], real, descending; and, if
	// Vectors, U [batch, m, n] or [batch, m, m] and Vh [batch, n, n], packed.
	// Any finite scale works. Failure is ErrNoConvergence.
	OpSVD

	// OpEig solves A*V = V*diag(w), as geev. Out = A [batch, n, n], packed, in
	// place and destroyed; w [batch, n] in any order; then optionally V; then
	// optionally the left vectors U, with Uᴴ*A = diag(w)*Uᴴ. V and U are packed
	// [batch, n, n] with columns of norm 1. w, V and U have A's Complex() dtype,
	// so a real library's conjugate pairs are unpacked (see UnpackPairs).
	// Failure is ErrNoConvergence. A backend may answer a request for U with
	// ErrUnsupported, and the front then derives U from V.
	OpEig

	// NumOps is the number of operations.
	NumOps
)

// ops gives each operation's name, the number of leading outputs that it works
// on in place, and the check of its operands.
var ops = [NumOps]struct {
	name    string
	inPlace int
	check   func(*Call) bool
}{
	OpCopy:     {"copy", 0, checkCopy},
	OpMap:      {"map", 0, checkMap},
	OpReduce:   {"reduce", 0, checkReduce},
	OpGather:   {"gather", 0, checkGather},
	OpArgSort:  {"argsort", 0, checkArgSort},
	OpTriangle: {"triangle", 1, checkTriangle},
	OpRandom:   {"random", 0, checkRandom},
	OpScreen:   {"screen", 0, checkScreen},
	OpGemm:     {"gemm", 1, checkGemm},
	OpTrsm:     {"trsm", 1, checkTrsm},
	OpTbsv:     {"tbsv", 1, checkTbsv},
	OpGetrf:    {"getrf", 1, checkGetrf},
	OpGetrs:    {"getrs", 1, checkFactoredSolve},
	OpPotrf:    {"potrf", 1, checkPotrf},
	OpSytrf:    {"sytrf", 1, checkSytrf},
	OpSytrs:    {"sytrs", 1, checkFactoredSolve},
	OpGeqrf:    {"geqrf", 1, checkGeqrf},
	OpOrgqr:    {"orgqr", 1, checkOrgqr},
	OpOrmqr:    {"ormqr", 2, checkOrmqr},
	OpEigh:     {"eigh", 1, checkEigh},
	OpSVD:      {"svd", 1, checkSVD},
	OpEig:      {"eig", 1, checkEig},
}

func (op Op) String() string {
	if op >= NumOps {
		return "unknown"
	}
	return ops[op].name
}

// Reads reports whether the call depends on what Out[i] held before it.
func (c *Call) Reads(i int) bool {
	return i < ops[c.Op].inPlace && (c.Op != OpGemm || c.Beta != 0)
}

// UnpackPairs expands the n×n column-major eigenvectors of a real geev, in which
// a conjugate pair of eigenvalues w[j], w[j+1] shares columns j and j+1 as real
// and imaginary parts.
func UnpackPairs[C complex64 | complex128, R float32 | float64](dst []C, src []R, w []C) {
	n := len(w)
	for j := 0; j < n; j++ {
		pair := imag(complex128(w[j])) != 0 && j+1 < n
		for i := j * n; i < (j+1)*n; i++ {
			re, im := float64(src[i]), 0.0
			if pair {
				im = float64(src[i+n])
				dst[i+n] = C(complex(re, -im))
			}
			dst[i] = C(complex(re, im))
		}
		if pair {
			j++
		}
	}
}
