package simd

import (
	"math"
	"testing"

	"github.com/eigenpad/eigenpad/internal/host/simd/exact"
)

// operator is a function of two operands. Its exact takes only those that are finite and not zero.
type operator struct {
	name  string
	plain func(x, y float64) float64
	exact func(x, y float64) exact.Number
}

func exactPow(x, y float64) exact.Number {
	power := exact.Mul(exact.Of(y), exact.Log(exact.Of(math.Abs(x))))
	if size := exact.Float(power); math.Abs(size) > 800 {
		power = exact.Of(math.Copysign(800, size))
	}
	if x < 0 && math.Mod(y, 2) != 0 {
		return neg(exact.Exp(power))
	}
	return exact.Exp(power)
}

func exactAtan2(y, x float64) exact.Number {
	angle := exact.Atan(exact.Div(exact.Of(y), exact.Of(x)))
	if x > 0 {
		return angle
	}
	return exact.Add(angle, exact.Mul(exact.Pi(), exact.Of(math.Copysign(1, y))))
}

func plainMod(x, y float64) float64 {
	r := math.Mod(x, y)
	if r != 0 && (r < 0) != (y < 0) {
		r += y
	}
	return math.Copysign(r, y)
}

var operators = []operator{
	{"Maximum", func(x, y float64) float64 { return max(x, y) }, nil},
	{"Minimum", func(x, y float64) float64 { return min(x, y) }, nil},
	{"Mod", plainMod, nil},
	{"Pow", math.Pow, exactPow},
	{"Atan2", math.Atan2, exactAtan2},
}

// pair is drawn from everywhere, from those whose power is in range, and from those of like size.
func (f format) pair() (x, y float64) {
	x = f.round(f.argument())
	return x, f.round([...]float64{
		f.argument(), math.Round(f.between(-40, 40)), x * f.between(-3, 3), x / math.Round(f.sized(0, f.digits)),
		f.between(-1.05, 1.05) * f.steep() / math.Log(math.Abs(x)),
	}[f.IntN(5)])
}

func checkOperator[R float32 | float64](t *testing.T, op operator) {
	f := formatOf[R]()
	var xs, ys []float64
	for _, x := range f.specials() {
		for _, y := range f.specials() {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	for range 2 * *samples {
		x, y := f.pair()
		xs, ys = append(xs, x), append(ys, y)
	}
	worst := 0.0
	for i, got := range evaluate[R](op.name, xs, ys) {
		x, y := xs[i], ys[i]
		if alone := evaluate[R](op.name, xs[i:i+1], ys[i:i+1])[0]; !same(alone, got) {
			t.Fatalf("%s(%v, %v) is %v alone, and %v among others", op.name, x, y, alone, got)
		}
		plain := op.plain(x, y)
		if op.exact == nil || x == 0 || y == 0 || math.IsNaN(0*x+0*y+0*math.Atan(plain)) {
			if !same(got, f.round(plain)) {
				t.Fatalf("%s(%v, %v) = %v, not %v", op.name, x, y, got, plain)
			}
			continue
		}
		want := op.exact(x, y)
		miss := f.ulps(got, want)
		if miss >= 2 || math.Signbit(got) != want.Signbit() {
			t.Fatalf("%s(%v, %v) = %v is %.2f ulps from %v", op.name, x, y, got, miss, want)
		}
		worst = max(worst, miss)
	}
	t.Logf("%d digits: at worst %.2f ulps", f.digits, worst)
}

func requireFused(t *testing.T) {
	requireKernels(t)
	if For[float64]().Pow == nil {
		t.Skip("this engine does not fuse products")
	}
}

func TestOperators(t *testing.T) {
	requireKernels(t)
	for i, op := range operators {
		t.Run(op.name, func(t *testing.T) {
			if i >= 2 {
				requireFused(t)
			}
			checkOperator[float32](t, op)
			checkOperator[float64](t, op)
		})
	}
}

// checkWholePowers wants every power that a number can hold, and its logarithm, to be exact.
func checkWholePowers[R float32 | float64](t *testing.T) {
	f := formatOf[R]()
	is := func(want float64, name string, operands ...[]float64) {
		t.Helper()
		if got := evaluate[R](name, operands...)[0]; got != want {
			t.Errorf("%s%v = %v, not %v", name, operands, got, want)
		}
	}
	for base := 2.0; base < 300; base++ {
		for power, y := base, 1.0; power < math.Ldexp(1, f.digits); power, y = power*base, y+1 {
			is(power, "Pow", []float64{base}, []float64{y})
		}
		is(base, "Pow", []float64{base * base}, []float64{0.5})
	}
	for k := f.least - f.digits + 1; k <= f.most; k++ {
		is(math.Ldexp(1, k), "Pow", []float64{2}, []float64{float64(k)})
		is(float64(k), "Log2", []float64{math.Ldexp(1, k)})
	}
	for k := f.least * 3 / 10; k <= int(float64(f.most+1)*math.Log10(2)); k++ {
		is(float64(k), "Log10", []float64{math.Pow10(k)})
	}
}

func TestWholePowersAreExact(t *testing.T) {
	requireFused(t)
	checkWholePowers[float32](t)
	checkWholePowers[float64](t)
}
