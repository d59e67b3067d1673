package linalg

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

// Array is an array of up to 16 dimensions on a device. Several arrays may be
// views of the same memory. Any number of goroutines may read an array at once,
// as every operation does, but none may use it while another writes to it.
type Array opaqueArray

// opaqueArray keeps an internal name out of the documentation.
type opaqueArray = tensor.Tensor

// inner returns a as a tensor, and fails if it is nil.
func (a *Array) inner() *tensor.Tensor {
	t := (*tensor.Tensor)(a)
	if !t.Valid() {
		tensor.Fail(ErrArgument, "the array is nil")
	}
	return t
}

// attribute is inner for the accessors, which need no guard of their own.
func (a *Array) attribute(op string) *tensor.Tensor {
	defer guard(op)
	return a.inner()
}

// result returns a newly computed tensor to the user.
func result(t *tensor.Tensor) *Array { return (*Array)(t.Produced()) }

// operands converts arrays, Go numbers and slices for one operation. What is
// not an array yet joins the arrays' device.
func operands(dst []*tensor.Tensor, values ...any) []*tensor.Tensor {
	var device *tensor.Device
	for _, v := range values {
		if a, ok := v.(*Array); ok {
			device = a.inner().Device()
		}
	}
	for i, v := range values {
		if a, ok := v.(*Array); ok {
			dst = append(dst, a.inner())
			continue
		}
		_, number := tensor.KindDType(reflect.ValueOf(v).Kind())
		if number && (device != nil || i > 0) {
			dst = append(dst, tensor.Scalar(v))
			continue
		}
		if device == nil {
			device = noOptions.where()
		}
		dst = append(dst, fromGo(device, v).On(device))
	}
	return dst
}

// operand converts a value that is to meet a.
func (a *Array) operand(v any) *tensor.Tensor {
	var pair [2]*tensor.Tensor
	return operands(pair[:0], a, v)[1]
}

// Shape returns the length of each axis.
func (a *Array) Shape() []int { return slices.Clone(a.attribute("Shape").Shape()) }

// Dim returns the length of one axis. A negative axis counts from the end.
func (a *Array) Dim(axis int) int {
	defer guard("Dim", a)
	return a.inner().Dim(axis)
}

// NDim returns the number of axes.
func (a *Array) NDim() int { return a.attribute("NDim").Rank() }

// Size returns the number of elements.
func (a *Array) Size() int { return a.attribute("Size").Len() }

// Strides returns the step in memory along each axis, in elements.
func (a *Array) Strides() []int { return slices.Clone(a.attribute("Strides").Strides()) }

// DType returns the element type.
func (a *Array) DType() DType { return DType(a.attribute("DType").DType()) }

// Device returns where the elements are.
func (a *Array) Device() *Device { return (*Device)(a.attribute("Device").Device()) }

// Describe returns one line with the dtype, order, shape, strides, offset and
// device. Strides and offset are in elements. It ends by saying so if a is the result
// of a product whose lower precision was emulated.
func (a *Array) Describe() string {
	t := a.attribute("Describe")
	order := "strided"
	if t.IsContiguous() {
		order = "C"
	} else if t.Reversed().IsContiguous() {
		order = "F"
	}
	shape, strides := backend.FormatShape(t.Shape()), backend.FormatShape(t.Strides())
	return fmt.Sprintf("%v order=%s shape=%s strides=%s offset=%d device=%s%s",
		t.DType(), order, shape, strides, t.Offset(), t.Device().Name(), t.EmulationNote())
}

// Copy returns a copy in C order, in which the last axis is adjacent in memory.
// Option: [Fortran].
func (a *Array) Copy(opts ...Option) *Array {
	defer guard("Copy", a)
	t := a.inner()
	if parse(opts, Fortran).has(Fortran) {
		return (*Array)(t.Reversed().Copy().Reversed().TagLike(t))
	}
	return (*Array)(t.Copy().TagLike(t))
}

// As returns a copy in another dtype. To Int64 it truncates and saturates, and
// NaN becomes 0. It refuses to drop imaginary parts: take [Array.Real] first.
func (a *Array) As(d DType) *Array {
	defer guard("As", a)
	t := a.inner()
	return result(fresh(convert(t, d.inner()), t).TagLike(t))
}

// To returns a copy on a device. It copies even if a is there already, so that
// a program behaves the same with and without a GPU.
func (a *Array) To(d *Device) *Array {
	defer guard("To", a)
	t := a.inner()
	return (*Array)(fresh(t.On(d.inner()), t).TagLike(t))
}

// fresh returns t, or a copy if it is the operand itself.
func fresh(t, operand *tensor.Tensor) *tensor.Tensor {
	if t == operand {
		return t.Like(t.Device(), t.DType()).Assign(t)
	}
	return t
}

// convert is Tensor.As, but refuses to drop imaginary parts.
func convert(t *tensor.Tensor, d backend.DType) *tensor.Tensor {
	if t.DType().IsComplex() && !d.IsComplex() && d != backend.Bool {
		tensor.Fail(ErrDType, "%v has no room for imaginary parts; take Real or Abs first", d)
	}
	return t.As(d)
}

// Free releases a's device memory now, rather than at a later collection. Using
// a, or any view of the same memory, is then an error. It may be called twice.
// Host memory returns when the collector finds it unreferenced.
func (a *Array) Free() { a.attribute("Free").Free() }
