// Package atomicfile replaces files whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Write stores what r holds at path. A file that is already there keeps its
// permissions and its symbolic links, and is untouched if Write fails.
func Write(path string, r io.Reader, perm os.FileMode) error {
	if err := Fill(path, perm, func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	}); err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return nil
}

// Fill is Write for content that is produced as it is stored.
func Fill(path string, perm os.FileMode, produce func(io.Writer) error) error {
	old, err := os.Stat(path)
	exists := err == nil
	if exists {
		if !old.Mode().IsRegular() {
			return errors.New("not a regular file")
		}
		if old.Mode().Perm()&0o222 == 0 {
			return errors.New("the file is read-only") // which a rename would not notice
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	temporary := filepath.Join(filepath.Dir(path), ".eigenpad-"+rand.Text())
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if exists {
		err = f.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = produce(f)
	}
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}
