package linalg

import "github.com/eigenpad/eigenpad/internal/tensor"

// destination is the array that was given to Into, if any was.
type destination struct{ *tensor.Tensor }

func (o *options) destination() destination {
	if !o.has(keyInto) {
		return destination{}
	}
	return destination{o.into.inner()}
}

// deliver returns a result, or the destination after writing the result to it.
func (d destination) deliver(t *tensor.Tensor) *tensor.Tensor {
	if d.Tensor == nil {
		return t
	}
	d.Receives(t.DType(), t.Shape())
	return d.Assign(t)
}

// multiplyElements delivers x * y, and makes no other array if there is a destination.
func (d destination) multiplyElements(x, y *tensor.Tensor) *tensor.Tensor {
	if d.Tensor == nil {
		return x.Mul(y)
	}
	multiply := func(v []*tensor.Tensor) *tensor.Tensor { return v[0].Mul(v[1]) }
	return tensor.Fused(multiply, []*tensor.Tensor{x, y}, d.deliver)
}
