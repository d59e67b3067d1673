package steps

import (
	"math/big"
	"slices"
	"strings"
)

// surd is a + b√d, for a whole number d that is not a square. All the surds of one
// calculation have the same d. A fraction has b = 0.
type surd struct{ a, b, d *big.Rat }

func (x surd) of(a *big.Rat) surd { return surd{a, whole(0), x.d} }
func (x surd) isZero() bool       { return !nonZero(x.a) && !nonZero(x.b) }
func (x surd) conjugate() surd    { return surd{x.a, neg(x.b), x.d} }
func (x surd) minus(y surd) surd  { return surd{add(x.a, neg(y.a)), add(x.b, neg(y.b)), x.d} }

func (x surd) times(y surd) surd {
	return surd{add(mul(x.a, y.a), mul(mul(x.b, y.b), x.d)), add(mul(x.a, y.b), mul(x.b, y.a)), x.d}
}

func (x surd) over(y surd) surd {
	norm := y.times(y.conjugate()).a
	return x.times(y.conjugate()).times(x.of(quo(whole(1), norm)))
}

// roots returns those of a monic irreducible polynomial of degree 1 or 2, in ascending order.
func (p polynomial) roots() []surd {
	if len(p) == 2 {
		return []surd{{neg(p[1]), whole(0), whole(0)}}
	}
	// λ = h ± √(h² − p₂), with h = −p₁/2, and √(m/n) = √(mn)/n.
	h := quo(p[1], whole(-2))
	square := add(mul(h, h), neg(p[2]))
	outside, inside := simplestRoot(new(big.Int).Mul(square.Num(), square.Denom()))
	upper := surd{h, new(big.Rat).SetFrac(outside, square.Denom()), new(big.Rat).SetInt(inside)}
	return []surd{upper.conjugate(), upper}
}

// simplestRoot writes √n as outside·√inside. It finds the squares of small primes, and one of a large number.
func simplestRoot(n *big.Int) (outside, inside *big.Int) {
	const largestTried = 2000
	outside, inside = big.NewInt(1), big.NewInt(int64(n.Sign()))
	rest := new(big.Int).Abs(n)
	for k := int64(2); k <= largestTried && rest.BitLen() > 1; k++ {
		divisor, times := big.NewInt(k), 0
		for new(big.Int).Mod(rest, divisor).Sign() == 0 {
			rest.Quo(rest, divisor)
			if times++; times%2 == 0 {
				outside.Mul(outside, divisor)
			}
		}
		if times%2 == 1 {
			inside.Mul(inside, divisor)
		}
	}
	if root := new(big.Int).Sqrt(rest); new(big.Int).Mul(root, root).Cmp(rest) == 0 {
		return outside.Mul(outside, root), inside
	}
	return outside, inside.Mul(inside, rest)
}

// rounded has enough bits in hand for a + b√d to cancel.
func (x surd) rounded() complex128 {
	bits := uint(128)
	for _, r := range []*big.Rat{x.a, x.b, x.d} {
		bits += 2 * uint(r.Num().BitLen()+r.Denom().BitLen())
	}
	wide := func(r *big.Rat) *big.Float { return new(big.Float).SetPrec(bits).SetRat(r) }
	root := wide(new(big.Rat).Abs(x.d))
	root.Mul(root.Sqrt(root), wide(x.b))
	if x.d.Sign() < 0 {
		re, _ := x.a.Float64()
		im, _ := root.Float64()
		return complex(re, im)
	}
	re, _ := root.Add(root, wide(x.a)).Float64()
	return complex(re, 0)
}

// term writes the surd over one denominator, as (1 + √5)/2.
func (x surd) term() term {
	if !nonZero(x.b) {
		return number(x.a)
	}
	var unit term
	if size := new(big.Rat).Abs(x.d); !isOne(size) {
		unit = term{`\sqrt{` + size.RatString() + "}", "√" + size.RatString()}
	}
	if x.d.Sign() < 0 {
		unit = term{"i" + unit.latex, "i" + unit.text}
	}
	below := commonDenominator(x.a, x.b)
	above := combination([]*big.Rat{mul(x.a, below), mul(x.b, below)}, []term{{}, unit})
	if isOne(below) {
		return above
	}
	text := above.text
	if strings.Contains(text, " ") {
		text = bracket(above).text
	}
	return term{`\frac{` + above.latex + "}{" + below.RatString() + "}", text + "/" + below.RatString()}
}

func commonDenominator(fractions ...*big.Rat) *big.Rat {
	d := whole(1)
	for _, x := range fractions {
		d = mul(d, new(big.Rat).SetInt(mul(d, x).Denom()))
	}
	return d
}

func surdGrid(rows [][]surd) term {
	return grid(len(rows), len(rows[0]), 0, func(i, j int) term { return rows[i][j].term() })
}

// nullSpace reduces a square matrix in place, and returns a basis of its null space, clear of fractions.
func nullSpace(m [][]surd) (basis [][]surd) {
	var pivots []int
	for j := range m {
		k := len(pivots)
		p := k + slices.IndexFunc(m[k:], func(row []surd) bool { return !row[j].isZero() })
		if p < k {
			continue
		}
		m[k], m[p], pivots = m[p], m[k], append(pivots, j)
		for pivot, column := m[k][j], j; column < len(m); column++ {
			m[k][column] = m[k][column].over(pivot)
		}
		for i, row := range m {
			for multiple, column := row[j], j; i != k && column < len(m); column++ {
				row[column] = row[column].minus(multiple.times(m[k][column]))
			}
		}
	}
	zero := m[0][0].of(whole(0))
	for free := range m {
		if slices.Contains(pivots, free) {
			continue
		}
		var parts []*big.Rat
		for k := range pivots {
			parts = append(parts, m[k][free].a, m[k][free].b)
		}
		x := slices.Repeat([]surd{zero}, len(m))
		x[free] = zero.of(commonDenominator(parts...))
		for k, j := range pivots {
			x[j] = zero.minus(m[k][free].times(x[free]))
		}
		basis = append(basis, x)
	}
	return basis
}
