package steps

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
)

// precision says which fractions a floating-point type can stand for. They must be
// too few for a number to match one by chance.
type precision struct {
	bits, digits int
	size         float64 // the largest p·q of a fraction p/q
	chance       float64 // that an arbitrary number is taken for a fraction near it
}

var double, single = precision{64, 13, 1e12, 1e-4}, precision{32, 5, 1e4, 1e-2}

// exact reads each entry as a fraction, and says so if it had to put down a difference to rounding.
func (w *Working) exact(a *linalg.Array) matrix {
	p, eps := double, linalg.Float64.Eps()
	if a.DType().Eps() > eps {
		p, eps = single, linalg.Float32.Eps()
	}
	// A difference such as M − I has the errors of its terms, which may be larger than itself.
	largest := a.As(linalg.Float64).Abs().Max().Float()
	noise := 2 * eps * max(2*largest, min(1, 1e6*largest))
	mended := 0
	m := tabulate(a.Dim(0), a.Dim(1), func(i, j int) *big.Rat {
		if a.DType() == linalg.Int64 {
			return whole(a.Index(i, j).Int())
		}
		x := a.At(i, j)
		written, near := p.fraction(x), p.nearFraction(x, noise)
		if near != nil && (written == nil || p.isCoincidence(written, near)) {
			mended++
			return near
		}
		if written == nil {
			fail(linalg.ErrArgument, "the entry %v in row %d, column %d is no short fraction; write the one that "+
				`you mean in text, as in "1/3 2/3", or use linalg, which works in floating point`, x, i+1, j+1)
		}
		return written
	})
	if mended > 0 {
		w.say("Rounding error is taken out of %s, to leave simple fractions.", tensor.Plural(mended, "number"))
	}
	return m
}

// isCoincidence reports whether a long fraction that rounds to a number is less likely to
// be meant than a very simple one that is merely near it.
func (p precision) isCoincidence(written, near *big.Rat) bool {
	size := func(x *big.Rat) float64 { return math.Ldexp(1, x.Num().BitLen()+x.Denom().BitLen()) }
	isLong := math.Ldexp(1, written.Num().BitLen()) > math.Cbrt(p.size)
	return isLong && size(written) > math.Sqrt(p.size)*size(near)
}

// fraction returns the short decimal or the fraction with a small denominator that rounds to x, or nil.
func (p precision) fraction(x float64) *big.Rat {
	decimal := strconv.FormatFloat(x, 'e', -1, p.bits)
	if strings.Index(strings.TrimPrefix(decimal, "-"), "e") <= p.digits+1 {
		r, _ := new(big.Rat).SetString(decimal)
		return r
	}
	if x == math.Trunc(x) && math.Abs(x) <= 1<<53 {
		return new(big.Rat).SetFloat64(x)
	}
	isShort := func(above, below float64) bool { return max(above, 1)*below <= p.size }
	roundsToX := func(y float64) bool { return y == x || p == single && float32(y) == float32(x) }
	return convergent(x, isShort, roundsToX)
}

// nearFraction returns a simple fraction or a short decimal within noise of x, or nil.
func (p precision) nearFraction(x, noise float64) *big.Rat {
	isNear := func(y float64) bool { return math.Abs(y-x) <= noise }
	for scale := 1.0; scale*noise <= p.chance/100 && scale <= p.size; scale *= 10 {
		if digits := math.Round(x * scale); isNear(digits / scale) {
			return quo(new(big.Rat).SetFloat64(digits), new(big.Rat).SetFloat64(scale))
		}
	}
	isSimple := func(_, below float64) bool { return below*below*noise <= p.chance && below <= p.size }
	return convergent(x, isSimple, isNear)
}

// convergent returns the first convergent p/q of x's continued fraction that fits, among those allowed.
func convergent(x float64, allowed func(p, q float64) bool, fits func(float64) bool) *big.Rat {
	p, q, p0, q0 := 1.0, 0.0, 0.0, 1.0
	for rest := math.Abs(x); ; {
		a := math.Floor(rest)
		p, p0 = a*p+p0, p // pₖ = aₖ pₖ₋₁ + pₖ₋₂
		q, q0 = a*q+q0, q
		if !allowed(p, q) {
			return nil
		}
		if fits(math.Copysign(p/q, x)) {
			return big.NewRat(int64(math.Copysign(p, x)), int64(q))
		}
		rest = 1 / (rest - a)
	}
}
