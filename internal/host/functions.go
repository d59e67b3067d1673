package host

import (
	"math"
	"math/cmplx"
)

// These are the scalar functions on which Go's library and C's part ways.

func sign[E int64 | float64](x E) E {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return x * x // 0 or NaN
}

// floored gives a truncated remainder the sign of its divisor.
func floored[E int64 | float64](remainder, divisor E) E {
	if remainder != 0 && (remainder < 0) != (divisor < 0) {
		return remainder + divisor
	}
	return remainder
}

func mod(x, y float64) float64 { return math.Copysign(floored(math.Mod(x, y), y), y) }

// exp reaches the top of the range, where the amd64 routine overflows early.
func exp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

// sinh and cosh reach it too.
func sinh(x float64) float64 {
	if math.Abs(x) > 700 {
		return math.Copysign(cosh(x), x)
	}
	return math.Sinh(x)
}

func cosh(x float64) float64 {
	if math.Abs(x) > 700 {
		return exp(math.Abs(x)-1) * (math.E / 2)
	}
	return math.Cosh(x)
}

// log is right for denormals, which the amd64 routine misreads.
func log(x float64) float64 {
	if x > 0 && x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

// log2 avoids math.Log2's cancellation just above 1.
func log2(x float64) float64 {
	if x > 1 && x < 2 {
		return math.Log(x) / math.Ln2
	}
	return math.Log2(x)
}

// log10 is exact at powers of ten, so that its floor counts digits.
func log10(x float64) float64 {
	y := log(x) / math.Ln10
	if whole := math.Round(y); math.Abs(whole) < 309 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

// asin and acos keep their digits near ±1, where 1-x² cancels.
func asin(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }
func acos(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

// pow avoids math.Pow's repeated squaring, whose error grows with the power,
// for a base near 1.
func pow(x, y float64) float64 {
	if math.Abs(y) > 64 && x != 1 && math.Abs(x-1) < 0.25 {
		return exp(y * math.Log1p(x-1))
	}
	return math.Pow(x, y)
}

func complexSign(z complex128) complex128 {
	size := cmplx.Abs(z)
	if size == 0 {
		return 0
	}
	return complex(real(z)/size, imag(z)/size)
}

// complexLog keeps its digits near the unit circle, where the modulus rounds to 1.
func complexLog(z complex128) complex128 {
	x, y := math.Abs(real(z)), math.Abs(imag(z))
	if large, small := max(x, y), min(x, y); large > 0.7 && large < 1.5 {
		return complex(math.Log1p((large-1)*(large+1)+small*small)/2, cmplx.Phase(z))
	}
	return complex(log(cmplx.Abs(z)), cmplx.Phase(z))
}

// complexTanh is Kahan's form, which neither overflows nor cancels.
func complexTanh(z complex128) complex128 {
	x, y := real(z), imag(z)
	if math.Abs(x) > 20 {
		return complex(math.Copysign(1, x), 2*math.Sin(2*y)*math.Exp(-2*math.Abs(x)))
	}
	t, s := math.Tan(y), math.Sinh(x)
	beta := 1 + t*t
	denominator := 1 + beta*s*s
	return complex(beta*math.Cosh(x)*s/denominator, t/denominator)
}

func complexPow(z, p complex128) complex128 {
	n := math.Abs(real(p))
	switch {
	case imag(p) == 0 && n == math.Trunc(n) && n < 100:
		result := complex(1, 0)
		for k := int(n); k > 0; k, z = k/2, z*z {
			if k%2 == 1 {
				result *= z
			}
		}
		if real(p) < 0 {
			return 1 / result
		}
		return result
	case z == 0 && real(p) > 0:
		return 0
	}
	return cmplx.Exp(p * complexLog(z))
}
