package cell

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var update = flag.Bool("update", false, "rewrite the transcripts with what the cells print")

// A transcript is notebooks headed "# title". Each cell follows a line ">>>" (or
// ">>> stop" to interrupt it), and its output a line "---".
func TestTranscripts(t *testing.T) { inModes(t, runTranscripts) }

func runTranscripts(t *testing.T) { runTranscriptsIn(t, "testdata") }

func runTranscriptsIn(t *testing.T, dir string) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.txt"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var rewritten strings.Builder
		for _, text := range strings.Split("\n"+string(data), "\n# ")[1:] {
			cells := strings.Split(strings.TrimSpace(text), "\n>>>")
			rewritten.WriteString("# " + cells[0] + "\n")
			t.Run(cells[0], func(t *testing.T) {
				n := newNotebook(t)
				for _, cell := range cells[1:] {
					header, rest, _ := strings.Cut(cell, "\n")
					code, want, _ := strings.Cut(rest, "\n---\n")
					limit := patience
					if header == " stop" {
						limit = 500 * time.Millisecond
					}
					got := strings.TrimRight(n.transcript(code, limit), "\n")
					if rewritten.WriteString(">>>" + header + "\n" + code + "\n"); got != "" {
						rewritten.WriteString("---\n" + got + "\n")
					}
					if got != want && !*update {
						t.Errorf("%s\ngot:\n%s\nwant:\n%s", code, got, want)
					}
				}
			})
			rewritten.WriteString("\n")
		}
		if *update {
			if err := os.WriteFile(file, []byte(strings.TrimSuffix(rewritten.String(), "\n")), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}
