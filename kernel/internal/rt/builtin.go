package rt

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/eigenpad/eigenpad/internal/frontend"
)

type values = []reflect.Value

func one(v any) values { return values{reflect.ValueOf(v)} }

var builtins = map[string]func(in values, out []reflect.Type) values{
	"len":    func(in values, _ []reflect.Type) values { return one(in[0].Len()) },
	"cap":    func(in values, _ []reflect.Type) values { return one(in[0].Cap()) },
	"copy":   func(in values, _ []reflect.Type) values { return one(reflect.Copy(in[0], in[1])) },
	"clear":  func(in values, _ []reflect.Type) values { in[0].Clear(); return nil },
	"close":  func(in values, _ []reflect.Type) values { in[0].Close(); return nil },
	"panic":  func(in values, _ []reflect.Type) values { panic(in[0].Interface()) },
	"delete": func(in values, _ []reflect.Type) values { in[0].SetMapIndex(in[1], reflect.Value{}); return nil },
	"append": func(in values, _ []reflect.Type) values {
		if in[1].Kind() == reflect.String {
			return values{reflect.ValueOf(append(in[0].Bytes(), in[1].String()...)).Convert(in[0].Type())}
		}
		return values{reflect.AppendSlice(in[0], in[1])}
	},
	"real": func(in values, out []reflect.Type) values { return converted(real(in[0].Complex()), out) },
	"imag": func(in values, out []reflect.Type) values { return converted(imag(in[0].Complex()), out) },
	"complex": func(in values, out []reflect.Type) values {
		return converted(complex(in[0].Float(), in[1].Float()), out)
	},
	"print":   func(in values, _ []reflect.Type) values { return printAll(in, "", "") },
	"println": func(in values, _ []reflect.Type) values { return printAll(in, " ", "\n") },
}

func converted(v any, out []reflect.Type) values { return values{reflect.ValueOf(v).Convert(out[0])} }

func printAll(in values, between, after string) values {
	texts := each(in, func(v reflect.Value) string { return fmt.Sprint(v) })
	_, _ = fmt.Fprint(frontend.Current().Stderr(), strings.Join(texts, between)+after)
	return nil
}

// Builtin returns a built-in function at the given types.
func Builtin(name string, in, out []*Type) any {
	body, outs := builtins[name], each(out, (*Type).Real)
	return makeOp(each(in, (*Type).Real), outs, func(in values) values { return body(in, outs) })
}

func extremes[T cmp.Ordered]() map[string]any {
	return map[string]any{"min": func(a, b T) T { return min(a, b) }, "max": func(a, b T) T { return max(a, b) }}
}

var extremesByKind = map[reflect.Kind]func() map[string]any{
	reflect.Int: extremes[int], reflect.Int8: extremes[int8], reflect.Int16: extremes[int16],
	reflect.Int32: extremes[int32], reflect.Int64: extremes[int64],
	reflect.Uint: extremes[uint], reflect.Uint8: extremes[uint8], reflect.Uint16: extremes[uint16],
	reflect.Uint32: extremes[uint32], reflect.Uint64: extremes[uint64], reflect.Uintptr: extremes[uintptr],
	reflect.Float32: extremes[float32], reflect.Float64: extremes[float64], reflect.String: extremes[string],
}

// Extreme returns min or max of two values of a kind.
func Extreme(name string, k reflect.Kind) any { return extremesByKind[k]()[name] }

// Convert returns the operation (from) to, for strings and numbers.
func Convert(from, to *Type) any {
	in, out := from.Shape(), to.Shape()
	return makeOp([]reflect.Type{in}, []reflect.Type{out}, func(v values) values {
		// Reflect rounds twice on the way from an integer to a float32.
		switch {
		case out.Kind() == reflect.Float32 && v[0].CanInt():
			return one(float32(v[0].Int()))
		case out.Kind() == reflect.Float32 && v[0].CanUint():
			return one(float32(v[0].Uint()))
		}
		return values{v[0].Convert(out)}
	})
}

// Same returns the operation (shape) shape, which changes a value's type when
// it is called under another signature.
func Same(shape reflect.Type) any {
	return makeOp([]reflect.Type{shape}, []reflect.Type{shape}, func(in values) values { return in })
}

// NegativeShift fails as a shift by a negative count does.
func NegativeShift(count int) { _ = 1 << count }
