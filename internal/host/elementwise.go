package host

import (
	"math"
	"math/cmplx"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host/dense"
)

// kernelSet is one dtype's row of kernels.
type kernelSet struct {
	fns     [backend.NumFns]kernel
	gather  kernel
	argSort func(*backend.Call)
	screen  func(*backend.Call) error
	// sumRows, if there is one, is Sum for adjacent outputs with adjacent terms.
	sumRows kernel
}

var kernels = [backend.NumDTypes]*kernelSet{
	backend.Bool:       boolKernels(),
	backend.Int64:      intKernels(),
	backend.Float32:    withRoundings(realKernels[float32]()),
	backend.Float64:    realKernels[float64](),
	backend.Complex64:  complexKernels[complex64, float32](),
	backend.Complex128: complexKernels[complex128, float64](),
}

type (
	number  interface{ int64 | dense.Field }
	ordered interface{ uint8 | int64 | dense.Real }
)

func runMap(c *backend.Call) {
	cost := 10
	switch c.Fn {
	case backend.Add, backend.Sub, backend.Mul, backend.Div, backend.Neg, backend.Abs, backend.Maximum, backend.Minimum:
		cost = 1
	}
	walk(c, kernels[c.In[len(c.In)-1].DType].fns[c.Fn], cost)
}

func newKernels[E comparable]() *kernelSet {
	k := &kernelSet{gather: gather[E]}
	k.fns[backend.Equal] = binary(func(x, y E) bool { return x == y })
	k.fns[backend.NotEqual] = binary(func(x, y E) bool { return x != y })
	k.fns[backend.Where] = ternary(func(condition bool, x, y E) E {
		if condition {
			return x
		}
		return y
	})
	return k
}

func addOrdered[E ordered](k *kernelSet) {
	k.fns[backend.Maximum] = binary(func(x, y E) E { return max(x, y) })
	k.fns[backend.Minimum] = binary(func(x, y E) E { return min(x, y) })
	k.fns[backend.Less] = func(r runs) { order[E](false, &r) }
	k.fns[backend.LessEqual] = func(r runs) { order[E](true, &r) }
	k.fns[backend.Max] = reduction(inPieces(greatest[E], greatest[E]))
	k.fns[backend.Min] = reduction(inPieces(least[E], least[E]))
	k.fns[backend.ArgMax] = reduction(argMax[E])
	k.fns[backend.ArgMin] = reduction(argMin[E])
	k.argSort = argSort[E]
}

func addNumber[E number](k *kernelSet) {
	k.fns[backend.Neg] = unary(func(x E) E { return -x })
	for _, fn := range []backend.Fn{backend.Add, backend.Sub, backend.Mul, backend.Div} {
		k.fns[fn] = func(r runs) { arithmetic[E](fn, &r) }
	}
	k.fns[backend.MulAdd] = ternary(func(x, y, z E) E { return x*y + z })
	k.fns[backend.Sum] = reduction(inPieces(sum[E], sum[E]))
	k.fns[backend.Prod] = reduction(product[E])
}

func addField[T dense.Field, R dense.Real](k *kernelSet) {
	addNumber[T](k)
	for fn, fold := range map[backend.Fn]func(dense.Run[T]) float64{
		backend.SumAbs: inPieces(sumAbs[T], sum[float64]),
		backend.MaxAbs: inPieces(maxAbs[T], maxAbs[float64]),
		backend.Norm2:  inPieces(dense.RunNorm[T], dense.RunNorm[float64]),
	} {
		k.fns[fn] = reduction(func(x dense.Run[T]) R { return R(fold(x)) })
	}
	k.screen = screen[T]
}

// arithmetic spells out its loops: a call for each element would cost more than the work.
func arithmetic[E number](fn backend.Fn, r *runs) {
	out, o, do := open[E](&r.operands[0])
	x, i, di := open[E](&r.operands[1])
	y, j, dj := open[E](&r.operands[2])
	switch fn {
	case backend.Add:
		for range r.n {
			out[o] = x[i] + y[j]
			o, i, j = o+do, i+di, j+dj
		}
	case backend.Sub:
		for range r.n {
			out[o] = x[i] - y[j]
			o, i, j = o+do, i+di, j+dj
		}
	case backend.Mul:
		for range r.n {
			out[o] = x[i] * y[j]
			o, i, j = o+do, i+di, j+dj
		}
	default:
		for range r.n {
			out[o] = x[i] / y[j]
			o, i, j = o+do, i+di, j+dj
		}
	}
}

// order compares for Less or LessEqual, and spells out its loop as arithmetic does.
func order[E ordered](orEqual bool, r *runs) {
	out, o, do := open[bool](&r.operands[0])
	x, i, di := open[E](&r.operands[1])
	y, j, dj := open[E](&r.operands[2])
	for range r.n {
		if orEqual {
			out[o] = x[i] <= y[j]
		} else {
			out[o] = x[i] < y[j]
		}
		o, i, j = o+do, i+di, j+dj
	}
}

func boolKernels() *kernelSet {
	k := newKernels[uint8]()
	addOrdered[uint8](k)
	return k
}

func intKernels() *kernelSet {
	k := newKernels[int64]()
	addOrdered[int64](k)
	addNumber[int64](k)
	k.fns[backend.Abs] = unary(func(x int64) int64 { return max(x, -x) })
	k.fns[backend.Sign] = unary(sign[int64])
	k.fns[backend.Mod] = binary(func(x, y int64) int64 {
		if y == 0 {
			return 0
		}
		return floored(x%y, y)
	})
	return k
}

var realFunctions = map[backend.Fn]func(float64) float64{
	backend.Abs: math.Abs, backend.Sign: sign[float64], backend.Sqrt: math.Sqrt, backend.Exp: exp,
	backend.Log: log, backend.Log1p: math.Log1p, backend.Log2: log2, backend.Log10: log10,
	backend.Sin: math.Sin, backend.Cos: math.Cos, backend.Tan: math.Tan,
	backend.Asin: asin, backend.Acos: acos, backend.Atan: math.Atan,
	backend.Sinh: sinh, backend.Cosh: cosh, backend.Tanh: math.Tanh, backend.Asinh: math.Asinh,
	backend.Erf: math.Erf, backend.Expm1: math.Expm1,
	backend.Floor: math.Floor, backend.Ceil: math.Ceil, backend.Round: math.RoundToEven,
}

var realOperators = map[backend.Fn]func(x, y float64) float64{backend.Pow: pow, backend.Atan2: atan2, backend.Mod: mod}

func realKernels[R dense.Real]() *kernelSet {
	k := newKernels[R]()
	addOrdered[R](k)
	addField[R, R](k)
	for fn, f := range realFunctions {
		k.fns[fn] = unary(func(x R) R { return R(f(float64(x))) })
	}
	for fn, f := range realOperators {
		k.fns[fn] = binary(func(x, y R) R { return R(f(float64(x), float64(y))) })
	}
	k.fns[backend.Median] = reduction(median[R])
	addVectors[R](k)
	power := k.fns[backend.Pow]
	k.fns[backend.Pow] = func(r runs) {
		y, j, dj := open[R](&r.operands[2])
		isSquare := dj == 0 && y[j] == 2
		if !isSquare {
			power(r)
			return
		}
		r.operands[2] = r.operands[1] // a square is a product, many times faster
		k.fns[backend.Mul](r)
	}
	return k
}

var complexFunctions = map[backend.Fn]func(complex128) complex128{
	backend.Sign: complexSign, backend.Conj: cmplx.Conj, backend.Sqrt: complexSqrt, backend.Exp: complexExp,
	backend.Log: complexLog, backend.Sin: complexSin, backend.Cos: complexCos, backend.Tanh: complexTanh,
}

func complexKernels[C dense.Complex, R dense.Real]() *kernelSet {
	k := newKernels[C]()
	addField[C, R](k)
	for fn, f := range complexFunctions {
		k.fns[fn] = unary(func(z C) C { return C(f(complex128(z))) })
	}
	k.fns[backend.Abs] = unary(func(z C) R { return R(cmplx.Abs(complex128(z))) })
	k.fns[backend.Pow] = binary(func(z, p C) C { return C(complexPow(complex128(z), complex128(p))) })
	if dense.DTypeOf[C]() == backend.Complex128 { // Go divides complex64 in double precision, with room to spare
		k.fns[backend.Div] = binary(complexDiv)
	}
	return k
}
