package dylib

import (
	"fmt"
	"path/filepath"

	"golang.org/x/sys/windows"
)

func open(path string) (uintptr, error) {
	var flags uintptr
	if filepath.IsAbs(path) {
		// The library's own dependencies lie beside it.
		flags = windows.LOAD_WITH_ALTERED_SEARCH_PATH
	}
	handle, err := windows.LoadLibraryEx(path, 0, flags)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	return uintptr(handle), nil
}

func symbol(handle uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(handle), name)
}
