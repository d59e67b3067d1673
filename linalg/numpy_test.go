package linalg

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/internal/testenv"
)

// oracle returns the values that NumPy and SciPy give the expressions, in a folder.
func oracle(t *testing.T, folder string, inputs map[string]*Array, expressions []string) []*Array {
	t.Helper()
	python := exec.Command(testenv.Python(t, "numpy", "scipy"), "testdata/oracle.py", folder)
	check(t, SaveAll(filepath.Join(folder, "inputs.npz"), inputs))
	list, err := json.Marshal(expressions)
	check(t, err)
	python.Stdin = bytes.NewReader(list)
	if output, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	named, err := LoadAll(filepath.Join(folder, "answers.npz"))
	check(t, err)
	answers := make([]*Array, len(expressions))
	for i := range answers {
		answers[i] = named[fmt.Sprint("arr_", i)]
	}
	return answers
}

// agree checks dtype, shape, and values relative to the largest finite one.
func agree(t *testing.T, what string, got, want *Array, ulps float64) {
	t.Helper()
	if got.DType() != want.DType() || !slices.Equal(got.Shape(), want.Shape()) {
		t.Errorf("%s: got %s, want %s", what, got.Describe(), want.Describe())
		return
	}
	largest := Norm(Where(want.IsFinite(), want, 0).Reshape(-1), Ord(math.Inf(1))).Float()
	numbers := func(a *Array) *Array { return Where(a.IsNaN(), 0, a) }
	if !got.IsNaN().Equal(want.IsNaN()).All().Bool() ||
		!AllClose(numbers(got), numbers(want), Tolerance(0), AbsTolerance(ulps*want.DType().Eps()*largest)) {
		t.Errorf("%s: got\n%v\nwant\n%v", what, got, want)
	}
}

// operandSet holds a batch of squares, tall and wide batches, positive definite
// matrices, a matrix of rank 2 and a vector.
type operandSet struct{ a, tall, wide, h, p, low, v *Array }

func first(a, _ *Array) *Array  { return a }
func second(_, b *Array) *Array { return b }

// differential pairs NumPy's or SciPy's way with ours. Vectors of factorisations
// are compared through what does not depend on their signs.
var differential = map[string]func(x operandSet) *Array{
	"(np.sin(a * 2 + v) * a).sum((0, 2))": func(x operandSet) *Array {
		return Fuse(func(v ...*Array) *Array { return v[0].Mul(2).Add(v[1]).Sin().Mul(v[0]).Sum(Axis(0, 2)) })(x.a, x.v)
	},
	"np.matmul(a, v, out=a[..., 0].copy())": func(x operandSet) *Array {
		return x.a.MatMul(x.v, Into(x.a.Slice("..., 0").Copy()))
	},

	"a @ tall.mT[..., :12]":                  func(x operandSet) *Array { return x.a.MatMul(x.tall.T().Slice("..., :12")) },
	"np.dot(wide, a)":                        func(x operandSet) *Array { return Dot(x.wide, x.a) },
	"np.vecdot(a, v)":                        func(x operandSet) *Array { return VecDot(x.a, x.v) },
	"np.outer(v, v[:3])":                     func(x operandSet) *Array { return Outer(x.v, x.v.Slice(":3")) },
	"np.kron(low, wide[0])":                  func(x operandSet) *Array { return Kron(x.low, x.wide.Index(0)) },
	"np.kron(v, v[:2])":                      func(x operandSet) *Array { return Kron(x.v, x.v.Slice(":2")) },
	"np.cross(a[..., :3], v[:3])":            func(x operandSet) *Array { return Cross(x.a.Slice("..., :3"), x.v.Slice(":3")) },
	"np.einsum('i,bij,j', v, a, v)":          func(x operandSet) *Array { return Bilinear(x.v, x.a, x.v) },
	"la.trace(tall, offset=-2)":              func(x operandSet) *Array { return Trace(x.tall, Offset(-2)) },
	"la.matrix_power(a, 5)":                  func(x operandSet) *Array { return MatrixPower(x.a, 5) },
	"la.matrix_power(p, -2)":                 func(x operandSet) *Array { return MatrixPower(x.p, -2) },
	"sl.expm(a)":                             func(x operandSet) *Array { return Expm(x.a) },
	"sl.expm(np.triu(a, 1) * 9 + a / 99)":    func(x operandSet) *Array { return Expm(Triu(x.a, Offset(1)).Mul(9).Add(x.a.Div(99))) },
	"la.norm(a)":                             func(x operandSet) *Array { return Norm(x.a) },
	"la.norm(v, 2.5)":                        func(x operandSet) *Array { return Norm(x.v, Ord(2.5)) },
	"la.norm(v, -3)":                         func(x operandSet) *Array { return Norm(x.v, Ord(-3)) },
	"la.norm(a, 1, (2, 0), True)":            func(x operandSet) *Array { return Norm(x.a, Ord(1), Axis(2, 0), KeepDims) },
	"la.matrix_norm(tall, ord='nuc')":        func(x operandSet) *Array { return Norm(x.tall, Nuclear) },
	"la.cond(tall)":                          func(x operandSet) *Array { return Cond(x.tall) },
	"la.cond(p, np.inf)":                     func(x operandSet) *Array { return Cond(x.p, Ord(math.Inf(1))) },
	"la.matrix_rank(low)":                    func(x operandSet) *Array { return Rank(x.low) },
	"la.matrix_rank(a, tol=2)":               func(x operandSet) *Array { return Rank(x.a, AbsTolerance(2)) },
	"la.det(a)":                              func(x operandSet) *Array { return Det(x.a) },
	"la.slogdet(a)[0]":                       func(x operandSet) *Array { return first(Slogdet(x.a)) },
	"la.slogdet(a)[1]":                       func(x operandSet) *Array { return second(Slogdet(x.a)) },
	"la.inv(a)":                              func(x operandSet) *Array { return Inv(x.a) },
	"la.pinv(wide)":                          func(x operandSet) *Array { return Pinv(x.wide) },
	"la.pinv(a, rtol=0.3)":                   func(x operandSet) *Array { return Pinv(x.a, Tolerance(0.3)) },
	"la.solve(a, v)":                         func(x operandSet) *Array { return Solve(x.a, x.v) },
	"sl.solve(a[0], v, assume_a='sym')":      func(x operandSet) *Array { return Solve(x.a.Index(0), x.v, Symmetric, Upper) },
	"sl.solve(h[0], v, assume_a='her')":      func(x operandSet) *Array { return Solve(x.h.Index(0), x.v, Hermitian) },
	"sl.solve_triangular(p[0], v)":           func(x operandSet) *Array { return Solve(x.p.Index(0), x.v, Triangular, Upper) },
	"la.lstsq(wide[0].T, v)[0]":              func(x operandSet) *Array { return Lstsq(x.wide.Index(0).T(), x.v).X },
	"la.lstsq(wide[0].T, a[0])[1]":           func(x operandSet) *Array { return Lstsq(x.wide.Index(0).T(), x.a.Index(0)).Residuals },
	"la.lstsq(low, v, rcond=1e-5)[0]":        func(x operandSet) *Array { return Lstsq(x.low, x.v).X },
	"(n := sl.null_space(low)) @ n.T.conj()": func(x operandSet) *Array { n := NullSpace(x.low); return n.MatMul(n.H()) },
	"(n := sl.orth(low)) @ n.T.conj()":       func(x operandSet) *Array { n := Orth(x.low); return n.MatMul(n.H()) },
	"sl.lu(tall)[0]":                         func(x operandSet) *Array { p, _, _ := LU(x.tall); return p },
	"sl.lu(tall)[1]":                         func(x operandSet) *Array { _, l, _ := LU(x.tall); return l },
	"sl.lu(wide)[2]":                         func(x operandSet) *Array { _, _, u := LU(x.wide); return u },
	"la.cholesky(p)":                         func(x operandSet) *Array { return Cholesky(x.p) },
	"la.cholesky(p, upper=True)":             func(x operandSet) *Array { return Cholesky(x.p, Upper) },
	"la.qr(tall, 'complete')[0]":             func(x operandSet) *Array { return first(QR(x.tall, Complete)) },
	"la.qr(wide)[1]":                         func(x operandSet) *Array { return second(QR(x.wide)) },
	"abs(sl.hessenberg(a))":                  func(x operandSet) *Array { return first(Hessenberg(x.a)).Abs() },
	"abs(sl.hessenberg(a, calc_q=True)[1])":  func(x operandSet) *Array { return second(Hessenberg(x.a)).Abs() },
	"scipy.special.erf(a.real)":              func(x operandSet) *Array { return x.a.Real().Erf() },
	"la.svdvals(wide)":                       func(x operandSet) *Array { return Svdvals(x.wide) },
	"abs(la.svd(wide)[0])":                   func(x operandSet) *Array { u, _, _ := SVD(x.wide); return u.Abs() },
	"np.sort(abs(la.eigvals(a)))":            func(x operandSet) *Array { return Eigvals(x.a).Abs().Sort() },
	"la.eigvalsh(a, 'U')":                    func(x operandSet) *Array { return Eigvalsh(x.a, Upper) },
	"la.eigvalsh(a, 'L')":                    func(x operandSet) *Array { return Eigvalsh(x.a, Lower, Jacobi) },
	"abs(la.eigh(h)[1])":                     func(x operandSet) *Array { return second(Eigh(x.h)).Abs() },
	"sl.eigvalsh(h, p)":                      func(x operandSet) *Array { return Eigvalsh(x.h, Generalized(x.p)) },
	"sl.eigvalsh(h, subset_by_index=(2, 4))": func(x operandSet) *Array { return Eigvalsh(x.h, IndexRange(2, 5)) },
	"sl.eigvalsh(h[1], subset_by_value=(-1, 3))": func(x operandSet) *Array {
		return Eigvalsh(x.h.Index(1), ValueRange(-1, 3))
	},
	"a[::-1, 9:2:-3, None, -1]":       func(x operandSet) *Array { return x.a.Slice("::-1, 9:2:-3, None, -1") },
	"a.transpose(2, 0, 1).ravel()":    func(x operandSet) *Array { return x.a.Transpose(2, 0, 1).Reshape(-1) },
	"a[a.real > 1]":                   func(x operandSet) *Array { return x.a.Take(x.a.Real().Greater(1)) },
	"a.take([[1, -1], [0, 0]], 1)":    func(x operandSet) *Array { return x.a.Take([][]int{{1, -1}, {0, 0}}, Axis(1)) },
	"np.stack([a, h], -1)":            func(x operandSet) *Array { return Stack([]*Array{x.a, x.h}, Axis(-1)) },
	"np.diag(v, -2)":                  func(x operandSet) *Array { return Diag(x.v, Offset(-2)) },
	"np.sort(a.round(), 1)":           func(x operandSet) *Array { return x.a.Round().Sort(Axis(1)) },
	"a.mean((0, 2), keepdims=True)":   func(x operandSet) *Array { return x.a.Mean(Axis(0, 2), KeepDims) },
	"a.real.T.argmax()":               func(x operandSet) *Array { return x.a.Real().Transpose().ArgMax() },
	"(a.real > 0).sum(1)":             func(x operandSet) *Array { return x.a.Real().Greater(0).Sum(Axis(1)) },
	"a.real.clip(-0.5, 1) % -0.3 + 5": func(x operandSet) *Array { return x.a.Real().Clip(-0.5, 1).Mod(-0.3).Add(5) },
	"a ** -2.5 + 1j":                  func(x operandSet) *Array { return x.a.Pow(-2.5).Add(1i) },
}

func TestAgreesWithNumPyAndSciPy(t *testing.T) {
	var expressions []string
	for expression := range differential {
		expressions = append(expressions, expression)
	}
	for _, d := range []DType{Float32, Float64, Complex64, Complex128} {
		r := NewRandom(4, d)
		a := r.Normal(2, 12, 12)
		p := a.MatMul(a.H()).Add(Eye(12, d).Mul(12))
		inputs := map[string]*Array{
			"a": a, "tall": r.Normal(2, 17, 12), "wide": r.Normal(2, 5, 12), "h": a.Add(a.H()), "p": p.Add(p.H()),
			"low": r.Normal(12, 2).MatMul(r.Normal(2, 7)), "v": r.Normal(12),
		}
		answers := oracle(t, t.TempDir(), inputs, expressions)
		for _, device := range hostDevices(t) {
			on := func(name string) *Array { return inputs[name].To(device) }
			x := operandSet{on("a"), on("tall"), on("wide"), on("h"), on("p"), on("low"), on("v")}
			for i, expression := range expressions {
				agree(t, fmt.Sprint(expression, " in ", d, " on ", device), differential[expression](x), answers[i], 200)
			}
		}
	}
}

func TestFunctionsAgreeWithNumPyElementByElement(t *testing.T) {
	functions := map[string]func(*Array) *Array{
		"abs": (*Array).Abs, "sign": (*Array).Sign, "angle": (*Array).Angle, "sqrt": (*Array).Sqrt, "exp": (*Array).Exp,
		"log": (*Array).Log, "log2": (*Array).Log2, "log10": (*Array).Log10, "round": (*Array).Round,
		"sin": (*Array).Sin, "cos": (*Array).Cos, "tan": (*Array).Tan, "asin": (*Array).Asin, "acos": (*Array).Acos,
		"atan": (*Array).Atan, "sinh": (*Array).Sinh, "cosh": (*Array).Cosh, "tanh": (*Array).Tanh, "expm1": (*Array).Expm1,
	}
	minusZero := math.Copysign(0, -1)
	var plane []complex128
	for _, x := range []float64{-30, -2, -0.5, minusZero, 0, 1e-9, 0.75, 3} {
		for _, y := range []float64{-25, -1.5, minusZero, 0, 1e-12, 0.25, 2} {
			if x != 0 || y != 0 {
				plane = append(plane, complex(x, y))
			}
		}
	}
	inputs := map[string]*Array{
		"z": From(plane),
		"x": Vector(0, 5e-324, 1e-310, 1e-20, 0.5, 1-1e-9, 1, 1+1e-9, 1.5, 2.5, -1, -0.3, -7, 1000, 1e15, 709.7, -740, 1e300, math.Inf(1), math.Inf(-1), math.NaN()),
	}
	var expressions []string
	for name := range functions {
		expressions = append(expressions, "np."+name+"(x)", "np."+name+"(z)")
	}
	for i, want := range oracle(t, t.TempDir(), inputs, expressions) {
		name, input, _ := strings.Cut(strings.Trim(expressions[i][3:], ")"), "(")
		got := functions[name](inputs[input])
		for k := range got.Size() {
			agree(t, fmt.Sprintf("%s(%v)", name, inputs[input].Index(k)), got.Index(k), want.Index(k), 8)
		}
	}
}

var allDTypes = []DType{Bool, Int64, Float16, Float32, Float64, Complex64, Complex128}

func TestPromotesAsNumPyDoes(t *testing.T) {
	var (
		expressions []string
		results     []*Array
	)
	inputs := map[string]*Array{}
	for _, d := range allDTypes {
		inputs[d.String()] = Full([]int{2}, 3, d)
	}
	for _, d := range allDTypes {
		others := map[string]any{"2": 2, "0.5": 0.5, "2j": 2i}
		for _, e := range allDTypes[1:] {
			others[e.String()] = inputs[e.String()]
		}
		for text, other := range others {
			expressions = append(expressions, d.String()+" * "+text, d.String()+" / "+text)
			results = append(results, inputs[d.String()].Mul(other), inputs[d.String()].Div(other))
		}
	}
	for i, want := range oracle(t, t.TempDir(), inputs, expressions) {
		agree(t, expressions[i], results[i], want, 1)
	}
}

func TestExchangesFilesWithNumPyAndSciPy(t *testing.T) {
	folder := t.TempDir()
	a, z := NewRandom(1).Normal(3, 3), NewRandom(2, Complex128).Normal(3, 3)
	n := a.Mul(50).As(Int64)
	inputs := map[string]*Array{"a": a, "z": z, "n": n}
	// Each of these is what Python must read from our file, or we from the file it writes.
	type exchange struct {
		file, python string
		want         *Array
	}
	ours := []exchange{
		{"a.npy", "np.load(%q)", z.T()}, {"b.mtx", "scipy.io.mmread(%q)", a.Slice(":2")}, {"c.mtx.gz", "scipy.io.mmread(%q)", z},
		{"d.mtx", "scipy.io.mmread(%q)", n}, {"e.csv", "np.loadtxt(%q, delimiter=',')", a}, {"f.txt", "np.loadtxt(%q, dtype=complex)", z},
	}
	theirs := []exchange{
		{"g.npy", "np.save(%q, np.asfortranarray(z[:2]).astype('>c16'))", z.Slice(":2")},
		{"h.npy", "np.save(%q, n.astype('>i2'))", n}, {"i.npy", "np.save(%q, abs(n).astype('u1'))", n.Abs()},
		{"j.npz", "np.savez_compressed(%q, a.astype('f2'))", a.As(Float16)}, {"k.npy", "np.save(%q, a[0, 0] > 9)", From(false)},
		{"l.txt.gz", "np.savetxt(%q, z, header='a title')", z}, {"m.csv", "np.savetxt(%q, a[0], delimiter=',')", a.Row(0)},
	}
	for i, c := range []exchange{
		{"", "a + a.T", a.Add(a.T())}, {"", "n - n.T", n.Sub(n.T())}, {"", "z + z.T.conj()", z.Add(z.H())}, {"", "z + z.T", z.Add(z.T())},
	} {
		theirs = append(theirs, exchange{fmt.Sprint("dense", i, ".mtx"), "scipy.io.mmwrite(%q, " + c.python + ")", c.want},
			exchange{fmt.Sprint("sparse", i, ".mtx"), "scipy.io.mmwrite(%q, scipy.sparse.coo_array(" + c.python + "))", c.want})
	}
	var expressions []string
	for _, c := range ours {
		check(t, Save(filepath.Join(folder, c.file), c.want))
		expressions = append(expressions, fmt.Sprintf(c.python, c.file))
	}
	for _, c := range theirs {
		expressions = append(expressions, fmt.Sprintf(c.python, c.file)+" or 0")
	}
	answers := oracle(t, folder, inputs, expressions)
	for i, c := range ours {
		agree(t, c.file, answers[i], c.want, 0)
	}
	for _, c := range theirs {
		agree(t, c.file, Must(Load(filepath.Join(folder, c.file))), c.want, 0)
	}
}
