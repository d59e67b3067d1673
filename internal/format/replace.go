package format

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// replace writes a file beside path and then renames it, so that path holds
// either what it did or all of the new content.
func replace(path string, compressed bool, write func(*bufio.Writer) error) (err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, _ := os.Stat(path) // nil for a new file
	if old != nil {
		if err := requireWritable(path, old); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".saving-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return errors.Unwrap(err) // the temporary name would only confuse
	}
	defer func() {
		if err != nil {
			_ = file.Close()
			_ = os.Remove(file.Name())
		}
	}()
	if old != nil {
		if err := supported(file.Chmod(old.Mode().Perm())); err != nil {
			return err
		}
	}
	if err := encode(file, compressed, write); err != nil {
		return err
	}
	if err := errors.Join(supported(file.Sync()), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// requireWritable refuses what a rename would replace, but a write would not.
func requireWritable(path string, info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return errors.New("it exists and is not a regular file")
	}
	if info.Mode().Perm()&0o222 == 0 {
		return &fs.PathError{Op: "write", Path: path, Err: fs.ErrPermission}
	}
	return nil
}

// supported forgives a file system, such as a browser's, that lacks a call.
func supported(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
