//go:build linux || darwin || windows

package dylib

import "github.com/ebitengine/purego"

func bind(fn any, address uintptr) { purego.RegisterFunc(fn, address) }

func call(fn uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(fn, args...)
	return result
}
