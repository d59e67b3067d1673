package main

import "math"

// These functions are exact.

// maximum and minimum are Go's max and min: NaN wins, and -0 is less than 0.
func maximum(x vector, y value) vector { return extreme(larger, bitAnd, x, held(y)) }
func minimum(x vector, y value) vector { return extreme(smaller, bitOr, x, held(y)) }

func extreme(pick, merge func(vector, value) vector, x, y vector) vector {
	return choose(bitOr(isNaN(x), isNaN(y)), add(x, y), merge(pick(x, y), pick(y, x)))
}

// sign keeps NaN, and gives 0 for either zero.
func sign(x vector) vector {
	size := abs(x)
	return choose(above(size, zero()), signed(constant(1), x), size)
}

// mod is the remainder that has the sign of y.
func mod(x, y vector) vector {
	divisor := abs(y)
	undefined := bitOr(notFinite(x), notAbove(divisor, zero()))
	r := remainder(except(undefined, abs(x)), choose(undefined, constant(1), divisor))
	opposite := compare(signed(constant(1), bitXor(x, y)), less, zero())
	r = choose(without(opposite, isZero(r)), sub(divisor, r), r)
	return choose(undefined, constant(math.NaN()), signed(abs(r), y))
}

// remainder is that of a finite x >= 0 by y > 0. It is long division, in a base small enough for each digit to be exact.
func remainder(x, y vector) vector {
	base := math.Ldexp(1, digits()-2)
	takeOut := func(unit vector) {
		r := minusProduct(x, floor(div(x, unit)), unit)
		r = add(r, only(compare(r, less, zero()), unit)) // the quotient was rounded up
		set(x, choose(compare(x, less, unit), x, r))
	}
	seldom(compare(mul(y, constant(base)), atMost, x), func() {
		unit := load(y)
		loop(func(again label) {
			next := mul(unit, constant(base))
			fits := compare(next, atMost, x)
			set(unit, choose(fits, next, unit))
			jumpIf(anyOf(fits), notEqual, imm(0), again)
		})
		loop(func(again label) {
			takeOut(unit)
			set(unit, larger(mul(unit, constant(1/base)), y))
			jumpIf(anyOf(above(unit, y)), notEqual, imm(0), again)
		})
	})
	takeOut(y)
	return x
}
