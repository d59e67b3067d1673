package doctor

import (
	"math"
	"math/cmplx"
	"testing"
)

func TestHostDevicesPass(t *testing.T) {
	for _, name := range []string{"go", "cpu"} {
		if f := examine(name, ""); f.Verdict != OK {
			t.Error(f)
		}
	}
}

func TestWrongResultsAreMeasured(t *testing.T) {
	want := []complex128{1, 4}
	if e := (result{got: []complex128{1 + 1i, 4}, want: want}).relativeError(); e != 0.25 {
		t.Errorf("the error is %v, want 0.25", e)
	}
	for _, got := range [][]complex128{{cmplx.NaN(), 4}, {1}, {1, cmplx.Inf()}} {
		if e := (result{got: got, want: want}).relativeError(); e < math.Inf(1) {
			t.Errorf("%v has the error %v", got, e)
		}
	}
}
