// Package conformance is the one suite that every device passes. It drives the
// public packages, and checks their results on the host in plain complex128
// loops that share no code with any backend. Factorisations are checked as
// LAPACK's own tests check them: by residuals and orthogonality, scaled by the
// size and the machine precision.
//
// Start with Run and the table of checks. The suite's own matrices are in matrix.go,
// and sweep.go tries each routine on very large and very small numbers.
package conformance

import (
	"bytes"
	"errors"
	"hash/fnv"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/linalg"
)

// threshold is the largest scaled residual that passes, as in LAPACK's tests.
const threshold = 30

// checks lists the parts of the suite. Each runs once for every BLAS dtype.
var checks = []struct {
	name string
	run  func(*suite)
}{
	{"Transfer", (*suite).transfer},
	{"Cast", (*suite).cast},
	{"Unary", (*suite).unary},
	{"Binary", (*suite).binary},
	{"SpecialValues", (*suite).specialValues},
	{"Reduce", (*suite).reduce},
	{"Arrange", (*suite).arrange},
	{"Random", (*suite).random},
	{"MatMul", (*suite).matMul},
	{"Products", (*suite).products},
	{"ProductsInto", (*suite).productsInto},
	{"LowerPrecisions", (*suite).lowerPrecisions},
	{"Fuse", (*suite).fuse},
	{"LongSums", (*suite).longSums},
	{"Solve", (*suite).solve},
	{"Conditioning", (*suite).conditioning},
	{"LU", (*suite).lu},
	{"Cholesky", (*suite).cholesky},
	{"QR", (*suite).qr},
	{"Hessenberg", (*suite).hessenberg},
	{"PivotedQR", (*suite).pivotedQR},
	{"Schur", (*suite).schur},
	{"Sylvester", (*suite).sylvester},
	{"MatrixFunctions", (*suite).matrixFunctions},
	{"Polar", (*suite).polar},
	{"EigGeneralized", (*suite).eigGeneralized},
	{"Polynomials", (*suite).polynomials},
	{"FFT", (*suite).fft},
	{"Einsum", (*suite).einsum},
	{"Statistics", (*suite).statistics},
	{"Assemble", (*suite).assemble},
	{"SVD", (*suite).svd},
	{"Lstsq", (*suite).lstsq},
	{"Norm", (*suite).norm},
	{"Expm", (*suite).expm},
	{"ExpmStiff", (*suite).expmStiff},
	{"Eigh", (*suite).eigh},
	{"EighOptions", (*suite).eighOptions},
	{"Eig", (*suite).eig},
	{"EigGraded", (*suite).eigGraded},
	{"SparseProducts", (*suite).sparseProducts},
	{"SparseSolvers", (*suite).sparseSolvers},
	{"SparseSpectra", (*suite).sparseSpectra},
	{"Extremes", (*suite).extremeCases},
	{"Sweep", (*suite).sweep},
	{"Batch", (*suite).largeBatch},
	{"BLASVectors", (*suite).blasVectors},
	{"BLASMatrices", (*suite).blasMatrices},
	{"BLASTriangular", (*suite).blasTriangular},
	{"LAPACKSolvers", (*suite).lapackSolvers},
	{"LAPACKQR", (*suite).lapackQR},
	{"LAPACKSpectra", (*suite).lapackSpectra},
	{"Failures", (*suite).failures},
	{"Empty", (*suite).empty},
	{"Concurrent", (*suite).concurrent},
}

// Run runs the suite on a device, as subtests named like Eigh/complex64. It
// attaches its own frontend.Frontend to the process to see warnings, so it must
// not run in parallel with anything else. It leaves out the named checks.
func Run(t *testing.T, device *linalg.Device, except ...string) {
	run(t, device, slices.Concat(halves[:]...), except)
}

var halves = [2][]linalg.DType{{linalg.Float32, linalg.Complex128}, {linalg.Float64, linalg.Complex64}}

// RunHalf is Run for a slow device. Half 0 or 1 has one real dtype and one complex one,
// unless the environment variable EIGENPAD_THOROUGH asks for all.
func RunHalf(t *testing.T, device *linalg.Device, half int, except ...string) {
	if os.Getenv("EIGENPAD_THOROUGH") != "" {
		Run(t, device, except...)
		return
	}
	run(t, device, halves[half], except)
}

func run(t *testing.T, device *linalg.Device, dtypes []linalg.DType, except []string) {
	for _, check := range checks {
		if slices.Contains(except, check.name) {
			continue
		}
		t.Run(check.name, func(t *testing.T) {
			for _, d := range dtypes {
				t.Run(d.String(), func(t *testing.T) { start(t, device, d, check.name, check.run) })
			}
		})
	}
}

// suite is one check's state.
type suite struct {
	*testing.T
	device   *linalg.Device
	dtype    linalg.DType
	eps      float64
	rng      *rand.Rand
	warnings bytes.Buffer
	layouts  int
}

// listener is a frontend that collects the warnings.
type listener struct {
	frontend.Frontend
	stderr io.Writer
}

func (l listener) Stderr() io.Writer { return l.stderr }

// start runs one check for one dtype, with random numbers seeded by its name.
func start(t *testing.T, device *linalg.Device, d linalg.DType, name string, run func(*suite)) {
	seed := fnv.New64()
	_, _ = seed.Write([]byte(name))
	rng := rand.New(rand.NewPCG(seed.Sum64(), uint64(d)))
	s := &suite{T: t, device: device, dtype: d, eps: d.Eps(), rng: rng}
	defer frontend.Attach(listener{frontend.Current(), &s.warnings})()
	s.ok(linalg.Try(func() { run(s) }))
	s.ok(device.Sync())
	if s.warnings.Len() > 0 {
		t.Errorf("unexpected %s", s.warnings.String())
	}
}

func (s *suite) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// warned checks, and forgets, the warnings so far.
func (s *suite) warned(words ...string) {
	s.Helper()
	for _, word := range words {
		if !strings.Contains(s.warnings.String(), word) {
			s.Errorf("no warning with %q; got %q", word, s.warnings.String())
		}
	}
	s.warnings.Reset()
}

// failed checks an error's kind and batch index, and returns its fields.
func (s *suite) failed(what string, err, kind error, batch ...int) linalg.Error {
	s.Helper()
	e, ok := errors.AsType[*linalg.Error](err)
	if !ok || !errors.Is(err, kind) || !slices.Equal(e.Batch, batch) || len(e.Shapes) == 0 {
		s.Fatalf("%s: got error %v; want %v at batch index %v", what, err, kind, batch)
	}
	return *e
}

// small checks that an error is within the threshold of n*eps*scale.
func (s *suite) small(what string, err float64, n int, scale float64) {
	s.Helper()
	if ratio := err / scale / (float64(max(n, 1)) * s.eps); !(ratio <= threshold) && err != 0 {
		s.Errorf("%s: the scaled error is %.3g", what, ratio)
	}
}

// near checks that two matrices agree to rounding in a computation of size n.
func (s *suite) near(what string, got, want matrix, n int) {
	s.Helper()
	s.small(what, got.minus(want).norm(), n, want.norm())
}

// same checks that two matrices are equal, NaN included.
func (s *suite) same(what string, got, want matrix) {
	s.Helper()
	if got.m != want.m || got.n != want.n || !slices.EqualFunc(got.data, want.data, identical) {
		s.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func identical(x, y complex128) bool {
	part := func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }
	return part(real(x), real(y)) && part(imag(x), imag(y))
}

// orthonormal checks the columns of q.
func (s *suite) orthonormal(what string, q matrix) {
	s.Helper()
	s.small(what+" is orthonormal", q.adjoint().times(q).minus(identity(q.n)).norm(), q.m, 1)
}

// is checks an array's dtype, shape and device, and returns it.
func (s *suite) is(a *linalg.Array, d linalg.DType, shape ...int) *linalg.Array {
	s.Helper()
	if a.DType() != d || !slices.Equal(a.Shape(), shape) || a.Device() != s.device {
		s.Fatalf("got %s; want %v%v on %v", a.Describe(), d, shape, s.device)
	}
	return a
}

func (s *suite) single() bool { return s.eps > 1e-10 }

func (s *suite) realType() linalg.DType {
	if s.single() {
		return linalg.Float32
	}
	return linalg.Float64
}

func (s *suite) complexType() linalg.DType {
	if s.single() {
		return linalg.Complex64
	}
	return linalg.Complex128
}

// scales returns 1, and sizes whose squares underflow and overflow.
func (s *suite) scales() []float64 {
	if s.single() {
		return []float64{1, 0x1p-90, 0x1p90}
	}
	return []float64{1, 0x1p-900, 0x1p900}
}

// host returns the device that needs no library.
func (s *suite) host() *linalg.Device {
	host, err := linalg.Open("go")
	s.ok(err)
	return host
}

// fresh returns the matrices as a contiguous stack on the device.
func (s *suite) fresh(matrices ...matrix) *linalg.Array {
	var data []complex128
	for _, a := range matrices {
		data = append(data, a.data...)
	}
	a := linalg.From(data, s.host())
	if !s.dtype.IsComplex() {
		a = a.Real()
	}
	return a.As(s.dtype).Reshape(len(matrices), matrices[0].m, matrices[0].n).To(s.device)
}

// stack is fresh in a layout that changes from call to call: by rows, by
// columns, padded, stepped or reversed, with NaN in every gap.
func (s *suite) stack(matrices ...matrix) *linalg.Array {
	a := s.fresh(matrices...)
	m, n := matrices[0].m, matrices[0].n
	padded := func(rows, cols int, cut string) *linalg.Array {
		return linalg.Full([]int{len(matrices), rows, cols}, math.NaN(), s.dtype, s.device).Slice(cut)
	}
	var view *linalg.Array
	s.layouts++
	switch s.layouts % 5 {
	case 0:
		return a
	case 1:
		view = padded(n+1, m+2, ":, 1:, 2:").T()
	case 2:
		view = padded(m+2, n+3, ":, 1:-1, 1:-2")
	case 3:
		view = padded(2*m, 3*n, ":, ::2, 1::3")
	default:
		view = padded(m, n, "::-1, ::-1, ::-1")
	}
	view.Assign(a)
	return view
}

// put is stack for one matrix.
func (s *suite) put(a matrix) *linalg.Array { return s.stack(a).Index(0) }

// vector is put for a matrix of one column.
func (s *suite) vector(a matrix) *linalg.Array { return s.put(a).Col(0) }
