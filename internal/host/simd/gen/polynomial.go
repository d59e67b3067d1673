package main

import (
	"math"
	"slices"

	"github.com/eigenpad/eigenpad/internal/host/simd/exact"
)

// curve is a smooth function on an interval, for which a polynomial stands in.
type curve struct {
	from, to float64
	// tolerance is the error that is allowed, in units of half the spacing of the numbers above 1.
	tolerance float64
	f         func(x exact.Number) exact.Number

	series []exact.Number // of Chebyshev's polynomials, once it is known
}

// chebyshevTerms is more than any curve needs.
const chebyshevTerms = 32

// expand interpolates the curve at Chebyshev's points. Cut short, that series is nearly the best
// polynomial of its degree (Trefethen, Approximation Theory and Approximation Practice).
func (c *curve) expand() {
	middle, radius := c.shape()
	c.series = slices.Repeat([]exact.Number{exact.Of(0)}, chebyshevTerms)
	for point := range chebyshevTerms {
		t := exact.Cos(exact.Mul(exact.Pi(), exact.Of((float64(point)+0.5)/chebyshevTerms)))
		y := exact.Div(c.f(exact.Add(middle, exact.Mul(radius, t))), exact.Of(chebyshevTerms/2))
		previous, current := t, exact.Of(1)
		for k := range c.series {
			c.series[k] = exact.Add(c.series[k], exact.Mul(y, current))
			previous, current = current, exact.Sub(exact.Ldexp(exact.Mul(t, current), 1), previous) // Tₖ₊₁ = 2t Tₖ - Tₖ₋₁
		}
	}
	c.series[0] = exact.Ldexp(c.series[0], -1)
}

func (c *curve) shape() (middle, radius exact.Number) {
	from, to := exact.Of(c.from), exact.Of(c.to)
	return exact.Ldexp(exact.Add(from, to), -1), exact.Ldexp(exact.Sub(to, from), -1)
}

// coefficients returns those of 1, x, x² and so on, as many as the target's precision needs.
func (c *curve) coefficients() []float64 {
	if c.series == nil {
		c.expand()
	}
	count := chebyshevTerms
	for allowed := math.Ldexp(c.tolerance, -digits()); allowed > 0; count-- {
		allowed -= math.Abs(exact.Float(c.series[count-1]))
	}
	count++

	// These are polynomials in x, for t = (x - middle)/radius.
	middle, radius := c.shape()
	zeros := slices.Repeat([]exact.Number{exact.Of(0)}, count+1)
	sum, previous, current := slices.Clone(zeros), slices.Clone(zeros), slices.Clone(zeros)
	current[0] = exact.Of(1)
	for k := range count {
		following := slices.Clone(zeros)
		for i := range following {
			sum[i] = exact.Add(sum[i], exact.Mul(c.series[k], current[i]))
			timesT := exact.Sub(exact.Of(0), exact.Mul(middle, current[i]))
			if i > 0 {
				timesT = exact.Add(timesT, current[i-1])
			}
			following[i] = exact.Sub(exact.Ldexp(exact.Div(timesT, radius), min(k, 1)), previous[i])
		}
		previous, current = current, following
	}
	var list []float64
	for _, coefficient := range sum[:count] {
		list = append(list, exact.Float(coefficient))
	}
	return list
}

// at evaluates the polynomial by Horner's rule. The small terms are summed in two chains, which overlap.
func (c *curve) at(x vector) vector {
	const inOneChain = 2
	list := c.coefficients()
	chain := func(variable vector, first, step int) vector {
		k := first + (len(list)-1-first)/step*step
		sum := constant(list[k])
		for k -= step; k >= first; k -= step {
			sum = plusProduct(constant(list[k]), sum, variable)
		}
		return sum
	}
	if len(list) < inOneChain+6 {
		return chain(x, 0, 1)
	}
	square := mul(x, x)
	even := chain(square, inOneChain, 2)
	sum := plusProduct(even, chain(square, inOneChain+1, 2), x)
	for _, coefficient := range slices.Backward(list[:inOneChain]) {
		sum = plusProduct(constant(coefficient), sum, x)
	}
	return sum
}

// oddRest returns the function of z = x² that is (f(x) - x)/x³.
func oddRest(f func(exact.Number) exact.Number) func(exact.Number) exact.Number {
	return func(z exact.Number) exact.Number {
		x := exact.Sqrt(z)
		return exact.Div(exact.Sub(f(x), x), exact.Mul(x, z))
	}
}
