//go:build !js

package simd

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/eigenpad/eigenpad/internal/testenv"
)

func TestAssemblyIsCurrent(t *testing.T) {
	folder := t.TempDir()
	cmd := exec.Command("go", "run", "./internal/host/simd/gen", "-folder", folder)
	cmd.Dir = testenv.Module(t)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	files, err := os.ReadDir(folder)
	if err != nil || len(files) == 0 {
		t.Fatalf("nothing was written: %v", err)
	}
	for _, file := range files {
		name := file.Name()
		want, errWant := os.ReadFile(filepath.Join(folder, name))
		if got, err := os.ReadFile(name); err != nil || errWant != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is out of date (%v, %v); run go generate ./internal/host/simd", name, err, errWant)
		}
	}
}
