package linalg

import "github.com/eigenpad/eigenpad/internal/tensor"

// Fuse returns a function that gives what f gives, but does f's elementwise steps and a
// reduction that follows them in one pass, with no array for each step. Option: [Into].
//
//	f := linalg.Fuse(func(v ...*linalg.Array) *linalg.Array { return v[0].Mul(2).Add(v[1]).Tanh().Sum() })
//	f(x, y)
//
// Every call runs f again, so f may branch on values, and may use variables that change. The
// steps that depend on its arguments are put off until their elements are needed. Anything
// that cannot be fused, such as a product, runs as usual.
func Fuse(f func(v ...*Array) *Array, opts ...Option) func(v ...*Array) *Array {
	defer guard("Fuse")
	if f == nil {
		tensor.Fail(ErrArgument, "the function is nil")
	}
	return fused{f, parse(opts, keyInto).destination()}.Fuse
}

type fused struct {
	f    func(v ...*Array) *Array
	into destination
}

// Fuse is one call of the fused function. A profile lists it under this name.
func (f fused) Fuse(v ...*Array) *Array {
	defer guard("Fuse", v)
	args := make([]*tensor.Tensor, len(v))
	for i, a := range v {
		args[i] = a.inner()
	}
	return result(tensor.Fused(f.call, args, f.into.deliver))
}

func (f fused) call(args []*tensor.Tensor) *tensor.Tensor {
	v := make([]*Array, len(args))
	for i, t := range args {
		v[i] = (*Array)(t)
	}
	out := (*tensor.Tensor)(f.f(v...))
	if !out.Valid() {
		tensor.Fail(ErrArgument, "the function returned nil")
	}
	return out
}
