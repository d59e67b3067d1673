package display_test

import (
	"testing"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/linalg"
)

// distant is a device whose memory, like a GPU's, is reached only through Read.
type distant struct {
	backend.Backend
	read int
}

func (d *distant) Name() string { return "distant" }

func (d *distant) Read(dst []byte, src backend.Buffer, offset int) error {
	d.read += len(dst)
	return d.Backend.Read(dst, src, offset)
}

func TestADevicesArrayIsReducedThere(t *testing.T) {
	link := &distant{Backend: host.Go()}
	A := linalg.NewRandom(1).Normal(2000, 2000).To((*linalg.Device)(tensor.DeviceFor(link)))
	for i, view := range []*linalg.Array{A, A.T(), A.Slice("::2, 7:"), A.Slice(":400, :400"), A.Reshape(-1), A.Reshape(-1, 4, 4), A.Reshape(4, 1000, 1000), A.Mul(1i), A.Greater(3)} {
		link.read = 0
		contains(t, markup(view), " on distant")
		if link.read == 0 || link.read > 700_000 {
			t.Errorf("view %d: %d bytes were read", i, link.read)
		}
	}
	link.read = 0
	if display.Spy(A); link.read > 700_000 {
		t.Errorf("Spy read %d bytes", link.read)
	}
	if pictures(A)[0] != pictures(A.To(linalg.Eye(1).Device()))[0] {
		t.Error("the picture depends on the device")
	}
}
