package backend

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The limits of a formula. Its inputs must fit in the 4 KiB that a CUDA kernel's parameters may take.
const (
	MaxFormulaInputs = 24
	MaxFormulaSteps  = 64
)

// Formula is the text of the steps of an OpFuse, such as "mul float64 0 1;tanh float64 2". A step
// has a function's name or "cast", the dtype of its value, and the numbers of its operands. The
// call's inputs are numbered first, from 0, and then the steps. It is text so that it can
// cross the wire between releases, and be the key of a compiled kernel.
type Formula string

// Step is one function of a Formula, which behaves as OpMap does, or as OpCopy does if it is a cast.
type Step struct {
	Fn       Fn
	Cast     bool
	DType    DType
	Operands []int
}

const castName = "cast"

// Name is what a formula calls the step.
func (s *Step) Name() string {
	if s.Cast {
		return castName
	}
	return s.Fn.String()
}

// FormulaOf writes steps as text.
func FormulaOf(steps []Step) Formula {
	text := make([]byte, 0, 24*len(steps))
	for i, s := range steps {
		if i > 0 {
			text = append(text, ';')
		}
		text = append(text, s.Name()...)
		text = append(text, ' ')
		text = append(text, s.DType.String()...)
		for _, operand := range s.Operands {
			text = append(text, ' ')
			text = strconv.AppendInt(text, int64(operand), 10)
		}
	}
	return Formula(text)
}

// Steps reads the formula of an OpFuse, and checks it against the dtypes of the inputs.
func (c *Call) Steps() ([]Step, error) {
	count := strings.Count(string(c.Formula), ";") + 1
	if count > MaxFormulaSteps || len(c.In) > MaxFormulaInputs {
		return nil, fmt.Errorf("%w: the formula is too long", ErrInvalid)
	}
	steps := make([]Step, 0, count)
	values := make([]DType, 0, len(c.In)+count)
	for i := range c.In {
		values = append(values, c.In[i].DType)
	}
	for text := range strings.SplitSeq(string(c.Formula), ";") {
		s, ok := parseStep(text, len(values))
		if !ok || !s.takes(values) {
			return nil, fmt.Errorf("%w: %q is no step of this formula", ErrInvalid, text)
		}
		steps, values = append(steps, s), append(values, s.DType)
	}
	return steps, nil
}

// parseStep reads a step that follows some number of values.
func parseStep(text string, values int) (s Step, ok bool) {
	name, text, _ := strings.Cut(text, " ")
	dtype, text, _ := strings.Cut(text, " ")
	s.Cast = name == castName
	for !s.Cast && s.Fn < NumFns && Fns[s.Fn].Name != name {
		s.Fn++
	}
	for s.DType < NumDTypes && dtypes[s.DType].name != dtype {
		s.DType++
	}
	s.Operands = make([]int, 0, 3)
	for word := range strings.SplitSeq(text, " ") {
		operand, err := strconv.Atoi(word)
		if err != nil || operand < 0 || operand >= values {
			return s, false
		}
		s.Operands = append(s.Operands, operand)
	}
	return s, s.Fn < NumFns && s.DType < NumDTypes
}

// takes reports whether the step's operands have the count and the dtypes that its function needs.
func (s *Step) takes(values []DType) bool {
	if s.Cast {
		return len(s.Operands) == 1
	}
	d := values[s.Operands[len(s.Operands)-1]]
	for i, operand := range s.Operands {
		if values[operand] != s.Fn.Operand(i, d) {
			return false
		}
	}
	return len(s.Operands) == Fns[s.Fn].Arity && Fns[s.Fn].DTypes.Has(d) && s.DType == s.Fn.Result(d)
}

// Operand is the dtype of input i of a function that computes in d.
func (f Fn) Operand(i int, d DType) DType {
	if f == Where && i == 0 {
		return Bool
	}
	return d
}

// mergers gives, for each reduction that can end a formula, the one that joins the results of its pieces.
var mergers = map[Fn]Fn{Sum: Sum, Prod: Prod, Max: Max, Min: Min, SumAbs: Sum, MaxAbs: Max, Norm2: Norm2}

// Merger returns the reduction that joins f's results on pieces of a row, if there is one.
func (f Fn) Merger() (merger Fn, ok bool) {
	merger, ok = mergers[f]
	return merger, ok
}

func (c *Call) followsFormula() bool {
	steps, err := c.Steps()
	if err != nil || len(c.Out) != 1 {
		return false
	}
	shape, out, d := c.In[0].Shape, &c.Out[0], steps[len(steps)-1].DType
	differs := func(v View) bool { return !slices.Equal(v.Shape, shape) }
	if slices.ContainsFunc(c.In, differs) || c.Axis < 0 || c.Axis > len(shape) {
		return false
	}
	if c.Axis == 0 {
		return out.is(d, shape...)
	}
	_, merges := c.Fn.Merger()
	kept := shape[:len(shape)-c.Axis]
	return merges && Fns[c.Fn].DTypes.Has(d) && out.is(c.Fn.Result(d), kept...) && out.Contiguous()
}
