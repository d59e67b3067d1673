package main

import (
	"bytes"
	"os"
	"runtime"
	"strings"
	"testing"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	if !strings.HasPrefix(runtime.Version(), "go1.26") {
		t.Skip("the symbols describe Go 1.26")
	}
	t.Chdir("..")
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, _ := os.ReadFile(name); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run go generate ./kernel/internal/symbols", name)
		}
	}
}
