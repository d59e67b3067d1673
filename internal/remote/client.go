package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/memory"
	"github.com/eigenpad/eigenpad/internal/offload"
)

// HostVariable names the host that the devices auto and host use.
const HostVariable = "EIGENPAD_HOST"

func init() {
	backend.Register("ws", open)
	backend.Register("wss", open)
	backend.Register("host", func(string) (backend.Backend, error) { return openHost() })
	if os.Getenv(HostVariable) != "" {
		offload.OfferHost(func() (offload.Accelerator, error) { return openHost() })
	}
}

func openHost() (offload.Accelerator, error) {
	name := os.Getenv(HostVariable)
	if name == "" {
		return nil, fmt.Errorf("no host is connected: set %s, or open the link that eigenpad serve prints", HostVariable)
	}
	return connection(name)
}

func open(name string) (backend.Backend, error) { return connection(name) }

var connections = struct {
	sync.Mutex
	byName map[string]*Client
}{byName: map[string]*Client{}}

// connection returns the live connection of that name, or makes one.
func connection(name string) (offload.Accelerator, error) {
	connections.Lock()
	defer connections.Unlock()
	if c := connections.byName[name]; c != nil && !c.lost() {
		return c, nil
	}
	c, err := Dial(name)
	if err != nil {
		return nil, err
	}
	connections.byName[name] = c
	return c, nil
}

// Client is a backend whose arrays stay with a server.
type Client struct {
	*link
	greeting
	name string

	lastID atomic.Uint64
	// The client keeps the same account as the server, so that allocation can
	// fail without a round trip.
	charged, collectAt atomic.Int64
	speed              func() offload.Link
}

type buffer struct {
	id    uint64
	size  int
	freed atomic.Bool
}

func (b *buffer) Size() int { return b.size }

// Dial connects to "ws://HOST:PORT/?token=T". No error repeats the token.
func Dial(name string) (*Client, error) {
	u, err := url.Parse(name)
	if err != nil || u.Host == "" || u.Scheme != "ws" && u.Scheme != "wss" {
		return nil, errors.New("a host is named as ws://HOST:PORT/?token=T, or with wss for TLS")
	}
	token, address := u.Query().Get("token"), (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: cmp.Or(u.Path, "/")}).String()
	if token == "" {
		return nil, fmt.Errorf("%s needs its token: add ?token=T, as eigenpad serve prints it", address)
	}
	l, g, err := dial(address, token)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", address, err)
	}
	c := &Client{link: l, greeting: *g, name: strings.TrimSuffix(address, "/")}
	c.speed = sync.OnceValue(c.measure)
	return c, nil
}

// Name implements backend.Backend.
func (c *Client) Name() string { return c.name }

// Describe implements backend.Backend.
func (c *Client) Describe() string { return "the host's " + string(c.description) }

// PeakFlops implements offload.Accelerator.
func (c *Client) PeakFlops(d backend.DType) float64 { return c.peakFlops[d] }

func (c *Client) lost() bool { return c.ctx.Err() != nil }

// Link implements offload.Distant.
func (c *Client) Link() offload.Link { return c.speed() }

// measure times a bare round trip, and one with a chunk each way. It takes the
// best of three, since the first also pays for warming the device.
func (c *Client) measure() offload.Link {
	data, best := make([]byte, chunk), offload.Link{Latency: math.Inf(1)}
	b, err := c.Alloc(len(data))
	if err != nil {
		return best
	}
	defer c.Free(b)
	for range 3 {
		start := time.Now()
		err := c.Sync()
		synced := time.Now()
		if errors.Join(err, c.Write(b, 0, data), c.Read(data, b, 0)) != nil {
			break
		}
		best.Latency = min(best.Latency, synced.Sub(start).Seconds())
		best.Rate = max(best.Rate, 2*chunk/max(time.Since(synced).Seconds(), 1e-4))
	}
	return best
}

func (c *Client) lostError() error {
	if !c.lost() {
		return nil
	}
	return fmt.Errorf("the host %s is gone (%w), and so are the arrays on it; open the device again to reconnect", c.name, context.Cause(c.ctx))
}

// do sends a request, and waits if it has a reply.
func (c *Client) do(r *request) error {
	if answer := c.send(r); answer != nil {
		if r := c.await(answer); r != nil {
			return r.err()
		}
	}
	return c.lostError()
}

// leastToCollect is the memory in use below which garbage is left on the host.
const leastToCollect = 64 << 20

// Alloc implements backend.Backend.
func (c *Client) Alloc(size int) (backend.Buffer, error) {
	cost, limit := int64(charge(size)), int64(c.memory)
	if c.charged.Load()+cost > min(max(c.collectAt.Load(), leastToCollect), limit) {
		memory.Collect()
		c.collectAt.Store(2 * (c.charged.Load() + min(cost, limit)))
	}
	if used := c.charged.Add(cost); used > limit {
		c.charged.Add(-cost)
		return nil, overLimit(size, int(used-cost), c.memory)
	}
	b := &buffer{id: c.lastID.Add(1), size: size}
	return b, c.do(&request{kind: allocate, buffer: b.id, size: size})
}

// Free implements backend.Backend.
func (c *Client) Free(b backend.Buffer) {
	if b := b.(*buffer); !b.freed.Swap(true) {
		c.send(&request{kind: free, buffer: b.id})
		c.charged.Add(int64(-charge(b.size)))
	}
}

func idOf(b backend.Buffer) (uint64, error) {
	switch b, _ := b.(*buffer); {
	case b == nil:
		return 0, nil
	case b.freed.Load():
		return 0, backend.ErrFreed
	default:
		return b.id, nil
	}
}

// readAhead is how many chunks are asked for before the first has come.
const readAhead = 16

// Read implements backend.Backend.
func (c *Client) Read(dst []byte, src backend.Buffer, offset int) error {
	id, err := idOf(src)
	if err != nil {
		return err
	}
	for parts := range slices.Chunk(slices.Collect(slices.Chunk(dst, chunk)), readAhead) {
		answers := make([]chan *reply, len(parts))
		for i, part := range parts {
			answers[i] = c.send(&request{kind: read, buffer: id, offset: offset, size: len(part)})
			offset += len(part)
		}
		for i, answer := range answers {
			switch r := c.await(answer); {
			case r == nil:
				return c.lostError()
			case r.err() != nil:
				return r.err()
			case copy(parts[i], r.data) != len(parts[i]):
				return errMalformed
			}
		}
	}
	return nil
}

// Write implements backend.Backend.
func (c *Client) Write(dst backend.Buffer, offset int, src []byte) error {
	id, err := idOf(dst)
	if err != nil {
		return err
	}
	for part := range slices.Chunk(src, chunk) {
		c.send(&request{kind: write, buffer: id, offset: offset, data: part})
		offset += len(part)
	}
	return c.lostError()
}

// Run implements backend.Backend.
func (c *Client) Run(call *backend.Call) error {
	r := &request{kind: run, call: *call}
	for _, v := range slices.Concat(call.In, call.Out) {
		id, err := idOf(v.Buf)
		if err != nil {
			return err
		}
		r.operands = append(r.operands, id)
	}
	return c.do(r)
}

// Sync implements backend.Backend.
func (c *Client) Sync() error { return c.do(&request{kind: synchronise}) }

// Close implements backend.Backend.
func (c *Client) Close() error {
	c.fail(errors.New("the device was closed"))
	return nil
}
