package memory

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages spares a large array most of its page faults and TLB misses.
// Go leaves that to the system, whose usual setting is to wait to be asked.
func preferHugePages(data []byte) {
	if len(data) < 4<<20 {
		return
	}
	page := uintptr(os.Getpagesize())
	skip := -uintptr(unsafe.Pointer(&data[0])) % page
	_ = unix.Madvise(data[skip:], unix.MADV_HUGEPAGE) // only advice
}
