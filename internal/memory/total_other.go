//go:build !linux && !darwin && !windows

package memory

import (
	"math"
	"runtime"
)

func total() uint64 {
	if runtime.GOARCH == "wasm" {
		return 2 << 30 // half of the address space, which the program shares
	}
	return math.MaxUint64
}
