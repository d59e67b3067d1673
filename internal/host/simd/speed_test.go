package simd

import (
	"reflect"
	"testing"
)

// BenchmarkFunctions gives the time for 1000 numbers that are in the cache.
func BenchmarkFunctions(b *testing.B) {
	if Name == "" {
		b.Skip("this processor has no kernels")
	}
	const n = 1000
	f := formatOf[float64]()
	var x, out [n]float64
	for i := range x {
		x[i] = f.between(0, 1)
	}
	for field, value := range reflect.ValueOf(*For[float64]()).Fields() {
		switch kernel := value.Interface().(type) {
		case func(int, *float64, *float64):
			b.Run(field.Name, func(b *testing.B) {
				for b.Loop() {
					kernel(n, &out[0], &x[0])
				}
			})
		case func(int, *float64, *float64, int, *float64, int):
			b.Run(field.Name, func(b *testing.B) {
				for b.Loop() {
					kernel(n, &out[0], &x[0], 1, &x[1], 0)
				}
			})
		}
	}
}
