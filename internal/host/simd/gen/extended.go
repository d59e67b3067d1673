package main

import (
	"math"
	"math/big"

	"github.com/eigenpad/eigenpad/internal/host/simd/exact"
)

// The layout of a number.
func digits() int       { return byPrecision(24, 53) }
func fractionBits() int { return digits() - 1 }
func bias() float64     { return byPrecision(127.0, 1023.0) }

// whole is the power of two at which the last place is 1. Added to an integer, it
// leaves that integer in the low bits.
func whole() float64 { return math.Ldexp(1, fractionBits()) }

// negligible is a size whose square is lost beside 1.
func negligible() float64 { return math.Ldexp(1, -digits()/2-2) }

// unlessTiny gives x where it is so small that f(x) rounds to x, and otherwise y.
func unlessTiny(x, y vector) vector {
	return choose(compare(abs(x), less, constant(math.Ldexp(1, -digits()-1))), x, y)
}

// extended is the sum of two numbers, of which the second is much the smaller. It carries digits
// that one number would lose (Dekker, Numer. Math. 18, 1971).
type extended struct{ high, low vector }

// pieces returns numbers of the given lengths in bits, whose sum is nearest to x.
func pieces(x exact.Number, lengths ...int) (list []float64) {
	for _, length := range lengths {
		piece := new(big.Float).SetPrec(uint(length)).Set(x)
		list = append(list, exact.Float(piece))
		x = exact.Sub(x, piece)
	}
	return list
}

// extendedConstant leaves spare bits at the end of the high part, so that its product with
// a whole number of that many bits is exact (Cody and Waite, Software Manual for the Elementary Functions).
func extendedConstant(x exact.Number, spare int) extended {
	parts := pieces(x, digits()-spare, digits())
	return extended{constant(parts[0]), constant(parts[1])}
}

// exponentBits is enough for any exponent, even that of a denormal.
func exponentBits() int { return byPrecision(8, 11) }

// exactSum is x + y, with its rounding error.
func exactSum(x, y vector) extended {
	sum := add(x, y)
	fromY := sub(sum, x)
	return extended{sum, add(sub(x, sub(sum, fromY)), sub(y, fromY))}
}

// orderedSum is exactSum for an x that is zero, or at least as large as y.
func orderedSum(x, y vector) extended {
	sum := add(x, y)
	return extended{sum, sub(y, sub(sum, x))}
}

func exactProduct(x, y vector) extended {
	product := mul(x, y)
	return extended{product, plusProduct(neg(product), x, y)}
}

func (x extended) rounded() vector        { return add(x.high, x.low) }
func (x extended) tidied() extended       { return orderedSum(x.high, x.low) }
func (x extended) with(y vector) extended { return extended{x.high, add(x.low, y)} }

func (x extended) each(f func(vector) vector) extended { return extended{f(x.high), f(x.low)} }

// plusLesser is x + y, for an x that is zero or at least as large as y.
func (x extended) plusLesser(y extended) extended {
	return orderedSum(x.high, y.high).with(add(x.low, y.low))
}

func (x extended) times(y extended) extended {
	product := exactProduct(x.high, y.high)
	product.low = plusProduct(plusProduct(product.low, x.high, y.low), x.low, y.high)
	return product
}

// over is x/y, for a tidied y whose inverse is in range.
func (x extended) over(y extended) extended {
	inverse := div(constant(1), y.high)
	quotient := mul(x.high, inverse)
	remainder := add(minusProduct(x.high, quotient, y.high), minusProduct(x.low, quotient, y.low))
	return extended{quotient, mul(remainder, inverse)}
}

// root is √x, for x >= 0.
func (x extended) root() extended {
	root := sqrt(x.high)
	remainder := add(minusProduct(x.high, root, root), x.low)
	return extended{root, div(remainder, larger(add(root, root), constant(0x1p-100)))}
}

func chooseExtended(m mask, yes, no extended) extended {
	return extended{choose(m, yes.high, no.high), choose(m, yes.low, no.low)}
}
