//go:build !js

package cell

import (
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/kernel/internal/rt"
)

// These are what a user reads of a kernel's faults. Package cuda's tests check the numbers.
func TestKernelTranscripts(t *testing.T) {
	if err := rt.CheckCompiler(); err != nil {
		t.Skip(err)
	}
	t.Setenv("EIGENPAD_COMPILE", "auto")
	runTranscriptsIn(t, "testdata/kernels")
}

func TestKernelsSayThatTheCompilerIsOff(t *testing.T) {
	t.Setenv("EIGENPAD_COMPILE", "off")
	got := newNotebook(t).transcript("fmt.Println(cuda.Run(func(cuda.Thread) {}, cuda.Cover(1)))", patience)
	if !strings.Contains(got, "a kernel needs Eigenpad's compiler") {
		t.Errorf("got %q", got)
	}
}
