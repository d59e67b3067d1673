package conformance

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host"
	"github.com/eigenpad/eigenpad/internal/host/openblas"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/internal/testenv"
	"github.com/eigenpad/eigenpad/linalg"
)

func open(t *testing.T, name string) *linalg.Device {
	t.Helper()
	device, err := linalg.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	return device
}

func TestGo(t *testing.T) { Run(t, open(t, "go")) }

func TestCPU(t *testing.T) {
	if _, err := openblas.Load(); err != nil {
		testenv.Missing(t, "needs OpenBLAS: %v", err)
	}
	Run(t, open(t, "cpu"))
}

// TestCallersKeepTheContract runs the suite on a device that is no kinder than
// the contracts require.
func TestCallersKeepTheContract(t *testing.T) {
	only := &strict{Backend: host.Go()}
	backend.Register("strict", func(string) (backend.Backend, error) { return only, nil })
	Run(t, open(t, "strict"))
	if err := linalg.Try(func() { linalg.Eye(2, open(t, "strict")).Add(linalg.Eye(2, open(t, "go"))) }); !errors.Is(err, linalg.ErrDevice) {
		t.Errorf("mixing devices gave %v", err)
	}
}

// TestOptionalOperationsKeepTheContract runs the checks that reach them on a
// device that has them and is not the host.
func TestOptionalOperationsKeepTheContract(t *testing.T) {
	device := &strict{Backend: host.Go(), complete: true}
	reaching := []string{"Solve", "Conditioning", "LU", "Cholesky", "QR", "Eigh", "Eig", "SVD", "Failures"}
	for _, check := range checks {
		if slices.Contains(reaching, check.name) {
			start(t, (*linalg.Device)(tensor.DeviceFor(device)), linalg.Float64, check.name, check.run)
		}
	}
	for op := range backend.NumOps {
		if op.Info().Optional && device.Has(op, backend.Attr{}, backend.Float64) && !device.ran[op].Load() {
			t.Errorf("%v was never asked for", op)
		}
	}
}

// strict hides its memory, fills it with rubbish, validates every call, and has
// no left eigenvectors. Unless it is complete, it lacks the optional operations, and
// some that the host must then do for it.
type strict struct {
	*host.Backend
	complete bool
	ran      [backend.NumOps]atomic.Bool
}

func (s *strict) Has(op backend.Op, attr backend.Attr, d backend.DType) bool {
	lacking := op.Info().Optional || op == backend.OpSytrf || op == backend.OpTriangle || attr.Fn == backend.Sub
	return (s.complete || !lacking) && s.Backend.Has(op, attr, d)
}

type hidden struct {
	backend.Buffer
	freed atomic.Bool
}

func (*strict) Name() string { return "strict" }

func (s *strict) Alloc(size int) (backend.Buffer, error) {
	buffer, err := s.Backend.Alloc(size)
	if err != nil {
		return nil, err
	}
	for i := range size {
		buffer.(*backend.HostBuffer).Bytes[i] = 0xff
	}
	return &hidden{Buffer: buffer}, nil
}

func (*strict) Free(b backend.Buffer) { b.(*hidden).freed.Store(true) }

func (s *strict) Read(dst []byte, src backend.Buffer, offset int) error {
	if src.(*hidden).freed.Load() {
		return backend.ErrFreed
	}
	return s.Backend.Read(dst, src.(*hidden).Buffer, offset)
}

func (s *strict) Write(dst backend.Buffer, offset int, src []byte) error {
	return s.Backend.Write(dst.(*hidden).Buffer, offset, src)
}

func (s *strict) Run(c *backend.Call) error {
	if err := c.Validate(); err != nil {
		return err
	}
	if !backend.Offers(s, c) {
		return backend.ErrInvalid
	}
	s.ran[c.Op].Store(true)
	if c.Op == backend.OpEig && len(c.Out) == 4 {
		return backend.ErrUnsupported
	}
	inner, freed := *c, false
	reveal := func(views []backend.View) (plain []backend.View) {
		for _, v := range views {
			if h, ok := v.Buf.(*hidden); ok {
				v.Buf, freed = h.Buffer, freed || h.freed.Load()
			}
			plain = append(plain, v)
		}
		return plain
	}
	inner.In, inner.Out = reveal(c.In), reveal(c.Out)
	if freed {
		return backend.ErrFreed
	}
	return s.Backend.Run(&inner)
}
