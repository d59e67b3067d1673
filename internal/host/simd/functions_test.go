package simd

import (
	"flag"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/eigenpad/eigenpad/internal/host/simd/exact"
)

var samples = flag.Int("samples", 600, "how many arguments of each function are compared with exact values")

func requireKernels(t *testing.T) {
	if Name == "" {
		t.Skip("this processor has no kernels")
	}
}

// format describes a precision.
type format struct {
	digits, least, most int // the last two are the exponents of the normal numbers
	round               func(float64) float64
	*rand.Rand
}

func formatOf[R float32 | float64]() format {
	f := format{53, -1022, 1023, func(x float64) float64 { return float64(R(x)) }, rand.New(rand.NewPCG(1, 2))}
	if reflect.TypeFor[R]().Size() == 4 {
		f.digits, f.least, f.most = 24, -126, 127
	}
	return f
}

func (f format) between(from, to float64) float64 { return from + (to-from)*f.Float64() }

// sized has either sign, and an exponent in the given range.
func (f format) sized(from, to int) float64 {
	return math.Copysign(math.Ldexp(1+f.Float64(), from+f.IntN(to-from+1)), f.NormFloat64())
}

func (f format) anySize() float64 { return f.sized(f.least-f.digits+1, f.most) }
func (f format) steep() float64   { return float64(f.most+1) * math.Ln2 } // where exp overflows

// argument is drawn from everywhere, and from near the places at which some function changes its method.
func (f format) argument() float64 {
	edges := []float64{
		0.5, 1, 2, math.Sqrt2, math.Sqrt2 / 2, math.Sqrt2 - 1, math.Ln2 / 2, math.Ln2 / 4, math.Pi / 4, f.steep(),
	}
	return [...]float64{
		f.anySize(), f.sized(-f.digits-3, 4), f.sized(0, f.digits), f.between(-1, 1), f.between(-1, 1), f.between(-7, 7),
		f.between(-1.1, 1.1) * f.steep(),
		math.Copysign(edges[f.IntN(len(edges))]*(1+f.sized(-f.digits, -3)), f.NormFloat64()),
		math.Pi / 2 * math.Round(f.sized(0, f.digits)),
	}[f.IntN(9)]
}

// ulps returns the distance from a result to the exact value, in units of the latter's last place.
func (f format) ulps(got float64, want exact.Number) float64 {
	nearest := f.round(exact.Float(want))
	switch {
	case got == nearest && (math.IsInf(got, 0) || want.Sign() == 0):
		return 0
	case math.IsNaN(got):
		return math.Inf(1)
	case math.IsInf(got, 0):
		return f.ulps(0, want) // which is very many, unless want is near the largest number
	}
	exponent := max(want.MantExp(nil)-1, f.least)
	return math.Abs(exact.Float(exact.Ldexp(exact.Sub(exact.Of(got), want), f.digits-1-exponent)))
}

// function is a row of the tests. Go's own gives its special values, and says where it is defined.
type function struct {
	name  string
	limit float64 // in ulps
	plain func(float64) float64
	exact func(exact.Number) exact.Number // or nil, if plain is exact
}

var one = exact.Of(1)

func neg(x exact.Number) exact.Number { return exact.Sub(exact.Of(0), x) }

// bounded keeps the series short, for a function that no longer changes in either precision.
func bounded(limit float64, f func(exact.Number) exact.Number) func(exact.Number) exact.Number {
	return func(x exact.Number) exact.Number { return f(exact.Of(max(-limit, min(limit, exact.Float(x))))) }
}

func exactSinh(x exact.Number) exact.Number {
	return exact.Ldexp(exact.Sub(exact.Expm1(x), exact.Expm1(neg(x))), -1)
}

func exactCosh(x exact.Number) exact.Number {
	return exact.Ldexp(exact.Add(exact.Exp(x), exact.Exp(neg(x))), -1)
}

func exactTanh(x exact.Number) exact.Number { return exact.Div(exactSinh(x), exactCosh(x)) }

func exactAsinh(x exact.Number) exact.Number {
	if x.Sign() < 0 {
		return neg(exactAsinh(neg(x)))
	}
	square := exact.Mul(x, x)
	return exact.Log1p(exact.Add(x, exact.Div(square, exact.Add(one, exact.Sqrt(exact.Add(one, square))))))
}

func exactAcos(x exact.Number) exact.Number {
	return exact.Ldexp(exact.Asin(exact.Sqrt(exact.Ldexp(exact.Sub(one, x), -1))), 1)
}

func exactLog(base float64) func(exact.Number) exact.Number {
	unit := exact.Log(exact.Of(base))
	return func(x exact.Number) exact.Number { return exact.Div(exact.Log(x), unit) }
}

func plainSign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x * x
	}
	return math.Copysign(1, x)
}

var functions = []function{
	{"Neg", 0, func(x float64) float64 { return -x }, nil},
	{"Abs", 0, math.Abs, nil},
	{"Sign", 0, plainSign, nil},
	{"Floor", 0, math.Floor, nil},
	{"Ceil", 0, math.Ceil, nil},
	{"Round", 0, math.RoundToEven, nil},
	{"Sqrt", 0, math.Sqrt, nil},
	{"Exp", 1, math.Exp, bounded(800, exact.Exp)},
	{"Log", 1, math.Log, exact.Log},
	{"Expm1", 2, math.Expm1, bounded(800, exact.Expm1)},
	{"Sinh", 2, math.Sinh, bounded(800, exactSinh)},
	{"Cosh", 2, math.Cosh, bounded(800, exactCosh)},
	{"Tanh", 2, math.Tanh, bounded(50, exactTanh)},
	{"Erf", 2, math.Erf, bounded(7, exact.Erf)},
	{"Log2", 2, math.Log2, exactLog(2)},
	{"Log10", 2, math.Log10, exactLog(10)},
	{"Log1p", 2, math.Log1p, exact.Log1p},
	{"Asinh", 2, math.Asinh, exactAsinh},
	{"Sin", 2, math.Sin, exact.Sin},
	{"Cos", 2, math.Cos, exact.Cos},
	{"Tan", 2, math.Tan, func(x exact.Number) exact.Number { return exact.Div(exact.Sin(x), exact.Cos(x)) }},
	{"Asin", 2, math.Asin, exact.Asin},
	{"Acos", 2, math.Acos, exactAcos},
	{"Atan", 2, math.Atan, exact.Atan},
}

func converted[To, From float32 | float64](list []From) (out []To) {
	for _, x := range list {
		out = append(out, To(x))
	}
	return out
}

// evaluate calls a kernel of one operand or two on whole lists.
func evaluate[R float32 | float64](name string, operands ...[]float64) []float64 {
	x, y := converted[R](operands[0]), converted[R](operands[len(operands)-1])
	switch kernel := reflect.ValueOf(*For[R]()).FieldByName(name).Interface().(type) {
	case func(int, *R, *R):
		kernel(len(x), &x[0], &x[0])
	case func(int, *R, *R, int, *R, int):
		kernel(len(x), &x[0], &x[0], 1, &y[0], 1)
	}
	return converted[float64](x)
}

func same(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

// specials has both signs of the numbers at the ends of the range, and of a few others.
func (f format) specials() (list []float64) {
	largest := math.Ldexp(2-math.Ldexp(1, 1-f.digits), f.most)
	denormal := math.Ldexp(1, f.least-f.digits+1)
	for _, x := range []float64{
		0, denormal, 3 * denormal, math.Ldexp(1, f.least), 0.5, 1, 1.5, 2, 2.5, 3,
		math.Ldexp(1, f.digits) - 1, math.Ldexp(1, f.digits), largest, math.Inf(1), math.NaN(),
	} {
		list = append(list, x, -x)
	}
	return list
}

// This float64 and this float32 lie within 2⁻⁶⁰ and 2⁻²⁹ of a multiple of π/2.
var hardestAngles = []float64{6381956970095103 * 0x1p797, 16367173 * 0x1p72}

func checkFunction[R float32 | float64](t *testing.T, fn function) {
	f := formatOf[R]()
	xs := slices.Concat(f.specials(), hardestAngles)
	for range *samples {
		xs = append(xs, f.argument())
	}
	xs = converted[float64](converted[R](xs))
	worst := 0.0
	for i, got := range evaluate[R](fn.name, xs) {
		x := xs[i]
		if alone := evaluate[R](fn.name, xs[i:i+1])[0]; !same(alone, got) {
			t.Fatalf("%s(%v) is %v alone, and %v among others", fn.name, x, alone, got)
		}
		plain := fn.plain(x)
		atPole := math.IsInf(plain, 0) && math.Abs(x) <= 1
		if fn.exact == nil || x == 0 || math.IsInf(x, 0) || math.IsNaN(plain) || atPole {
			if !same(got, f.round(plain)) {
				t.Fatalf("%s(%v) = %v, not %v", fn.name, x, got, plain)
			}
			continue
		}
		want := fn.exact(exact.Of(x))
		if moderate := math.Abs(x) > 0.01 && math.Abs(x) < 0.99; moderate && math.Abs(exact.Float(want)/plain-1) > 1e-13 {
			t.Fatalf("the exact %s(%v) is %v, and Go's is %v", fn.name, x, want, plain)
		}
		miss := f.ulps(got, want)
		if miss >= fn.limit {
			t.Fatalf("%s(%v) = %v is %.2f ulps from %v", fn.name, x, got, miss, want)
		}
		worst = max(worst, miss)
	}
	t.Logf("%d digits: at worst %.2f ulps", f.digits, worst)
}

func TestFunctions(t *testing.T) {
	requireKernels(t)
	for _, fn := range functions {
		t.Run(fn.name, func(t *testing.T) {
			if fn.name == "Asinh" && !Complete {
				t.Skip("a browser lacks it")
			}
			if fn.limit > 1 {
				requireFused(t)
			}
			checkFunction[float32](t, fn)
			checkFunction[float64](t, fn)
		})
	}
}
