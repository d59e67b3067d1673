// Package openblas calls OpenBLAS, a native library of the BLAS and LAPACK routines.
// It uses their Fortran interface, because Debian's build lacks the one for C.
//
// Start with Load, which finds the library, and New. routines.go has a method for
// each routine, and fortran.go passes their arguments.
package openblas

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/dylib"
)

// PathVariable names the environment variable that picks the library's file.
const PathVariable = "EIGENPAD_BLAS"

// routine is a place in names.
type routine int

// names holds each routine's real name and, where it differs, its complex one.
var names [][]string

// declare adds a routine to those that a library must have.
func declare(forms ...string) routine {
	names = append(names, forms)
	return routine(len(names) - 1)
}

// Library is a loaded OpenBLAS in which every routine was found.
type Library struct {
	// Description gives the build, the thread count and the file.
	Description string
	symbols     [backend.NumDTypes][]uintptr
	threads     threads
}

// Load returns the file that EIGENPAD_BLAS names, or else the OpenBLAS of the
// conda environment, or else the system's. It looks once.
var Load = sync.OnceValues(func() (*Library, error) { return open(candidates()) })

func candidates() []string {
	if path := os.Getenv(PathVariable); path != "" {
		return []string{path}
	}
	var files []string
	if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" {
		files = append(files, InConda(prefix))
	}
	switch runtime.GOOS {
	case "darwin":
		return append(files, "libopenblas.0.dylib", "/opt/homebrew/opt/openblas/lib/libopenblas.0.dylib")
	case "windows":
		return append(files, "openblas.dll", "libopenblas.dll")
	}
	return append(files, "libopenblas.so.0")
}

// InConda returns where the conda environment at prefix keeps OpenBLAS, if it has it.
func InConda(prefix string) string {
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(prefix, "lib", "libopenblas.0.dylib")
	case "windows":
		return filepath.Join(prefix, "Library", "bin", "openblas.dll")
	}
	return filepath.Join(prefix, "lib", "libopenblas.so.0")
}

func open(candidates []string) (*Library, error) {
	restore := shortenSpinning()
	file, err := dylib.Open(candidates...)
	restore()
	if err != nil {
		return nil, err
	}
	var (
		config     func() string
		threads    func() int32
		setThreads func(int32)
	)
	if err := file.Bind(&config, "openblas_get_config"); err != nil {
		return nil, err
	}
	if err := file.Bind(&threads, "openblas_get_num_threads"); err != nil {
		return nil, err
	}
	if err := file.Bind(&setThreads, "openblas_set_num_threads"); err != nil {
		return nil, err
	}
	if strings.Contains(config(), "USE64BITINT") {
		return nil, fmt.Errorf("%s takes 64-bit integers; use the ordinary build", file.Path)
	}
	if strings.Contains(config(), "SINGLE_THREADED") {
		return nil, fmt.Errorf("%s is the serial build, which is unsafe under goroutines; use a threaded build",
			file.Path)
	}
	build := strings.Join(strings.Fields(config()), " ")
	lib := &Library{}
	lib.threads.start(setThreads, int(threads()))
	most := lib.threads.most
	if !lib.threads.pinned {
		most = min(most, runtime.GOMAXPROCS(0))
	}
	lib.Description = fmt.Sprintf("%s, %d threads, from %s", build, most, file.Path)
	for d := backend.Float32; d <= backend.Complex128; d++ {
		lib.symbols[d] = make([]uintptr, len(names))
		for r, forms := range names {
			name := forms[0]
			if d.IsComplex() {
				name = forms[len(forms)-1]
			}
			if lib.symbols[d][r], err = file.Symbol(d.Prefix() + name + "_"); err != nil {
				return nil, err
			}
		}
	}
	return lib, nil
}
