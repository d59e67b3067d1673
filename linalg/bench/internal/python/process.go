//go:build !js

package python

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/eigenpad/eigenpad/internal/backend"
	"github.com/eigenpad/eigenpad/internal/tensor"
)

//go:embed device.py
var script string

// Peer is a Python process that has imported a library. One goroutine uses it at a time.
type Peer struct {
	Description string
	OnCard      bool

	key      key
	process  *exec.Cmd
	requests io.Writer
	replies  *bufio.Reader
	stderr   tail
	failed   bool // an error may have spoiled the library, or left a message half read
	expiry   *time.Timer
}

type key struct{ python, library string }

// idle holds the peers that no sweep is using, since importing PyTorch takes seconds.
var idle sync.Map

const idleTime = time.Minute

// Open returns a peer that runs in EIGENPAD_PYTHON, or else in python3. Call Close when done with it.
func Open(ctx context.Context, name string) (*Peer, error) {
	k := key{cmp.Or(os.Getenv("EIGENPAD_PYTHON"), "python3"), name}
	if kept, ok := idle.LoadAndDelete(k); ok {
		p := kept.(*Peer)
		p.expiry.Stop()
		if _, _, err := p.ask(ctx, message{Do: "forget"}); err == nil {
			return p, nil
		}
		p.Close()
	}
	p, err := start(ctx, k)
	if err != nil {
		return nil, fmt.Errorf("%s cannot run it: %w; install it there, or name another Python in EIGENPAD_PYTHON",
			k.python, err)
	}
	return p, nil
}

func start(ctx context.Context, k key) (*Peer, error) {
	// The script is an argument, so Python would look for modules in the notebook's folder first.
	const leaveFolder = "import sys; sys.path[:] = filter(None, sys.path); exec(sys.argv.pop())"
	p := &Peer{key: k, process: exec.Command(k.python, "-c", leaveFolder, k.library, script)}
	p.process.Stderr, p.process.WaitDelay = &p.stderr, time.Second
	requests, inErr := p.process.StdinPipe()
	replies, outErr := p.process.StdoutPipe()
	if err := cmp.Or(inErr, outErr, p.process.Start()); err != nil {
		return nil, err
	}
	p.requests, p.replies = requests, bufio.NewReader(replies)
	greeting, _, err := p.exchange(ctx, func() error { return nil })
	if err != nil {
		p.Close()
		return nil, err
	}
	p.Description, p.OnCard = greeting.Description, greeting.OnCard
	return p, nil
}

// Close frees the peer's arrays, and keeps its process for a while in case it is opened again.
func (p *Peer) Close() {
	if !p.failed {
		_, _, _ = p.ask(context.Background(), message{Do: "forget"}) // an error sets failed
	}
	if p.failed {
		_ = p.end()
		return
	}
	p.expiry = time.AfterFunc(idleTime, func() {
		if idle.CompareAndDelete(p.key, p) {
			_ = p.end()
		}
	})
	if _, taken := idle.LoadOrStore(p.key, p); taken {
		_ = p.end()
	}
}

// end stops the process, and returns how it ended.
func (p *Peer) end() error {
	_ = p.process.Process.Kill() // it may have ended already
	return p.process.Wait()
}

// Prepare gives the peer an operation and its inputs, which are on the host. It
// reports whether the library will emulate the operation's precision.
func (p *Peer) Prepare(ctx context.Context, source string, inputs []*tensor.Tensor) (emulated bool, err error) {
	reply, _, err := p.ask(ctx, message{Do: "prepare", Source: source}, inputs...)
	return reply.Emulated, err
}

// Compute returns the seconds that some calls of the operation take, up to the end of the card's work.
func (p *Peer) Compute(ctx context.Context, loops int) (seconds float64, err error) {
	reply, _, err := p.ask(ctx, message{Do: "compute", Loops: loops})
	return reply.Seconds, err
}

// Transfer is Compute for sending the inputs to the card and fetching the results.
func (p *Peer) Transfer(ctx context.Context, loops int) (seconds float64, err error) {
	reply, _, err := p.ask(ctx, message{Do: "transfer", Loops: loops})
	return reply.Seconds, err
}

// Results returns what the last call gave.
func (p *Peer) Results(ctx context.Context) ([]*tensor.Tensor, error) {
	_, arrays, err := p.ask(ctx, message{Do: "results"})
	return arrays, err
}

// message is a request or a reply.
type message struct {
	Do     string        `json:"do"`
	Source string        `json:"source"`
	Loops  int           `json:"loops"`
	Arrays []arrayHeader `json:"arrays,omitempty"`

	Error       string  `json:"error"`
	Description string  `json:"description"`
	OnCard      bool    `json:"on_card"`
	Emulated    bool    `json:"emulated"`
	Seconds     float64 `json:"seconds"`
}

type arrayHeader struct {
	DType string `json:"dtype"`
	Shape []int  `json:"shape"`
}

func (p *Peer) ask(ctx context.Context, request message, arrays ...*tensor.Tensor) (message, []*tensor.Tensor, error) {
	for _, t := range arrays {
		request.Arrays = append(request.Arrays, arrayHeader{t.DType().String(), t.Shape()})
	}
	return p.exchange(ctx, func() error {
		err := json.NewEncoder(p.requests).Encode(request)
		for i := 0; err == nil && i < len(arrays); i++ {
			_, err = p.requests.Write(arrays[i].Bytes())
		}
		return err
	})
}

// exchange sends something, and reads the reply. It ends the process if ctx is done first.
func (p *Peer) exchange(ctx context.Context, send func() error) (reply message, arrays []*tensor.Tensor, err error) {
	defer context.AfterFunc(ctx, func() { _ = p.process.Process.Kill() })()
	p.failed = true
	var line []byte
	if err = send(); err == nil {
		line, err = p.replies.ReadBytes('\n')
	}
	if err != nil {
		ended := fmt.Errorf("its Python ended: %w", cmp.Or(p.end(), err))
		return reply, nil, cmp.Or(context.Cause(ctx), p.stderr.explain(ended))
	}
	if err := json.Unmarshal(line, &reply); err != nil {
		return reply, nil, fmt.Errorf("its Python printed %.80q in place of a reply", line)
	}
	if reply.Error != "" {
		return reply, nil, errors.New(reply.Error)
	}
	for _, header := range reply.Arrays {
		t, err := p.readArray(header)
		if err != nil {
			return reply, nil, cmp.Or(context.Cause(ctx), err)
		}
		arrays = append(arrays, t)
	}
	p.failed = false
	return reply, arrays, nil
}

func (p *Peer) readArray(header arrayHeader) (t *tensor.Tensor, err error) {
	for d := range backend.NumDTypes {
		if d.String() == header.DType {
			err = tensor.Catch(func() error {
				t = tensor.Empty(tensor.Auto(), d, header.Shape)
				_, err := io.ReadFull(p.replies, t.Bytes())
				return err
			})
			return t, err
		}
	}
	return nil, fmt.Errorf("a result has the dtype %s, which Eigenpad lacks", header.DType)
}

// tail keeps the end of what a process has written.
type tail struct{ bytes []byte }

func (t *tail) Write(more []byte) (int, error) {
	const kept = 1000
	t.bytes = append(t.bytes, more...)
	t.bytes = t.bytes[max(len(t.bytes)-kept, 0):]
	return len(more), nil
}

// explain adds the last line to an error. The process has ended.
func (t *tail) explain(err error) error {
	text := strings.TrimSpace(string(t.bytes))
	if text == "" {
		return err
	}
	return fmt.Errorf("%w, after %q", err, text[strings.LastIndex(text, "\n")+1:])
}
