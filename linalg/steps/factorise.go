package steps

import (
	"math/big"
	"slices"
)

// The factors of degree 1 and 2 of a polynomial are found exactly, as Zassenhaus finds all:
// by trial modulo a small prime, then by Hensel's lifting until the modulus exceeds any coefficient.

// divide returns the quotient and the remainder, which has no leading zeros.
func (p polynomial) divide(by polynomial) (quotient, remainder polynomial) {
	remainder = slices.Clone(p)
	for len(remainder) >= len(by) {
		c := quo(remainder[0], by[0])
		copy(remainder, plus(remainder[:len(by)], neg(c), by))
		quotient, remainder = append(quotient, c), remainder[1:]
	}
	for len(remainder) > 0 && !nonZero(remainder[0]) {
		remainder = remainder[1:]
	}
	return quotient, remainder
}

func (p polynomial) monic() polynomial {
	scaled, _ := p.divide(polynomial{p[0]})
	return scaled
}

// squareFree returns the monic polynomial that has each of p's roots once: p / gcd(p, p′).
func (p polynomial) squareFree() polynomial {
	var derivative polynomial
	for i, c := range p[:len(p)-1] {
		derivative = append(derivative, mul(c, whole(len(p)-1-i)))
	}
	divisor := p
	for next := derivative; len(next) > 0; {
		next = next.monic()
		_, remainder := divisor.divide(next)
		divisor, next = next, remainder
	}
	quotient, _ := p.divide(divisor)
	return quotient.monic()
}

// power is a factor of a polynomial, with the number of times that it divides it.
type power struct {
	polynomial
	times int
}

// factorise returns the monic irreducible factors of degree 1 and 2 of the characteristic
// polynomial of a, the linear ones first and in the order of their roots, and what is left.
func (p polynomial) factorise(a matrix) (factors []power, rest polynomial) {
	// With d the common denominator of a, the polynomial of d·a is monic and has whole coefficients.
	d := commonDenominator(slices.Concat(a...)...)
	var integers []*big.Int
	for _, c := range p.squareFree().stretched(d) {
		integers = append(integers, c.Num())
	}
	var candidates []polynomial
	for prime, ok := int64(2), false; !ok; prime++ {
		if big.NewInt(prime).ProbablyPrime(0) {
			candidates, ok = smallFactors(integers, prime)
		}
	}
	slices.SortFunc(candidates, func(f, g polynomial) int {
		if len(f) != len(g) {
			return len(f) - len(g)
		}
		return slices.CompareFunc(g, f, (*big.Rat).Cmp)
	})
	rest = p
	for _, candidate := range candidates {
		f := power{polynomial: candidate.stretched(quo(whole(1), d))}
		for q, r := rest.divide(f.polynomial); len(r) == 0; q, r = rest.divide(f.polynomial) {
			rest = q
			f.times++
		}
		if f.times > 0 {
			factors = append(factors, f)
		}
	}
	return factors, rest
}

// stretched returns the monic polynomial whose roots are d times p's.
func (p polynomial) stretched(d *big.Rat) (q polynomial) {
	scale := whole(1)
	for _, c := range p {
		q, scale = append(q, mul(c, scale)), mul(scale, d)
	}
	return q
}

// smallFactors returns polynomials among which are all the factors of f of degree 1 and 2.
// It fails for the few primes modulo which one is a repeated factor.
func smallFactors(f []*big.Int, prime int64) (candidates []polynomial, ok bool) {
	// No root exceeds 1 + max |fᵢ|, so no coefficient of a factor exceeds the square of that.
	bits, residues := 0, make([]int64, len(f))
	for i, c := range f {
		bits, residues[i] = max(bits, c.BitLen()), new(big.Int).Mod(c, big.NewInt(prime)).Int64()
	}
	var trials [][]int64
	for u := range prime {
		trials = append(trials, []int64{1, u})
	}
	for k := range prime * prime {
		trials = append(trials, []int64{1, k / prime, k % prime})
	}
	for _, g := range trials {
		if dividesModulo(g, residues, prime) {
			lifted := lift(f, g, prime, 2*bits+4)
			if lifted == nil {
				return nil, false
			}
			candidates = append(candidates, lifted)
		}
	}
	return candidates, true
}

func dividesModulo(g, f []int64, prime int64) bool {
	rest := slices.Clone(f)
	for ; len(rest) >= len(g); rest = rest[1:] {
		for k := 1; k < len(g); k++ {
			rest[k] = (rest[k] - rest[0]*g[k]) % prime
		}
	}
	return !slices.ContainsFunc(rest, func(c int64) bool { return c != 0 })
}

// residue is a·x + b.
type residue struct{ a, b *big.Int }

// ring does arithmetic modulo a number, and modulo a monic polynomial g of degree 1 or 2.
type ring struct {
	modulus *big.Int
	g       []*big.Int
}

// less returns x − y·z.
func (r ring) less(x, y, z *big.Int) *big.Int {
	product := new(big.Int).Mul(y, z)
	return product.Mod(product.Sub(x, product), r.modulus)
}

// divide returns f div g and f mod g.
func (r ring) divide(f []*big.Int) (quotient []*big.Int, remainder residue) {
	rest := append([]*big.Int{new(big.Int), new(big.Int)}, f...)
	for ; len(rest) >= len(r.g); rest = rest[1:] {
		quotient = append(quotient, rest[0])
		for k := 1; k < len(r.g); k++ {
			rest[k] = r.less(rest[k], rest[0], r.g[k])
		}
	}
	if len(rest) == 1 {
		return quotient, residue{new(big.Int), rest[0]}
	}
	return quotient, residue{rest[0], rest[1]}
}

func (r ring) times(x, y residue) residue {
	product := func(p, q *big.Int) *big.Int { return new(big.Int).Mul(p, q) }
	middle := new(big.Int).Add(product(x.a, y.b), product(x.b, y.a))
	_, remainder := r.divide([]*big.Int{product(x.a, y.a), middle, product(x.b, y.b)})
	return remainder
}

// lift improves a factor of f modulo a prime by Newton's method, g ← g + (f mod g) / (f div g), until
// the modulus has so many bits. It returns nil if that division is impossible.
func lift(f []*big.Int, start []int64, prime int64, bits int) (factor polynomial) {
	r, zero := ring{modulus: big.NewInt(prime)}, new(big.Int)
	for _, c := range start {
		r.g = append(r.g, big.NewInt(c))
	}
	for first := true; first || r.modulus.BitLen() <= bits; first = false {
		r.modulus.Mul(r.modulus, r.modulus)
		quotient, remainder := r.divide(f)
		_, h := r.divide(quotient)
		// h times its conjugate is a number, its norm.
		conjugate := residue{new(big.Int).Neg(h.a), r.less(h.b, h.a, r.g[1])}
		norm := new(big.Int).Mod(r.times(h, conjugate).b, r.modulus)
		inverse := new(big.Int).ModInverse(norm, r.modulus)
		if inverse == nil {
			return nil
		}
		step := r.times(r.times(remainder, conjugate), residue{zero, inverse.Neg(inverse)})
		last, one := len(r.g)-1, big.NewInt(1)
		r.g[last], r.g[last-1] = r.less(r.g[last], step.b, one), r.less(r.g[last-1], step.a, one)
	}
	for _, c := range r.g {
		if new(big.Int).Lsh(c, 1).Cmp(r.modulus) > 0 {
			c.Sub(c, r.modulus)
		}
		factor = append(factor, new(big.Rat).SetInt(c))
	}
	return factor
}
