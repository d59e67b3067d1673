package typeset

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestReal(t *testing.T) {
	for want, x := range map[string]float64{
		"0": math.Copysign(0, -1), "-3": -3, "123456789": 123456789, "1e9": 1e9, "0.5": 0.5, "1.0001": 1.0001, "1.000": 1 - 1e-9,
		"0.3333": 1.0 / 3, "0.001235": 0.00123456789, "1.235e-4": 0.000123456789, "12345.7": 12345.6789, "10.00": 9.9999999,
		"-3.482e6": -3482258.63459582, "5e-324": 5e-324, "-Inf": math.Inf(-1), "NaN": math.NaN(),
	} {
		if got := Short(x); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRealReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		x, digits := random.NormFloat64()*math.Pow10(random.IntN(40)-20), 1+random.IntN(17)
		text := Real(x, digits, 64)
		if y, err := strconv.ParseFloat(text, 64); err != nil || math.Abs(y-x) > 5*math.Pow10(-digits)*math.Abs(x) {
			t.Fatalf("%v to %d digits is %s", x, digits, text)
		}
	}
}
