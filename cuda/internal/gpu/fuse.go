package gpu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/cuda/internal/nv"
	"github.com/eigenpad/eigenpad/internal/backend"
)

// formulaKey is all that a fused kernel is compiled for. Sizes, strides and the values of
// constants are parameters, so one kernel serves whatever they are.
type formulaKey struct {
	formula     backend.Formula
	inputs      [backend.MaxFormulaInputs]formulaInput
	rows, items int // the numbers of loops
	reduces     bool
	reduction   backend.Fn
}

type formulaInput struct {
	dtype    backend.DType
	constant bool
}

// fuse runs a formula as one kernel of kernels/8-fused.cu.
func (d *Device) fuse(c *backend.Call) {
	rows, items := c.Nests()
	key := formulaKey{formula: c.Formula, rows: len(rows.Shape), items: len(items.Shape)}
	key.reduces, key.reduction = c.Axis > 0, c.Fn

	words := append(packLoops(nil, rows), uint64(d.first(&c.Out[0])))
	if key.reduces {
		step := 1 // the output is contiguous
		for _, length := range slices.Backward(rows.Shape) {
			words = append(words, uint64(step))
			step *= length
		}
	} else {
		words = packInnermostFirst(words, rows.Strides[len(c.In)])
	}
	for i := range c.In {
		in := &c.In[i]
		key.inputs[i] = formulaInput{in.DType, in.Buf == nil}
		if in.Buf == nil {
			words = append(words, in.Const[:]...)
			continue
		}
		words = append(words, uint64(d.first(in)))
		words = packInnermostFirst(words, rows.Strides[i])
		words = packInnermostFirst(words, items.Strides[i])
	}

	kernel := d.formulaKernel(c, key)
	if key.reduces {
		d.foldRows(kernel, rows.Len(), items.Len(), backend.AlongRows(rows, items), packLoops(words, items))
		return
	}
	d.launchKernel(kernel, ceilDiv(rows.Len(), blockThreads), blockThreads, words)
}

// packLoops appends a Loops of kernels/2-loops.cu.
func packLoops(words []uint64, n backend.Nest) []uint64 {
	words = append(words, uint64(n.Len()), uint64(len(n.Shape)))
	return packInnermostFirst(words, n.Shape)
}

func packInnermostFirst(words []uint64, values []int) []uint64 {
	for _, value := range slices.Backward(values) {
		words = append(words, uint64(value))
	}
	return words
}

// mostFormulas bounds the kernels that stay loaded, since a lent card's clients choose the formulas.
const mostFormulas = 1024

// loadedFormula is a formula's kernel, and the module that holds it.
type loadedFormula struct{ kernel, module nv.Handle }

// formulaKernel returns a formula's kernel, compiling it on its first use.
func (d *Device) formulaKernel(c *backend.Call, key formulaKey) nv.Handle {
	loaded, ok := d.formulas[key]
	if !ok {
		if len(d.formulas) >= mostFormulas {
			d.unloadFormulas()
		}
		image, err := d.compile(formulaSource(c, key))
		must(err)
		loaded.kernel = d.load(image)
		loaded.module = d.modules[len(d.modules)-1]
		d.formulas[key] = loaded
	}
	return loaded.kernel
}

func (d *Device) unloadFormulas() {
	must(d.api.Synchronize(0)) // queued work may be using them
	for key, loaded := range d.formulas {
		delete(d.formulas, key)
		d.modules = slices.DeleteFunc(d.modules, func(m nv.Handle) bool { return m == loaded.module })
		must(d.api.ModuleUnload(loaded.module))
	}
}

// uncontracted names the functions that keep a step from merging with the one before it.
var uncontracted = map[backend.Fn]string{backend.Add: "add_alone", backend.Sub: "sub_alone"}

// formulaSource writes the struct Formula, and names the kernel that uses it.
func formulaSource(c *backend.Call, key formulaKey) nv.Source {
	steps, err := c.Steps()
	must(err)
	var members, body strings.Builder
	for i, in := range key.inputs[:len(c.In)] {
		t := types[in.dtype].kernel
		if in.constant {
			fmt.Fprintf(&members, "  Scalar in%d;\n", i)
			fmt.Fprintf(&body, "    auto v%d = in%[1]d.as<%s>();\n", i, t)
		} else {
			fmt.Fprintf(&members, "  Operand<%s, %d, %d> in%d;\n", t, key.rows, key.items, i)
			fmt.Fprintf(&body, "    auto v%d = in%[1]d(row, item);\n", i)
		}
	}
	for i, s := range steps {
		var operands []string
		for _, operand := range s.Operands {
			operands = append(operands, fmt.Sprint("v", operand))
		}
		function := functors[s.Fn] + "::of"
		if s.Cast {
			function = copyFunctor + "::of"
		} else if name, ok := uncontracted[s.Fn]; ok {
			function = name
		}
		fmt.Fprintf(&body, "    auto v%d = convert<%s>(%s(%s));\n",
			len(c.In)+i, types[s.DType].kernel, function, strings.Join(operands, ", "))
	}
	const template = `#line 1 "formula"
struct Formula {
%s  INLINE auto operator()(const Place<%d> &row, const Place<%d> &item) const {
%s    return v%d;
  }
};
`
	text := fmt.Sprintf(template, &members, key.rows, key.items, &body, len(c.In)+len(steps)-1)

	value, out := types[steps[len(steps)-1].DType].kernel, types[c.Out[0].DType].kernel
	name := fmt.Sprintf("fused_map<Formula, %d, %s>", key.rows, out)
	if key.reduces {
		name = fmt.Sprintf("fused_reduce<Formula, %s<%s>, %d, %d, %s>", functors[c.Fn], value, key.rows, key.items, out)
	}
	return nv.Source{File: "eigenpad.cu", Text: kernelSource() + text, Names: []string{name}}
}
