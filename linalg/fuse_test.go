package linalg_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/testenv"
	"github.com/eigenpad/eigenpad/linalg"
)

type fusible = func(v ...*linalg.Array) *linalg.Array

func wantFusedAlike(t *testing.T, what any, got, want *linalg.Array, tolerance float64) {
	t.Helper()
	if got.DType() != want.DType() || !slices.Equal(got.Shape(), want.Shape()) {
		t.Fatalf("%v: got %s, want %s", what, got.Describe(), want.Describe())
	}
	wanted := want.Complexes()
	for i, x := range got.Complexes() {
		y := wanted[i]
		close := func(x, y float64) bool {
			return x == y || math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= tolerance
		}
		if !close(real(x), real(y)) || !close(imag(x), imag(y)) {
			t.Fatalf("%v: element %d is %v, want %v", what, i, x, y)
		}
	}
}

// randomOperand broadcasts to the shape, in any dtype and layout.
func randomOperand(rng *rand.Rand, shape []int) *linalg.Array {
	own := slices.Clone(shape)
	for i := range own {
		if rng.IntN(6) == 0 {
			own[i] = 1
		}
	}
	dtypes := []linalg.DType{linalg.Float64, linalg.Float64, linalg.Float32, linalg.Float32, linalg.Float16, linalg.Int64, linalg.Bool}
	a := linalg.NewRandom(rng.Int()).Normal(own...).Mul(2).As(dtypes[rng.IntN(len(dtypes))])
	switch rng.IntN(5) {
	case 0:
		return a.Copy(linalg.Fortran)
	case 1:
		return a.Slice("::-1")
	case 2:
		return linalg.Stack([]*linalg.Array{a, a}, linalg.Axis(-1)).Slice("..., 0")
	}
	return a
}

// Each step is rounded as it is alone, so the fused elements have the very same bits.
func TestRandomFormulasMatchTheirSteps(t *testing.T) {
	type a = *linalg.Array
	steps := []func(x, y, z a) a{
		func(x, y, _ a) a { return x.Add(y) },
		func(x, y, _ a) a { return x.Sub(y) },
		func(x, y, _ a) a { return x.Mul(y) },
		func(x, y, _ a) a { return x.Div(y) },
		func(x, y, _ a) a { return x.Mod(y) },
		func(x, y, _ a) a { return x.Greater(y).Or(y.Less(0.1)) },
		func(x, y, z a) a { return linalg.Where(x, y, z) },
		func(x, y, _ a) a { return x.Clip(-1, y) },
		func(x, _, _ a) a { return x.Mul(3).Pow(2) },
		func(x, _, _ a) a { return x.Tanh() },
		func(x, _, _ a) a { return x.Abs().Sqrt().Floor() },
		func(x, _, _ a) a { return x.As(linalg.Float32).Neg().Exp() },
		func(x, y, _ a) a { return x.Mul(1i).Add(y).Abs() },
		func(x, _, _ a) a { return x.Slice("::-1") },
		func(x, _, _ a) a { return x.Sub(x.Max(linalg.Axis(-1), linalg.KeepDims)) },
	}
	shapes := [][]int{{1}, {2500}, {3, 700}, {700, 3}, {40, 1, 33}, {4, 5, 6, 7}, {130, 131}, {3, 0}}
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		shape := shapes[rng.IntN(len(shapes))]
		args := []a{randomOperand(rng, shape), randomOperand(rng, shape), randomOperand(rng, shape)}
		length := []int{1, 4, 9, 60}[rng.IntN(4)]
		f := func(v ...a) a {
			rng := rand.New(rand.NewPCG(seed, 1))
			values := slices.Clone(v)
			for range length {
				any := func() a { return values[rng.IntN(len(values))] }
				values = append(values, steps[rng.IntN(len(steps))](values[len(values)-1], any(), any()))
			}
			return values[len(values)-1]
		}
		var want a
		if linalg.Try(func() { want = f(args...) }) == nil {
			wantFusedAlike(t, seed, linalg.Fuse(f)(args...), want, 0)
		}
	}
}

func TestFusedReductions(t *testing.T) {
	type a = *linalg.Array
	reductions := map[string]func(a, ...linalg.Option) a{
		"Sum": a.Sum, "Max": a.Max, "Min": a.Min, "Mean": a.Mean, "ArgMax": a.ArgMax, "All": a.All, "Std": a.Std,
		"Prod": func(x a, opts ...linalg.Option) a { return x.Sign().Add(0.5).Sign().Prod(opts...) },
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for _, shape := range [][]int{{1, 1, 1}, {2, 3, 9000}, {9000, 2, 3}, {70, 2, 600}, {1, 20_000, 1}, {3, 150, 130}} {
		for _, axes := range [][]int{{0}, {1}, {2}, {0, 2}, {2, 1}, {0, 1, 2}} {
			x, y := randomOperand(rng, shape).As(linalg.Float64), linalg.NewRandom(2).Normal(shape...)
			if rng.IntN(2) == 0 {
				y = y.Copy(linalg.Fortran)
			}
			for name, reduce := range reductions {
				f := func(v ...a) a { return reduce(v[0].Mul(v[1]).Add(1), linalg.Axis(axes...)) }
				wantFusedAlike(t, []any{name, shape, axes}, linalg.Fuse(f)(x, y), f(x, y), 1e-10)
			}
		}
	}
	tenths := linalg.Full([]int{3_000_000}, 0.05, linalg.Float32)
	sum := linalg.Fuse(func(v ...a) a { return v[0].Mul(2).Sum() })(tenths)
	wantFusedAlike(t, "a long float32 sum", sum, linalg.From(float32(300_000)), 0.1)
	norm := linalg.Fuse(func(v ...a) a { return linalg.Norm(v[0].Mul(1e200)) })(linalg.Ones(40_000))
	wantFusedAlike(t, "a norm whose square overflows", norm, linalg.From(2e202), 1e188)
}

func TestAFusedFunctionIsNeverFrozen(t *testing.T) {
	gain := 2.0
	f := linalg.Fuse(func(v ...*linalg.Array) *linalg.Array {
		scaled := v[0].Mul(gain)
		if scaled.Sum().Float() > 0 && scaled.At(0) != 7 {
			return scaled.Add(1)
		}
		return scaled.Neg()
	})
	for _, c := range []struct{ gain, x, want float64 }{{2, 1, 3}, {2, -1, 2}, {5, 1, 6}, {7, 1, -7}} {
		gain = c.gain
		if got := f(linalg.Full([]int{3}, c.x)).At(2); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestWritesInsideAFusedFunction(t *testing.T) {
	type a = *linalg.Array
	for name, write := range map[string]func(view, original a){
		"Assign":       func(view, _ a) { view.Assign(view.Add(100)) },
		"Set":          func(_, original a) { original.Set(100, 0, 0) },
		"a row":        func(_, original a) { original.Row(1).Assign(100) },
		"Put":          func(view, _ a) { view.Put(view.Greater(2), 100) },
		"Into":         func(view, _ a) { view.MatMul(view, linalg.Into(view)) },
		"Free":         func(_, original a) { original.Free() },
		"by gonum":     func(_, original a) { original.AsMatrix().(mat.Mutable).Set(0, 0, 100) },
		"a goroutine":  func(_, original a) { var g sync.WaitGroup; g.Go(func() { original.Assign(100) }); g.Wait() },
		"a nested one": func(view, _ a) { linalg.Fuse(func(v ...a) a { return v[0].Neg() }, linalg.Into(view))(view) },
	} {
		x := linalg.From([][]float64{{1, 2}, {3, 4}})
		got := linalg.Fuse(func(v ...a) a {
			doubled := v[0].Mul(2)
			write(v[0], x)
			return doubled.Add(1)
		})(x)
		wantFusedAlike(t, name, got, linalg.From([][]float64{{3, 5}, {7, 9}}), 0)
	}

	x := linalg.Ones(2, 2)
	shared := x.AsMatrix().(mat.Mutable)
	got := linalg.Fuse(func(v ...a) a {
		doubled := v[0].Mul(2)
		shared.Set(0, 0, 100)
		return doubled
	})(x)
	wantFusedAlike(t, "memory that gonum had already", got, linalg.Full([]int{2, 2}, 2.0), 0)

	got = linalg.Fuse(func(v ...a) a {
		doubled := v[0].Mul(2)
		before := doubled.Add(1)
		doubled.Set(10, 0)
		return doubled.Add(before)
	})(linalg.Ones(2))
	wantFusedAlike(t, "a write to a step", got, linalg.From([]float64{13, 5}), 0)
}

func TestAStepThatOutlivesItsCall(t *testing.T) {
	var kept, copied *linalg.Array
	f := linalg.Fuse(func(v ...*linalg.Array) *linalg.Array {
		kept = v[0].Mul(2)
		copied = kept.Copy()
		return kept.Sum()
	})
	x := linalg.Ones(3)
	f(x)
	wantFusedAlike(t, "kept", kept.Add(1), linalg.Full([]int{3}, 3.0), 0)
	f(x)
	x.Assign(5)
	wantFusedAlike(t, "copied", copied, linalg.Full([]int{3}, 2.0), 0)
	testenv.WantError(t, linalg.Try(func() { kept.Floats() }), "inside a fused function", "Copy it")
}

func TestFusingLeavesOtherRoutinesAsTheyAre(t *testing.T) {
	type a = *linalg.Array
	x := linalg.NewRandom(1).Normal(6, 6)
	for name, f := range map[string]func(a) a{
		"Solve":  func(x a) a { return linalg.Solve(x, x.Col(0)) },
		"Expm":   func(x a) a { return linalg.Expm(x) },
		"Sqrtm":  func(x a) a { return linalg.Sqrtm(x) },
		"Logm":   func(x a) a { return linalg.Logm(x.As(linalg.Float32)) },
		"Pinv":   func(x a) a { return linalg.Pinv(x) },
		"Det":    func(x a) a { return linalg.Det(x) },
		"Eigh":   func(x a) a { return linalg.Eigvalsh(x.Add(x.T())) },
		"FFT":    func(x a) a { return linalg.FFT(x) },
		"Cov":    func(x a) a { return linalg.Cov(x) },
		"Einsum": func(x a) a { return linalg.Einsum("ij,kj->ik", x, x) },
		"Asin":   func(x a) a { return x.Mul(1 + 1i).Asin() },
		"Sort":   func(x a) a { return x.Reshape(-1).Sort().CumSum() },
		"AddAll": func(x a) a { return linalg.AddAll(x, x.T(), x.Row(0)) },
		"Map":    func(x a) a { return x.Map(math.Cbrt) },
	} {
		g := func(v ...a) a { return f(v[0].Mul(0.5)).Add(1) }
		wantFusedAlike(t, name, linalg.Fuse(g)(x), g(x), 1e-12)
	}
}

func TestAFusedCallIsOnePassWithNoTemporary(t *testing.T) {
	type a = *linalg.Array
	x, y, out := linalg.Ones(1000, 500), linalg.Ones(500), linalg.Zeros(1000, 500)
	formula := func(v ...a) a { return v[0].Mul(2).Add(v[1].Neg()).Tanh() }
	for want, f := range map[string]fusible{
		"[fused: mul neg add tanh sum]":         linalg.Fuse(func(v ...a) a { return formula(v...).Sum(linalg.Axis(0)) }),
		"[fused: mul neg add tanh]":             linalg.Fuse(formula, linalg.Into(x)),
		"[fused: mul neg add tanh abs]":         linalg.Fuse(func(v ...a) a { return linalg.Fuse(formula)(v...).Abs() }, linalg.Into(out)),
		"[fused: sub norm2]":                    linalg.Fuse(func(v ...a) a { return linalg.Norm(v[0].Sub(v[1])) }),
		"[linalg.MatMul fused: mul exp]":        linalg.Fuse(func(v ...a) a { return v[0].MatMul(v[1]).Mul(2).Exp() }),
		"[fused: exp fused: mul sum]":           linalg.Fuse(func(v ...a) a { return v[0].Mul(v[1].Exp()).Sum() }),
		"[fused: neg linalg.ArgMax fused: add]": linalg.Fuse(func(v ...a) a { return v[1].Neg().ArgMax().Add(1) }),
	} {
		var before, after runtime.MemStats
		recorder := measure.Start()
		runtime.ReadMemStats(&before)
		f(x, y)
		runtime.ReadMemStats(&after)
		var calls []string
		for _, row := range recorder.Stop().Rows {
			calls = append(calls, row.Call)
		}
		// Each core may have had to make its workspace.
		workspace := uint64(runtime.GOMAXPROCS(0)) << 20
		if bytes := after.TotalAlloc - before.TotalAlloc; fmt.Sprint(calls) != want || bytes > workspace+1<<20 {
			t.Errorf("got %v and %d bytes, want %s", calls, bytes, want)
		}
	}
}

func TestALongLoopInAFusedFunctionKeepsNoGarbage(t *testing.T) {
	var during runtime.MemStats
	linalg.Fuse(func(v ...*linalg.Array) *linalg.Array {
		x := v[0]
		for range 200 {
			x = x.Add(v[0]).Reshape(-1, 2).Reshape(-1).CumSum().Mul(0)
		}
		runtime.GC()
		runtime.ReadMemStats(&during)
		return x
	})(linalg.Ones(1 << 16))
	var after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&after)
	if held := int64(during.HeapAlloc - after.HeapAlloc); held > 20<<20 {
		t.Errorf("the loop held %d bytes", held)
	}
}

func TestFusedCallsFromManyGoroutines(t *testing.T) {
	x := linalg.Ones(100)
	f := linalg.Fuse(func(v ...*linalg.Array) *linalg.Array { return v[0].Mul(2).Add(x) })
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 200 {
				if got := f(x).At(99); got != 3 || x.String() == "" {
					t.Errorf("got %v", got)
				}
			}
		})
	}
	group.Wait()
}

func TestInto(t *testing.T) {
	type a = *linalg.Array
	x := linalg.Arange(0, 6, 1, linalg.Float64)
	linalg.Fuse(func(v ...a) a { return v[0].Add(v[1]) }, linalg.Into(x.Slice("1:")))(x.Slice(":-1"), x.Slice("1:"))
	wantFusedAlike(t, "overlapping views", x, linalg.From([]float64{0, 1, 3, 5, 7, 9}), 0)

	r := linalg.NewRandom(1)
	for name, product := range map[string]func(a, a, ...linalg.Option) a{"MatMul": linalg.MatMul, "Dot": linalg.Dot, "Outer": linalg.Outer} {
		for _, shapes := range [][2][]int{{{3}, {3}}, {{2, 3}, {3}}, {{3}, {3, 3}}, {{2, 3, 3}, {3, 3}}, {{3, 3}, {2, 3, 3}}, {{2, 0}, {0}}} {
			u, v := r.Normal(shapes[0]...), r.Normal(shapes[1]...)
			want := product(u, v)
			for _, d := range []linalg.DType{linalg.Float64, linalg.Float32, linalg.Complex128} {
				out := linalg.Full(want.Shape(), math.NaN(), d).Copy(linalg.Fortran)
				if product(u, v, linalg.Into(out)) != out {
					t.Errorf("%s returned another array", name)
				}
				wantFusedAlike(t, []any{name, shapes, d}, out, want.As(d), 1e-14)
			}
		}
	}

	square, halve := linalg.Ones(2, 2), func(v ...a) a { return v[0].Div(2) }
	for _, c := range []struct {
		kind error
		out  a
	}{
		{linalg.ErrShape, linalg.Zeros(3, 2, 2)},
		{linalg.ErrDType, linalg.Zeros(2, 2, linalg.Int64)},
		{linalg.ErrArgument, linalg.Zeros(2).BroadcastTo(2, 2)},
		{linalg.ErrArgument, nil},
	} {
		fused := linalg.Try(func() { linalg.Fuse(halve, linalg.Into(c.out))(square) })
		product := linalg.Try(func() { square.MatMul(square, linalg.Into(c.out)) })
		if !errors.Is(fused, c.kind) || !errors.Is(product, c.kind) || c.out != nil && c.out.Any().Bool() {
			t.Errorf("got %v and %v, want %v", fused, product, c.kind)
		}
	}
}

func TestMisuseOfFuse(t *testing.T) {
	add := linalg.Fuse(func(v ...*linalg.Array) *linalg.Array { return v[0].Add(v[1]) })
	testenv.WantError(t, linalg.Try(func() { add(linalg.Ones(2), linalg.Ones(3)) }), "linalg.Add", "do not broadcast")
	testenv.WantError(t, linalg.Try(func() { add(linalg.Ones(2), nil) }), "linalg.Fuse", "is nil")
	testenv.WantError(t, linalg.Try(func() { linalg.Fuse(nil) }), "the function is nil")
	testenv.WantError(t, linalg.Try(func() { linalg.Fuse(func(...*linalg.Array) *linalg.Array { return nil })() }), "returned nil")

	defer linalg.CheckFinite(linalg.CheckFinite(true))
	hidden := linalg.Fuse(func(v ...*linalg.Array) *linalg.Array { return v[0].Div(0).Tanh() })
	testenv.WantError(t, linalg.Try(func() { hidden(linalg.Ones(2)) }), "linalg.Div")
}
