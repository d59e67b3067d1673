package main

import (
	"math"
	"math/big"

	"github.com/eigenpad/eigenpad/internal/host/simd/exact"
)

func halfPi() exact.Number { return exact.Ldexp(exact.Pi(), -1) }

// These are functions of z = r², for |r| a little beyond π/4.
var (
	sinRest = curve{from: 0, to: 0.66, tolerance: 0.25, f: oddRest(exact.Sin)}
	// cosRest is (cos r - 1 + z/2)/z².
	cosRest = curve{from: 0, to: 0.66, tolerance: 0.25, f: func(z exact.Number) exact.Number {
		leading := exact.Sub(exact.Of(1), exact.Ldexp(z, -1))
		return exact.Div(exact.Sub(exact.Cos(exact.Sqrt(z)), leading), exact.Mul(z, z))
	}}
)

// reduceAngle returns k and r, where x = k π/2 + r and x >= 0. Only the remainder of k by 4 is kept.
func reduceAngle(x vector) (k vector, r extended) {
	quarter := pieces(halfPi(), digits(), digits(), digits())
	k = nearest(mul(x, constant(2/math.Pi)))
	first := minusProduct(x, k, constant(quarter[0])) // which is exact
	second := exactProduct(k, constant(-quarter[1]))
	r = orderedSum(first, second.high).with(minusProduct(second.low, k, constant(quarter[2])))

	huge := above(x, constant(byPrecision(0x1p17, 0x1p40)))
	seldom(huge, func() {
		hugeK, hugeR := reduceHugeAngle(only(huge, x))
		set(k, choose(huge, hugeK, k))
		set(r.high, choose(huge, hugeR.high, r.high))
		set(r.low, choose(huge, hugeR.low, r.low))
	})
	return k, r
}

// digitsOfTwoOverPi returns the c[j] from 0 to 1, with 2/π = Σ c[j] 2⁻ᵈʲ for d digits. They
// reach three numbers' worth of digits below the point of 2x/π, for the largest x.
func digitsOfTwoOverPi() (list []float64) {
	rest := new(big.Float).Quo(exact.Of(1), halfPi())
	for range int(bias())/digits() + 4 {
		rest = exact.Ldexp(rest, digits())
		piece, _ := rest.Int64()
		list = append(list, math.Ldexp(float64(piece), -digits()))
		rest.Sub(rest, exact.Of(float64(piece)))
	}
	return list
}

// reduceHugeAngle multiplies x by the digits of 2/π, a piece at a time, and drops the multiples of 4
// from each exact product (after Payne and Hanek, SIGNUM Newsletter 18, 1983). The sum has three parts, since
// some x are so near a multiple of π/2 that more than one part's digits cancel.
func reduceHugeAngle(x vector) (k vector, r extended) {
	list := digitsOfTwoOverPi()
	piece := table(list)
	x = load(x)
	high, middle, low := zero(), zero(), zero()
	repeat(copyOf(imm(len(list))), func() {
		product := exactProduct(x, broadcast(at(piece)))
		for _, term := range []vector{product.high, product.low} {
			turns := nearest(mul(term, constant(0.25)))
			upper := exactSum(high, minusProduct(term, turns, constant(4)))
			lower := exactSum(middle, upper.low)
			set(high, upper.high)
			set(middle, lower.high)
			set(low, add(low, lower.low))
		}
		set(x, mul(x, constant(math.Ldexp(1, -digits()))))
		advance(piece, imm(tableStep))
	})
	k = nearest(high)
	return k, exactSum(sub(high, k), middle).with(low).times(extendedConstant(halfPi(), 0))
}

func sinAndCos(r extended) (sine, cosine extended) {
	z := mul(r.high, r.high)
	half := mul(r.high, constant(0.5))
	cosine.high = minusProduct(constant(1), half, r.high)
	lost := minusProduct(sub(constant(1), cosine.high), half, r.high)
	cosine.low = plusProduct(minusProduct(lost, r.high, r.low), mul(z, z), cosRest.at(z))
	sine = extended{r.high, plusProduct(mul(r.low, cosine.high), mul(r.high, z), sinRest.at(z))}
	return sine, cosine
}

// signFromBit returns a number whose sign is a bit of the whole number k.
func signFromBit(k vector, bit int) vector {
	return bitsLeft(add(k, constant(1.5*whole())), 8*on.size-1-bit)
}

func isOdd(k vector) mask { return compare(signed(constant(1), signFromBit(k, 0)), less, zero()) }

// sinOfReduced is sin(k π/2 + r).
func sinOfReduced(k vector, r extended) vector {
	sine, cosine := sinAndCos(r)
	return signed(choose(isOdd(k), cosine.rounded(), sine.rounded()), signFromBit(k, 1))
}

func sin(x vector) vector { return signed(sinOfReduced(reduceAngle(abs(x))), x) }

func cos(x vector) vector {
	k, r := reduceAngle(abs(x))
	return sinOfReduced(add(k, constant(1)), r)
}

// tan is sin r/cos r for an even k, and -cos r/sin r for an odd one.
func tan(x vector) vector {
	k, r := reduceAngle(abs(x))
	sine, cosine := sinAndCos(r)
	sine, cosine = sine.tidied(), cosine.tidied()
	odd := isOdd(k)
	y := chooseExtended(odd, cosine, sine).over(chooseExtended(odd, sine, cosine)).rounded()
	return signed(y, bitXor(x, signFromBit(k, 0)))
}

// These are functions of the square of an argument up to ½.
var (
	asinRest = curve{from: 0, to: 0.25, tolerance: 0.4, f: oddRest(exact.Asin)}
	atanRest = curve{from: 0, to: 0.25, tolerance: 0.4, f: oddRest(exact.Atan)}
)

// turned is eighths π/4 + factor angle, where the factor is ±1 or ±2.
func turned(eighths, factor vector, angle extended) vector {
	angle = angle.each(func(part vector) vector { return mul(part, factor) })
	return plusMultiple(eighths, exact.Ldexp(exact.Pi(), -2), angle).rounded()
}

// reduceArc returns asin x for x <= ½. In the other lanes, which it also returns, it gives
// asin √((1 - x)/2), which is half of acos x.
func reduceArc(x vector) (angle extended, far mask) {
	far = above(x, constant(0.5))
	z := choose(far, minusProduct(constant(0.5), x, constant(0.5)), mul(x, x))
	root := extended{z, zero()}.root()
	sine := choose(far, root.high, x)
	return extended{sine, plusProduct(only(far, root.low), mul(sine, z), asinRest.at(z))}, far
}

func asin(x vector) vector {
	angle, far := reduceArc(abs(x))
	return signed(turned(only(far, constant(2)), choose(far, constant(-2), constant(1)), angle), x)
}

// acos is π/2 - asin x near 0, and otherwise twice the reduced angle, or π less that.
func acos(x vector) vector {
	angle, far := reduceArc(abs(x))
	eighths := choose(far, only(compare(x, less, zero()), constant(4)), constant(2))
	return turned(eighths, signed(choose(far, constant(2), constant(-1)), x), angle)
}

// reduceSlope returns the angle of the point (x, y), where both are at least 0 and the greater is
// finite and not 0, as eighths π/4 + factor angle.
func reduceSlope(y, x vector) (eighths, factor vector, angle extended) {
	steep := above(y, x)
	rise, run := choose(steep, x, y), choose(steep, y, x)
	// Beyond a slope of ½, the point is turned by π/4. Halving first keeps the sum finite.
	far := above(add(rise, rise), run)
	scale := choose(bitAnd(far, above(run, constant(1))), constant(0.5), constant(1))
	rise, run = mul(rise, scale), mul(run, scale)
	rise, turnedRun := sub(rise, only(far, run)), orderedSum(run, only(far, rise))

	slope := div(rise, turnedRun.high)
	remainder := minusProduct(minusProduct(rise, slope, turnedRun.high), slope, turnedRun.low)
	lost := div(remainder, turnedRun.high)
	z := mul(slope, slope)
	angle = extended{slope, plusProduct(minusProduct(lost, lost, z), mul(slope, z), atanRest.at(z))}
	eighths = choose(far, constant(1), only(steep, constant(2)))
	return eighths, choose(steep, constant(-1), constant(1)), angle
}

func atan(x vector) vector {
	return signed(turned(reduceSlope(smaller(constant(0x1p100), abs(x)), constant(1))), x)
}

func atan2(y, x vector) vector {
	rise, run := abs(y), abs(x)
	seldom(bitOr(notFinite(add(rise, run)), notAbove(add(rise, run), constant(smallSlope()))), func() {
		// Small numbers are raised, so that the remainder of their quotient does not underflow.
		scale := choose(above(add(rise, run), constant(smallSlope())), constant(1), constant(1/smallSlope()))
		infiniteRise, infiniteRun := above(rise, largestFinite()), above(run, largestFinite())
		infinite := without(bitOr(infiniteRise, infiniteRun), isNaN(add(rise, run)))
		set(rise, choose(infinite, only(infiniteRise, constant(1)), mul(rise, scale)))
		set(run, choose(infinite, only(infiniteRun, constant(1)), mul(run, scale)))
		set(run, choose(isZero(add(rise, run)), constant(1), run))
	})
	eighths, factor, angle := reduceSlope(rise, run)
	// On the left, the angle is π less that on the right.
	left := compare(signed(constant(1), x), less, zero())
	eighths = choose(left, sub(constant(4), eighths), eighths)
	return signed(turned(eighths, signed(factor, x), angle), y)
}

func smallSlope() float64 { return byPrecision(0x1p-60, 0x1p-500) }
