package steps

import (
	"math"
	"math/big"
	"slices"

	"github.com/eigenpad/eigenpad/linalg"
)

// Subspaces finds bases of the four fundamental subspaces. Results: "R", "rank",
// and, with the bases as columns, "column", "row", "null" and "left null".
func Subspaces(a any) *Working {
	return work("Subspaces", func(w *Working) {
		A := w.exact(given(a))
		m, n := len(A), A.columns()
		w.say("Reduce [A | I] to [R | E], so that E A = R.")
		r := w.rref(A.beside(identity(m)), n)
		var columns, rows [][]*big.Rat
		for k, j := range r.pivots {
			columns, rows = append(columns, A.transposed()[j]), append(rows, r.m[k][:n])
		}
		_, null := r.kernel(n)
		for _, space := range []struct {
			name, source string
			symbol       term
			size         int
			basis        [][]*big.Rat
		}{
			{"column", "the pivot columns of A", symbol("C(A)"), m, columns},
			{"row", "the rows of R that are not zero", term{`C(A^{\mathsf T})`, "C(Aᵀ)"}, n, rows},
			{"null", "one solution of R x = 0 for each free column", symbol("N(A)"), n, null},
			{"left null", "the rows of E beside the zero rows of R", term{`N(A^{\mathsf T})`, "N(Aᵀ)"}, m,
				r.m.from(n)[len(r.pivots):]},
		} {
			w.say("The %s space has dimension %d: take %s.", space.name, len(space.basis), space.source)
			w.show(join(space.symbol, equals, span(space.basis)))
			w.keepMatrix(space.name, fromColumns(space.size, space.basis))
		}
	})
}

func span(basis [][]*big.Rat) term {
	var columns []term
	for _, v := range basis {
		columns = append(columns, column(v))
	}
	return spanOf(columns)
}

func spanOf(columns []term) term {
	if len(columns) == 0 {
		return term{`\{0\}`, "{0}"}
	}
	terms := []term{{`\operatorname{span}\left\{`, "span"}}
	for i, v := range columns {
		if i > 0 {
			terms = append(terms, symbol(","))
		}
		terms = append(terms, v)
	}
	return join(append(terms, term{latex: `\right\}`})...)
}

// GramSchmidt makes the columns of a matrix orthogonal, and skips any that
// depends on those before it. Results: "U", with orthogonal columns, and "Q",
// with orthonormal ones, which is not exact.
func GramSchmidt(a any) *Working {
	return work("GramSchmidt", func(w *Working) {
		A := w.exact(given(a))
		w.say("From each column a, subtract its projection (u·a / u·u) u on each earlier u.")
		var basis [][]*big.Rat
		for j, v := range A.transposed() {
			coefficients, names, u := []*big.Rat{whole(1)}, []term{indexed("a", j)}, v
			numbers := []term{column(v)}
			for k, earlier := range basis {
				c := quo(dot(earlier, v), dot(earlier, earlier))
				u = plus(u, neg(c), earlier) // u ← u − (uₖ·v / uₖ·uₖ) uₖ
				coefficients, names = append(coefficients, neg(c)), append(names, indexed("u", k))
				numbers = append(numbers, symbol("-"), factor(c), column(earlier))
				if k == len(basis)-1 {
					numbers = append(numbers, equals, column(u))
				}
			}
			working := join(combination(coefficients, names), equals, join(numbers...))
			if !slices.ContainsFunc(u, nonZero) {
				w.show(working)
				w.say("Nothing is left of column %d: it depends on the earlier ones, and is skipped.", j+1)
				continue
			}
			w.show(join(indexed("u", len(basis)), equals, working))
			basis = append(basis, u)
		}
		w.keepMatrix("U", fromColumns(len(A), basis))
		var units []term
		var entries []float64
		for k, u := range basis {
			square := dot(u, u)
			units = append(units, join(indexed("q", k), equals, reciprocalRoot(square), column(u)))
			for _, x := range u {
				share, _ := quo(mul(x, x), square).Float64()
				entries = append(entries, float64(x.Sign())*math.Sqrt(share))
			}
		}
		if units != nil {
			w.say("Divide each by its length.")
			w.show(units...)
		}
		w.results["Q"] = result{array: linalg.Vector(entries...).Reshape(len(basis), len(A)).T()}
	})
}

// reciprocalRoot writes 1/√x, with no root if it can.
func reciprocalRoot(x *big.Rat) term {
	root := new(big.Rat).SetFrac(new(big.Int).Sqrt(x.Num()), new(big.Int).Sqrt(x.Denom()))
	if mul(root, root).Cmp(x) == 0 {
		return number(quo(whole(1), root))
	}
	return term{`\frac{1}{\sqrt{` + x.RatString() + `}}`, "1/√" + factor(x).text}
}
