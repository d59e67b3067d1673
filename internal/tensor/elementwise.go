package tensor

import (
	"github.com/eigenpad/eigenpad/internal/backend"
)

// Map applies fn to operands that are promoted and broadcast. At least one is
// no constant.
func Map(fn backend.Fn, operands ...*Tensor) *Tensor {
	values := operands
	if fn == backend.Where {
		values = operands[1:]
	}
	given := Promote(values...)
	d := computedIn(fn, given)
	var shape []int
	for _, t := range operands {
		shape = Broadcast(shape, t.shape)
	}
	fusion := openFusion(operands...)
	if fusion != nil {
		if deferred := fusion.deferMap(fn, given, d, shape, operands); deferred != nil {
			return deferred.Restore(given)
		}
	}
	var (
		all   [4]*Tensor // the inputs as the backend gets them, and then the output
		model *Tensor    // the input whose layout the output takes
	)
	for i, t := range operands {
		t = t.asOperand(fn, i, given, d)
		all[i] = t.Expand(shape)
		isFullSize := all[i] == t && t.store != nil
		if model == nil || isFullSize && !model.byColumns() {
			model = all[i]
		}
	}
	n := len(operands)
	all[n] = model.Like(Common(operands...), fn.Result(d))
	Request{backend.OpMap, backend.Attr{Fn: fn}}.Run(all[:n+1]...)
	freeCopies(all[:n], operands)
	result := all[n].Restore(given)
	if result != all[n] {
		all[n].Free()
	}
	result.fusion = fusion
	return result
}

// asOperand converts input i of a function whose operands promote to given, and which computes in d.
func (t *Tensor) asOperand(fn backend.Fn, i int, given, d DType) *Tensor {
	if t.store == nil && backend.Fns[fn].Yield == backend.YieldBool {
		t = t.As(given) // so that a float16 equals the literal it came from
	}
	return t.As(fn.Operand(i, d))
}

func freeCopies(made, originals []*Tensor) {
	for i, t := range made {
		t.FreeIfCopy(originals[i])
	}
}

func computedIn(fn backend.Fn, given DType) DType {
	d := within(given, backend.Fns[fn].DTypes)
	if !backend.Fns[fn].DTypes.Has(d) {
		Fail(ErrDType, "not defined for complex numbers; take Abs, Real or Imag first")
	}
	return d
}

// Update sets t = fn(operands...) in t's dtype, which fn takes and yields. The
// operands are converted and broadcast, and may overlap t.
func (t *Tensor) Update(fn backend.Fn, operands ...*Tensor) {
	t.Writable()
	var all [4]*Tensor
	for i, x := range operands {
		if !x.sameElements(t) {
			x = x.Apart(t)
		}
		all[i] = x.As(t.dtype).Expand(t.shape)
	}
	all[len(operands)] = t
	Request{backend.OpMap, backend.Attr{Fn: fn}}.Run(all[:len(operands)+1]...)
	freeCopies(all[:len(operands)], operands)
}

// Add returns t + y, for a tensor or Go number y.
func (t *Tensor) Add(y any) *Tensor { return Map(backend.Add, t, Scalar(y)) }

// Sub returns t - y.
func (t *Tensor) Sub(y any) *Tensor { return Map(backend.Sub, t, Scalar(y)) }

// Mul returns t * y.
func (t *Tensor) Mul(y any) *Tensor { return Map(backend.Mul, t, Scalar(y)) }

// Div returns t / y.
func (t *Tensor) Div(y any) *Tensor { return Map(backend.Div, t, Scalar(y)) }

// Greater returns t > y.
func (t *Tensor) Greater(y any) *Tensor { return Map(backend.Less, Scalar(y), t) }

// AtMost returns t <= y, which is false at a NaN.
func (t *Tensor) AtMost(y any) *Tensor { return Map(backend.LessEqual, t, Scalar(y)) }

// Equal returns t == y.
func (t *Tensor) Equal(y any) *Tensor { return Map(backend.Equal, t, Scalar(y)) }

// Pick returns x where t is true, and y elsewhere.
func (t *Tensor) Pick(x, y any) *Tensor { return Map(backend.Where, t, Scalar(x), Scalar(y)) }

// Abs returns |t|.
func (t *Tensor) Abs() *Tensor { return Map(backend.Abs, t) }

// IsFinite tells which elements are neither NaN nor infinite.
func (t *Tensor) IsFinite() *Tensor { return t.Sub(t).Equal(0) }

// Conj returns the conjugate, which is t itself if t is real.
func (t *Tensor) Conj() *Tensor {
	if !t.dtype.IsComplex() {
		return t
	}
	return Map(backend.Conj, t)
}

// Complex joins real and imaginary parts of one shape.
func Complex(re, im *Tensor) *Tensor {
	z := re.Like(Common(re, im), Promote(re, im).Complex())
	z.Real().Assign(re)
	z.Imag().Assign(im)
	return z
}

// Randomise fills a contiguous t with a seed's numbers from the counter on, uniform
// or normal, and returns it. The parts of a complex element are consecutive numbers.
func (t *Tensor) Randomise(seed, counter uint64, normal bool) *Tensor {
	flat := t.Reshape(t.Len()).Parts()
	stream := backend.Attr{Seed: seed, Counter: counter, Normal: normal}
	Request{backend.OpRandom, stream}.Run(flat.Reshape(flat.Len()))
	return t
}

// Triangle zeroes, in place, what lies outside a part of each matrix of a t
// that nobody else holds. It returns t.
func (t *Tensor) Triangle(part backend.Part, diagonal int) *Tensor {
	batch, m, n := t.Matrices()
	diagonal = min(max(diagonal, -m), n)
	Request{backend.OpTriangle, backend.Attr{Part: part, Diagonal: diagonal}}.RunBatched(len(batch), t)
	return t
}

// Computable returns t in a dtype that every operation takes.
func (t *Tensor) Computable() *Tensor { return t.As(within(t.dtype, backend.Computed)) }
