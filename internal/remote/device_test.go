package remote_test

import (
	"errors"
	"io"
	"math"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/eigenpad/eigenpad/internal/conformance"
	"github.com/eigenpad/eigenpad/internal/host"
	"github.com/eigenpad/eigenpad/internal/measure"
	"github.com/eigenpad/eigenpad/internal/offload"
	"github.com/eigenpad/eigenpad/internal/remote"
	"github.com/eigenpad/eigenpad/internal/tensor"
	"github.com/eigenpad/eigenpad/internal/testenv"
	"github.com/eigenpad/eigenpad/linalg"
)

func open(t *testing.T, name string) *linalg.Device {
	t.Helper()
	d, err := linalg.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = (*tensor.Device)(d).Backend().Close() })
	return d
}

func onCPU(s *remote.Server) { s.Device = host.CPU() }

func TestConformance(t *testing.T) {
	// Under WebAssembly, the test below has started the server.
	name := os.Getenv("LENT")
	if name == "" {
		_, name = remote.Lend(t, onCPU)
	}
	conformance.Run(t, open(t, name))
}

func TestConformanceFromWebAssembly(t *testing.T) {
	_, name := remote.Lend(t, onCPU)
	node := testenv.Node{Flags: []string{"--experimental-websocket"}, Env: []string{"LENT=" + name}}
	if passed := node.Test(t, "TestConformance$"); passed < 20 {
		t.Errorf("%d passed", passed)
	}
}

// largest is the largest eigenvalue of the second-difference matrix.
func largest(n int, d *linalg.Device) (got, want float64) {
	a := linalg.Eye(n, d).Mul(2)
	a = a.Sub(linalg.Diag(linalg.Ones(n-1).To(d), linalg.Offset(-1)))
	return linalg.Eigvalsh(a, linalg.Lower).Max().Float(), 2 + 2*math.Cos(math.Pi/float64(n+1))
}

func TestThirtyClientsAtOnce(t *testing.T) {
	s, name := remote.Lend(t, onCPU)
	var clients []*remote.Client
	for range 30 {
		clients = append(clients, remote.Connect(t, name))
	}
	var group sync.WaitGroup
	for i, c := range clients {
		group.Go(func() {
			for round := range 10 {
				if got, want := largest(20+i+round, (*linalg.Device)(tensor.DeviceFor(c))); math.Abs(got-want) > 1e-13 {
					t.Errorf("client %d got %v, want %v", i, got, want)
				}
			}
			_ = c.Close()
		})
	}
	group.Wait()
	remote.AwaitIdle(t, s)
}

func TestGarbageOnTheHostIsCollected(t *testing.T) {
	_, name := remote.Lend(t, func(s *remote.Server) { s.ClientMemory = 32 << 20 })
	sum := linalg.Zeros(500_000).To(open(t, name))
	for range 100 {
		sum = sum.Add(1)
	}
	if got := sum.Mean().Float(); got != 100 {
		t.Errorf("got %v", got)
	}
}

// cable carries connections to a server until it is cut, or goes silent.
type cable struct {
	name   string
	silent atomic.Bool
	ends   chan net.Conn
}

func (c *cable) carry(p []byte, to net.Conn) (int, error) {
	if c.silent.Load() {
		return len(p), nil
	}
	return to.Write(p)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func newCable(t *testing.T, name string) *cable {
	u, _ := url.Parse(name)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c := &cable{name: strings.Replace(name, u.Host, listener.Addr().String(), 1), ends: make(chan net.Conn, 16)}
	t.Cleanup(func() { _ = listener.Close(); c.cut() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, _ := net.Dial("tcp", u.Host)
			for _, pair := range [][2]net.Conn{{near, far}, {far, near}} {
				c.ends <- pair[0]
				go func() {
					_, _ = io.Copy(writerFunc(func(p []byte) (int, error) { return c.carry(p, pair[0]) }), pair[1])
				}()
			}
		}
	}()
	return c
}

func (c *cable) cut() {
	for len(c.ends) > 0 {
		_ = (<-c.ends).Close()
	}
}

func TestLosingTheHostAndReconnecting(t *testing.T) {
	_, name := remote.Lend(t)
	c := newCable(t, name)
	for why, lose := range map[string]func(){"connection closed": c.cut, "stopped answering": func() { c.silent.Store(true) }} {
		local := linalg.Vector(1, 2)
		there := local.To(open(t, c.name))
		lose()
		if err := linalg.Try(func() { there.Sum().Float() }); err == nil || !strings.Contains(err.Error(), why) || !strings.Contains(err.Error(), "reconnect") {
			t.Errorf("got %v, want %q", err, why)
		}
		c.silent.Store(false)
		again := open(t, c.name)
		if got := local.To(again).Sum().Float(); got != 3 {
			t.Errorf("got %v", got)
		}
		if err := linalg.Try(func() { there.Add(local.To(again)) }); !errors.Is(err, linalg.ErrDevice) {
			t.Errorf("an array from before gave %v", err)
		}
	}
}

func TestCallsWithoutValuesDoNotWait(t *testing.T) {
	_, name := remote.Lend(t)
	c := newCable(t, name)
	a := linalg.Eye(8, open(t, c.name))
	c.silent.Store(true)
	if err := linalg.Try(func() { a.MatMul(a).Add(linalg.Ones(8, 8).To(a.Device())).Exp().Sum() }); err != nil {
		t.Error(err)
	}
}

// near is a host over a link of known speed.
type near struct {
	*remote.Client
	link offload.Link
}

func (n *near) Link() offload.Link { return n.link }

func TestAutoSendsOnlyWhatRepaysTheLink(t *testing.T) {
	_, name := remote.Lend(t, onCPU)
	cores := offload.Cores
	t.Cleanup(func() {
		offload.Cores = cores
		offload.OfferHost(func() (offload.Accelerator, error) { return nil, nil })
	})
	offload.Cores = 64
	far := &near{Client: remote.Connect(t, name)}
	if l := far.Client.Link(); l.Rate <= 0 || l.Latency <= 0 {
		t.Errorf("the link measures %+v", l)
	}
	offload.Cores = 1
	offload.OfferHost(func() (offload.Accelerator, error) { return far, nil })
	for _, c := range []struct {
		n    int
		link offload.Link
		goes bool
	}{{600, offload.Link{Rate: 1e9}, true}, {20, offload.Link{Rate: 1e9}, false}, {600, offload.Link{Rate: 1e7}, false}, {600, offload.Link{Rate: 1e9, Latency: 0.1}, false}} {
		far.link = c.link
		recorder := measure.Start()
		got, want := largest(c.n, open(t, "auto"))
		if went := strings.Contains(recorder.Stop().String(), "ws://"); went != c.goes || math.Abs(got-want) > 1e-12 {
			t.Errorf("%+v: went %v, got %v, want %v", c, went, got, want)
		}
	}
}
