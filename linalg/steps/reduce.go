package steps

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
)

// reduction is a matrix under row operations, with a record of them.
type reduction struct {
	m      matrix
	bar    int   // the columns before the line of an augmented matrix, or 0
	pivots []int // the column of each row's pivot
	order  []int // where each row began
	swaps  int
	// multipliers[i][k] is how much of pivot row k was taken from what is now row i.
	multipliers matrix
	chain       []term
	silent      bool // keep no chain
}

func (r *reduction) record(operations ...term) {
	if r.silent {
		return
	}
	t := grid(len(r.m), r.m.columns(), r.bar, func(i, j int) term {
		t := number(r.m[i][j])
		if i < len(r.pivots) && r.pivots[i] == j {
			t.latex = `\boxed{\textstyle ` + t.latex + "}"
		}
		return t
	})
	var latex, text []string
	for _, o := range operations {
		latex, text = append(latex, `\textstyle `+o.latex), append(text, o.text)
	}
	if len(operations) > 0 {
		arrow := `\xrightarrow{\begin{array}{l}` + strings.Join(latex, `\\`) + `\end{array}}\;`
		t = term{arrow + t.latex, strings.Join(text, "\n") + "\n" + t.text}
	}
	r.chain = append(r.chain, t)
}

func row(i int) term { return indexed("R", i) }

func becomes(i int, t term) term { return join(row(i), term{`\gets`, "←"}, t) }

func echelon(m matrix, bar int) *reduction { return (&reduction{m: m.clone(), bar: bar}).eliminate() }

// eliminate goes downwards to an echelon form, with the first pivot that is not zero.
func (r *reduction) eliminate() *reduction {
	m, bar := r.m, r.bar
	r.multipliers = tabulate(len(m), len(m), func(int, int) *big.Rat { return whole(0) })
	for i := range m {
		r.order = append(r.order, i)
	}
	r.record()
	for j := 0; j < m.columns() && (bar == 0 || j < bar); j++ {
		k := len(r.pivots)
		p := k + slices.IndexFunc(r.m[k:], func(row []*big.Rat) bool { return nonZero(row[j]) })
		if p < k {
			continue
		}
		r.pivots = append(r.pivots, j)
		if p > k {
			r.m[k], r.m[p] = r.m[p], r.m[k]
			r.order[k], r.order[p] = r.order[p], r.order[k]
			r.multipliers[k], r.multipliers[p] = r.multipliers[p], r.multipliers[k]
			r.swaps++
			r.record(join(row(k), term{`\leftrightarrow`, "↔"}, row(p)))
		}
		r.clear(k, k+1, len(m))
	}
	return r
}

// clear makes zeros under or over pivot k, in the rows from first to before last.
func (r *reduction) clear(k, first, last int) {
	var operations []term
	for i := first; i < last; i++ {
		if c := quo(r.m[i][r.pivots[k]], r.m[k][r.pivots[k]]); nonZero(c) {
			r.m[i], r.multipliers[i][k] = plus(r.m[i], neg(c), r.m[k]), c
			difference := combination([]*big.Rat{whole(1), neg(c)}, []term{row(i), row(k)})
			operations = append(operations, becomes(i, difference))
		}
	}
	if operations != nil {
		r.record(operations...)
	}
}

// reduce takes an echelon form on to the reduced one.
func (r *reduction) reduce() *reduction {
	var operations []term
	for k, j := range r.pivots {
		if c := quo(whole(1), r.m[k][j]); !isOne(c) {
			r.m[k] = plus(r.m[k], add(c, whole(-1)), r.m[k])
			operations = append(operations, becomes(k, combination([]*big.Rat{c}, []term{row(k)})))
		}
	}
	if operations != nil {
		r.record(operations...)
	}
	for k := len(r.pivots) - 1; k > 0; k-- {
		r.clear(k, 0, k)
	}
	return r
}

// kernel returns, from a reduced form, the free ones among the first n columns
// and the special solution of each.
func (r *reduction) kernel(n int) (free []int, basis [][]*big.Rat) {
	for j, x := range identity(n) {
		if !slices.Contains(r.pivots, j) {
			for k, p := range r.pivots {
				x[p] = neg(r.m[k][j])
			}
			free, basis = append(free, j), append(basis, x)
		}
	}
	return free, basis
}

// list writes indices for a sentence, counting from 1.
func list(indices []int, name func(int) string) string {
	var names []string
	for _, i := range indices {
		names = append(names, name(i+1))
	}
	if n := len(names) - 1; n > 0 {
		return strings.Join(names[:n], ", ") + " and " + names[n]
	} else if n < 0 {
		return "none"
	}
	return names[0]
}

// RREF brings a matrix to reduced row echelon form. Results: "R", "rank".
func RREF(a any) *Working {
	return work("RREF", func(w *Working) { w.rref(w.exact(given(a)), 0) })
}

// rref shows the reduction of m, which is augmented if bar is positive.
func (w *Working) rref(m matrix, bar int) *reduction {
	r := echelon(m, bar).reduce()
	w.show(r.chain...)
	w.say("The rank is %d. Pivot columns: %s.", len(r.pivots), list(r.pivots, strconv.Itoa))
	w.keepMatrix("R", fromColumns(len(m), r.m.transposed()[:cmp.Or(bar, m.columns())]))
	w.keep("rank", matrix{{whole(len(r.pivots))}})
	return r
}

// Solve finds every solution of A x = b. Results: "rank"; and unless there is no
// solution, "x", in which the free variables are zero, and "null", whose columns
// may be added to x in any amounts.
func Solve(a, b any) *Working {
	return work("Solve", func(w *Working) {
		A, rhs := w.exact(given(a)), w.exact(given(b))
		if len(rhs) == 1 {
			rhs = rhs.transposed()
		}
		if len(rhs) != len(A) || rhs.columns() != 1 {
			fail(linalg.ErrShape, "b must be a vector with an entry for each of %d equations, not %d×%d",
				len(A), len(rhs), rhs.columns())
		}
		n := A.columns()
		w.say("Reduce the augmented matrix [A | b].")
		r := echelon(A.beside(rhs), n)
		rank := len(r.pivots)
		w.keep("rank", matrix{{whole(rank)}})
		for i := rank; i < len(A); i++ {
			if nonZero(r.m[i][n]) {
				w.show(r.chain...)
				w.say("Row %d says 0 = %s, so there is no solution.", i+1, r.m[i][n].RatString())
				return
			}
		}
		w.show(r.reduce().chain...)
		x := slices.Repeat([]*big.Rat{whole(0)}, n)
		for k, j := range r.pivots {
			x[j] = r.m[k][n]
		}
		free, basis := r.kernel(n)
		solution := []term{symbol("x"), equals, column(x)}
		for k, j := range free {
			solution = append(solution, symbol("+"), indexed("x", j), column(basis[k]))
		}
		if len(free) == 0 {
			w.say("Every column has a pivot, so there is exactly one solution.")
		} else {
			unknowns := list(free, func(j int) string { return "x" + typeset.Subscript(j) })
			w.say("There are infinitely many solutions, one for each choice of %s.", unknowns)
		}
		w.show(join(solution...))
		w.keep("x", fromColumns(n, matrix{x}), n)
		w.keepMatrix("null", fromColumns(n, basis))
	})
}

// Inverse inverts a square matrix by Gauss-Jordan elimination. Results: "rank",
// and "inverse" if there is one.
func Inverse(a any) *Working {
	return work("Inverse", func(w *Working) {
		A := w.exact(givenSquare(a))
		n := len(A)
		w.say("Reduce [A | I] until I stands on the left.")
		r := echelon(A.beside(identity(n)), n)
		w.keep("rank", matrix{{whole(len(r.pivots))}})
		if len(r.pivots) < n {
			w.show(r.chain...)
			w.say("Row %d has no pivot, so A is singular and has no inverse.", len(r.pivots)+1)
			return
		}
		w.show(r.reduce().chain...)
		w.show(join(term{"A^{-1}", "A⁻¹"}, equals, r.m.from(n).term()))
		w.keepMatrix("inverse", r.m.from(n))
	})
}

// LU factors an m×n matrix as A = P L U, with L square and U in echelon form.
// Unlike linalg.LU, it exchanges rows only to avoid a zero pivot. Results: "P", "L", "U".
func LU(a any) *Working {
	return work("LU", func(w *Working) {
		A := w.exact(given(a))
		r := echelon(A, 0)
		w.show(r.chain...)
		w.say("The last matrix is U. Below its diagonal, L holds the multiples that were subtracted.")
		I := identity(len(A))
		L := matrix(tabulate(len(A), len(A), func(i, j int) *big.Rat { return add(I[i][j], r.multipliers[i][j]) }))
		P := matrix(tabulate(len(A), len(A), func(i, j int) *big.Rat { return I[i][r.order[j]] }))
		if r.swaps == 0 {
			w.show(join(symbol("A = L U ="), L.term(), r.m.term()))
		} else {
			w.say("They move with their rows in an exchange, and P puts the rows back.")
			w.show(join(symbol("A = P L U ="), P.term(), L.term(), r.m.term()))
		}
		w.keepMatrix("P", P)
		w.keepMatrix("L", L)
		w.keepMatrix("U", r.m)
	})
}

// determinant returns that of a square matrix in echelon form, and its factors.
func (r *reduction) determinant() (det *big.Rat, factors []term) {
	det = whole(1)
	if r.swaps%2 == 1 {
		det, factors = whole(-1), []term{factor(whole(-1))}
	}
	for i := range r.m {
		det = mul(det, r.m[i][i])
		if len(factors) > 0 {
			factors = append(factors, term{`\cdot`, "·"})
		}
		factors = append(factors, factor(r.m[i][i]))
	}
	return det, factors
}

// Det finds a determinant by elimination. Result: "det".
func Det(a any) *Working {
	return work("Det", func(w *Working) {
		r := echelon(w.exact(givenSquare(a)), 0)
		w.say("Adding a multiple of one row to another keeps the determinant, and an exchange changes its sign.")
		w.show(r.chain...)
		w.say("Exchanges: %d. A triangular matrix's determinant is the product of its diagonal.", r.swaps)
		det, factors := r.determinant()
		w.show(join(term{`\det A`, "det A"}, equals, join(factors...), equals, number(det)))
		w.keep("det", matrix{{det}})
	})
}
