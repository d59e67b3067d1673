package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/memory"
	"github.com/eigenpad/eigenpad/internal/offload"
)

// Client is a backend whose arrays stay with a server.
type Client struct {
	*link
	greeting
	name string

	lastID atomic.Uint64
	// The client keeps the same account as the server, so that allocation can
	// fail without a round trip.
	charged    atomic.Int64
	allocating sync.Mutex // guards collectAt, and every rise of charged
	collectAt  int64

	meter offload.Meter
}

type buffer struct {
	id    uint64
	size  int
	freed atomic.Bool
}

func (b *buffer) Size() int { return b.size }

// Dial connects to "ws://HOST:PORT/?token=T". No error repeats the token.
func Dial(name string) (*Client, error) {
	t, err := parseTarget(name)
	if err != nil {
		return nil, err
	}
	return dialTarget(t)
}

var errNoToken = errors.New("needs its token: add ?token=T, as eigenpad serve prints it")

func dialTarget(t target) (*Client, error) {
	if t.token == "" {
		return nil, fmt.Errorf("%s %w", t.address, errNoToken)
	}
	l, g, err := dial(t.address, t.token)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", t.address, err)
	}
	c := &Client{link: l, greeting: *g, name: strings.TrimSuffix(t.address, "/")}
	c.meter.Device = c
	return c, nil
}

// Name implements backend.Backend.
func (c *Client) Name() string { return c.name }

// Describe implements backend.Backend.
func (c *Client) Describe() string { return "the host's " + string(c.description) }

// PeakFlops implements offload.Accelerator.
func (c *Client) PeakFlops(d backend.DType) float64 { return c.peakFlops[d] }

func (c *Client) lost() bool { return c.ctx.Err() != nil }

// answers asks for a buffer that cannot exist. Sync would use up the report of an earlier failure.
func (c *Client) answers() bool { return c.await(c.send(&request{kind: read})) != nil }

// Speed implements offload.Distant.
func (c *Client) Speed(d backend.DType) (s offload.Speed, err error) {
	s.Link, err = c.meter.Link()
	if err == nil && c.lendsProcessor() {
		s.Processor, err = c.meter.ProductRate(d, s.Latency)
	}
	return s, err
}

func (c *Client) lostError() error {
	if !c.lost() {
		return nil
	}
	return fmt.Errorf("%w: the host %s is gone (%w), and the arrays that were on it are lost; "+
		"reconnect with %%device or Open, and make them again", backend.ErrDevice, c.name, context.Cause(c.ctx))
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

func (c *Client) lendsProcessor() bool {
	// Every release opens its description with the name of the device.
	lent, _, _ := strings.Cut(string(c.description), ",")
	return lent == "cpu" || lent == "go"
}

// Rounds implements backend.Rounder. The description of a card has given its capability in every release.
func (c *Client) Rounds(p backend.Precision) bool {
	_, capability, isCard := strings.Cut(string(c.description), "compute capability ")
	major, _, _ := strings.Cut(capability, ".")
	number, err := strconv.Atoi(major)
	return isCard && err == nil && backend.CardRounds(p, number)
}

// leastToCollect is the memory in use below which garbage is left on the host.
const leastToCollect = 64 << 20

// Alloc implements backend.Backend.
func (c *Client) Alloc(size int) (backend.Buffer, error) {
	if err := c.lostError(); err != nil {
		return nil, err
	}
	if err := c.reserve(size); err != nil {
		return nil, err
	}
	b := &buffer{id: c.lastID.Add(1), size: size}
	return b, c.do(&request{kind: allocate, buffer: b.id, size: size})
}

// reserve charges for a buffer, after collecting garbage if there is much. Goroutines
// take turns, or others would fill the room that a collection has just made.
func (c *Client) reserve(size int) error {
	cost, limit := int64(charge(size)), int64(c.memory)
	c.allocating.Lock()
	defer c.allocating.Unlock()
	if c.charged.Load()+cost > min(max(c.collectAt, leastToCollect), limit) {
		c.collect(limit - cost)
		c.collectAt = 2 * (c.charged.Load() + min(cost, limit))
	}
	if used := c.charged.Load(); used+cost > limit {
		return overLimit(size, int(used), c.memory)
	}
	c.charged.Add(cost)
	return nil
}

// collect frees garbage until at most goal bytes are charged, or no more is found.
// One collection may not do, since other goroutines drop arrays while it runs.
func (c *Client) collect(goal int64) {
	for {
		before := c.charged.Load()
		memory.Collect()
		if after := c.charged.Load(); after <= goal || after == before {
			return
		}
	}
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

// Has implements backend.Backend.
func (c *Client) Has(op backend.Op, attr backend.Attr, _ backend.DType) bool {
	return c.dialect.canSay(op, attr)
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
