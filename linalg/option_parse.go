package linalg

import (
	"math"
	"slices"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

// options holds the values of a list of options, once parse has checked it.
type options struct {
	given                  uint64 // a bit for each key
	axes                   []int
	ord, tol, absTol, gain float64
	offset, sweeps, skip   int
	indices                [2]int
	values                 [2]float64
	correction             int
	leading                func(complex128) bool
	metric, into           *Array
	delimiter              rune
	dtype                  backend.DType
	device                 *tensor.Device
}

// noOptions is shared, so that the usual call allocates nothing. Nobody writes to it.
var noOptions options

// parse checks the options against those that a function takes.
func parse(opts []Option, takes ...key) *options {
	if len(opts) == 0 {
		return &noOptions
	}
	o := new(options)
	for _, opt := range opts {
		if opt == nil {
			tensor.Fail(ErrArgument, "an option is nil")
		}
		k := opt.apply(o)
		switch {
		case !slices.Contains(takes, k):
			tensor.Fail(ErrArgument, "the option %v does not apply here", opt)
		case o.has(k):
			tensor.Fail(ErrArgument, "%v is given twice", k)
		default:
			o.given |= 1 << k
		}
	}
	for _, set := range exclusive {
		first := slices.IndexFunc(set, o.has)
		if second := slices.IndexFunc(set[first+1:], o.has); second >= 0 {
			tensor.Fail(ErrArgument, "%v and %v exclude each other", set[first], set[first+1+second])
		}
	}
	if !(o.tol >= 0 && o.absTol >= 0) || math.IsNaN(o.ord) {
		tensor.Fail(ErrArgument, "a tolerance is negative, or a value is NaN")
	}
	return o
}

func (o *options) has(k key) bool { return o.given&(1<<k) != 0 }

// or returns the value of an option if it was given, and otherwise a default.
func or[T any](o *options, k key, value, otherwise T) T {
	if o.has(k) {
		return value
	}
	return otherwise
}

// part returns the triangle that was named, or Whole.
func (o *options) part() backend.Part {
	return or(o, Upper, backend.Upper, or(o, Lower, backend.Lower, backend.Whole))
}

// axis returns the one axis that was named.
func (o *options) axis(otherwise int) int {
	if !o.has(keyAxis) {
		return otherwise
	}
	if len(o.axes) != 1 {
		tensor.Fail(ErrArgument, "takes one axis, not %d", len(o.axes))
	}
	return o.axes[0]
}

// dtypeOr returns the dtype that was named, or a default.
func (o *options) dtypeOr(otherwise backend.DType) backend.DType {
	return or(o, keyDType, o.dtype, otherwise)
}

// where returns the device that was named, or the default one.
func (o *options) where() *tensor.Device {
	if o.has(keyDevice) {
		return o.device
	}
	d, err := tensor.Default()
	tensor.Check(err)
	return d
}

// place gives a new tensor the dtype and device that were asked for.
func (o *options) place(t *tensor.Tensor) *Array {
	return result(convert(t, o.dtypeOr(t.DType())).On(o.where()))
}
