package main

import (
	"math"

	"github.com/eigenpad/eigenpad/internal/host/simd/exact"
)

// With x = 2ᵏ(1 + f) and s = f/(2 + f), log x = k ln 2 + 2 atanh s.

// twiceAtanhRest is (2 atanh s - 2s)/s³, as a function of s².
func twiceAtanhRest(z exact.Number) exact.Number {
	atanh := func(s exact.Number) exact.Number {
		return exact.Ldexp(exact.Log(exact.Div(exact.Add(exact.Of(1), s), exact.Sub(exact.Of(1), s))), -1)
	}
	return exact.Ldexp(oddRest(atanh)(z), 1)
}

func twoThirds() exact.Number { return exact.Div(exact.Of(2), exact.Of(3)) }

var (
	logRest = curve{from: 0, to: 0.0295, tolerance: 3, f: twiceAtanhRest}
	// fineLogRest leaves out the next term too.
	fineLogRest = curve{from: 0, to: 0.0295, tolerance: 0.3, f: func(z exact.Number) exact.Number {
		return exact.Div(exact.Sub(twiceAtanhRest(z), twoThirds()), z)
	}}
)

// reduceLog returns k and f, with 1 + f between √½ and √2, for a positive and finite x.
func reduceLog(x vector) (k, f vector) {
	denormal := compare(x, less, constant(math.Ldexp(1, 1-int(bias()))))
	normal := choose(denormal, mul(x, constant(whole())), x)

	// The exponent's bits, moved to the low end of whole, give k. The fraction's give m, from 1 to 2.
	k = bitOr(bitsRight(normal, fractionBits()), constant(whole()))
	k = sub(sub(k, constant(whole()+bias())), only(denormal, constant(float64(fractionBits()))))
	m := bitOr(without(normal, constant(math.Inf(-1))), constant(1))
	over := above(m, constant(math.Sqrt2))
	k = add(k, only(over, constant(1)))
	return k, sub(choose(over, mul(m, constant(0.5)), m), constant(1))
}

// logOfReduced is log(1 + f). Since 2s = f - f²/2 + s f²/2, the leading terms are exact and the rest is small.
func logOfReduced(f vector) extended {
	s := div(f, add(f, constant(2)))
	z := mul(s, s)
	half := mul(f, constant(0.5))
	high := minusProduct(f, half, f)
	lost := minusProduct(sub(f, high), half, f)
	rest := plusProduct(mul(half, f), z, logRest.at(z)) // f²/2 + 2s²/3 + ...
	return extended{high, plusProduct(lost, s, rest)}
}

// plusMultiple is k step + x, for a whole k and an x that is less than a step.
func plusMultiple(k vector, step exact.Number, x extended) extended {
	unit := extendedConstant(step, exponentBits())
	sum := orderedSum(mul(k, unit.high), x.high)
	return sum.with(plusProduct(x.low, k, unit.low))
}

// logOutside gives y where x is positive and finite, and elsewhere the logarithm of x.
func logOutside(x, y vector) vector {
	y = load(y)
	seldom(bitOr(notAbove(x, zero()), above(x, largestFinite())), func() {
		set(y, choose(compare(x, notAtMost, largestFinite()), x, y))
		set(y, choose(isZero(x), constant(math.Inf(-1)), y))
		set(y, choose(compare(x, less, zero()), constant(math.NaN()), y))
	})
	return y
}

func log(x vector) vector {
	k, f := reduceLog(x)
	return logOutside(x, plusMultiple(k, exact.Ln2(), logOfReduced(f)).rounded())
}

func log2(x vector) vector  { return logInBase(2, x) }
func log10(x vector) vector { return logInBase(10, x) }

// logInBase is exact at the powers of the base, since its error before the last rounding is under half an ulp.
func logInBase(base float64, x vector) vector {
	factor := exact.Div(exact.Of(1), exact.Log(exact.Of(base)))
	k, f := reduceLog(x)
	fraction := logOfReduced(f).times(extendedConstant(factor, 0))
	return logOutside(x, plusMultiple(k, exact.Mul(exact.Ln2(), factor), fraction).rounded())
}

// logOfExtended is log(2ᵈᵒᵘᵇˡⁱⁿᵍˢ x), where doublings may be nil.
func logOfExtended(x extended, doublings vector) vector {
	k, f := reduceLog(x.high)
	if doublings != nil {
		k = add(k, doublings)
	}
	fraction := logOfReduced(f).with(div(x.low, x.high))
	return logOutside(x.high, plusMultiple(k, exact.Ln2(), fraction).rounded())
}

func log1p(x vector) vector { return unlessTiny(x, logOfExtended(exactSum(constant(1), x), nil)) }

// asinh is log(x + √(x² + 1)), which for a large x is log 2x.
func asinh(x vector) vector {
	size := abs(x)
	large := above(size, constant(1/negligible()))
	square := exactProduct(size, size)
	root := exactSum(square.high, constant(1)).with(square.low).root()
	sum := orderedSum(root.high, size).with(root.low)
	y := logOfExtended(extended{choose(large, size, sum.high), except(large, sum.low)}, only(large, constant(1)))
	return choose(compare(size, less, constant(negligible())), x, signed(y, x))
}

// fineLog has about ten more bits than log, since a power magnifies its error. It sums
// 2s + 2s³/3 in extended precision.
func fineLog(x vector) extended {
	k, f := reduceLog(x)
	s := extended{f, zero()}.over(orderedSum(constant(2), f)).tidied()
	square := s.times(s)
	factor := extendedConstant(twoThirds(), 0)
	factor.low = plusProduct(factor.low, square.high, fineLogRest.at(square.high))
	rest := square.times(s).times(factor.tidied())
	twice := s.each(func(part vector) vector { return add(part, part) })
	return plusMultiple(k, exact.Ln2(), twice.plusLesser(rest)).tidied()
}

// pow is exp(y log |x|), with the signs and special values of C99.
func pow(x, y vector) vector {
	size := abs(x)
	logarithm := fineLog(size)
	logarithm.high = logOutside(size, logarithm.high)
	power := exactProduct(y, logarithm.high)
	inRange := compare(abs(power.high), less, constant(expLimit()))
	low := only(inRange, plusProduct(power.low, y, logarithm.low))
	z := expOf(extended{clamped(power.high, -expLimit(), expLimit()), low})
	z = choose(bitOr(isZero(y), compare(size, equal, constant(1))), constant(1), z)

	seldom(compare(signed(constant(1), x), less, zero()), func() {
		fractional := compare(y, notEqual, floor(y))
		half := mul(y, constant(0.5))
		odd := without(compare(half, notEqual, floor(half)), fractional)
		set(z, signed(z, only(odd, x)))
		finiteNegative := without(compare(x, less, zero()), notFinite(x))
		set(z, choose(bitAnd(fractional, finiteNegative), constant(math.NaN()), z))
	})
	return z
}
