package memory

import (
	"math"

	"golang.org/x/sys/unix"
)

func total() uint64 {
	if size, err := unix.SysctlUint64("hw.memsize"); err == nil {
		return size
	}
	return math.MaxUint64
}
