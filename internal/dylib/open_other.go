//go:build !linux && !darwin && !windows

package dylib

import (
	"fmt"
	"runtime"
)

var errPlatform = fmt.Errorf("native libraries cannot be loaded on %s", runtime.GOOS)

func open(string) (uintptr, error)            { return 0, errPlatform }
func symbol(uintptr, string) (uintptr, error) { return 0, errPlatform }
func bind(any, uintptr)                       { panic(errPlatform) }
func call(uintptr, []uintptr) uintptr         { panic(errPlatform) }
