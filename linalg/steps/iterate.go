package steps

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/sheet"
	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/gallery"
)

// history is the course of an iteration: at each step, some figures and an error.
type history struct {
	header []string // of the step, the figures and the error
	rows   [][]string
	errors []float64
}

func (h *history) note(err float64, figures ...string) {
	step, errorText := strconv.Itoa(len(h.rows)), typeset.Real(err, 2, 64)
	h.rows = append(h.rows, slices.Concat([]string{step}, figures, []string{errorText}))
	h.errors = append(h.errors, err)
}

// report shows the first and last steps in a table, beside a plot of the error.
func (w *Working) report(h history) {
	rows := h.rows
	if len(rows) > 10 {
		rows = slices.Concat(rows[:6], [][]string{slices.Repeat([]string{"⋮"}, len(h.header))}, rows[len(rows)-3:])
	}
	plot := display.Line(h.errors).Markers().XLabel(h.header[0]).YLabel(h.header[len(h.header)-1]).LogY().Size(340, 260)
	all := append([][]string{h.header}, rows...)
	table := sheet.Table(sheet.Words(all...), 0)
	w.add(sheet.CentredRow(table, sheet.Of(plot.Render())), strings.Join(typeset.Grid(all), "\n"))
	w.results["errors"] = result{array: linalg.Vector(h.errors...)}
}

func start(a any, steps int) *linalg.Array {
	if steps < 1 || steps > 1000 {
		fail(linalg.ErrArgument, "need 1 to 1000 steps, not %d", steps)
	}
	return givenSquare(a).As(linalg.Float64)
}

func decimals(v *linalg.Array, digits int) string {
	var list []string
	for _, x := range v.Floats() {
		list = append(list, typeset.Real(x, digits, 64))
	}
	return strings.Join(list, ", ")
}

// rounded writes a computed matrix, with its small entries short and faint.
func rounded(a *linalg.Array) term {
	small := 1e-4 * a.Abs().Max().Float()
	return grid(a.Dim(0), a.Dim(1), 0, func(i, j int) term {
		if x := a.At(i, j); x != 0 && math.Abs(x) < small {
			s := typeset.Real(x, 1, 64)
			return term{typeset.Coloured(typeset.Faint, typeset.Number(s)), s}
		}
		s := typeset.Short(a.At(i, j))
		return term{typeset.Number(s), s}
	})
}

// iterates shows the first matrices of a sequence, and the last.
func (w *Working) iterates(list []*linalg.Array) {
	var terms []term
	for k, a := range list {
		if k < 3 || k == len(list)-1 {
			terms = append(terms, join(indexed("A", k-1), equals, rounded(a)))
		}
	}
	w.show(terms...)
	w.results["A"] = result{array: onDefaultDevice(list[len(list)-1])}
}

// onDefaultDevice returns a copy of a on the default device, where the other results are.
func onDefaultDevice(a *linalg.Array) *linalg.Array {
	return linalg.Vector(a.Floats()...).Reshape(a.Shape()...)
}

// PowerIteration multiplies the vector x by a square matrix a number of times,
// and scales it to length 1. Results: "value", the last Rayleigh quotient;
// "vector"; and "errors", the residual ‖A x - λ x‖ at each step.
func PowerIteration(a, x any, steps int) *Working {
	return work("PowerIteration", func(w *Working) {
		A, v := start(a, steps), given(x).As(linalg.Float64)
		if v.Size() != A.Dim(0) || min(v.Dim(0), v.Dim(1)) != 1 || !v.Any().Bool() {
			fail(linalg.ErrArgument, "x must be a vector of %d entries, not all zero", A.Dim(0))
		}
		w.say("Repeat x ← A x / ‖A x‖, and estimate the eigenvalue by λ = x·A x.")
		h := history{header: []string{"step", "x", "λ", "residual ‖A x − λ x‖"}}
		v = v.Reshape(-1)
		for k := 0; k <= steps && v.Any().Bool(); k++ {
			v = v.Div(linalg.Norm(v))
			image := A.MatMul(v)
			value := linalg.VecDot(v, image)
			h.note(linalg.Norm(image.Sub(v.Mul(value))).Float(), decimals(v, 4), decimals(value, 10))
			w.results["value"] = result{array: onDefaultDevice(value)}
			w.results["vector"] = result{array: onDefaultDevice(v)}
			v = image
		}
		w.report(h)
		values := linalg.Eigvals(A).Complexes()
		slices.SortFunc(values, func(a, b complex128) int { return cmp.Compare(cmplx.Abs(b), cmplx.Abs(a)) })
		switch {
		case !v.Any().Bool():
			w.say("A x = 0, so x is an eigenvector for 0 and the iteration ends.")
		case len(values) > 1 && cmplx.Abs(values[1]) < (1-1e-6)*cmplx.Abs(values[0]):
			rate := cmplx.Abs(values[1] / values[0])
			w.say("For almost every start, each step multiplies the error by about |λ₂/λ₁| = %.4g.", rate)
		case len(values) > 1:
			w.say("The two largest eigenvalues have the same modulus, so x need not settle.")
		}
	})
}

// QRAlgorithm repeats A = Q R, A ← R Q a number of times. Results: "A", the last
// matrix, and "errors", the norm of the part below the diagonal at each step.
func QRAlgorithm(a any, steps int) *Working {
	return work("QRAlgorithm", func(w *Working) {
		w.say("Repeat: factor A = Q R, and put A ← R Q. Every A has the same eigenvalues.")
		w.similarities(start(a, steps), steps, "step", func(A *linalg.Array) *linalg.Array {
			q, r := linalg.QR(A)
			return r.MatMul(q)
		})
	})
}

// ShiftedQR is [QRAlgorithm] with a shift μ from the last 2×2 block, and with
// deflation: a row whose eigenvalue has been found is left alone. The shifts are
// real, so it does not find complex eigenvalues.
func ShiftedQR(a any, steps int) *Working {
	return work("ShiftedQR", func(w *Working) {
		w.say("Repeat: factor A − μI = Q R, and put A ← R Q + μI, " +
			"with μ the eigenvalue of the last 2×2 block that is nearer its corner. A finished row is set aside.")
		A := start(a, steps)
		n, negligible := A.Dim(0), linalg.Float64.Eps()*linalg.Norm(A).Float()
		w.similarities(A, steps, "step", func(A *linalg.Array) *linalg.Array {
			for n > 1 && linalg.Norm(A.Slice(n-1, linalg.Span(0, n-1))).Float() <= negligible {
				n--
			}
			if n == 1 {
				return nil
			}
			active, last := linalg.Span(0, n), linalg.Span(n-2, n)
			pair := linalg.Eigvals(A.Slice(last, last)).Real()
			shift := pair.At(pair.Sub(A.At(n-1, n-1)).Abs().ArgMin().Int())
			Q := linalg.Eye(A.Dim(0), A.Device())
			q, _ := linalg.QR(A.Sub(Q.Mul(shift)).Slice(active, active))
			Q.Slice(active, active).Assign(q)
			return Q.T().MatMul(A).MatMul(Q)
		})
	})
}

// similarities shows the iterates of step, which returns nil once nothing is left to do.
func (w *Working) similarities(a *linalg.Array, steps int, unit string, step func(*linalg.Array) *linalg.Array) {
	h := history{header: []string{unit, "diagonal", "norm below the diagonal"}}
	var list []*linalg.Array
	for a != nil {
		h.note(linalg.Norm(linalg.Tril(a, linalg.Offset(-1))).Float(), decimals(a.Diagonal(), 6))
		list = append(list, a)
		if len(list) > steps {
			break
		}
		a = step(a)
	}
	w.iterates(list)
	w.report(h)
}

// Jacobi diagonalises a symmetric matrix by sweeps of plane rotations, each of
// which clears one pair of entries. It stops early at rounding error. Results:
// those of [QRAlgorithm], and "V", with the eigenvectors as columns.
func Jacobi(a any, sweeps int) *Working {
	return work("Jacobi", func(w *Working) {
		A := start(a, sweeps)
		n, negligible := A.Dim(0), linalg.Float64.Eps()*linalg.Norm(A).Float()
		if linalg.Norm(A.Sub(A.T())).Float() > 16*negligible {
			fail(linalg.ErrArgument, "the matrix is not symmetric")
		}
		w.say("For each p < q in turn, rotate axes p and q so that entry (p, q) becomes zero. " +
			"Later rotations refill it, but by less each sweep.")
		V := linalg.Eye(n, A.Device())
		w.similarities(A, sweeps, "sweep", func(A *linalg.Array) *linalg.Array {
			if linalg.Norm(linalg.Tril(A, linalg.Offset(-1))).Float() <= negligible {
				return nil
			}
			for p := range n {
				for q := p + 1; q < n; q++ {
					if A.At(p, q) != 0 {
						// tan 2θ = 2 a_pq / (a_pp − a_qq)
						angle := math.Atan(2*A.At(p, q)/(A.At(p, p)-A.At(q, q))) / 2
						G := gallery.Givens(n, p, q, angle, A.Device())
						A, V = G.T().MatMul(A).MatMul(G), V.MatMul(G)
						A.Set(0, p, q)
						A.Set(0, q, p)
					}
				}
			}
			return A
		})
		w.results["V"] = result{array: onDefaultDevice(V)}
	})
}
