//go:build unix

package format

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eigenpad/eigenpad/internal/backend"
)

func TestSaveNeverLeavesHalfAFile(t *testing.T) {
	folder := t.TempDir()
	path, link := filepath.Join(folder, "a.csv"), filepath.Join(folder, "link.csv")
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o600), os.Symlink(path, link)); err != nil {
		t.Fatal(err)
	}
	holds := func(want string) {
		t.Helper()
		content, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(folder)
		if info, _ := os.Stat(path); string(content) != want || len(entries) != 2 || info.Mode().Perm() != 0o600 {
			t.Errorf("the file holds %q with mode %v, among %v", content, info.Mode(), entries)
		}
	}
	full := errors.New("the disk is full")
	if err := replace(path, false, func(w *bufio.Writer) error {
		_, _ = w.WriteString(strings.Repeat("new", 1e5))
		return full
	}); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	holds("old")
	if err := Save(path, Array{DType: backend.Bool, Shape: []int{1, 1, 1}, Bytes: []byte{1}}); err == nil {
		t.Error("saved three axes as text")
	}
	holds("old")
	if err := Save(link, Array{DType: backend.Bool, Shape: []int{1, 2}, Bytes: []byte{1, 0}}); err != nil {
		t.Error(err)
	}
	holds("1,0\n")
}
