//go:build !js

package conformance

import (
	"flag"
	"testing"

	"github.com/eigenpad/eigenpad/internal/testenv"
)

var wholeSuiteInWasm = flag.Bool("whole-suite-in-wasm", false, "run every check of the go device as WebAssembly")

func TestLanesUnderWebAssembly(t *testing.T) {
	pattern := "^TestVectors(.*InEveryDType|QR|Eig|FunctionsIgnoreLayout)$"
	if *wholeSuiteInWasm {
		pattern = "^Test(Go|Vectors.*)$"
	}
	if passed := (testenv.Node{}).Test(t, pattern); passed < 23 {
		t.Errorf("%d passed", passed)
	}
}
