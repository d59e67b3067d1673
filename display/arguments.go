package display

import (
	"errors"
	"fmt"

	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
)

func check(op string, err error) {
	if err != nil {
		panic(&linalg.Error{Op: "display." + op, Err: err})
	}
}

func fail(op string, kind error, format string, args ...any) {
	check(op, fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...)))
}

// as runs f, and names a failure in linalg after the function that the user called.
func as(op string, f func()) {
	var e *linalg.Error
	if errors.As(linalg.Try(f), &e) {
		e.Op = "display." + op
		panic(e)
	}
}

func role(a *linalg.Array) tensor.Role { return (*tensor.Tensor)(a).Role() }

func isSpectrum(a *linalg.Array) bool {
	return role(a) == tensor.Eigenvalues || role(a) == tensor.SingularValues || role(a) == tensor.Roots
}

func host() *linalg.Device {
	d, err := linalg.Open("cpu")
	check("Auto", err)
	return d
}

// array returns v as an array. A Go value stays on the host, and text is read as by linalg.Parse.
func array(op string, v any) (a *linalg.Array) {
	as(op, func() {
		a, _ = v.(*linalg.Array)
		if text, isText := v.(string); isText {
			a = linalg.Parse(text, host())
		} else if a == nil {
			a = linalg.From(v, host())
		}
	})
	return a
}

// matrix returns v as a matrix, with a vector as its one row.
func matrix(op string, v any) *linalg.Array {
	a := array(op, v)
	if a.NDim() > 2 {
		fail(op, linalg.ErrShape, "need one matrix, not shape %s; Index picks one of a batch", shapeText(a))
	}
	if a.NDim() < 2 {
		return a.Reshape(1, a.Size())
	}
	return a
}

func square(op string, v any) *linalg.Array {
	a := matrix(op, v)
	if a.Dim(0) != a.Dim(1) {
		fail(op, linalg.ErrShape, "need a square matrix, not %s", shapeText(a))
	}
	return a
}

// reals returns the elements of an array that has no imaginary parts to lose.
func reals(op string, a *linalg.Array) []float64 {
	if a.DType().IsComplex() && a.Imag().Any().Bool() {
		fail(op, linalg.ErrDType, "the values are complex: take Real, Imag or Abs")
	}
	return a.Real().Floats()
}

// item is an argument, with the string that came before it.
type item struct {
	name  string
	value any
}

// items is labelled, but a table may come first, and the strings then name its columns.
func items(op string, values []any) []item {
	if startsWithTable(values) {
		return tableItems(op, values[0].(*linalg.Table), values[1:])
	}
	return labelled(op, values)
}

func labelled(op string, values []any) []item {
	var list []item
	for i := 0; i < len(values); i++ {
		name, named := values[i].(string)
		if named {
			i++
			if i == len(values) {
				fail(op, linalg.ErrArgument, "nothing follows the name %q: a name goes before its data", name)
			}
		}
		list = append(list, item{name, values[i]})
	}
	return list
}
