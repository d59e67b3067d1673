package cell

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// In cases.jsonl the Go compiler produced the output of the language cases. The
// classes notebook, killers and interrupt are model-labelled.
func TestCases(t *testing.T) {
	data, err := os.ReadFile("testdata/cases.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var c struct {
			Name, Stdout      string
			Cells             []string
			Errors, Interrupt []int
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.Name, func(t *testing.T) {
			n := newNotebook(t)
			for i, code := range c.Cells {
				limit, interrupted := patience, slices.Contains(c.Interrupt, i)
				if interrupted {
					limit = time.Second
				}
				switch _, err := n.execute(code, limit); {
				case err == nil && slices.Contains(c.Errors, i):
					t.Errorf("cell %d did not fail", i)
				case err == nil:
				case !slices.Contains(c.Errors, i), strings.Contains(err.Value, "Eigenpad could not"), interrupted != (err.Name == "interrupted"):
					t.Fatalf("cell %d:\n%s", i, strings.Join(err.Traceback, "\n"))
				}
			}
			if got := n.stdout.take(); got != c.Stdout {
				t.Errorf("got:\n%.1500s\nwant:\n%.1500s", got, c.Stdout)
			}
		})
	}
}
