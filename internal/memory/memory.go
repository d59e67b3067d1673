// Package memory refuses allocations that the machine cannot hold. Go treats a
// failed allocation as fatal, so the question has to be asked first. It also
// paces the collector for arrays. Start reading at Check.
package memory

import (
	"fmt"
	"math"
	"sync"

	"github.com/eigenpad/eigenpad/internal/backend"
)

// Limit is the machine's memory in bytes, or its container's or process's limit if that is less.
var Limit = sync.OnceValue(func() int { return int(min(total(), math.MaxInt)) })

// Check returns an error that wraps backend.ErrMemory if size bytes exceed
// Limit, or if there is no Room for them.
func Check(size int) error {
	if size > Limit() {
		return fmt.Errorf("%w: %s were asked for, and this machine has %s",
			backend.ErrMemory, Format(size), Format(Limit()))
	}
	if !Room(size) {
		return fmt.Errorf("%w: %s were asked for, and too much is in use", backend.ErrMemory, Format(size))
	}
	return nil
}

// Size returns the bytes that an array of non-negative shape takes, or an error
// that wraps backend.ErrMemory if they, or its strides, cannot even be counted.
func Size(d backend.DType, shape []int) (int, error) {
	size, empty := d.Size(), false
	for _, n := range shape {
		switch {
		case n == 0:
			empty = true
		case n > math.MaxInt/size:
			return 0, fmt.Errorf("%w: no machine holds %v of shape %s",
				backend.ErrMemory, d, backend.FormatShape(shape))
		default:
			size *= n
		}
	}
	if empty {
		return 0, nil
	}
	return size, nil
}

// Bytes returns size zero bytes, aligned for any dtype, unless Check refuses.
func Bytes(size int) ([]byte, error) {
	if err := Check(size); err != nil {
		return nil, err
	}
	if size >= worthSaving {
		pace(size)
	}
	data := backend.Slice[byte](make([]uint64, (size+7)/8))[:size]
	preferHugePages(data)
	return data, nil
}

// Format gives a number of bytes to four digits, in the binary unit that suits it.
func Format[N int | int64 | float64](bytes N) string {
	x, units := float64(bytes), []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	for len(units) > 1 && x >= 1024 {
		x, units = x/1024, units[1:]
	}
	return fmt.Sprintf("%.4g %s", x, units[0])
}
