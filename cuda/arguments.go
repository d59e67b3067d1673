package cuda

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/gokernel"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
)

// dtypeFor returns the dtype of the arrays that a kernel's slice takes.
func dtypeFor(slice reflect.Type) (dtype backend.DType, ok bool) {
	dtype, ok = map[reflect.Kind]backend.DType{
		reflect.Bool: backend.Bool, reflect.Int: backend.Int64, reflect.Int64: backend.Int64,
		reflect.Float32: backend.Float32, reflect.Float64: backend.Float64,
		reflect.Complex64: backend.Complex64, reflect.Complex128: backend.Complex128,
	}[slice.Elem().Kind()]
	return dtype, ok
}

func checkSignature(kernel any) {
	fn := reflect.ValueOf(kernel)
	const form = "a kernel is a func(t cuda.Thread, ...) with no results"
	if fn.Kind() != reflect.Func {
		tensor.Fail(linalg.ErrArgument, "%s, not %T", form, kernel)
	}
	if fn.IsNil() {
		tensor.Fail(linalg.ErrArgument, "the kernel is a nil func")
	}
	signature := fn.Type()
	takesThread := signature.NumIn() > 0 && signature.In(0) == reflect.TypeFor[Thread]()
	if !takesThread || signature.NumOut() > 0 || signature.IsVariadic() {
		tensor.Fail(linalg.ErrArgument, "%s, not a %v", form, signature)
	}
	for i := 1; i < signature.NumIn(); i++ {
		p := signature.In(i)
		suits := p.Kind() >= reflect.Bool && p.Kind() <= reflect.Complex128
		if p.Kind() == reflect.Slice {
			_, suits = dtypeFor(p)
		}
		if !suits {
			tensor.Fail(linalg.ErrArgument, "a kernel cannot take a %v: it takes numbers, bools, "+
				"and slices of float32, float64, complex64, complex128, int, int64 or bool", p)
		}
	}
}

// launch is a kernel with its grid and its arguments.
type launch struct {
	*goKernel
	shape  gokernel.Shape
	card   *linalg.Device   // nil if the arrays are on the host
	arrays []*tensor.Tensor // nil for each argument that is not one
	values []reflect.Value  // each argument as its parameter's type, unless it is on a card
}

func (k *goKernel) bind(grid Grid, arguments []any) *launch {
	l := &launch{goKernel: k, shape: grid.shape()}
	if grid.SharedBytes != 0 {
		tensor.Fail(linalg.ErrArgument, "SharedBytes is for CUDA C; a kernel in Go calls cuda.Shared")
	}
	if wanted := k.fn.Type().NumIn() - 1; len(arguments) != wanted {
		count := tensor.Plural(wanted, "argument")
		tensor.Fail(linalg.ErrArgument, "it takes %s after the thread, not %d", count, len(arguments))
	}
	l.arrays, l.values = make([]*tensor.Tensor, len(arguments)), make([]reflect.Value, len(arguments))
	onHost := ""
	for i, argument := range arguments {
		p := k.fn.Type().In(i + 1)
		array, isArray := argument.(*linalg.Array)
		switch {
		case p.Kind() != reflect.Slice:
			l.values[i] = convert(l.describe(i), argument, p)
		case isArray:
			l.bindArray(i, array, p)
		case argument != nil && reflect.TypeOf(argument).AssignableTo(p):
			l.values[i] = reflect.ValueOf(argument)
		default:
			tensor.Fail(linalg.ErrArgument, "%s takes an array or a %v, not %T", l.describe(i), p, argument)
		}
		if l.values[i].Kind() == reflect.Slice {
			onHost = l.describe(i)
		}
	}
	if onHost != "" && l.card != nil {
		tensor.Fail(linalg.ErrDevice, "%s is on the host, and another is on %v; move it with To", onHost, l.card)
	}
	return l
}

// describe names an argument in a message.
func (l *launch) describe(i int) string {
	if l.compiled != nil {
		return "the argument " + l.compiled.Parameters()[i].Name
	}
	return fmt.Sprint("argument ", i+1)
}

func (l *launch) bindArray(i int, array *linalg.Array, p reflect.Type) {
	what := l.describe(i)
	t := contiguous(what, array)
	device := array.Device()
	if dtype, _ := dtypeFor(p); t.DType() != dtype {
		tensor.Fail(linalg.ErrDType, "%s is a %v, which takes an array of %v, not of %v", what, p, dtype, t.DType())
	}
	l.arrays[i] = t
	if t.Device().IsHost() {
		first := unsafe.Pointer(unsafe.SliceData(t.Bytes()))
		l.values[i] = reflect.SliceAt(p.Elem(), first, t.Len())
		return
	}
	if _, err := cardOf(device); err != nil {
		tensor.Fail(linalg.ErrDevice, "%s is on %v, which runs no kernels; move it to cpu with To", what, device)
	}
	if l.card != nil && l.card != device {
		tensor.Fail(linalg.ErrDevice, "%s is on %v, and another is on %v; move it with To", what, device, l.card)
	}
	l.card = device
}

// markWritten has the arrays that the kernel may change forget that they were, say, eigenvalues.
func (l *launch) markWritten() {
	for i, array := range l.arrays {
		if array != nil && (l.compiled == nil || l.compiled.Parameters()[i].Written) {
			array.Writable()
		}
	}
}

// convert returns a number as a parameter's type. An integer may become a float, and a float a complex number.
func convert(what string, argument any, p reflect.Type) reflect.Value {
	from, to := reflect.ValueOf(argument), reflect.New(p).Elem()
	isInteger := func(v reflect.Value) bool { return v.CanInt() || v.CanUint() }
	isNegative := func(v reflect.Value) bool { return v.CanInt() && v.Int() < 0 }
	isReal := isInteger(from) || from.CanFloat()
	switch {
	case isInteger(from) && isInteger(to):
		to.Set(from.Convert(p))
		if !to.Convert(from.Type()).Equal(from) || isNegative(to) != isNegative(from) {
			tensor.Fail(linalg.ErrArgument, "%s has the type %v, which %v does not fit", what, p, argument)
		}
	case isReal && to.CanComplex():
		to.SetComplex(complex(from.Convert(reflect.TypeFor[float64]()).Float(), 0))
	case isReal && to.CanFloat(), from.CanComplex() && to.CanComplex(), from.Kind() == reflect.Bool && p.Kind() == reflect.Bool:
		to.Set(from.Convert(p))
	default:
		tensor.Fail(linalg.ErrArgument, "%s has the type %v, and cannot take %T", what, p, argument)
	}
	return to
}
