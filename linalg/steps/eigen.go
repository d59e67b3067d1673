package steps

import (
	"math/big"
	"slices"

	"github.com/eigenpad/eigenpad/linalg"
)

// Eig finds eigenvalues and eigenvectors exactly. It factors the characteristic polynomial, and
// finds the eigenspace of each root that is rational or solves a quadratic. It says if the matrix is
// defective, and if some eigenvalues have no such form.
//
// Results: "coefficients", as from [CharPoly]; "values", all the eigenvalues with their repeats, the
// rational ones first and any with no closed form last; "vectors", with the bases of the eigenspaces
// as columns; and if those are a basis of the whole space, "P" and "D", with A = P D P⁻¹.
// [Working.Exact] gives those that are rational.
func Eig(a any) *Working {
	return work("Eig", func(w *Working) {
		c := w.characteristic(a)
		var values []surd
		var vectors [][]surd
		defective := false
		for _, f := range c.factors {
			for _, value := range f.roots() {
				basis := w.eigenspace(c.matrix, value, f.times)
				values, vectors = append(values, slices.Repeat([]surd{value}, f.times)...), append(vectors, basis...)
				defective = defective || len(basis) < f.times
			}
		}
		n, others := len(c.matrix), c.without(values)
		P := tabulate(n, len(vectors), func(i, j int) surd { return vectors[j][i] })
		w.keepSurds("vectors", P, n, len(vectors))
		w.keepSurds("values", tabulate(len(values), 1, func(i, _ int) surd { return values[i] }), len(values))
		if len(others) > 0 {
			w.results["values"] = result{array: numbers(append(w.results["values"].array.Complexes(), others...), n)}
			w.say("The factor of degree %d has no root that is rational or solves a quadratic, so the other eigenvalues "+
				"have no such closed form. They are %s; linalg.Eig gives their eigenvectors.", len(others), approximately(others))
			// A is diagonalisable just when it is a root of the polynomial that has each eigenvalue once.
			defective = slices.ContainsFunc(slices.Concat(c.polynomial.squareFree().at(c.matrix)...), nonZero)
		}
		switch {
		case defective:
			w.say("A is defective: it has too few independent eigenvectors for a basis, and cannot be diagonalised.")
		case len(others) > 0:
			w.say("A can be diagonalised, since each eigenvalue has as many independent eigenvectors as it has repeats.")
		default:
			w.diagonalise(P, values)
		}
	})
}

// eigenspace shows and returns a basis of the null space of A − λI.
func (w *Working) eigenspace(a matrix, value surd, times int) [][]surd {
	shifted := tabulate(len(a), len(a), func(i, j int) surd {
		if i == j {
			return value.of(a[i][j]).minus(value)
		}
		return value.of(a[i][j])
	})
	before := surdGrid(shifted)
	basis := nullSpace(shifted)
	if name := value.term().text; times == 1 {
		w.say("For λ = %s, reduce A − λI and solve (A − λI) x = 0.", name)
	} else {
		w.say("λ = %s is a root %d times, and its eigenspace has dimension %d.", name, times, len(basis))
	}
	var columns []term
	for _, x := range basis {
		columns = append(columns, grid(len(x), 1, 0, func(i, _ int) term { return x[i].term() }))
	}
	w.show(
		join(term{`A - \lambda I`, "A - λI"}, equals, before, term{`\to`, "→"}, surdGrid(shifted)),
		join(term{`N(A - \lambda I)`, "N(A - λI)"}, equals, spanOf(columns)))
	return basis
}

func (w *Working) diagonalise(p [][]surd, values []surd) {
	n := len(p)
	D := tabulate(n, n, func(i, j int) surd {
		if i == j {
			return values[i]
		}
		return values[i].of(whole(0))
	})
	w.say("The eigenvectors are a basis, so A = P D P⁻¹.")
	w.show(join(symbol("P"), equals, surdGrid(p)), join(symbol("D"), equals, surdGrid(D)))
	w.keepSurds("P", p, n, n)
	w.keepSurds("D", D, n, n)
}

// at returns p(A), by Horner's rule.
func (p polynomial) at(a matrix) matrix {
	I, columns := identity(len(a)), a.transposed()
	value := I // p is monic
	for _, c := range p[1:] {
		value = tabulate(len(a), len(a), func(i, j int) *big.Rat { return add(dot(value[i], columns[j]), mul(c, I[i][j])) })
	}
	return value
}

// numbers returns an array that is complex only if it has to be.
func numbers(values []complex128, shape ...int) *linalg.Array {
	a := linalg.From(values).Reshape(shape...)
	if a.Imag().Any().Bool() {
		return a
	}
	return a.Real().Copy()
}

// keepSurds stores a result, which is exact if it is rational.
func (w *Working) keepSurds(name string, rows [][]surd, shape ...int) {
	values, isRational := []complex128{}, true
	for _, x := range slices.Concat(rows...) {
		values, isRational = append(values, x.rounded()), isRational && !nonZero(x.b)
	}
	r := result{array: numbers(values, shape...)}
	if isRational && len(rows) > 0 {
		r.exact = tabulate(len(rows), len(rows[0]), func(i, j int) *big.Rat { return rows[i][j].a })
	}
	w.results[name] = r
}
