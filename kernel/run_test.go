//go:build unix || windows

package kernel

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "n.ipynb")
	if err := os.WriteFile(path, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

// writeNotebook makes a cell of each source. A first line "#tag" tags it.
func writeNotebook(t *testing.T, sources ...string) string {
	var cells []any
	for _, source := range sources {
		tags := []string{}
		if rest, ok := strings.CutPrefix(source, "#"); ok {
			var tag string
			tag, source, _ = strings.Cut(rest, "\n")
			tags = append(tags, tag)
		}
		cells = append(cells, map[string]any{
			"cell_type": "code", "source": source, "metadata": map[string]any{"tags": tags}, "execution_count": 99,
			"outputs": []any{map[string]any{"output_type": "stream", "name": "stdout", "text": "stale"}},
		})
	}
	return writeFile(t, string(must(json.Marshal(map[string]any{"nbformat": 4, "nbformat_minor": 4, "cells": cells}))))
}

// saved sums up a notebook, a line for each cell: its count, then its outputs.
func saved(t *testing.T, path string) string {
	t.Helper()
	var n struct {
		Cells []struct {
			Count   json.RawMessage `json:"execution_count"`
			Outputs []struct {
				Type  string `json:"output_type"`
				Text  []string
				Ename string
				Data  map[string][]string
			}
		}
	}
	if err := json.Unmarshal(must(os.ReadFile(path)), &n); err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, c := range n.Cells {
		row := string(c.Count)
		for _, o := range c.Outputs {
			row += " " + o.Type + ":" + strings.Join(append(o.Text, o.Data["text/plain"]...), "") + o.Ename
		}
		rows = append(rows, strings.ReplaceAll(row, "\n", "/"))
	}
	return strings.Join(rows, "\n")
}

func TestRun(t *testing.T) {
	for name, c := range map[string]struct {
		cells                             []string
		stdin, saved, stdout, stderr, err string
	}{
		"outputs": {
			cells: []string{"print a\nprint b\nwarn c\nshow d\nvalue e", " ", "count"},
			saved: "1 stream:a/b/ stream:c/ display_data:d execute_result:e\nnull\n2 execute_result:2", stdout: "a\nb\nd\ne\n2\n", stderr: "c\n",
		},
		"update": {
			cells: []string{"name x 1\nname y 2", "update x 3\nupdate x 4"},
			saved: "1 display_data:4 display_data:2\n2", stdout: "1\n2\n4\n",
		},
		"clear": {
			cells: []string{"print a\nclear", "print b\nclear wait", "print c\nclear wait\nprint d"},
			saved: "1\n2 stream:b/\n3 stream:d/", stdout: "a\nb\nc\nd\n",
		},
		"failure": {
			cells: []string{"print a", "fail no", "print b"},
			saved: "1 stream:a/\n2 error:Failure\nnull", stdout: "a\n", stderr: "Failure: no\n", err: "cell 2 failed: Failure",
		},
		"tags": {
			cells: []string{"#raises-exception\nfail no", "#skip-execution\nfail never", "print b"},
			saved: "1 error:Failure\nnull\n2 stream:b/", stdout: "b\n", stderr: "Failure: no\n",
		},
		"input": {
			cells: []string{"input n?", "input"}, stdin: "7\r\n",
			saved: "1 stream:got 7/\n2 error:Failure", stdout: "n?got 7\n", stderr: "EOF", err: "cell 2 failed",
		},
		"crash": {
			cells: []string{"crash unlock", "print b"},
			saved: "1 error:KernelCrash\nnull", stderr: "a mutex was unlocked", err: "cell 1 failed: KernelCrash",
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := writeNotebook(t, c.cells...)
			var stdout, stderr strings.Builder
			err := run(t.Context(), path, RunOptions{Output: path}, strings.NewReader(c.stdin), &stdout, &stderr)
			if (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
				t.Errorf("error %v, want %q", err, c.err)
			}
			if got := saved(t, path); got != c.saved {
				t.Errorf("saved\n%s\nwant\n%s", got, c.saved)
			}
			if stdout.String() != c.stdout || !strings.Contains(stderr.String(), c.stderr) {
				t.Errorf("printed %q and %q, want %q and %q", &stdout, &stderr, c.stdout, c.stderr)
			}
		})
	}
}

func TestRunWorksInTheNotebooksFolderAndLeavesItAlone(t *testing.T) {
	path := writeNotebook(t, "cwd")
	before := must(os.ReadFile(path))
	var stdout strings.Builder
	if err := run(t.Context(), path, RunOptions{}, nil, &stdout, io.Discard); err != nil {
		t.Fatal(err)
	}
	if want := filepath.Dir(path) + "\n"; stdout.String() != want {
		t.Errorf("ran in %q, want %q", &stdout, want)
	}
	if string(must(os.ReadFile(path))) != string(before) {
		t.Error("the notebook changed")
	}
}

func TestRunKeepsWhatItDoesNotKnow(t *testing.T) {
	path := writeFile(t, "\ufeff"+`{"nbformat": 4, "nbformat_minor": 5, "metadata": {"big": 12345678901234567890, "tool": 1.50},
		"cells": [{"cell_type": "markdown", "id": "m", "source": ["<b>λ</b>"], "attachments": {}},
		{"cell_type": "code", "id": "c", "source": ["print a\n", "print b"], "metadata": {"odd": true}}]}`)
	if err := run(t.Context(), path, RunOptions{Output: path}, nil, io.Discard, io.Discard); err != nil {
		t.Fatal(err)
	}
	text := string(must(os.ReadFile(path)))
	for _, want := range []string{`"big": 12345678901234567890`, `"tool": 1.50`, `"<b>λ</b>"`, `"attachments": {}`, `"id": "c"`, `"odd": true`, `"b\n"`, `"file_extension": ".go"`} {
		if !strings.Contains(text, want) {
			t.Errorf("%s is missing from\n%s", want, text)
		}
	}
	if mode := must(os.Stat(path)).Mode().Perm(); mode != 0o640 && runtime.GOOS != "windows" {
		t.Errorf("the mode became %v", mode)
	}
	if files := must(os.ReadDir(filepath.Dir(path))); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestRunRefusesBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		`package main`:                      "not a notebook",
		`{"cells": []} {}`:                  "not a notebook",
		`null`:                              "no list of cells",
		`{"nbformat": 3, "worksheets": []}`: "nbformat is 3",
		`{"cells": [1]}`:                    "cell 1 is not an object",
		`{"cells": [{"cell_type": "code", "source": [1]}]}`:                 "source of cell 1",
		`{"cells": [], "metadata": {"kernelspec": {"language": "python"}}}`: "language is python",
	} {
		path := writeFile(t, text)
		if err := run(t.Context(), path, RunOptions{Output: path}, nil, io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", text, err, want)
		}
		if string(must(os.ReadFile(path))) != text {
			t.Errorf("%s was overwritten", text)
		}
	}
	path := writeNotebook(t, "print a")
	var stdout strings.Builder
	if err := run(t.Context(), path, RunOptions{Output: filepath.Join(path+".d", "out")}, nil, &stdout, io.Discard); err == nil || stdout.Len() > 0 {
		t.Errorf("with nowhere to save: error %v after printing %q", err, &stdout)
	}
}

type cancelOnWrite context.CancelFunc

func (c cancelOnWrite) Write(p []byte) (int, error) { c(); return len(p), nil }

func TestRunSavesWhenInterrupted(t *testing.T) {
	path := writeNotebook(t, "print a\nblock", "print b")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := run(ctx, path, RunOptions{Output: path}, nil, cancelOnWrite(cancel), io.Discard); err == nil || !strings.Contains(err.Error(), "cell 1 was interrupted") {
		t.Errorf("error %v", err)
	}
	if got, want := saved(t, path), "1 stream:a/ error:Failure\nnull"; got != want {
		t.Errorf("saved %q, want %q", got, want)
	}
}
