package main

import (
	"math"

	"github.com/eigenpad/eigenpad/internal/host/simd/exact"
)

// expRest is (eʳ - 1 - r)/r².
var expRest = curve{from: -0.347, to: 0.347, tolerance: 0.25, f: func(r exact.Number) exact.Number {
	return exact.Div(exact.Sub(exact.Expm1(r), r), exact.Mul(r, r))
}}

// powerOfTwo returns 2ᵏ⁺ᵐᵒʳᵉ, by shifting it into the bits of the exponent.
func powerOfTwo(k vector, more float64) vector {
	return bitsLeft(add(k, constant(whole()+bias()+more)), fractionBits())
}

// clamped keeps NaN.
func clamped(x vector, least, most float64) vector {
	return smaller(constant(most), larger(constant(least), x))
}

// reduceExp returns k and eʳ - 1, where x = k ln 2 + r and |r| <= ln(2)/2. The low part of x may be nil.
func reduceExp(x extended) (k vector, rest extended) {
	k = nearest(mul(x.high, constant(math.Log2E)))
	ln2 := extendedConstant(exact.Ln2(), exponentBits())
	high := minusProduct(x.high, k, ln2.high)
	if x.low == nil {
		x.low = zero()
	}
	low := minusProduct(x.low, k, ln2.low)
	r := add(high, low)
	return k, extended{high, plusProduct(low, mul(r, r), expRest.at(r))}
}

// expLimit is the size beyond which eˣ is 0 or Inf.
func expLimit() float64 { return byPrecision(110.0, 750.0) }

func exp(x vector) vector { return expOf(extended{high: clamped(x, -expLimit(), expLimit())}) }

// expOf is eˣ = 2ᵏ eʳ, for an x within expLimit.
func expOf(x extended) vector {
	k, rest := reduceExp(x)
	y := orderedSum(constant(1), rest.high).with(rest.low).rounded()
	// 2ᵏ comes in halves, since at both ends of the range it is not a normal number.
	half := floor(mul(k, constant(0.5)))
	return mul(mul(y, powerOfTwo(half, 0)), powerOfTwo(sub(k, half), 0))
}

// quarterExp is (eˣ - less)/4, where less is 0 or 1. The quarter keeps it finite for as long as cosh x is.
func quarterExp(x vector, less float64) extended {
	k, rest := reduceExp(extended{high: x})
	scale := powerOfTwo(k, -2)
	sum := orderedSum(sub(scale, constant(less/4)), mul(scale, rest.high))
	return orderedSum(sum.high, plusProduct(sum.low, scale, rest.low))
}

// coshLimit is a little beyond the overflow of cosh x.
func coshLimit() float64 { return byPrecision(89.5, 710.6) }

// flatLimit is the size beyond which e⁻ˣ is lost beside 1.
func flatLimit() float64 { return byPrecision(20.0, 40.0) }

func expm1(x vector) vector {
	return unlessTiny(x, mul(quarterExp(clamped(x, -flatLimit(), coshLimit()), 1).high, constant(4)))
}

// sinh is (t + t/(t + 1))/2 for t = eˣ - 1, in which nothing cancels.
func sinh(x vector) vector {
	t := quarterExp(smaller(constant(coshLimit()), abs(x)), 1)
	ratio := t.over(exactSum(t.high, constant(0.25)).with(t.low))
	half := t.plusLesser(ratio.each(func(part vector) vector { return mul(part, constant(0.25)) })).rounded()
	return unlessTiny(x, signed(add(half, half), x))
}

func cosh(x vector) vector {
	t := quarterExp(smaller(constant(coshLimit()), abs(x)), 0)
	half := t.with(div(constant(1.0/16), t.high)).rounded() // (eˣ + e⁻ˣ)/4
	return add(half, half)
}

// tanh is t/(t + 2) for t = e²ˣ - 1.
func tanh(x vector) vector {
	size := abs(x)
	t := quarterExp(smaller(constant(flatLimit()), add(size, size)), 1)
	y := t.over(exactSum(t.high, constant(0.5)).with(t.low)).rounded()
	return unlessTiny(x, signed(y, x))
}

// erfCentre is the c of u = (x - c)/(x + c), which takes the x from 1 to erfLimit near to 0.
const (
	erfCentre = 2.5
	erfLimit  = 6 // erf x rounds to 1 from here on
)

var (
	// erfNear is erf(x)/x - 1, as a function of x².
	erfNear = curve{from: 0, to: 1, tolerance: 0.2, f: func(z exact.Number) exact.Number {
		x := exact.Sqrt(z)
		return exact.Sub(exact.Div(exact.Erf(x), x), exact.Of(1))
	}}
	// erfFar is (1 - erf x) exp(x²), as a function of u.
	erfFar = curve{from: -0.43, to: 0.42, tolerance: 0.5, f: func(u exact.Number) exact.Number {
		one := exact.Of(1)
		x := exact.Mul(exact.Of(erfCentre), exact.Div(exact.Add(one, u), exact.Sub(one, u)))
		return exact.Mul(exact.Sub(one, exact.Erf(x)), exact.Exp(exact.Mul(x, x)))
	}}
)

func erf(x vector) vector {
	size := smaller(constant(erfLimit), abs(x))
	square := mul(size, size)
	y := plusProduct(size, size, erfNear.at(square))
	far := above(size, constant(1))
	ifAny(far, func() {
		u := div(sub(size, constant(erfCentre)), add(size, constant(erfCentre)))
		k, rest := reduceExp(extended{high: neg(square)})
		factor := mul(erfFar.at(u), powerOfTwo(k, 0))
		complement := plusProduct(factor, factor, rest.rounded())
		set(y, choose(far, sub(constant(1), complement), y))
	})
	return signed(y, x)
}
