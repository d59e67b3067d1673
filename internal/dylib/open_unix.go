//go:build linux || darwin

package dylib

import (
	"runtime"

	"github.com/ebitengine/purego"
)

// The loader keeps the cause of a failure for each thread, and purego asks for it in a second call.

func open(path string) (uintptr, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func symbol(handle uintptr, name string) (uintptr, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return purego.Dlsym(handle, name)
}
