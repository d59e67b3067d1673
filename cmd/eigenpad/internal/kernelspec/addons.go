package kernelspec

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/eigenpad/eigenpad/install/addons"
	"github.com/eigenpad/eigenpad/internal/atomicfile"
)

// dataFolder returns the folder of Jupyter's that a kernelspec is in.
func dataFolder(dir string) string { return filepath.Dir(filepath.Dir(dir)) }

func copyAddons(data string) error {
	return fs.WalkDir(addons.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.MkdirAll(filepath.Join(data, name), 0o777)
		}
		content, err := addons.Files.ReadFile(name)
		if err != nil {
			return err
		}
		return atomicfile.Write(filepath.Join(data, name), bytes.NewReader(content), 0o666)
	})
}

func removeAddons(data string) (err error) {
	for _, folder := range addons.Folders {
		err = errors.Join(err, os.RemoveAll(filepath.Join(data, folder)))
	}
	return err
}
