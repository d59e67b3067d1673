package backend

import (
	"strings"
	"testing"
)

// A server runs what its clients send, and the routines behind it check nothing.
func TestOnlySoundFormulasAreValid(t *testing.T) {
	view := func(d DType, shape ...int) View {
		return View{Buf: &HostBuffer{Bytes: make([]byte, 64)}, DType: d, Shape: shape, Strides: []int{1}[:len(shape)]}
	}
	call := func(formula Formula, axis int, fn Fn, out View) *Call {
		in := []View{view(Float64, 4), view(Bool, 4)}
		return &Call{Op: OpFuse, In: in, Out: []View{out}, Attr: Attr{Formula: formula, Axis: axis, Fn: fn}}
	}
	const sound = "tanh float64 0;cast float64 1;where float64 1 2 3"
	list, one := view(Float64, 4), view(Float64)
	for _, c := range []*Call{call(sound, 0, 0, list), call(sound, 1, Sum, one)} {
		steps, _ := c.Steps()
		if err := c.Validate(); err != nil || FormulaOf(steps) != sound {
			t.Errorf("got %v, %v", steps, err)
		}
	}
	unsound := []*Call{
		call(sound, 0, 0, view(Float64, 5)), call(sound, 0, 0, view(Float32, 4)), call(sound, 1, Sum, list),
		call(sound, 2, Sum, one), call(sound, -1, Sum, one), call(sound, 1, Median, one), call(sound, 1, Add, one),
		{Op: OpFuse, Out: []View{list}, Attr: Attr{Formula: "neg float64 0"}},
	}
	for _, formula := range []string{
		"", "neg", "neg float64", "neg float64 2", "neg float64 -1", "neg float64 0 0", "neg float32 0", "neg float64 1",
		"add float64 1 0", "where float64 0 0 0", "sum float64 0", "exit float64 0", "cast double 0", "cast float64 0 1",
		strings.Repeat("neg float64 0;", MaxFormulaSteps) + "neg float64 0",
	} {
		unsound = append(unsound, call(Formula(formula), 0, 0, list))
	}
	for _, c := range unsound {
		if c.Validate() == nil {
			t.Errorf("%+v is valid", c)
		}
	}
}
