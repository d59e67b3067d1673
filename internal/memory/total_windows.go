package memory

import (
	"math"
	"unsafe"

	"golang.org/x/sys/windows"
)

func total() uint64 {
	var kilobytes uint64
	installed := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory")
	if ok, _, _ := installed.Call(uintptr(unsafe.Pointer(&kilobytes))); ok != 0 {
		return kilobytes << 10
	}
	return math.MaxUint64
}
