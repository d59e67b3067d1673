//go:build !js

package simt

import (
	"cmp"
	"math"
	"math/bits"
	"math/cmplx"
	"reflect"
	"strings"
	"sync"

	"github.com/eigenpad/eigenpad/internal/gokernel"
	"github.com/eigenpad/eigenpad/kernel/internal/ir"
)

const cudaPath = "github.com/eigenpad/eigenpad/cuda"

// primitive is what a card can do beyond the IR's instructions. Its operands are the bits of registers.
type primitive struct {
	c       string // the function in CUDA C, or in prelude.cu
	in, out []ir.Type
	single  bool // CUDA also has it for float32, with an f at the end of its name

	// One of these says how it is simulated.
	compute func(operands []uint64)                    // puts the results in the arguments' place
	update  func(old uint64, operands []uint64) uint64 // an atomic operation on what its first argument points to
	wait    gokernel.Wait
}

var barrier = &primitive{c: "__syncthreads", wait: gokernel.AtBarrier}

func typeOf(number reflect.Type) ir.Type { return ir.LayoutOf(number).Parts[0].Type }

// cNumber is the C type of a number. Only Go's type has the sign of one with 64 bits.
func cNumber(number reflect.Type) string {
	if kind := number.Kind(); kind == reflect.Uint64 || kind == reflect.Uint || kind == reflect.Uintptr {
		return "u64"
	}
	return cTypes[typeOf(number)]
}

func shuffleOf(number reflect.Type) *primitive {
	t := typeOf(number)
	name := "shuffle<" + cNumber(number) + ">"
	return &primitive{c: name, in: []ir.Type{t, ir.I64}, out: []ir.Type{t}, wait: gokernel.AtShuffle}
}

// atomicOf returns one of package cuda's atomic functions, for the types of its signature.
func atomicOf(name string, signature reflect.Type) *primitive {
	number, operation := signature.Out(0), strings.ToLower(strings.TrimPrefix(name, "Atomic"))
	p := withSignature(signature)
	p.c = "atomic_" + operation + "<" + cNumber(number) + ">"
	p.update = updates[cNumber(number)](operation)
	return p
}

type update = func(old uint64, operands []uint64) uint64

var updates = map[string]func(operation string) update{
	"int":      updateOf(func(r uint64) int32 { return int32(r) }, func(x int32) uint64 { return uint64(x) }),
	"unsigned": updateOf(func(r uint64) uint32 { return uint32(r) }, func(x uint32) uint64 { return uint64(x) }),
	"i64":      updateOf(func(r uint64) int64 { return int64(r) }, func(x int64) uint64 { return uint64(x) }),
	"u64":      updateOf(func(r uint64) uint64 { return r }, func(x uint64) uint64 { return x }),
	"float":    updateOf(single, singleBits),
	"double":   updateOf(math.Float64frombits, math.Float64bits),
}

func updateOf[T cmp.Ordered](value func(uint64) T, bits func(T) uint64) func(string) update {
	return func(operation string) update {
		return map[string]update{
			"add":  func(old uint64, x []uint64) uint64 { return bits(value(old) + value(x[1])) },
			"min":  func(old uint64, x []uint64) uint64 { return bits(min(value(old), value(x[1]))) },
			"max":  func(old uint64, x []uint64) uint64 { return bits(max(value(old), value(x[1]))) },
			"swap": func(_ uint64, x []uint64) uint64 { return x[1] },
			"cas": func(old uint64, x []uint64) uint64 {
				if old == x[1] {
					return x[2]
				}
				return old
			},
		}[operation]
	}
}

func single(bits uint64) float32  { return math.Float32frombits(uint32(bits)) }
func singleBits(x float32) uint64 { return uint64(math.Float32bits(x)) }

// function is a row of the tables below: the function in C, and in Go.
type function struct {
	c    string
	host any
}

// cudaFunctions are CUDA's own, in both precisions. Those that the compiler has as instructions, such
// as math.Sqrt, need no row.
var cudaFunctions = map[string]function{
	"math.Sin": {"sin", math.Sin}, "math.Cos": {"cos", math.Cos}, "math.Tan": {"tan", math.Tan},
	"math.Asin": {"asin", math.Asin}, "math.Acos": {"acos", math.Acos}, "math.Atan": {"atan", math.Atan},
	"math.Sinh": {"sinh", math.Sinh}, "math.Cosh": {"cosh", math.Cosh}, "math.Tanh": {"tanh", math.Tanh},
	"math.Asinh": {"asinh", math.Asinh}, "math.Acosh": {"acosh", math.Acosh}, "math.Atanh": {"atanh", math.Atanh},
	"math.Exp": {"exp", math.Exp}, "math.Exp2": {"exp2", math.Exp2}, "math.Expm1": {"expm1", math.Expm1},
	"math.Log": {"log", math.Log}, "math.Log2": {"log2", math.Log2}, "math.Log10": {"log10", math.Log10},
	"math.Log1p": {"log1p", math.Log1p}, "math.Cbrt": {"cbrt", math.Cbrt}, "math.Pow": {"pow", math.Pow},
	"math.Erf": {"erf", math.Erf}, "math.Erfc": {"erfc", math.Erfc}, "math.Gamma": {"tgamma", math.Gamma},
	"math.Round": {"round", math.Round}, "math.RoundToEven": {"rint", math.RoundToEven},
	"math.Atan2": {"atan2", math.Atan2}, "math.Hypot": {"hypot", math.Hypot}, "math.Mod": {"fmod", math.Mod},
	"math.Remainder": {"remainder", math.Remainder}, "math.Copysign": {"copysign", math.Copysign},
	"math.FMA": {"fma", math.FMA},
}

// otherFunctions are mostly in prelude.cu. An operation that has several signatures is followed by one.
var otherFunctions = map[string]function{
	"math.Max": {"math_max", math.Max}, "math.Min": {"math_min", math.Min},
	"math.Inf": {"infinity", math.Inf}, "math.NaN": {"not_a_number", math.NaN},
	"math.IsInf": {"is_infinite", math.IsInf}, "math.Signbit": {"sign_bit", math.Signbit},
	"math.Sincos": {"sine_cosine", math.Sincos}, "math.Ldexp": {"times_power", math.Ldexp},
	"math.Float32bits":     {"__float_as_uint", math.Float32bits},
	"math.Float32frombits": {"__uint_as_float", math.Float32frombits},
	"math/bits.Len":        {"bit_length", bits.Len}, "math/bits.Len64": {"bit_length", bits.Len64},
	"math/bits.Reverse32": {"__brev", bits.Reverse32},

	"math/cmplx.Abs": {"hypot", cmplx.Abs}, "math/cmplx.Phase": {"complex_phase", cmplx.Phase},
	"math/cmplx.Conj": {"complex_conj", cmplx.Conj}, "math/cmplx.Rect": {"complex_rect", cmplx.Rect},
	"math/cmplx.Exp": {"complex_exp", cmplx.Exp}, "math/cmplx.Log": {"complex_log", cmplx.Log},
	"math/cmplx.Sqrt": {"complex_sqrt", cmplx.Sqrt}, "math/cmplx.Polar": {"complex_polar", cmplx.Polar},
	"math/cmplx.Sin": {"complex_sin", cmplx.Sin}, "math/cmplx.Cos": {"complex_cos", cmplx.Cos},
	"/": {"complex_quotient", func(a, b complex128) complex128 { return a / b }},

	"min func(float32, float32) float32": {"lesser", func(a, b float32) float32 { return min(a, b) }},
	"min func(float64, float64) float64": {"lesser", func(a, b float64) float64 { return min(a, b) }},
	"max func(float32, float32) float32": {"greater", func(a, b float32) float32 { return max(a, b) }},
	"max func(float64, float64) float64": {"greater", func(a, b float64) float64 { return max(a, b) }},

	"conversion func(uint64) float32": {"float", func(x uint64) float32 { return float32(x) }},
	"conversion func(uint64) float64": {"double", func(x uint64) float64 { return float64(x) }},
	"conversion func(float32) uint64": {"to_unsigned", func(x float32) uint64 { return toUnsigned(float64(x)) }},
	"conversion func(float64) uint64": {"to_unsigned", toUnsigned},
}

var functions = sync.OnceValue(func() map[string]*primitive {
	all := map[string]*primitive{}
	for name, f := range cudaFunctions {
		all[name] = f.primitive()
		all[name].single = true
	}
	for name, f := range otherFunctions {
		all[name] = f.primitive()
	}
	return all
})

// functionFor returns the primitive for an operation that calls a Go function of some signature, or nil.
func functionFor(what string, signature reflect.Type) *primitive {
	if p := functions()[what]; p != nil || signature == nil {
		return p
	}
	return functions()[what+" "+signature.String()]
}

func withSignature(signature reflect.Type) *primitive {
	types := func(layouts []*ir.Layout) (all []ir.Type) {
		for _, l := range layouts {
			for _, part := range l.Parts {
				all = append(all, part.Type)
			}
		}
		return all
	}
	s := ir.SignatureOf(signature)
	return &primitive{in: types(s.In), out: types(s.Out)}
}

func (f function) primitive() *primitive {
	p := withSignature(reflect.TypeOf(f.host))
	p.c = f.c
	if unary, ok := f.host.(func(float64) float64); ok { // the common case is spared reflect
		p.compute = func(x []uint64) { x[0] = math.Float64bits(unary(math.Float64frombits(x[0]))) }
	} else {
		p.compute = func(x []uint64) { callWithBits(reflect.ValueOf(f.host), x) }
	}
	return p
}

// callWithBits calls a function of numbers, and puts its results in the place of its arguments.
func callWithBits(fn reflect.Value, operands []uint64) {
	var arguments []reflect.Value
	next := operands
	for shape := range fn.Type().Ins() {
		argument := reflect.New(shape)
		for _, part := range ir.LayoutOf(shape).Parts {
			part.Store(argument.UnsafePointer(), next[0])
			next = next[1:]
		}
		arguments = append(arguments, argument.Elem())
	}
	results := operands[:0]
	for _, result := range fn.Call(arguments) {
		results = append(results, registersOf(result)...)
	}
}

// registersOf returns the bits of a number's parts.
func registersOf(number reflect.Value) (parts []uint64) {
	held := reflect.New(number.Type())
	held.Elem().Set(number)
	for _, part := range ir.LayoutOf(number.Type()).Parts {
		parts = append(parts, part.Load(held.UnsafePointer()))
	}
	return parts
}

// Go leaves open what a float becomes if an integer cannot hold it. The simulation and the card agree on this.

func toSigned(x float64, size uint) uint64 {
	if limit := float64(uint64(1) << (size - 1)); !(math.Abs(x) < limit) {
		return uint64(int64(-limit))
	}
	return uint64(int64(x))
}

func toUnsigned(x float64) uint64 {
	if x < 1<<64 {
		return uint64(x)
	}
	return 1 << 63
}
