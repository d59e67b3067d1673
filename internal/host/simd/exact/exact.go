// Package exact computes elementary functions to far more digits than a float64 has. The
// generator fits its polynomials to them, and the tests measure errors against them.
//
// Each function sums a Taylor series, after making its argument small. None changes its argument.
package exact

import (
	"math/big"
	"sync"
)

// Number is a number of any precision.
type Number = *big.Float

const (
	// precision is the number of bits in a result.
	precision = 192
	// piPrecision is enough to take the whole turns out of the largest float64.
	piPrecision = 1024 + 2*precision
)

func blank() Number { return new(big.Float).SetPrec(precision) }

// Of returns x, which is not NaN.
func Of(x float64) Number { return blank().SetFloat64(x) }

// Float returns the float64 nearest to x.
func Float(x Number) float64 {
	nearest, _ := x.Float64()
	return nearest
}

// Add returns x + y.
func Add(x, y Number) Number { return blank().Add(x, y) }

// Sub returns x - y.
func Sub(x, y Number) Number { return blank().Sub(x, y) }

// Mul returns x y.
func Mul(x, y Number) Number { return blank().Mul(x, y) }

// Div returns x/y.
func Div(x, y Number) Number { return blank().Quo(x, y) }

// Sqrt returns √x.
func Sqrt(x Number) Number { return blank().Sqrt(x) }

// Ldexp returns 2ᵉ x.
func Ldexp(x Number, e int) Number { return new(big.Float).SetMantExp(x, e) }

func negated(x Number) Number { return new(big.Float).Neg(x) }

// series sums first, and terms of which the k-th is the one before times x p/q, for p, q = ratio(k).
func series(first, x Number, ratio func(k int64) (p, q int64)) Number {
	sum, term := new(big.Float).Set(first), new(big.Float).Set(first)
	var whole big.Float
	for k := int64(1); term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(sum.Prec()); k++ {
		p, q := ratio(k)
		term.Mul(term, x)
		term.Mul(term, whole.SetInt64(p))
		term.Quo(term, whole.SetInt64(q))
		sum.Add(sum, term)
	}
	return sum
}

// oddReciprocals makes a series x + x y/3 + x y²/5 + ...
func oddReciprocals(k int64) (p, q int64) { return 2*k - 1, 2*k + 1 }

// Pi returns π = 16 atan(1/5) - 4 atan(1/239), with enough digits to reduce any float64.
var Pi = sync.OnceValue(func() Number {
	atanOfInverse := func(n float64) Number {
		x := new(big.Float).SetPrec(piPrecision).Quo(Of(1), Of(n))
		return series(x, negated(new(big.Float).Mul(x, x)), oddReciprocals)
	}
	return new(big.Float).Sub(Ldexp(atanOfInverse(5), 4), Ldexp(atanOfInverse(239), 2))
})

// Ln2 returns the natural logarithm of 2.
var Ln2 = sync.OnceValue(func() Number { return twiceAtanh(Div(Of(1), Of(3))) })

func twiceAtanh(s Number) Number { return Ldexp(series(s, Mul(s, s), oddReciprocals), 1) }

func isSmall(x Number) bool { return x.Sign() == 0 || x.MantExp(nil) < 0 }

// Expm1 returns eˣ - 1.
func Expm1(x Number) Number {
	if !isSmall(x) {
		return Sub(Exp(x), Of(1))
	}
	return series(x, x, func(k int64) (p, q int64) { return 1, k + 1 })
}

// Exp returns eˣ = 2ᵏ eʳ, where x = k ln 2 + r.
func Exp(x Number) Number {
	k := nearestInt(Div(x, Ln2()))
	r := Sub(x, Mul(blank().SetInt(k), Ln2()))
	return Ldexp(Add(Of(1), Expm1(r)), int(k.Int64()))
}

func nearestInt(x Number) *big.Int {
	whole, _ := new(big.Float).Add(x, Of(0.5*float64(x.Sign()))).Int(nil)
	return whole
}

// Log1p returns log(1 + x), for x > -1.
func Log1p(x Number) Number {
	if !isSmall(x) {
		return Log(Add(x, Of(1)))
	}
	return twiceAtanh(Div(x, Add(x, Of(2))))
}

// Log returns the natural logarithm of x > 0.
func Log(x Number) Number {
	k := Mul(x, Of(0.7)).MantExp(nil)
	return Add(Mul(Of(float64(k)), Ln2()), Log1p(Sub(Ldexp(x, -k), Of(1))))
}

// Sin returns sin x.
func Sin(x Number) Number { return sinAfter(0, x) }

// Cos returns cos x.
func Cos(x Number) Number { return sinAfter(1, x) }

// sinAfter returns sin(x + quarters π/2).
func sinAfter(quarters int64, x Number) Number {
	quarter := Ldexp(Pi(), -1)
	k := nearestInt(new(big.Float).Quo(x, quarter))
	r := Sub(x, new(big.Float).Mul(quarter, new(big.Float).SetInt(k)))
	k.Add(k, big.NewInt(quarters))
	first, power := r, int64(1)
	if k.Bit(0) == 1 {
		first, power = Of(1), 0
	}
	if k.Bit(1) == 1 {
		first = negated(first)
	}
	return series(first, Mul(r, r), func(k int64) (p, q int64) { return -1, (2*k + power - 1) * (2*k + power) })
}

// Atan returns atan x.
func Atan(x Number) Number {
	const halvings = 3
	for range halvings {
		x = Div(x, Add(Of(1), Sqrt(Add(Of(1), Mul(x, x))))) // the tangent of half the angle
	}
	return Ldexp(series(x, negated(Mul(x, x)), oddReciprocals), halvings)
}

// Asin returns asin x, for |x| <= 1.
func Asin(x Number) Number {
	cosine := Sqrt(Sub(Of(1), Mul(x, x)))
	return Ldexp(Atan(Div(x, Add(Of(1), cosine))), 1)
}

// Erf returns erf x = 2/√π exp(-x²) (x + 2x³/3 + 4x⁵/15 + ...). It is slow for a large x.
func Erf(x Number) Number {
	square := Mul(x, x)
	sum := series(x, square, func(k int64) (p, q int64) { return 2, 2*k + 1 })
	return Div(Ldexp(sum, 1), Mul(Sqrt(Pi()), Exp(square)))
}
