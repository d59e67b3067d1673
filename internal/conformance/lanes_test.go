package conformance

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host"
	"github.com/eigenpad/eigenpad/internal/host/simd"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
)

// longWay is a device without the optional operations.
func longWay() *linalg.Device { return (*linalg.Device)(tensor.DeviceFor(&strict{Backend: host.Go()})) }

func inEveryDType(t *testing.T, run func(*suite)) { onGo(t, run, linalg.Complex64, linalg.Complex128) }

// apart checks that each matrix of a batch gets the same results among copies of itself.
func (s *suite) apart(what string, inputs []matrix, f func(*array) []*array) []*array {
	s.Helper()
	results := f(s.stack(inputs...))
	for i, a := range inputs {
		for k, alone := range f(s.stack(slices.Repeat([]matrix{a}, 8)...)) {
			s.unchanged(fmt.Sprint(what, " kind ", i, " without its neighbours"), results[k].Index(i), alone.Index(7))
		}
	}
	return results
}

func (s *suite) generals(count, m, n int) (list []matrix) {
	for range count {
		list = append(list, s.general(m, n))
	}
	return list
}

func TestVectorsSpectraInEveryDType(t *testing.T) {
	inEveryDType(t, func(s *suite) {
		for _, n := range []int{1, 2, 3, 4, 7, 12} {
			inputs := s.hermitians(n)
			good := len(inputs)
			inputs = append(inputs, s.extremes(s.hermitianPart(s.general(n, n)))...)
			wv := s.apart("Eigh", inputs, func(x *array) []*array { return two(linalg.Eigh(x)) })
			usv := s.apart("SVD", inputs, func(x *array) []*array {
				u, values, vh := linalg.SVD(x)
				return []*array{u, values, vh}
			})
			for i, a := range inputs[:good] {
				what := fmt.Sprint("order ", n, " kind ", i)
				s.eigenpairs(what, a, wv[0].Index(i), wv[1].Index(i))
				s.singularTriples(what, a, usv[0].Index(i), usv[1].Index(i), usv[2].Index(i))
			}
		}
	})
}

func TestVectorsDirectMethodsInEveryDType(t *testing.T) {
	other := longWay()
	inEveryDType(t, func(s *suite) {
		for n := 1; n <= 16; n += 1 + n/4 {
			squares, sides := s.generals(19, n, n), s.generals(19, n, 2)
			var positives []matrix
			for range squares {
				positives = append(positives, s.positive(n))
			}
			a, p := s.stack(squares...), s.stack(positives...)
			x, inverse, l := linalg.Solve(a, s.stack(sides...)), linalg.Inv(a), linalg.Cholesky(p)
			for i := range squares {
				s.solves("Solve", squares[i], get(x.Index(i)), sides[i])
				s.solves("Inv", squares[i], get(inverse.Index(i)), identity(n))
				s.near("Cholesky", get(l.Index(i)).times(get(l.Index(i)).adjoint()), positives[i], n)
			}
			s.unchanged("Cholesky above", linalg.Cholesky(linalg.Triu(p), linalg.Upper), l.H())
			s.near("Det", get(linalg.Det(p).Div(linalg.Det(p.To(other)).To(s.device))), ones(len(squares)), n)

			a.Index(2, 0).Assign(a.Index(2, n-1))
			if det := linalg.Det(a).Index(2).Complex(); n > 1 && simd.Name != "" && det != 0 {
				s.Errorf("a matrix with equal rows has determinant %v", det)
			}
		}
		good := s.positive(4)
		for _, x := range []complex128{nan, inf, complex(1, math.NaN()), complex(1, math.Inf(-1))} {
			for _, at := range [][2]int{{0, 0}, {3, 3}, {1, 2}, {2, 1}} {
				inputs := slices.Repeat([]matrix{good}, 21)
				inputs[13] = good.with(at[0], at[1], x)
				if !s.dtype.IsComplex() && real(x) == 1 {
					continue
				}
				for _, name := range []string{"Eigh", "Eig", "SVD", "QR", "Cholesky", "Inv", "Det"} {
					err := linalg.Try(func() { factorisations[name](s.stack(inputs...)) })
					s.failed(name, err, linalg.ErrNonFinite, 13)
				}
			}
		}
	})
}

// TestVectorsSolveWarns has matrices whose ill condition shows in no pivot.
func TestVectorsSolveWarns(t *testing.T) {
	inEveryDType(t, func(s *suite) {
		for _, n := range []int{4, 8, 16} {
			step := complex(math.Ceil(math.Pow(4/s.eps, 1/float64(n-1))), 0)
			upper := build(n, n, func(i, j int) complex128 { return when(i == j, 1) + when(j == i+1, step) })
			for _, bad := range []matrix{upper, upper.transposed()} {
				inputs := slices.Repeat([]matrix{s.positive(n)}, 21)
				inputs[13] = bad
				x := linalg.Solve(s.stack(inputs...), s.put(s.general(n, 1)))
				s.warned("batch index (13,)", "condition number")
				s.unchanged("a neighbour", x.Index(12), x.Index(0))
			}
		}
	})
}

// TestVectorsQR also wants the signs that the long way gives.
func TestVectorsQR(t *testing.T) {
	other := longWay()
	inEveryDType(t, func(s *suite) {
		for _, size := range [][2]int{{1, 1}, {1, 5}, {2, 2}, {3, 3}, {4, 4}, {5, 1}, {3, 7}, {9, 4}, {16, 16}} {
			m, n := size[0], size[1]
			inputs := append(s.generals(9, m, n), diagonal(m, n, ones(min(m, n))), s.general(m, n).scaled(0))
			for _, mode := range []linalg.Flag{linalg.Thin, linalg.Complete} {
				qr := s.apart("QR", inputs, func(x *array) []*array { return two(linalg.QR(x, mode)) })
				_, want := linalg.QR(s.stack(inputs...).To(other), mode)
				s.unchanged("R below its diagonal", qr[1], linalg.Triu(qr[1]))
				for i, a := range inputs {
					what := fmt.Sprint(mode, size, " kind ", i)
					q, r := get(qr[0].Index(i)), get(qr[1].Index(i))
					s.near("Q R of "+what, q.times(r), a, max(m, n))
					s.orthonormal("Q of "+what, q)
					s.near("R of "+what, r, get(want.Index(i)), 100*max(m, n))
				}
			}
		}
	})
}

func TestVectorsEig(t *testing.T) {
	inEveryDType(t, func(s *suite) {
		for n := 2; n <= backend.MaxSmallEig; n++ {
			inputs := slices.Concat(s.generals(21, n, n), s.squares(n)[:10], s.hermitians(n)[:9])
			wv := s.apart("Eig", inputs, func(x *array) []*array { return two(linalg.Eig(x)) })
			values := linalg.Eigvals(s.stack(inputs...))
			for i, a := range inputs {
				what := fmt.Sprint("order ", n, " kind ", i)
				w, v := get(wv[0].Index(i)), get(wv[1].Index(i))
				s.rightVectors(what, a, w, v)
				if !s.dtype.IsComplex() {
					s.pairedUp(what, w, v)
				}
				if i >= 21 {
					continue
				}
				s.near("Eigvals of "+what, get(values.Index(i)), w, n)
				for _, want := range linalg.Eigvals(s.put(a)).Complexes() { // one matrix goes the long way
					s.small("a value of "+what, values.Index(i).Sub(want).Abs().Min().Float(), 100*n, a.norm())
				}
			}
		}
	})
}

// pairedUp wants each eigenpair to be real, or followed by its exact conjugate, as LAPACK gives them.
func (s *suite) pairedUp(what string, w, v matrix) {
	s.Helper()
	for k := 0; k < w.m; k++ {
		first := k
		if imag(w.at(k, 0)) > 0 {
			k++
		}
		mirrored := slices.Equal(v.columns(k, k+1).data, v.columns(first, first+1).each(cmplx.Conj).data)
		if w.at(k, 0) != cmplx.Conj(w.at(first, 0)) || !mirrored {
			s.Errorf("%s: eigenvalue %d of %v has no conjugate", what, first, w.data)
			return
		}
	}
}

// TestVectorsEigKeepsSmallValues has matrices whose eigenvalues are lost without balancing, or by early deflation.
func TestVectorsEigKeepsSmallValues(t *testing.T) {
	start(t, open(t, "go"), linalg.Float64, t.Name(), func(s *suite) {
		for _, c := range []struct {
			a    matrix
			want []float64
		}{
			{matrix{2, 2, []complex128{1, 0x1p-60, 0x1p-60, 0x1p-150}}, []float64{0x1p-120 - 0x1p-150, 1}},
			{matrix{3, 3, []complex128{2, 0x1p40, 0, 0x1p-40, 2, 0x1p40, 0, 0x1p-40, 2}},
				[]float64{2 - math.Sqrt2, 2, 2 + math.Sqrt2}},
			{matrix{3, 3, []complex128{1, 0, 0, 5, 0x1p-80, 0, 7, 3, 2}}, []float64{0x1p-80, 1, 2}},
		} {
			inputs := append(s.generals(10, c.a.n, c.a.n), c.a)
			got := linalg.Eigvals(s.stack(inputs...)).Index(10).Abs().Sort()
			s.nearEach(fmt.Sprint("the values of ", c.a.data), get(got), get(linalg.From(c.want)))
		}
	})
}

// TestVectorsFunctionsIgnoreLayout takes the functions of two operands through every kind of stride.
func TestVectorsFunctionsIgnoreLayout(t *testing.T) {
	onGo(t, func(s *suite) {
		x, y := s.fresh(s.general(23, 37)).Index(0).Abs(), s.fresh(s.general(23, 37)).Index(0)
		for name, f := range map[string]func(x, y *array) *array{
			"Pow":   func(x, y *array) *array { return x.Pow(y) },
			"Mod":   func(x, y *array) *array { return x.Mod(y) },
			"Atan2": func(x, y *array) *array { return linalg.Atan2(x, y) },
			"Sin":   func(x, y *array) *array { return x.Sin().Add(y) },
		} {
			want := f(x, y)
			s.unchanged(name+" transposed", f(x.T(), y.T().Copy()).T(), want)
			s.unchanged(name+" backwards", f(x.Slice(":, ::-2"), y.Slice(":, ::-2")), want.Slice(":, ::-2"))
			column := y.Slice(":, :1")
			s.unchanged(name+" of a column", f(x, column), f(x, column.BroadcastTo(23, 37).Copy()))
			s.unchanged(name+" of one number", f(x.Index(5, 6), y.Index(5, 6)), want.Index(5, 6))
		}
	})
}
