package conformance

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"testing"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host"
	"github.com/eigenpad/eigenpad/internal/host/simd"
	"github.com/eigenpad/eigenpad/linalg"
)

// TestNarrowerProcessors runs the host's tests again as a processor without
// AVX-512 would, and as one with no vector kernels at all.
func TestNarrowerProcessors(t *testing.T) {
	if want, again := os.LookupEnv("EIGENPAD_TEST_VECTORS"); again {
		if simd.Name != want {
			t.Fatalf("running with %q, not %q", simd.Name, want)
		}
		return
	}
	steps := []struct{ name, setting string }{{"", "cpu.avx2=off"}, {"AVX2", "cpu.avx512f=off"}}
	narrower := map[string]int{"AVX2": 1, "AVX-512": 2}[simd.Name]
	for _, step := range steps[:narrower] {
		t.Run(step.setting, func(t *testing.T) {
			cmd := exec.Command(os.Args[0], "-test.run", "^Test(Go|NarrowerProcessors|Vectors.*)$")
			cmd.Env = append(os.Environ(), "GODEBUG="+step.setting, "EIGENPAD_TEST_VECTORS="+step.name)
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

func onGo(t *testing.T, run func(*suite), dtypes ...linalg.DType) {
	for _, d := range append(dtypes, linalg.Float32, linalg.Float64) {
		t.Run(d.String(), func(t *testing.T) { start(t, open(t, "go"), d, t.Name(), run) })
	}
}

func (s *suite) unchanged(what string, got, want *array) {
	s.Helper()
	if !slices.Equal(got.Shape(), want.Shape()) || !slices.EqualFunc(got.Complexes(), want.Complexes(), identical) {
		s.Errorf("%s: got\n%v\nwant\n%v", what, got, want)
	}
}

// extremes are at the two ends of the range, where the kernels hand a matrix back.
func (s *suite) extremes(a matrix) []matrix {
	tiny, huge := 0x1p-1060, 0x1p1010
	if s.single() {
		tiny, huge = 0x1p-140, 0x1p115
	}
	return []matrix{s.rounded(a.scaled(complex(tiny, 0))), s.rounded(a.scaled(complex(huge, 0)))}
}

func TestVectorsEigh(t *testing.T) {
	onGo(t, func(s *suite) {
		for _, n := range []int{1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 32, 47, 64} {
			inputs := s.hermitians(n)
			good := len(inputs)
			inputs = append(inputs, s.extremes(s.hermitianPart(s.general(n, n)))...)
			inputs = append(inputs, inputs[:5]...) // 19 fill no whole number of vectors
			w, v := linalg.Eigh(s.stack(inputs...))
			s.unchanged("Eigvalsh", linalg.Eigvalsh(s.stack(inputs...)), w)
			for i, a := range inputs {
				what := fmt.Sprint("order ", n, " kind ", i)
				if i != good && i != good+1 {
					s.eigenpairs(what, a, w.Index(i), v.Index(i))
				}
				s.orthonormal(what, get(v.Index(i)))
				copies := []matrix{a}
				if n > 32 {
					copies = []matrix{a, a, a, a} // fewer go another way
				}
				values, vectors := linalg.Eigh(s.stack(copies...))
				s.unchanged(what+" without its neighbours", w.Index(i), values.Index(0))
				s.unchanged(what+" without its neighbours", v.Index(i), vectors.Index(0))
			}
		}
	})
}

func TestVectorsEighAtTheEndsOfTheRange(t *testing.T) {
	onGo(t, func(s *suite) {
		// The eigenvalues of this matrix are -1 and 3, exactly so at any scale.
		a := build(2, 2, func(i, j int) complex128 { return 1 + when(i != j, 1) })
		for _, scaled := range s.extremes(a) {
			unit := real(scaled.at(0, 0))
			w := linalg.Eigvalsh(s.stack(a, scaled, a)).Index(1).Floats()
			s.small("an extreme spectrum", math.Abs(w[0]/unit+1)+math.Abs(w[1]/unit-3), 2, 1)
			w = linalg.Svdvals(s.stack(a, scaled, a)).Index(1).Floats()
			s.small("extreme singular values", math.Abs(w[0]/unit-3)+math.Abs(w[1]/unit-1), 2, 1)
		}
		wide := s.rounded(column(complex(s.scales()[1], 0), complex(math.Cbrt(s.scales()[2]), 0)))
		s.same("the spectrum of a diagonal", get(linalg.Eigvalsh(s.put(diagonal(2, 2, wide)))), wide)
	})
}

func (s *suite) singularTriples(what string, a matrix, u, values, vh *array) {
	s.Helper()
	left, right := get(u), get(vh)
	s.near("U S Vh of "+what, left.times(diagonal(left.n, right.m, get(values))).times(right), a, max(a.m, a.n))
	s.orthonormal("U of "+what, left)
	s.orthonormal("V of "+what, right.adjoint())
	if !slices.IsSorted(values.Neg().Floats()) {
		s.Errorf("%s: the singular values are not descending", what)
	}
}

func TestVectorsSVD(t *testing.T) {
	onGo(t, func(s *suite) {
		for _, size := range [][2]int{
			{1, 1}, {2, 2}, {3, 3}, {4, 4}, {7, 7}, {8, 8}, {12, 12}, {32, 12}, {9, 1}, {3, 20},
		} {
			inputs := s.testMatrices(size[0], size[1])
			if size[0] == size[1] {
				inputs = slices.Concat(inputs, s.hermitians(size[0]), s.squares(size[0]))
			}
			u, values, vh := linalg.SVD(s.stack(inputs...), linalg.Thin)
			for i, a := range inputs {
				what := fmt.Sprint(size, " kind ", i)
				s.singularTriples(what, a, u.Index(i), values.Index(i), vh.Index(i))
				for k, alone := range three(linalg.SVD(s.put(a), linalg.Thin)) {
					s.unchanged(what+" without its neighbours", three(u, values, vh)[k].Index(i), alone)
				}
			}
		}
	})
}

// TestVectorsLargeSpectra needs several strips, and more rotations than are saved at once.
func TestVectorsLargeSpectra(t *testing.T) {
	onGo(t, func(s *suite) {
		const n = 157
		for i, a := range s.hermitians(n)[:7] {
			if s.dtype != linalg.Float64 && i != 3 {
				continue
			}
			w, v := linalg.Eigh(s.put(a))
			s.eigenpairs(fmt.Sprint("kind ", i), a, w, v)
			u, values, vh := linalg.SVD(s.put(a))
			s.singularTriples(fmt.Sprint("kind ", i), a, u, values, vh)
		}
	}, linalg.Complex128)
}

// TestVectorsThreadedReduction is large enough for a pass to be shared among cores.
func TestVectorsThreadedReduction(t *testing.T) {
	start(t, open(t, "go"), linalg.Float64, t.Name(), func(s *suite) {
		const n = 700
		// The matrix min(i, j) has the eigenvalues 1/(4 sin²((2k-1)π/(4n+2))).
		a := build(n, n, func(i, j int) complex128 { return complex(float64(1+min(i, j)), 0) })
		want := spectrum(n, func(k int) float64 { return math.Pow(2*math.Sin(float64(2*(n-k)-1)*math.Pi/(4*n+2)), -2) })
		s.closeValues("Eigvalsh", get(linalg.Eigvalsh(s.put(a))), want, n)
		s.closeValues("Svdvals", get(linalg.Svdvals(s.put(a)).Sort()), want, n)
	})
}

var fused = [3]float64{1 + 0x1p-30, 1 - 0x1p-30, -1}

// TestVectorsDirectMethodsMatchTheLongWay compares with a device that takes no shortcut.
func TestVectorsDirectMethodsMatchTheLongWay(t *testing.T) {
	if fused[0]*fused[1]+fused[2] != 0 && runtime.GOARCH == "amd64" {
		t.Skip("this build fuses multiplications, which the kernels do not")
	}
	only := &strict{Backend: host.Go()}
	backend.Register("longway", func(string) (backend.Backend, error) { return only, nil })
	longWay := open(t, "longway")
	onGo(t, func(s *suite) {
		for n := 1; n < 16; n++ {
			var squares, positives, sides []matrix
			for range 2*n + 5 {
				squares, positives = append(squares, s.general(n, n)), append(positives, s.positive(n))
				sides = append(sides, s.general(n, 1+n%3))
			}
			a, p, b := s.stack(squares...), s.stack(positives...), s.stack(sides...)
			s.unchanged("Solve", linalg.Solve(a, b), linalg.Solve(a.To(longWay), b.To(longWay)))
			first := b.Index(0)
			s.unchanged("Solve for one b", linalg.Solve(a, first), linalg.Solve(a.To(longWay), first.To(longWay)))
			s.unchanged("Inv", linalg.Inv(a), linalg.Inv(a.To(longWay)))
			s.unchanged("Cholesky", linalg.Cholesky(p), linalg.Cholesky(p.To(longWay)))
			s.unchanged("Cholesky above", linalg.Cholesky(linalg.Triu(p), linalg.Upper), linalg.Cholesky(p).T())

			a.Index(1).Assign(0)
			a.Index(2, 0).Assign(a.Index(2, n-1))
			det := linalg.Det(a)
			s.unchanged("Det", det, linalg.Det(a.To(longWay)))
			if n > 1 && (det.Index(1).Float() != 0 || det.Index(2).Float() != 0) {
				s.Errorf("singular matrices have determinants %v", det.Slice("1:3"))
			}
		}
	})
}

func TestVectorsTellOfBadMatrices(t *testing.T) {
	onGo(t, func(s *suite) {
		const count = 37
		good := s.positive(4)
		with := func(bad matrix, places ...int) *array {
			all := slices.Repeat([]matrix{good}, count)
			for _, i := range places {
				all[i] = bad
			}
			return s.stack(all...)
		}
		for _, place := range []int{0, 13, count - 1} {
			for _, at := range [][2]int{{0, 0}, {3, 3}, {1, 2}, {2, 1}} {
				for _, x := range []complex128{nan, inf, -inf} {
					bad := with(good.with(at[0], at[1], x), place)
					for _, name := range []string{"Eigh", "SVD", "Cholesky", "Inv", "Det"} {
						s.failed(name, linalg.Try(func() { factorisations[name](bad) }), linalg.ErrNonFinite, place)
					}
					s.failed("Solve", linalg.Try(func() { linalg.Solve(with(good), bad) }), linalg.ErrNonFinite, place)
				}
			}
			linalg.Cholesky(with(good.with(0, 3, good.at(0, 3)+1), place))
			s.warned(fmt.Sprintf("batch index (%d,) is not symmetric", place))
		}
		x := linalg.Inv(with(identity(4).with(3, 3, 0x1p-60), 30, 9, 20))
		s.warned("batch index (9,)", "2 more", "1.2e+18")
		s.unchanged("the neighbour of an ill-conditioned matrix", x.Index(10), linalg.Inv(s.put(good)))

		// The product of these pivots leaves the range on its way to 1.
		big := complex(s.scales()[2], 0)
		for _, d := range []matrix{column(big, big, 1/big, 1/big), column(1/big, 1/big, big, big)} {
			s.small("Det", math.Abs(linalg.Det(with(diagonal(4, 4, d), 5)).Index(5).Float()-1), 1000, 1)
		}
	})
}

// TestVectorsStreams takes each loop through every remainder. Small integers make
// every order of summing exact.
func TestVectorsStreams(t *testing.T) {
	onGo(t, func(s *suite) {
		integers := func(m, n int) matrix {
			return build(m, n, func(int, int) complex128 { return complex(float64(1+s.rng.IntN(9)), 0) })
		}
		for n := 1; n < 150; n++ {
			m := 1 + n*7%131
			a, b := integers(m, n), integers(m, n)
			x, y := s.fresh(a).Index(0), s.fresh(b).Index(0)
			s.same("Add", get(x.Add(y)), a.plus(b))
			differences := build(m, n, func(i, j int) complex128 { return b.at(i, 0) - a.at(i, j) })
			s.same("Sub from a column", get(y.Slice(":, :1").Sub(x)), differences)
			s.same("Mul, then Div", get(x.Mul(y).Div(y).Div(4)), a.scaled(0.25))
			s.same("Pow, Neg, Abs and Sqrt", get(x.Pow(2).Neg().Abs().Sqrt()), a)
			s.same("Maximum and Minimum", get(x.Maximum(y).Add(y.Minimum(x))), a.plus(b))
			s.unchanged("Exp and Log backwards", x.Slice(":, ::-1").Exp().Log().Slice(":, ::-1"), x.Exp().Log())
			s.same("a transposed copy", get(x.T().Copy()), a.transposed())
			s.same("row sums", get(x.Sum(linalg.Axis(1))), a.times(ones(n)))
			s.same("column sums", get(x.Sum(linalg.Axis(0))), a.transposed().times(ones(m)))
		}
		for size := range 9 * 9 * 9 {
			m, n, k := 1+size%9, 1+size/9%9, 1+size/81
			a, b := []matrix{integers(m, k), integers(m, k)}, []matrix{integers(k, n), integers(k, n)}
			s.same("a small product", get(s.stack(a...).MatMul(s.stack(b...)).Index(1)), a[1].times(b[1]))
		}
		n := 4
		if s.single() {
			n = 8
		}
		many := linalg.Arange(0, float64(70_001*n*n), 1, s.device).Mod(11).As(s.dtype).Reshape(-1, n, n)
		squares := many.MatMul(many) // large enough to bypass the cache
		for _, i := range []int{0, 35_000, 70_000} {
			s.same("a product of many", get(squares.Index(i)), get(many.Index(i)).times(get(many.Index(i))))
		}
		long := linalg.Arange(0, 1_000_003, 1, s.device).Mod(7).As(s.dtype)
		long.Set(-9, -1)
		s.same("a long sum", get(long.Sum()), column(142857*21+0+1+2-9))
		s.same("a long minimum", get(long.Min()), column(-9))
		for _, scale := range s.scales() {
			norm := linalg.Norm(long.Slice(":700").Mul(scale))
			s.near("a scaled norm", get(norm), column(complex(math.Sqrt(9100)*scale, 0)), 1)
		}
		s.near("a long norm", get(linalg.Norm(long)), column(complex(math.Sqrt(142857*91+0+1+4+81), 0)), 1)
		s.same("a long maximum", get(long.Max()), column(6))
		long.Set(math.NaN(), 500_001)
		s.same("a long maximum with NaN", get(long.Max()), column(complex(math.NaN(), 0)))
	})
}
