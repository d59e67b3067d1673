//go:build unix

package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/internal/testenv"
	"github.com/eigenpad/eigenpad/kernel/internal/notebook"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := writeFile(filepath.Dir(path), file{path: filepath.Base(path), content: []byte(text), mode: 0o644}); err != nil {
		t.Fatal(err)
	}
}

func read(path string) string { return string(must(os.ReadFile(path))) }

// writeNotebook makes a cell of each source. A first line "#tag" tags it, and "#markdown" makes it prose.
func writeNotebook(t *testing.T, path string, sources ...string) string {
	type object = map[string]any
	cells := []object{}
	for _, source := range sources {
		kind, tags := "code", []string{}
		if rest, ok := strings.CutPrefix(source, "#"); ok {
			var tag string
			tag, source, _ = strings.Cut(rest, "\n")
			if tags = append(tags, tag); tag == "markdown" {
				kind = tag
			}
		}
		cells = append(cells, object{"cell_type": kind, "source": source, "metadata": object{"tags": tags}})
	}
	write(t, path, string(must(json.Marshal(object{"nbformat": 4, "nbformat_minor": 4, "cells": cells}))))
	return path
}

// export exports a notebook against this checkout, and returns the warnings.
func export(t *testing.T, path, dir string) (warnings []string, err error) {
	cells := must(notebook.Read(path, "go")).Cells()
	warn := func(text string) { warnings = append(warnings, text) }
	err = Export(t.Context(), Job{Notebook: path, Cells: cells, Dir: dir, Source: must(filepath.Abs("../../..")), Warn: warn})
	return warnings, err
}

// output runs a command in a folder, and returns what it prints on standard output.
func output(t *testing.T, dir string, command ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOWORK=off", "OPENBLAS_NUM_THREADS=1") // for the same last digits
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", command, err, out, &stderr)
	}
	return string(out)
}

// buildTogether links the programs in some folders as one, since linking takes
// longer than all else. Its argument is the index of the one to run.
func buildTogether(t *testing.T, dirs []string) (path string) {
	all := t.TempDir()
	root := testenv.Module(t)
	write(t, filepath.Join(all, "go.mod"), strings.Replace(read(filepath.Join(root, "go.mod")), eigenpadModule, "together", 1)+
		fmt.Sprintf("require %[1]s v0.0.0\nreplace %[1]s => %q\n", eigenpadModule, root))
	write(t, filepath.Join(all, "go.sum"), read(filepath.Join(root, "go.sum")))
	var imports, table string
	for i, dir := range dirs {
		source := must(os.ReadFile(filepath.Join(dir, "main.go")))
		if !bytes.Equal(source, must(format.Source(source))) {
			t.Errorf("gofmt would change:\n%s", source)
		}
		text := strings.Replace(string(source), "\npackage main\n", "\npackage "+packageName+"\n", 1)
		write(t, filepath.Join(all, fmt.Sprint("p", i), "main.go"), text+"\nfunc RunExported() { main() }\n")
		imports += fmt.Sprintf("import p%d \"together/p%[1]d\"\n", i)
		table += fmt.Sprintf("\"%d\": p%[1]d.RunExported,\n", i)
	}
	write(t, filepath.Join(all, "main.go"),
		"package main\nimport \"os\"\n"+imports+"func main() { map[string]func(){\n"+table+"}[os.Args[1]]() }\n")
	output(t, all, "go", "build", "-ldflags=-s -w", "-o", "all")
	return filepath.Join(all, "all")
}

// packageName stands for main in the programs that are linked together.
const packageName = "wasmain"

func runTogether(t *testing.T, all string, index int, dir string) string {
	return strings.ReplaceAll(output(t, dir, all, fmt.Sprint(index)), packageName, "main")
}

// withoutWidgets drops the lines that stand for a slider, and for the empty output that it fills.
func withoutWidgets(text string) string {
	isWidget := func(line string) bool { return strings.HasPrefix(line, "slider for ") || line == "[text/plain]\n" }
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(text)), isWidget), "")
}
