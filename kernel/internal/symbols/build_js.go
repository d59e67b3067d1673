package symbols

import (
	"errors"
	"os"
	"syscall"
)

const build = "Eigenpad's browser kernel"

var nativeTables map[string]func() map[string]any

// Chdir is os.Chdir. A browser must answer that at once, so it cannot look for
// the directory itself.
func Chdir(dir string) error {
	switch info, err := os.Stat(dir); {
	case err != nil:
		return &os.PathError{Op: "chdir", Path: dir, Err: errors.Unwrap(err)}
	case !info.IsDir():
		return &os.PathError{Op: "chdir", Path: dir, Err: syscall.ENOTDIR}
	}
	return os.Chdir(dir)
}
