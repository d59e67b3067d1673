package backend

import (
	"errors"
	"math"
	"testing"
)

func TestPhiloxKnownAnswer(t *testing.T) {
	// The all-zero vector published with Random123.
	if got, want := Philox(0, 0), [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}; got != want {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestHalfRoundsOnce(t *testing.T) {
	for x, want := range map[float64]float64{
		1 + 0x1p-11:           1,
		1 + 0x1p-11 + 0x1p-40: 1 + 0x1p-10,
		1 + 0x3p-11 - 0x1p-40: 1 + 0x1p-10,
		1e300:                 math.Inf(1),
		-1e-300:               0,
	} {
		if got := float64(Half(x).Float32()); got != want {
			t.Errorf("Half(%v) = %v, want %v", x, got, want)
		}
	}
}

func TestValidate(t *testing.T) {
	view := func(offset int, shape, strides []int) View {
		return View{Buf: &HostBuffer{make([]byte, 32)}, DType: Float64, Offset: offset, Shape: shape, Strides: strides}
	}
	square := []int{1, 2, 2}
	if err := (&Call{Op: OpPotrf, Out: []View{view(0, square, []int{4, 1, 2})}}).Validate(); err != nil {
		t.Error(err)
	}
	for name, v := range map[string]View{
		"past the end":     view(1, square, []int{4, 1, 2}),
		"before the start": view(0, square, []int{4, -1, 2}),
		"overflowing":      view(0, square, []int{4, math.MaxInt, math.MaxInt}),
		"row-major":        view(0, square, []int{4, 2, 1}),
		"not square":       view(0, []int{1, 4, 1}, []int{4, 1, 4}),
		"empty":            view(0, []int{1, 0, 0}, []int{4, 1, 2}),
		"a vector":         view(0, []int{4}, []int{1}),
	} {
		if err := (&Call{Op: OpPotrf, Out: []View{v}}).Validate(); !errors.Is(err, ErrInvalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
