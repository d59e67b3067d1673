//go:build !js

package portable

import (
	"bytes"
	"os/exec"
	"testing"

	"github.com/eigenpad/eigenpad/internal/testenv"
)

func TestUnderWebAssembly(t *testing.T) {
	engines := [][]string{nil}
	// Older releases of Node have fused multiply-add only on request.
	const relaxed = "--experimental-wasm-relaxed-simd"
	if options, _ := exec.Command("node", "--v8-options").Output(); bytes.Contains(options, []byte(relaxed)) {
		engines = append(engines, []string{relaxed})
	}
	for _, flags := range engines {
		if passed := (testenv.Node{Flags: flags}).Test(t, "."); passed < 9 {
			t.Errorf("%v: %d passed", flags, passed)
		}
	}
}
