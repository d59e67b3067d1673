package steps

import (
	"cmp"
	"fmt"
	"math/big"
	"math/bits"
	"math/cmplx"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
)

// polynomial has its coefficients from the highest power down.
type polynomial []*big.Rat

func raised(t term, power int) term {
	switch power {
	case 0:
		return term{}
	case 1:
		return t
	}
	return term{fmt.Sprintf("%s^{%d}", t.latex, power), t.text + typeset.Superscript(power)}
}

func (p polynomial) term() term {
	powers := make([]term, len(p))
	for i := range p {
		powers[i] = raised(term{`\lambda `, "λ"}, len(p)-1-i)
	}
	return combination(p, powers)
}

// CharPoly expands the characteristic polynomial det(λI - A) by principal
// minors, and takes out its factors of degree 1 and 2. Result:
// "coefficients", from the highest power down.
func CharPoly(a any) *Working {
	return work("CharPoly", func(w *Working) {
		c := w.characteristic(a)
		var rational []surd
		var texts []string
		for _, f := range c.factors {
			if len(f.polynomial) > 2 {
				continue
			}
			root := f.roots()[0]
			rational, texts = append(rational, slices.Repeat([]surd{root}, f.times)...), append(texts, root.term().text)
			if f.times > 1 {
				texts[len(texts)-1] += fmt.Sprintf(" (%d times)", f.times)
			}
		}
		if others := c.without(rational); len(others) > 0 {
			texts = append(texts, approximately(others))
		}
		w.say("Eigenvalues: %s.", strings.Join(texts, ", "))
	})
}

// characteristic is a matrix with its characteristic polynomial.
type characteristic struct {
	matrix     matrix
	polynomial polynomial
	factors    []power
	computed   []complex128 // the eigenvalues in floating point
}

// characteristic shows the polynomial, and factors it.
func (w *Working) characteristic(a any) characteristic {
	numeric := givenSquare(a)
	A := w.exact(numeric)
	n, I := len(A), identity(len(A))
	w.show(join(term{`p(\lambda) = \det(\lambda I - A) = \det`, "p(λ) = det(λI - A) = det"},
		grid(n, n, 0, func(i, j int) term { return polynomial{I[i][j], neg(A[i][j])}.term() })))
	w.say("The coefficients are 1, -E₁, E₂, -E₃ and so on, where Eₖ is the sum of the k×k principal minors: " +
		"E₁ is the trace, and the last is det A.")
	p := polynomial{whole(1)}
	for k, minors := range principalMinors(A) {
		sum, parts := whole(0), []term{indexed("E", k), equals}
		for _, minor := range minors {
			sum, parts = add(sum, minor), append(parts, factor(minor), symbol("+"))
		}
		parts[len(parts)-1] = equals
		if len(minors) == 1 || len(minors) > 10 {
			parts = parts[:2]
		}
		w.show(join(append(parts, number(sum))...))
		p = append(p, mul(sum, whole(2*(k%2)-1)))
	}
	w.keep("coefficients", fromColumns(n+1, matrix{p}), n+1)
	factors, rest := p.factorise(A)
	w.showFactors(p, factors, rest)
	return characteristic{A, p, factors, linalg.Eigvals(numeric.As(linalg.Float64)).Complexes()}
}

func (w *Working) showFactors(p polynomial, factors []power, rest polynomial) {
	line := []term{{`p(\lambda)`, "p(λ)"}, equals, p.term()}
	if len(factors) > 0 && len(factors[0].polynomial) < len(p) {
		line = append(line, equals)
		for _, f := range factors {
			t := f.term()
			if slices.ContainsFunc(f.polynomial[1:], nonZero) {
				t = bracket(t)
			}
			line = append(line, raised(t, f.times))
		}
		if len(rest) > 1 {
			line = append(line, bracket(rest.term()))
		}
	}
	w.show(join(line...))
}

// principalMinors returns those of order k+1 at k.
func principalMinors(a matrix) [][]*big.Rat {
	minors := make([][]*big.Rat, len(a))
	for set := uint(1); set < 1<<len(a); set++ {
		var chosen []int
		for rest := set; rest != 0; rest &= rest - 1 {
			chosen = append(chosen, bits.TrailingZeros(rest))
		}
		k := len(chosen)
		sub := tabulate(k, k, func(i, j int) *big.Rat { return a[chosen[i]][chosen[j]] })
		det, _ := (&reduction{m: sub, silent: true}).eliminate().determinant()
		minors[k-1] = append(minors[k-1], det)
	}
	return minors
}

// without returns the computed eigenvalues in order, less the nearest to each of some that are known.
func (c characteristic) without(known []surd) []complex128 {
	others := slices.Clone(c.computed)
	for _, value := range known {
		x := value.rounded()
		nearest := 0
		for i, z := range others {
			if cmplx.Abs(z-x) < cmplx.Abs(others[nearest]-x) {
				nearest = i
			}
		}
		others = slices.Delete(others, nearest, nearest+1)
	}
	slices.SortFunc(others, func(a, b complex128) int { return cmp.Compare(real(a), real(b)) })
	return others
}

func approximately(values []complex128) string {
	var texts []string
	for _, z := range values {
		texts = append(texts, "about "+typeset.Complex(z, 4, 64))
	}
	return strings.Join(texts, ", ")
}
