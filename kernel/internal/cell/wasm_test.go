//go:build !js

package cell

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/internal/testenv"
)

func TestCasesUnderWebAssembly(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		testenv.Missing(t, "Node.js is not installed")
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	runner := filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec_node.js")
	binary := filepath.Join(t.TempDir(), "cell.wasm")
	build := exec.Command("go", "test", "-c", "-o", binary)
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	// Node keeps its default stack, which is as small as a browser's.
	run := exec.Command("node", runner, binary, "-test.run=TestCases$", "-test.v")
	run.Env = []string{} // WebAssembly has room for few variables
	var out []byte
	for _, cmd := range []*exec.Cmd{build, run} {
		if out, err = cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out[max(0, len(out)-6000):])
		}
	}
	if passed := strings.Count(string(out), "--- PASS: TestCases/"); passed != 250 {
		t.Errorf("%d cases passed", passed)
	}
}
