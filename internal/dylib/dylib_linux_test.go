package dylib

import (
	"strings"
	"testing"
	"unsafe"
)

func TestCallsTheFirstLibraryThatLoads(t *testing.T) {
	lib, err := Open("libeigenpad-absent.so", "libc.so.6")
	if err != nil {
		t.Fatal(err)
	}
	strlen, err := lib.Symbol("strlen")
	if err != nil {
		t.Fatal(err)
	}
	text := []byte("eigen\x00")
	if n := Call(strlen, uintptr(unsafe.Pointer(&text[0]))); n != 5 {
		t.Errorf("strlen = %d, want 5", n)
	}
	var ldexp func(float64, int32) float64
	if err := lib.Bind(&ldexp, "ldexp"); err != nil || ldexp(1.5, 2) != 6 {
		t.Errorf("ldexp: %v", err)
	}
	if _, err := lib.Symbol("absent"); err == nil {
		t.Error("found an absent symbol")
	}
}

func TestErrorNamesEveryCandidate(t *testing.T) {
	_, err := Open("libfirst-absent.so", "libsecond-absent.so")
	if err == nil || !strings.Contains(err.Error(), "libfirst") || !strings.Contains(err.Error(), "libsecond") {
		t.Errorf("got %v", err)
	}
}
