//go:build !js

package simd

import (
	"testing"

	"github.com/eigenpad/eigenpad/internal/testenv"
)

func TestUnderWebAssembly(t *testing.T) {
	if passed := (testenv.Node{}).Test(t, "."); passed < 15 {
		t.Errorf("%d passed", passed)
	}
}
