// Package typeset writes numbers, matrices and users' text as LaTeX, HTML and
// plain text.
package typeset

import (
	"math"
	"strconv"
	"strings"
)

// Real returns x to the given significant digits, as Go would read it. A number
// that is short is exact, as 2 or 1.0001; one that was rounded keeps its
// trailing zeros, so that 1.000 is not mistaken for 1. bits is 32 or 64.
func Real(x float64, digits, bits int) string {
	size := math.Abs(x)
	switch {
	case x == 0:
		return "0"
	case math.IsNaN(x) || math.IsInf(x, 0):
		return strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+")
	case x == math.Trunc(x) && size < 1e9:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	mantissa, exponent := scientific(x, -1, bits)
	exact := len(strings.TrimPrefix(mantissa, "-")) <= digits+3
	if !exact {
		mantissa, exponent = scientific(x, digits-1, 64)
	}
	switch {
	case exponent < -3 || exponent > max(5, digits-2):
		return mantissa + "e" + strconv.Itoa(exponent)
	case exact:
		return strconv.FormatFloat(x, 'f', -1, bits)
	}
	return strconv.FormatFloat(x, 'f', max(1, digits-1-exponent), 64)
}

func scientific(x float64, decimals, bits int) (mantissa string, exponent int) {
	mantissa, e, _ := strings.Cut(strconv.FormatFloat(x, 'e', decimals, bits), "e")
	exponent, _ = strconv.Atoi(e)
	return mantissa, exponent
}

// Short is [Real] for a caption.
func Short(x float64) string { return Real(x, 4, 64) }

// Complex is [Real] for each part of z that is not zero.
func Complex(z complex128, digits, bits int) string {
	return Join(Real(real(z), digits, bits), Real(imag(z), digits, bits))
}

// Join returns the complex number with the given parts.
func Join(re, im string) string {
	switch {
	case im == "0":
		return re
	case re == "0":
		return im + "i"
	case im[0] == '-':
		return re + im + "i"
	}
	return re + "+" + im + "i"
}

// Superscript returns n in raised digits.
func Superscript(n int) string { return shifted(n, "⁰¹²³⁴⁵⁶⁷⁸⁹⁻") }

// Subscript returns n in lowered digits.
func Subscript(n int) string { return shifted(n, "₀₁₂₃₄₅₆₇₈₉₋") }

func shifted(n int, digits string) string {
	return strings.Map(func(r rune) rune {
		return []rune(digits)[strings.IndexRune("0123456789-", r)]
	}, strconv.Itoa(n))
}
