package linalg_test

import (
	"io"
	"math"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/linalg"
	"github.com/eigenpad/eigenpad/linalg/blas"
)

func TestTheHostRoundsFactorsAsACardDoes(t *testing.T) {
	inf := math.Inf(1)
	one := linalg.Ones(1, linalg.Float32)
	for _, c := range []struct{ x, tf32, half float64 }{
		{1 + 0x1p-12, 1, 1},
		{1 + 0x1p-11, 1 + 0x1p-10, 1}, // a tie goes away from zero in TF32, and to even in float16
		{-1 - 0x3p-11, -1 - 0x1p-9, -1 - 0x1p-9},
		{65520, 65536, inf},
		{0x1p-30, 0x1p-30, 0},
		{math.MaxFloat32, inf, inf},
		{math.NaN(), math.NaN(), math.NaN()},
	} {
		x := one.Mul(c.x)
		wantFusedAlike(t, c, linalg.MatMul(x, one, linalg.TF32), linalg.From(float32(c.tf32)), 0)
		wantFusedAlike(t, c, linalg.MatMul(one, x, linalg.HalfPrecision), linalg.From(float32(c.half)), 0)
	}
}

type warnings struct {
	frontend.Frontend
	strings.Builder
}

func (w *warnings) Stderr() io.Writer { return &w.Builder }

func TestEmulationIsLabelled(t *testing.T) {
	a := linalg.NewRandom(1, linalg.Float32).Normal(2, 3, 3)
	square, out, sum := a.Index(0), a.Copy(), a.Copy()
	recorder := measure.Start()
	linalg.MatMul(a, square, linalg.TF32, linalg.Into(out))
	profile := recorder.Stop().String()
	if err := blas.Gemm(1, a, a, 1, sum, linalg.TF32); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		profile, out.Describe(), sum.Describe(),
		linalg.MatMul(square, square.Row(0), linalg.TF32).Copy().Describe(),
		display.Auto(linalg.MatMul(square, square, linalg.TF32)).Data[display.MIMETypeHTML].(string),
	} {
		if !strings.Contains(text, "(TF32, emulated)") {
			t.Errorf("no label in %s", text)
		}
	}
	if text := linalg.MatMul(a, a, linalg.Into(out)).Describe(); strings.Contains(text, "emulated") {
		t.Errorf("the label outlasts its product: %s", text)
	}
	for _, opts := range [][]linalg.Option{nil, {linalg.HalfPrecision}} {
		timing, err := measure.Time(t.Context(), func() { a.MatMul(a, opts...) }, measure.Options{Loops: 1})
		if err != nil || strings.Contains(timing.String(), "emulated") != (opts != nil) {
			t.Errorf("%v: got %v, %v", opts, timing, err)
		}
	}

	heard := &warnings{Frontend: frontend.Current()}
	defer frontend.Attach(heard)()
	wide := a.As(linalg.Float64)
	wantFusedAlike(t, "float64", wide.MatMul(wide, linalg.TF32), wide.MatMul(wide), 0)
	if !strings.Contains(heard.String(), "the factors are float64") {
		t.Errorf("got %q", heard.String())
	}
}
