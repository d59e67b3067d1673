// Package kernelspec manages the kernelspec, which is the folder that tells Jupyter
// how to start the kernel. Start with [Install].
package kernelspec

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/eigenpad/eigenpad/internal/atomicfile"
)

const (
	name     = "eigenpad"
	specFile = "kernel.json"
)

// The two PNG files are the SVG, rendered.
//
//go:embed logo
var logos embed.FS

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
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Jupyter"), err
	case "windows":
		appData, err := os.UserConfigDir()
		return filepath.Join(appData, "jupyter"), err
	}
	dataHome := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	return filepath.Join(dataHome, "jupyter"), err
}

// Install writes the kernelspec into dir, and the addons beside it. It holds a copy of program, which may
// be a temporary file of `go run`, and names blas, since Jupyter may be started
// outside the environment. Variables that the user has added are kept.
func Install(dir, program, blas string) (Spec, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Spec{}, err
	}
	installed, err := copyProgram(dir, program)
	if err != nil {
		return Spec{}, err
	}
	if err := errors.Join(copyLogos(dir), copyAddons(dataFolder(dir))); err != nil {
		return Spec{}, err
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
	}
	if err := spec.recordBLAS(blas); err != nil {
		return Spec{}, err
	}
	data, err := json.MarshalIndent(spec, "", " ")
	if err != nil {
		return Spec{}, err
	}
	return spec, atomicfile.Write(filepath.Join(dir, specFile), bytes.NewReader(append(data, '\n')), 0o666)
}

func copyProgram(dir, program string) (installed string, err error) {
	source, err := os.Open(program)
	if err != nil {
		return "", err
	}
	defer func() { _ = source.Close() }()
	installed = filepath.Join(dir, name)
	if runtime.GOOS == "windows" {
		installed += ".exe"
	}
	return installed, inUse(atomicfile.Write(installed, source, 0o777))
}

// inUse explains Windows' refusal to replace or delete a program that is running.
func inUse(err error) error {
	if runtime.GOOS == "windows" && errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; if Eigenpad kernels are running, shut them down first", err)
	}
	return err
}

func copyLogos(dir string) error {
	files, err := logos.ReadDir("logo")
	if err != nil {
		return err
	}
	for _, file := range files {
		content, err := logos.ReadFile("logo/" + file.Name())
		if err == nil {
			err = atomicfile.Write(filepath.Join(dir, file.Name()), bytes.NewReader(content), 0o666)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Read loads the kernelspec in dir.
func Read(dir string) (spec Spec, err error) {
	data, err := os.ReadFile(filepath.Join(dir, specFile))
	if err == nil {
		err = json.Unmarshal(data, &spec)
	}
	return spec, err
}

// Remove deletes the kernelspec in dir, and the addons.
func Remove(dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no kernel is installed in %s; give the option that `eigenpad install` was given", dir)
	}
	return errors.Join(inUse(os.RemoveAll(dir)), removeAddons(dataFolder(dir)))
}
