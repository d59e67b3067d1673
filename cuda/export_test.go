package cuda

import (
	"testing"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/offload"
)

type fast struct{ offload.Accelerator }

func (fast) PeakFlops(backend.DType) float64 { return 1e14 }

// PretendFast has the cost rule see a large card beside one core.
func PretendFast(t *testing.T) {
	cores := offload.Cores
	offload.Cores = 1
	offload.Offer(func() (offload.Accelerator, error) {
		device, err := accelerator()
		return fast{device}, err
	})
	t.Cleanup(func() {
		offload.Cores = cores
		offload.Offer(accelerator)
	})
}
