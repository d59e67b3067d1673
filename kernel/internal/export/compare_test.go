//go:build unix

package export

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/internal/testenv"
	"github.com/eigenpad/eigenpad/notebooks"
)

var (
	update = flag.Bool("update", false, "rewrite the programs in testdata")
	corpus = flag.Bool("corpus", false, "also export the kernel's own cases, which takes a minute")
)

// sample is a notebook, and what its export must do.
type sample struct {
	name, path, dir string
	// warning is a part of the only warnings that it may have.
	warning string
	mayWarn bool
	// varies tells that its numbers are times.
	varies bool
	// want is what it prints, if the kernel need not be asked.
	want *string
}

// Every sample's program prints what the kernel prints for its notebook.
func TestProgramsPrintWhatNotebooksDo(t *testing.T) {
	samples := slices.Concat(course(t), redefinitions(t))
	if *corpus {
		samples = append(samples, kernelCases(t)...)
	}
	var dirs []string
	for i := range samples {
		s := &samples[i]
		s.dir = t.TempDir()
		warnings, err := export(t, s.path, s.dir)
		if err != nil {
			t.Fatalf("%s: %v", s.name, err)
		}
		all := strings.Join(warnings, "\n")
		if !s.mayWarn && ((all == "") != (s.warning == "") || !strings.Contains(all, s.warning)) {
			t.Errorf("%s: warned %q, want %q", s.name, all, s.warning)
		}
		dirs = append(dirs, s.dir)
	}
	eigenpad, all := testenv.Build(t), buildTogether(t, dirs)
	// Threads that wait for work would double the cost.
	t.Setenv("GOMAXPROCS", "1")
	t.Setenv("OPENBLAS_NUM_THREADS", "1")
	for i, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			got := runTogether(t, all, i, s.dir)
			if s.want == nil {
				s.want = new(withoutWidgets(output(t, s.dir, string(eigenpad), "run", s.path)))
			}
			want := *s.want
			if s.varies {
				got, want = withoutNumbers(got), withoutNumbers(want)
			}
			if got != want {
				t.Errorf("the program printed:\n%s\nthe notebook printed:\n%s\nfrom:\n%s",
					got, want, read(filepath.Join(s.dir, "main.go")))
			}
		})
	}
}

var (
	measurement = regexp.MustCompile(`[-+]?\b\d\S*( [nµm]?s\b)?`)
	padding     = regexp.MustCompile(` +`) // of columns, whose widths follow their numbers
)

func withoutNumbers(text string) string {
	return padding.ReplaceAllString(measurement.ReplaceAllString(text, "#"), " ")
}

func course(t *testing.T) (samples []sample) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, notebooks.Files); err != nil {
		t.Fatal(err)
	}
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.ipynb"))) {
		text := read(path)
		if strings.Contains(text, "cuda.Simulate") { // which only a notebook can do
			continue
		}
		varies := strings.Contains(text, "time.Since") || strings.Contains(text, "bench.")
		samples = append(samples, sample{name: filepath.Base(path), path: path, varies: varies})
	}
	if len(samples) < 14 {
		t.Fatalf("the course has %d notebooks", len(samples))
	}
	return samples
}

// redefinitions reads notebooks headed "# title" or "# title: warning". Each cell follows a line ">>>".
func redefinitions(t *testing.T) (samples []sample) {
	for _, text := range strings.Split("\n"+read("testdata/notebooks.txt"), "\n# ")[1:] {
		cells := strings.Split(strings.TrimSpace(text), "\n>>>\n")
		name, warning, _ := strings.Cut(cells[0], ": ")
		path := writeNotebook(t, filepath.Join(t.TempDir(), "n.ipynb"), cells[1:]...)
		samples = append(samples, sample{name: name, path: path, warning: warning})
	}
	return samples
}

// kernelCases returns those of the kernel's cases in which no cell fails.
func kernelCases(t *testing.T) (samples []sample) {
	for line := range strings.Lines(read("../cell/testdata/cases.jsonl")) {
		var c struct {
			Name, Stdout string
			Cells        []string
			Errors       []int
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		if len(c.Errors) > 0 {
			continue
		}
		s := sample{name: c.Name, path: writeNotebook(t, filepath.Join(t.TempDir(), "n.ipynb"), c.Cells...), want: &c.Stdout, mayWarn: true}
		// A case leaves out what is shown, and the newline that ends a cell's output.
		if c.Name == "last-expression-multi" || c.Name == "recursive-func-type" || !strings.HasSuffix(c.Stdout, "\n") {
			s.want = nil
		}
		samples = append(samples, s)
	}
	return samples
}

// The text of one program is kept, so that a change to how programs read is seen.
func TestProgramReadsWell(t *testing.T) {
	const golden = "testdata/program.txt"
	cells := strings.Split(strings.TrimSpace(read("testdata/source.txt")), "\n>>>\n")
	dir := t.TempDir()
	if _, err := export(t, writeNotebook(t, filepath.Join(t.TempDir(), "decay.ipynb"), cells...), dir); err != nil {
		t.Fatal(err)
	}
	got := read(filepath.Join(dir, "main.go"))
	if *update {
		write(t, golden, got)
	}
	if got != read(golden) {
		t.Errorf("got:\n%s", got)
	}
}
