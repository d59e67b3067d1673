package steps

import (
	"math/big"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/internal/typeset"
	"github.com/eigenpad/eigenpad/linalg"
)

const largest = 12

// given returns an argument as a real matrix on the host. A vector is a column.
func given(v any) *linalg.Array {
	host, err := linalg.Open("cpu")
	if err != nil {
		fail(linalg.ErrDevice, "%v", err)
	}
	a, ok := v.(*linalg.Array)
	if text, isText := v.(string); isText {
		a = linalg.Parse(text, host)
	} else if !ok {
		a = linalg.From(v, host)
	}
	if a.NDim() == 1 {
		a = a.Reshape(a.Size(), 1)
	}
	switch {
	case a.NDim() != 2 || a.Size() == 0 || max(a.Dim(0), a.Dim(1)) > largest:
		fail(linalg.ErrShape, "need a matrix of 1 to %d rows and columns, not shape %v", largest, a.Shape())
	case a.DType().IsComplex():
		fail(linalg.ErrDType, "need a real matrix, not %v", a.DType())
	case !a.IsFinite().All().Bool():
		fail(linalg.ErrNonFinite, "the matrix holds NaN or Inf")
	}
	return a.To(host)
}

func givenSquare(v any) *linalg.Array {
	a := given(v)
	if a.Dim(0) != a.Dim(1) {
		fail(linalg.ErrShape, "need a square matrix, not %d×%d", a.Dim(0), a.Dim(1))
	}
	return a
}

// matrix has rows of fractions. An entry is replaced, never changed.
type matrix [][]*big.Rat

func whole(n int) *big.Rat       { return big.NewRat(int64(n), 1) }
func add(a, b *big.Rat) *big.Rat { return new(big.Rat).Add(a, b) }
func mul(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func quo(a, b *big.Rat) *big.Rat { return new(big.Rat).Quo(a, b) }
func neg(a *big.Rat) *big.Rat    { return new(big.Rat).Neg(a) }
func isOne(a *big.Rat) bool      { return a.Cmp(whole(1)) == 0 }
func nonZero(a *big.Rat) bool    { return a.Sign() != 0 }

// plus returns x + c y.
func plus(x []*big.Rat, c *big.Rat, y []*big.Rat) []*big.Rat {
	sum := make([]*big.Rat, len(x))
	for i := range x {
		sum[i] = add(x[i], mul(c, y[i]))
	}
	return sum
}

func dot(x, y []*big.Rat) *big.Rat {
	sum := whole(0)
	for i := range x {
		sum = add(sum, mul(x[i], y[i]))
	}
	return sum
}

func tabulate[T any](m, n int, entry func(i, j int) T) [][]T {
	rows := make([][]T, m)
	for i := range rows {
		for j := range n {
			rows[i] = append(rows[i], entry(i, j))
		}
	}
	return rows
}

func identity(n int) matrix {
	return tabulate(n, n, func(i, j int) *big.Rat {
		if i == j {
			return whole(1)
		}
		return whole(0)
	})
}

func (m matrix) columns() int { return len(m[0]) }

func (m matrix) clone() matrix {
	return tabulate(len(m), m.columns(), func(i, j int) *big.Rat { return new(big.Rat).Set(m[i][j]) })
}

func (m matrix) transposed() matrix { return fromColumns(m.columns(), m) }

// fromColumns returns the matrix of any number of columns, each with n entries.
func fromColumns(n int, columns [][]*big.Rat) matrix {
	return tabulate(n, len(columns), func(i, j int) *big.Rat { return columns[j][i] })
}

func (m matrix) beside(right matrix) matrix {
	both := make(matrix, len(m))
	for i := range m {
		both[i] = slices.Concat(m[i], right[i])
	}
	return both
}

// from returns the columns from j on.
func (m matrix) from(j int) matrix { return fromColumns(len(m), m.transposed()[j:]) }

func number(x *big.Rat) term {
	if x.IsInt() {
		return symbol(x.RatString())
	}
	sign, size := "", new(big.Int).Abs(x.Num())
	if x.Sign() < 0 {
		sign = "-"
	}
	return term{sign + `\frac{` + size.String() + "}{" + x.Denom().String() + "}", x.RatString()}
}

// factor is number, in brackets if it could be misread in a product.
func factor(x *big.Rat) term {
	t := number(x)
	if x.Sign() < 0 {
		return bracket(t)
	} else if !x.IsInt() {
		t.text = bracket(t).text
	}
	return t
}

func bracket(t term) term { return term{`\left(` + t.latex + `\right)`, "(" + t.text + ")"} }

// combination returns the sum of coefficients times names, written as by hand.
// An empty name stands for 1.
func combination(coefficients []*big.Rat, names []term) term {
	var sum term
	for i, c := range coefficients {
		if c.Sign() == 0 {
			continue
		}
		sign := " + "
		if c.Sign() < 0 {
			sign, c = " - ", neg(c)
		}
		if sum.text == "" {
			sign = strings.Trim(sign, " +")
		}
		size := number(c)
		if names[i].text != "" {
			size.text = factor(c).text
			if isOne(c) {
				size = term{}
			}
		}
		sum = term{sum.latex + sign + size.latex + names[i].latex, sum.text + sign + size.text + names[i].text}
	}
	if sum.text == "" {
		return symbol("0")
	}
	return sum
}

// grid returns entries in brackets. If bar is positive, a line follows that many columns.
func grid(m, n, bar int, entry func(i, j int) term) term {
	text := tabulate(m, n, func(i, j int) string { return entry(i, j).text })
	for i := 0; i < m && bar > 0; i++ {
		text[i] = slices.Insert(text[i], bar, "|")
	}
	latex := tabulate(m, n, func(i, j int) string { return entry(i, j).latex })
	return term{typeset.Matrix(latex, bar), typeset.Brackets(text)}
}

func (m matrix) term() term {
	return grid(len(m), m.columns(), 0, func(i, j int) term { return number(m[i][j]) })
}

func column(v []*big.Rat) term { return matrix{v}.transposed().term() }
