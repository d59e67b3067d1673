package remote_test

import (
	"math"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/host"
	"github.com/eigenpad/eigenpad/internal/remote"
	"github.com/eigenpad/eigenpad/linalg"
)

// counted is a processor that counts its calls.
type counted struct {
	backend.Backend
	calls atomic.Int64
}

func (c *counted) Run(call *backend.Call) error {
	c.calls.Add(1)
	return c.Backend.Run(call)
}

func TestAFusedCallIsOneRequest(t *testing.T) {
	lent := &counted{Backend: host.CPU()}
	_, name := remote.Lend(t, func(s *remote.Server) { s.Device = lent })
	device := open(t, name)
	x, y := linalg.Ones(10, 4, device), linalg.Ones(4, device)
	if err := device.Sync(); err != nil {
		t.Fatal(err)
	}
	lent.calls.Store(0)
	f := linalg.Fuse(func(v ...*linalg.Array) *linalg.Array { return v[0].Mul(2).Add(v[1].Neg()).Tanh().Sum() })
	if got := f(x, y).Float(); math.Abs(got-40*math.Tanh(1)) > 1e-13 || lent.calls.Load() != 1 {
		t.Errorf("got %v in %d calls", got, lent.calls.Load())
	}

	a := x.As(linalg.Float32)
	if text := a.MatMul(a.T(), linalg.TF32).Describe(); !strings.Contains(text, "emulated") {
		t.Errorf("a lent processor gives %s", text)
	}
}
