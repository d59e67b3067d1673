// Package kernelspec manages the folder by which Jupyter knows the kernel.
package kernelspec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/eigenpad/eigenpad/internal/atomicfile"
)

const (
	name     = "eigenpad"
	specFile = "kernel.json"
	// BLASVariable names the OpenBLAS file that the kernel loads.
	BLASVariable = "EIGENPAD_BLAS"
)

// Spec is the content of kernel.json.
type Spec struct {
	Argv          []string          `json:"argv"`
	DisplayName   string            `json:"display_name"`
	Language      string            `json:"language"`
	InterruptMode string            `json:"interrupt_mode"`
	Protocol      string            `json:"kernel_protocol_version"`
	Env           map[string]string `json:"env"`
	Metadata      map[string]any    `json:"metadata"`
}

// BLAS returns the OpenBLAS file that the spec names, if any.
func (s Spec) BLAS() string { return strings.ReplaceAll(s.Env[BLASVariable], "$$", "$") }

// Dir returns the kernelspec's folder under prefix, or the user's if it is empty.
func Dir(prefix string) (string, error) {
	data := filepath.Join(prefix, "share", "jupyter")
	if prefix == "" {
		var err error
		if data, err = userData(); err != nil {
			return "", err
		}
	}
	return In(data)
}

// In returns the kernelspec's folder within one of Jupyter's data folders.
func In(data string) (string, error) { return filepath.Abs(filepath.Join(data, "kernels", name)) }

func userData() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Jupyter"), err
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter"), err
}

// FindBLAS returns the OpenBLAS that the user chose, that of the environment at
// prefix, or that of the active one. It is empty if the system's must do.
func FindBLAS(prefix string) string {
	if file := os.Getenv(BLASVariable); file != "" {
		return file
	}
	for _, env := range []string{prefix, os.Getenv("CONDA_PREFIX")} {
		for _, library := range []string{"libopenblas.so.0", "libopenblas.0.dylib"} {
			file := filepath.Join(env, "lib", library)
			if _, err := os.Stat(file); env != "" && err == nil {
				return file
			}
		}
	}
	return ""
}

// Install writes the kernelspec into dir. It holds a copy of program, which may
// be a temporary file of `go run`, and names blas, since Jupyter may be started
// outside the environment. Variables that the user has added are kept.
func Install(dir, program, blas string) error {
	source, err := os.Open(program)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	installed := filepath.Join(dir, name)
	if err := atomicfile.Write(installed, source, 0o777); err != nil {
		return err
	}

	spec := Spec{
		Argv:          []string{installed, "kernel", "{connection_file}"},
		DisplayName:   "Go (Eigenpad)",
		Language:      "go",
		InterruptMode: "message",
		Protocol:      "5.5",
		Env:           map[string]string{},
		Metadata:      map[string]any{"debugger": false},
	}
	if old, err := Read(dir); err == nil && old.Env != nil {
		spec.Env = old.Env
		delete(spec.Env, BLASVariable)
	}
	if blas != "" {
		if blas, err = filepath.Abs(blas); err != nil {
			return err
		}
		// Jupyter expands $NAME in these values.
		spec.Env[BLASVariable] = strings.ReplaceAll(blas, "$", "$$")
	}
	data, err := json.MarshalIndent(spec, "", " ")
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, specFile), bytes.NewReader(append(data, '\n')), 0o666)
}

// Read loads the kernelspec in dir.
func Read(dir string) (spec Spec, err error) {
	data, err := os.ReadFile(filepath.Join(dir, specFile))
	if err == nil {
		err = json.Unmarshal(data, &spec)
	}
	return spec, err
}

// Remove deletes the kernelspec in dir.
func Remove(dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no kernel is installed in %s; give the option that `eigenpad install` was given", dir)
	}
	return os.RemoveAll(dir)
}
