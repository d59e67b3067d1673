package host

import (
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
	"github.com/eigenpad/eigenpad/internal/host/lanes"
	"github.com/eigenpad/eigenpad/internal/host/schurform"
)

// This file says how the host does each operation. It has all that are not
// optional, since it does them for the devices that lack them.

// wholeCalls are the operations that take a call as it is.
var wholeCalls = [backend.NumOps]func(*backend.Call) error{
	backend.OpCopy:     infallible(runCopy),
	backend.OpMap:      infallible(runMap),
	backend.OpReduce:   infallible(runReduce),
	backend.OpGather:   infallible(runGather),
	backend.OpArgSort:  infallible(func(c *backend.Call) { kernels[c.In[0].DType].argSort(c) }),
	backend.OpTriangle: infallible(runTriangle),
	backend.OpRandom:   infallible(runRandom),
	backend.OpScreen:   func(c *backend.Call) error { return kernels[c.In[0].DType].screen(c) },
	backend.OpFFT:      infallible(runFFT),
	backend.OpCumSum:   infallible(func(c *backend.Call) { cumulativeSums[c.In[0].DType](c) }),
	backend.OpFuse:     runFused,

	backend.OpSparseProduct: infallible(func(c *backend.Call) { sparseProducts[c.Out[0].DType](c) }),
}

// optionalCalls are the operations that need vector kernels.
var optionalCalls = [backend.NumOps]func(*backend.Call) error{
	backend.OpSolve:     lanes.Solve,
	backend.OpInv:       lanes.Solve,
	backend.OpDet:       func(c *backend.Call) error { return declinedUnless(lanes.Det(c)) },
	backend.OpCholesky:  func(c *backend.Call) error { return declinedUnless(lanes.Cholesky(c)) },
	backend.OpSmallEigh: func(c *backend.Call) error { return declinedUnless(lanes.Eigh(c)) },
	backend.OpSmallSVD:  func(c *backend.Call) error { return declinedUnless(lanes.SVD(c)) },
	backend.OpSmallQR:   func(c *backend.Call) error { return declinedUnless(lanes.QR(c)) },
	backend.OpSmallEig:  func(c *backend.Call) error { return declinedUnless(lanes.Eig(c)) },
}

func infallible(run func(*backend.Call)) func(*backend.Call) error {
	return func(c *backend.Call) error {
		run(c)
		return nil
	}
}

func declinedUnless(done bool) error {
	if !done {
		return backend.ErrUnsupported
	}
	return nil
}

// Has implements backend.Backend.
func (*Backend) Has(op backend.Op, _ backend.Attr, d backend.DType) bool {
	return !op.Info().Optional || lanes.Available(d)
}

// matrixOp is an operation that is done one matrix at a time, by our own routines
// or by OpenBLAS. The three sizes are those of a matrix's longest side.
type matrixOp[T dense.Field] struct {
	// Up to tiny, plain Go beats a call into OpenBLAS. With vector kernels it keeps up
	// as far as own, and has no spinning threads to get in the collector's way.
	tiny, own int
	// Up to spread, a batch is spread over the cores. Beyond it, OpenBLAS spreads each matrix.
	spread int
	// spreadInGo keeps a spread batch from OpenBLAS. For matrices so small, our own code is faster.
	spreadInGo bool
	// run does one matrix, and returns LAPACK's info.
	run func(m *member[T]) (info int)
}

func matrixOps[T dense.Field]() *[backend.NumOps]matrixOp[T] {
	infallible := func(run func(*member[T])) func(*member[T]) int {
		return func(m *member[T]) int {
			run(m)
			return 0
		}
	}
	return &[backend.NumOps]matrixOp[T]{
		backend.OpGemm: {tiny: 4, own: 1500, spread: 64}, // worker.multiply takes many at once
		backend.OpTrsm: {tiny: 8, own: 512, spread: 31,
			run: infallible(func(m *member[T]) { m.Trsm(m.in(0), m.triangle(), m.out(0)) })},
		backend.OpTbsv: {
			run: infallible(func(m *member[T]) { m.Tbsv(m.in(0), m.triangle(), m.out(0).Data) })},
		backend.OpGetrf: {tiny: 8, own: 512, spread: 64,
			run: func(m *member[T]) int { return m.Getrf(m.out(0), m.pivots(&m.Out[1])) }},
		backend.OpGetrs: {tiny: 8, own: 512, spread: 64,
			run: infallible(func(m *member[T]) { m.Getrs(m.in(0), m.pivots(&m.In[1]), m.Adjoint, m.out(0)) })},
		backend.OpPotrf: {tiny: 8, own: 512, spread: 63,
			run: func(m *member[T]) int { return m.Potrf(m.out(0)) }},
		backend.OpSytrf: {tiny: 8, spread: 64,
			run: func(m *member[T]) int { return m.Sytrf(m.out(0), m.pivots(&m.Out[1])) }},
		backend.OpSytrs: {tiny: 8, spread: 64,
			run: infallible(func(m *member[T]) { m.Sytrs(m.in(0), m.pivots(&m.In[1]), m.out(0)) })},
		backend.OpGeqrf: {tiny: 12, spread: 64,
			run: infallible(func(m *member[T]) { m.Geqrf(m.out(0), m.list(&m.Out[1])) })},
		backend.OpOrgqr: {tiny: 12, spread: 64,
			run: infallible(func(m *member[T]) { m.Orgqr(m.out(0), m.list(&m.In[0])) })},
		backend.OpOrmqr: {tiny: 12, spread: 64,
			run: infallible(func(m *member[T]) { m.Ormqr(m.out(0), m.list(&m.In[0]), m.Adjoint, m.out(1)) })},
		backend.OpEigh:      {tiny: 12, spread: 32, spreadInGo: true, run: (*member[T]).eigh},
		backend.OpEighRange: {tiny: 12, spread: 32, run: (*member[T]).eighRange},
		backend.OpSVD:       {tiny: 8, spread: 48, run: (*member[T]).svd},
		backend.OpEig:       {spread: 64, run: (*member[T]).eig},
		backend.OpHessenberg: {tiny: 12, spread: 64,
			run: infallible(func(m *member[T]) { m.Hessenberg(m.out(0), m.out(1)) })},
		backend.OpSchur: {spread: 64,
			run: func(m *member[T]) int { return m.Schur(m.out(0), m.out(1)) }},
		backend.OpSchurOrder: {spread: 64, run: (*member[T]).orderSchur},
		backend.OpSchurComplex: {spread: 64,
			run: infallible(func(m *member[T]) { schurform.Triangulate(m.out(0), m.out(1)) })},
		backend.OpSchurSylvester: {tiny: 16, own: 1500, spread: 64,
			run: func(m *member[T]) int { return schurform.Sylvester(m.Routines, m.in(0), m.in(1), m.out(0)) }},
		backend.OpSchurSqrt: {tiny: 16, own: 1500, spread: 64,
			run: func(m *member[T]) int { return schurform.Sqrt(m.Routines, m.out(0)) }},
		backend.OpSchurLog: {tiny: 16, spread: 31,
			run: func(m *member[T]) int { return schurform.Log(m.Routines, m.out(0)) }},
		backend.OpGeqp3: {tiny: 12, spread: 64,
			run: infallible(func(m *member[T]) { m.Geqp3(m.out(0), m.list(&m.Out[1]), m.pivots(&m.Out[2])) })},
		backend.OpGgev: {spread: 64, run: (*member[T]).ggev},
	}
}
