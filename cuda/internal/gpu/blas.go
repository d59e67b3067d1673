package gpu

import (
	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/backend"
)

// blasOperand returns the matrices of a view with the strides that BLAS will use.
func (d *Device) blasOperand(v *backend.View) stack {
	s := d.stack(v)
	ld, rowMajor, _ := v.Layout()
	s.down, s.across = 1, ld
	if rowMajor {
		s.down, s.across = ld, 1
	}
	return s
}

// layout tells how column-major BLAS is to read an operand.
func (s stack) layout() (trans nv.Enum, ld int) {
	if s.down == 1 && s.across >= s.m {
		return nv.NoTrans, s.across
	}
	return nv.Trans, s.down
}

// gemm sets C = α·A·B + β·C.
func (d *Device) gemm(call *backend.Call) {
	const tinyOrder = 8 // up to here, our own kernel multiplies a batch
	a, b, c := d.blasOperand(&call.In[0]), d.blasOperand(&call.In[1]), d.blasOperand(&call.Out[0])
	t := c.dtype
	// Only the general routine has lower precisions.
	general := call.Precision != backend.FullPrecision
	if !general && c.count > 1 && max(c.m, c.n, a.n) <= tinyOrder {
		d.launch(typed("small_product", t), c.size(), a, b, c, scalarOf(t, call.Alpha), scalarOf(t, call.Beta))
		return
	}

	// Cᵀ = Bᵀ·Aᵀ makes a row vector a column, and a row-major result column-major.
	vector := !general && c.count == 1 && min(c.m, c.n) == 1
	transC, _ := c.layout()
	if vector && c.n > 1 || !vector && transC == nv.Trans {
		a, b, c = b.transposed(), a.transposed(), c.transposed()
	}
	alpha, beta := hostScalar(t, call.Alpha), hostScalar(t, call.Beta)
	if vector {
		trans, lda := a.layout()
		stored := pick(trans == nv.Trans, a.transposed(), a)
		must(d.api.Gemv(c.prefix(), d.cublas(), trans, stored.m, stored.n,
			alpha, a.first, lda, b.first, b.down,
			beta, c.first, c.down))
		return
	}

	compute := types[t].compute
	if call.Precision == backend.HalfPrecision && t == backend.Float32 {
		a, b = d.toFloat16(a), d.toFloat16(b)
	} else if call.Precision != backend.FullPrecision && compute == nv.Compute32 {
		compute = nv.ComputeTF32
	}
	transA, lda := a.layout()
	transB, ldb := b.layout()
	if c.count == 1 {
		must(d.api.Gemm(d.cublas(), transA, transB, c.m, c.n, a.n,
			alpha, a.first, a.data(), lda, b.first, b.data(), ldb,
			beta, c.first, c.data(), c.across,
			compute, nv.DefaultAlgorithm))
		return
	}
	for from, count := range d.chunks(c.count, chunkMatrices) {
		must(d.api.GemmBatched(d.cublas(), transA, transB, c.m, c.n, a.n,
			alpha, a.at(from), a.data(), lda, a.step, b.at(from), b.data(), ldb, b.step,
			beta, c.at(from), c.data(), c.across, c.step,
			count, compute, nv.DefaultAlgorithm))
	}
}

// Rounds implements backend.Rounder.
func (d *Device) Rounds(p backend.Precision) bool { return backend.CardRounds(p, d.Capability/10) }

// toFloat16 returns a float16 copy in the same order. A broadcast stays one.
func (d *Device) toFloat16(s stack) stack {
	if trans, _ := s.layout(); trans == nv.Trans {
		return d.toFloat16(s.transposed()).transposed()
	}
	broadcast := s.step == 0
	distinct := s.slice(0, pick(broadcast, 1, s.count))
	half := d.tempStack(backend.Float16, distinct.count, s.m, s.n)
	d.assign(half, distinct, false)
	if broadcast {
		half.count = s.count
		half.step = 0
	}
	return half
}

func triangleOf(c *backend.Call) (uplo, diag nv.Enum) {
	uplo = pick[nv.Enum](c.Part == backend.Lower, nv.Lower, nv.Upper)
	diag = pick[nv.Enum](c.Unit, nv.Unit, nv.NonUnit)
	return uplo, diag
}

// trsm solves T·X = B, or Tᴴ·X = B, for a triangular T. X replaces B.

func (d *Device) trsm(c *backend.Call) {
	t, b := d.stack(&c.In[0]), d.stack(&c.Out[0])
	uplo, diag := triangleOf(c)
	trans := t.adjoint(c.Adjoint)
	one := hostScalar(t.dtype, 1)
	if !d.useBatched(t) {
		for i := range t.count {
			must(d.api.Trsm(t.prefix(), d.cublas(), nv.Left, uplo, trans, diag, b.m, b.n, one,
				t.at(i), t.m, b.at(i), b.m))
		}
		return
	}
	ts, bs := d.addresses(t), d.addresses(b)
	for from, count := range d.chunks(t.count, min(t.chunkSize(), b.chunkSize())) {
		must(d.api.TrsmBatched(t.prefix(), d.cublas(), nv.Left, uplo, trans, diag, b.m, b.n, one,
			ts.at(from), t.m, bs.at(from), b.m, count))
	}
}

// tbsv is trsm for one vector and a banded T, whose diagonals are the rows of t.
func (d *Device) tbsv(c *backend.Call) {
	t, x := d.stack(&c.In[0]), d.first(&c.Out[0])
	uplo, diag := triangleOf(c)
	bandwidth := t.m - 1
	must(d.api.Tbsv(t.prefix(), d.cublas(), uplo, t.adjoint(c.Adjoint), diag, t.n, bandwidth, t.first, t.m, x, 1))
}
