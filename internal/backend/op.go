package backend

import "slices"

// This file is the table of operations: each one's contract, and then its row.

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
	// one, unless Careful; the caller then starts again with Careful.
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
	// ErrUnsupported, and the caller then derives U from V.
	OpEig

	// OpHessenberg factors A = Q*H*Qᴴ, as gehrd and then orghr or unghr. Out = A
	// [batch, n, n], packed, in place, which becomes H with zeros below its first
	// subdiagonal; Q [batch, n, n], packed and unitary.
	OpHessenberg

	// OpSchur factors A = Z*T*Zᴴ, as gees. Out = A [batch, n, n], packed, in place,
	// which becomes T; Z [batch, n, n], packed and unitary. T is a Schur form: upper
	// triangular, except that a real one has a block [a b; c a], with bc < 0, for
	// each pair of complex eigenvalues. Failure is ErrNoConvergence. Unless Careful,
	// underflow may leave a column of Z whose norm is not 1, and the caller then starts again.
	OpSchur

	// OpSchurOrder moves chosen eigenvalues to the top left of a Schur form, as
	// trsen. In = chosen [batch, n], Bool and contiguous; a block moves if either of
	// its places is chosen. Out = the two outputs of OpSchur, in place. It fails with
	// ErrNoConvergence if two blocks are too alike to be exchanged.
	OpSchurOrder

	// OpSchurComplex makes a real Schur form triangular. Out = the two outputs of
	// OpSchur, converted to a complex dtype, in place.
	OpSchurComplex

	// OpSchurSylvester solves S*X + X*T = C. In = the Schur forms S [batch, m, m] and T
	// [batch, n, n], packed. Out = C [batch, m, n], packed, in place. An element that
	// is 0/0 is taken as 0, and any other division by zero fails with ErrSingular.
	OpSchurSylvester

	// OpSchurSqrt replaces the Schur form Out[0] [batch, n, n], packed, by its
	// principal square root. A real one has no negative eigenvalue. It fails as
	// OpSchurSylvester does, which needs a repeated zero eigenvalue.
	OpSchurSqrt

	// OpSchurLog replaces the complex Schur form Out[0] [batch, n, n], packed, by its
	// principal logarithm. It fails with ErrNonFinite if that is out of range, as it
	// is for a zero eigenvalue.
	OpSchurLog

	// OpGeqp3 is OpGeqrf with column pivoting, as geqp3. It has a third output, order
	// [batch, n], Int64: column j of Q*R is column order[j] of A, counted from 0.
	OpGeqp3

	// OpGgev solves A*V = B*V*diag(w). Out = [A B], side by side as [batch, n, 2n],
	// packed, in place and destroyed; w; then optionally V, both as for OpEig. An
	// eigenvalue for which B*v is zero to within rounding is +Inf. Any finite scale
	// works. Failure is ErrNoConvergence, or ErrSingular if A*v is zero as well.
	OpGgev

	// OpFFT sets each row of Out[0] to the discrete Fourier transform of that row of
	// In[0]: y[k] = Σ x[j] exp(-2πijk/n), or with +2πi if Adjoint. Nothing is divided by
	// n. Both are [batch, n] and complex, or else one is real and the other has only the
	// first n/2+1 of its terms, the rest being their conjugates. The real one is the
	// output if Adjoint, and then the terms that are their own conjugates are real.
	// In[0] is contiguous, and the rows of Out[0] may have gaps between them.
	OpFFT

	// OpCumSum sets Out[0][i, j, k] to the sum of In[0][i, 0, k] to In[0][i, j, k]. Both
	// are contiguous, and one of Numbers. Single precision is summed in double.
	OpCumSum

	// OpSparseProduct sets Y = A*X, for an m×n matrix A in compressed rows. In = starts [m+1];
	// columns [entries]; values [entries]; X [n, r]. Out = Y [m, r]. All are contiguous. The first
	// two are IndexBits. Row i has the entries from starts[i] to starts[i+1]-1, so starts rises from
	// 0 to their number, and each column is below n. A backend does not check these.
	OpSparseProduct

	// OpFuse computes Formula elementwise from In: one shape, any strides, any dtypes. Each step
	// is rounded as it would be alone. If Axis is 0, Out[0] is the last step's value, with any
	// strides, and may be the very same view as an input. Otherwise the last Axis axes of that
	// value are folded with Fn, which has a Merger, into a contiguous Out[0], as by OpReduce.
	OpFuse

	// The operations from here on are optional. Each does in one pass over a small
	// matrix what would otherwise take several of those above. Its inputs have any
	// strides and have not been screened. It may answer ErrUnsupported for any
	// reason, and must if the data calls for an error: the caller then composes the
	// result, and finds and words the error. No side of a matrix exceeds MaxSmall,
	// unless the contract says otherwise.

	// OpSolve solves A*X = B by LU. In = A [batch, n, n]; B [batch, n, r]. Out = X
	// [batch, n, r], packed. If a matrix's 1-norm condition number exceeds 1/Eps it
	// finishes all the same, and then answers ErrIllConditioned.
	OpSolve

	// OpInv is OpSolve for the identity. In = A. Out = X [batch, n, n], packed.
	OpInv

	// OpDet sets Out[0] [batch], contiguous, to the determinants of In[0]
	// [batch, n, n]. None has overflowed or underflowed on the way.
	OpDet

	// OpCholesky sets Out[0] [batch, n, n], packed, to the L of In[0] = L*Lᴴ, with
	// zeros above it. If Tol > 0 the two triangles must agree as for OpScreen, and
	// otherwise only the lower one is read.
	OpCholesky

	// OpSmallEigh is OpEigh for n <= MaxSmallRows, and an input that it reads as OpCholesky
	// does. In = A. Out = w; then V, if Vectors.
	OpSmallEigh

	// OpSmallSVD is OpSVD for m <= MaxSmallRows and n <= MaxSmallColumns, and a U of
	// n columns. In = A. Out = s; then U and Vh, if Vectors.
	OpSmallSVD

	// OpSmallQR factors A = Q*R, with the signs of OpGeqrf. In = A [batch, m, n]. Out = Q
	// [batch, m, k]; R [batch, k, n], both packed, where k is min(m, n) or m.
	OpSmallQR

	// OpSmallEig is OpEig for 2 <= n <= MaxSmallEig, with vectors whose residuals are small. In = A.
	// Out = w; then V, if Vectors.
	OpSmallEig

	// OpEighRange is OpEigh for k >= 1 of the eigenvalues, from number Diagonal on. Out = A,
	// destroyed; w [batch, k]; then V [batch, n, k], packed, if Vectors.
	OpEighRange

	// NumOps is the number of operations.
	NumOps
)

var ops = [NumOps]OpInfo{
	OpCopy: {
		Name: "copy", Inputs: 1, Constants: true,
		Check: func(c *Call) bool {
			return c.counts(1, 1) && slices.Equal(c.In[0].Shape, c.Out[0].Shape)
		},
	},
	OpMap: {
		Name: "map", Constants: true,
		Check: func(c *Call) bool {
			fn := Fns[c.Fn]
			if fn.Arity == 0 || !c.counts(fn.Arity, 1) {
				return false
			}
			d := c.In[fn.Arity-1].DType
			for i, in := range c.In {
				if !in.is(c.Fn.Operand(i, d), c.Out[0].Shape...) {
					return false
				}
			}
			return fn.DTypes.Has(d) && c.Out[0].DType == c.Fn.Result(d)
		},
	},
	OpReduce: {
		Name: "reduce", Inputs: 1,
		Check: func(c *Call) bool {
			if !c.counts(1, 1) || Fns[c.Fn].Arity != 0 || len(c.In[0].Shape) == 0 {
				return false
			}
			in := c.In[0]
			kept := in.Shape[:len(in.Shape)-1]
			return Fns[c.Fn].DTypes.Has(in.DType) && c.Out[0].is(c.Fn.Result(in.DType), kept...)
		},
	},
	OpGather: {
		Name: "gather", Inputs: 2,
		Check: func(c *Call) bool {
			if !c.counts(2, 1) || c.Axis < 0 || c.Axis >= min(len(c.In[0].Shape), len(c.Out[0].Shape)) {
				return false
			}
			shape := slices.Clone(c.In[0].Shape)
			shape[c.Axis] = c.Out[0].Shape[c.Axis]
			return Computed.Has(c.In[0].DType) && c.In[1].is(Int64, shape...) && c.Out[0].is(c.In[0].DType, shape...)
		},
	},
	OpArgSort: {
		Name: "argsort", Inputs: 1,
		Check: func(c *Call) bool {
			return c.counts(1, 1) && len(c.In[0].Shape) == 2 && Ordered.Has(c.In[0].DType) &&
				c.Out[0].isList(Int64, c.In[0].Shape[0], c.In[0].Shape[1])
		},
	},
	OpTriangle: {
		Name: "triangle", InPlace: 1,
		Check: func(c *Call) bool {
			return c.counts(0, 1) && len(c.Out[0].Shape) == 3 && Computed.Has(c.Out[0].DType) && c.Part != Whole
		},
	},
	OpRandom: {
		Name: "random",
		Check: func(c *Call) bool {
			return c.counts(0, 1) && len(c.Out[0].Shape) == 1 && Reals.Has(c.Out[0].DType) && c.Out[0].Contiguous()
		},
	},
	OpScreen: {
		Name: "screen", Inputs: 1, Failure: ErrNonFinite,
		Check: func(c *Call) bool {
			if !c.counts(1, 0) {
				return false
			}
			_, batch, m, n := c.In[0].dims()
			return batch > 0 && (c.Tol == 0 || m == n)
		},
	},
	OpGemm: {
		Name: "gemm", Inputs: 2, InPlace: 1,
		Cost: Cost{Flops: product, Host: 1, GPU: 0.8},
		Check: func(c *Call) bool {
			if !c.counts(2, 1) {
				return false
			}
			d, batch, m, k := c.In[0].dims()
			_, _, _, n := c.Out[0].dims()
			if !c.In[1].is(d, batch, k, n) || !c.Out[0].is(d, batch, m, n) {
				return false
			}
			_, _, okA := c.In[0].Layout()
			_, _, okB := c.In[1].Layout()
			_, _, okC := c.Out[0].Layout()
			return okA && okB && okC && c.Alpha != 0
		},
	},
	OpTrsm: {
		Name: "trsm", Inputs: 1, InPlace: 1, Disjoint: true,
		Cost: Cost{Flops: substitution(1), Host: 0.7, GPU: 0.4, Step: 1e-6, Batched: 512},
		Check: func(c *Call) bool {
			if !c.counts(1, 1) {
				return false
			}
			d, batch, n, r := c.Out[0].dims()
			return c.Out[0].isPacked(d, batch, n, r) && c.In[0].isPacked(d, batch, n, n) && c.Part != Whole
		},
	},
	OpTbsv: {
		Name: "tbsv", Inputs: 1, InPlace: 1, Disjoint: true,
		Check: func(c *Call) bool {
			if !c.counts(1, 1) {
				return false
			}
			d, _, bands, n := c.In[0].dims()
			return c.In[0].isPacked(d, 1, bands, n) && c.Out[0].isPacked(d, 1, n, 1) && c.Part != Whole
		},
	},
	OpGetrf: {
		Name: "getrf", InPlace: 1, Disjoint: true, Failure: ErrSingular,
		Cost: Cost{Flops: cubic(2.0 / 3), Host: 0.4, GPU: 0.3, Step: 4e-6, Batched: 512},
		Check: func(c *Call) bool {
			_, batch, m, n, ok := c.factored(0, 2)
			return ok && c.Out[1].isList(Int64, batch, min(m, n))
		},
	},
	OpGetrs: {
		Name: "getrs", Inputs: 2, InPlace: 1, Disjoint: true, Pivots: RowPivots,
		Cost:  Cost{Flops: substitution(2), Host: 0.7, GPU: 0.4, Step: 2e-6, Batched: 512},
		Check: (*Call).solvesWithFactors,
	},
	OpPotrf: {
		Name: "potrf", InPlace: 1, Disjoint: true, Failure: ErrNotPositive,
		Cost: Cost{Flops: cubic(1.0 / 3), Host: 0.4, GPU: 0.3, Step: 1e-6, Batched: 512},
		Check: func(c *Call) bool {
			_, _, m, n, ok := c.factored(0, 1)
			return ok && m == n
		},
	},
	OpSytrf: {
		Name: "sytrf", InPlace: 1, Disjoint: true, Failure: ErrSingular,
		Cost: Cost{Flops: cubic(1.0 / 3), Host: 0.2},
		Check: func(c *Call) bool {
			_, batch, m, n, ok := c.factored(0, 2)
			return ok && m == n && c.Out[1].isList(Int64, batch, n)
		},
	},
	OpSytrs: {
		Name: "sytrs", Inputs: 2, InPlace: 1, Disjoint: true, Pivots: BlockPivots,
		Check: (*Call).solvesWithFactors,
	},
	OpGeqrf: {
		Name: "geqrf", InPlace: 1, Disjoint: true,
		Cost: Cost{Flops: cubic(4.0 / 3), Host: 0.2, GPU: 0.2, Step: 6e-6, Batched: 128},
		Check: func(c *Call) bool {
			d, batch, m, n, ok := c.factored(0, 2)
			return ok && c.Out[1].isList(d, batch, min(m, n))
		},
	},
	OpOrgqr: {
		Name: "orgqr", Inputs: 1, InPlace: 1, Disjoint: true,
		Cost: Cost{Flops: cubic(4.0 / 3), Host: 0.3, GPU: 0.3, Step: 2e-6, Batched: 128},
		Check: func(c *Call) bool {
			d, batch, m, q, ok := c.factored(1, 1)
			if !ok {
				return false
			}
			k := c.In[0].Len() / batch
			return m >= q && q >= k && c.In[0].isList(d, batch, k)
		},
	},
	OpOrmqr: {
		Name: "ormqr", Inputs: 1, InPlace: 2, Disjoint: true,
		Check: func(c *Call) bool {
			d, batch, m, k, ok := c.factored(1, 2)
			if !ok {
				return false
			}
			r := c.Out[1].Len() / (batch * m)
			return m >= k && c.In[0].isList(d, batch, k) && c.Out[1].isPacked(d, batch, m, r)
		},
	},
	OpEigh: {
		Name: "eigh", InPlace: 1, Disjoint: true, Failure: ErrNoConvergence, Iterates: true, Read: Lower,
		Destroys: func(c *Call) bool { return !c.Vectors },
		Cost:     Cost{Flops: spectral(4, hasVectors), Host: 0.1, GPU: 0.05, Step: 15e-6, Batched: 512},
		Check: func(c *Call) bool {
			d, batch, m, n, ok := c.factored(0, 2)
			canStop := !c.Jacobi || c.Sweeps >= 1 && c.Tol >= 0
			return ok && m == n && c.Out[1].isList(d.Real(), batch, n) && canStop
		},
	},
	OpSVD: {
		Name: "svd", InPlace: 1, Disjoint: true, Failure: ErrNoConvergence, Iterates: true, Destroys: always,
		Cost: Cost{Flops: spectral(8, hasVectors), Host: 0.1, GPU: 0.01, Step: 60e-6, Batched: 32},
		Check: func(c *Call) bool {
			d, batch, m, n, ok := c.factored(0, c.ifVectors(4, 2))
			if !ok || m < n || !c.Out[1].isList(d.Real(), batch, n) {
				return false
			}
			if !c.Vectors {
				return true
			}
			thinOrComplete := c.Out[2].isPacked(d, batch, m, n) || c.Out[2].isPacked(d, batch, m, m)
			return thinOrComplete && c.Out[3].isPacked(d, batch, n, n)
		},
	},
	OpEig: {
		Name: "eig", InPlace: 1, Disjoint: true, Failure: ErrNoConvergence, Iterates: true, Destroys: always,
		Cost: Cost{Flops: spectral(25, func(c *Call) bool { return len(c.Out) > 2 }), Host: 0.1},
		Check: func(c *Call) bool {
			d, batch, m, n, ok := c.factored(0, min(max(len(c.Out), 2), 4))
			return ok && m == n && c.Out[1].isList(d.Complex(), batch, n) &&
				!slices.ContainsFunc(c.Out[2:], func(v View) bool { return !v.isPacked(d.Complex(), batch, n, n) })
		},
	},
	OpHessenberg: {
		Name: "hessenberg", InPlace: 1, Disjoint: true,
		Cost:  Cost{Flops: cubic(14.0 / 3), Host: 0.15},
		Check: func(c *Call) bool { return c.factorsSimilar(0) },
	},
	OpSchur: {
		Name: "schur", InPlace: 1, Disjoint: true, Failure: ErrNoConvergence, Iterates: true,
		Cost:  Cost{Flops: cubic(25), Host: 0.1},
		Check: func(c *Call) bool { return c.factorsSimilar(0) },
	},
	OpSchurOrder: {
		Name: "schur-order", Inputs: 1, InPlace: 2, Disjoint: true, Failure: ErrNoConvergence, Iterates: true,
		Check: func(c *Call) bool {
			return c.factorsSimilar(1) && c.In[0].isList(Bool, c.Out[0].Shape[0], c.Out[0].Shape[1])
		},
	},
	OpSchurComplex: {
		Name: "schur-complex", InPlace: 2, Disjoint: true,
		Check: func(c *Call) bool { return c.factorsSimilar(0) && c.Out[0].DType.IsComplex() },
	},
	OpSchurSylvester: {
		Name: "schur-sylvester", Inputs: 2, InPlace: 1, Disjoint: true, Failure: ErrSingular,
		Check: func(c *Call) bool {
			d, batch, m, n, ok := c.factored(2, 1)
			return ok && c.In[0].isPacked(d, batch, m, m) && c.In[1].isPacked(d, batch, n, n)
		},
	},
	OpSchurSqrt: {
		Name: "schur-sqrt", InPlace: 1, Disjoint: true, Failure: ErrSingular,
		Check: func(c *Call) bool {
			_, _, m, n, ok := c.factored(0, 1)
			return ok && m == n
		},
	},
	OpSchurLog: {
		Name: "schur-log", InPlace: 1, Disjoint: true, Failure: ErrNonFinite, Iterates: true,
		Check: func(c *Call) bool {
			d, _, m, n, ok := c.factored(0, 1)
			return ok && m == n && d.IsComplex()
		},
	},
	OpGeqp3: {
		Name: "geqp3", InPlace: 1, Disjoint: true, Iterates: true,
		Cost: Cost{Flops: cubic(4.0 / 3), Host: 0.1},
		Check: func(c *Call) bool {
			d, batch, m, n, ok := c.factored(0, 3)
			return ok && c.Out[1].isList(d, batch, min(m, n)) && c.Out[2].isList(Int64, batch, n)
		},
	},
	OpGgev: {
		Name: "ggev", InPlace: 1, Disjoint: true, Failure: ErrNoConvergence, Iterates: true, Destroys: always,
		Cost: Cost{Flops: cubic(25), Host: 0.02},
		Check: func(c *Call) bool {
			d, batch, n, both, ok := c.factored(0, c.ifVectors(3, 2))
			return ok && both == 2*n && c.Out[1].isList(d.Complex(), batch, n) &&
				(!c.Vectors || c.Out[2].isPacked(d.Complex(), batch, n, n))
		},
	},
	OpFFT: {Name: "fft", Inputs: 1, Disjoint: true, Check: (*Call).transformsRows},
	OpCumSum: {
		Name: "cumsum", Inputs: 1,
		Check: func(c *Call) bool {
			if !c.counts(1, 1) {
				return false
			}
			in, out := &c.In[0], &c.Out[0]
			alike := len(in.Shape) == 3 && out.is(in.DType, in.Shape...)
			return alike && Numbers.Has(in.DType) && in.Contiguous() && out.Contiguous()
		},
	},
	OpSparseProduct: {
		Name: "sparse-product", Inputs: 4, Disjoint: true, Compressed: true, Check: (*Call).multipliesSparse,
	},
	OpFuse: {Name: "fuse", Variadic: true, Constants: true, Check: (*Call).followsFormula},
	OpSolve: {
		Name: "solve", Inputs: 2, Optional: true,
		Check: func(c *Call) bool {
			d, batch, n, ok := c.smallSquares(2, 1)
			if !ok {
				return false
			}
			r := c.Out[0].Len() / (batch * n)
			return r <= MaxSmall && c.In[1].is(d, batch, n, r) && c.Out[0].isPacked(d, batch, n, r)
		},
	},
	OpInv: {Name: "inv", Inputs: 1, Optional: true, Check: (*Call).mapsSmallSquares},
	OpDet: {
		Name: "det", Inputs: 1, Optional: true,
		Check: func(c *Call) bool {
			d, batch, _, ok := c.smallSquares(1, 1)
			return ok && c.Out[0].is(d, batch) && c.Out[0].Contiguous()
		},
	},
	OpCholesky: {Name: "cholesky", Inputs: 1, Optional: true, Check: (*Call).mapsSmallSquares},
	OpEighRange: {
		Name: "eigh-range", InPlace: 1, Disjoint: true, Failure: ErrNoConvergence, Iterates: true, Read: Lower,
		Destroys: func(*Call) bool { return true },
		Cost:     Cost{Flops: spectral(4, func(*Call) bool { return false }), Host: 0.1, GPU: 0.05, Step: 15e-6},
		Check: func(c *Call) bool {
			d, batch, m, n, ok := c.factored(0, c.ifVectors(3, 2))
			if !ok {
				return false
			}
			k := c.Out[1].Len() / batch
			inRange := m == n && k >= 1 && c.Diagonal >= 0 && c.Diagonal <= n-k
			return inRange && c.Out[1].isList(d.Real(), batch, k) && (!c.Vectors || c.Out[2].isPacked(d, batch, n, k))
		},
	},
	OpSmallEigh: {
		Name: "small-eigh", Inputs: 1, Optional: true,
		Check: func(c *Call) bool {
			if !c.counts(1, c.ifVectors(2, 1)) {
				return false
			}
			d, batch, m, n := c.In[0].dims()
			fits := m == n && n <= MaxSmallRows
			return fits && c.Out[0].isList(d.Real(), batch, n) && (!c.Vectors || c.Out[1].isPacked(d, batch, n, n))
		},
	},
	OpSmallSVD: {
		Name: "small-svd", Inputs: 1, Optional: true,
		Check: func(c *Call) bool {
			if !c.counts(1, c.ifVectors(3, 1)) {
				return false
			}
			d, batch, m, n := c.In[0].dims()
			if m < n || m > MaxSmallRows || n > MaxSmallColumns || !c.Out[0].isList(d.Real(), batch, n) {
				return false
			}
			return !c.Vectors || c.Out[1].isPacked(d, batch, m, n) && c.Out[2].isPacked(d, batch, n, n)
		},
	},
	OpSmallQR: {
		Name: "small-qr", Inputs: 1, Optional: true,
		Check: func(c *Call) bool {
			if !c.counts(1, 2) {
				return false
			}
			d, batch, m, n := c.In[0].dims()
			_, _, _, k := c.Out[0].dims()
			fits := max(m, n) <= MaxSmall && (k == m || k == min(m, n))
			return fits && c.Out[0].isPacked(d, batch, m, k) && c.Out[1].isPacked(d, batch, k, n)
		},
	},
	OpSmallEig: {
		Name: "small-eig", Inputs: 1, Optional: true,
		Check: func(c *Call) bool {
			d, batch, n, ok := c.smallSquares(1, c.ifVectors(2, 1))
			if !ok || n < 2 || n > MaxSmallEig || !c.Out[0].isList(d.Complex(), batch, n) {
				return false
			}
			return !c.Vectors || c.Out[1].isPacked(d.Complex(), batch, n, n)
		},
	},
}
