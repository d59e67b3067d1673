package notebook

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/eigenpad/eigenpad/kernel/internal/message"
)

// patience is how long an interrupted cell has to stop.
const patience = 2 * time.Second

// Kernel is the other end of a notebook.
type Kernel struct {
	Handle func(message.Message)
	// Messages is closed if the kernel ends.
	Messages <-chan message.Message
}

// Options say how to execute a notebook.
type Options struct {
	Terminal *Terminal
	// Keep records the outputs for Save.
	Keep bool
	// AllowErrors goes on after a cell that fails.
	AllowErrors bool
	// Timeout, unless it is zero, stops and fails a cell that takes longer.
	Timeout time.Duration
}

type execution struct {
	Options
	kernel   Kernel
	session  *message.Session
	recorder recorder
	cell     *cell
	line     chan string // a line of input that is being read
}

// Execute runs the code cells in order, until one fails or ctx ends. As in
// nbclient, the tag skip-execution passes over a cell and raises-exception lets
// it fail. Outputs of an earlier run are dropped from every cell.
func (n *Notebook) Execute(ctx context.Context, k Kernel, o Options) error {
	e := &execution{Options: o, kernel: k, session: message.NewSession()}
	e.recorder.displays = map[string][]*output{}
	for _, c := range n.cells {
		c.fields["execution_count"] = nil
	}
	var info object
	if err := e.request(ctx, message.KernelInfoRequest, object{}, &info); err != nil {
		return err
	}
	metadata, ok := n.root["metadata"].(object)
	if !ok {
		metadata = object{}
	}
	metadata["language_info"], n.root["metadata"] = info["language_info"], metadata

	for _, c := range n.cells {
		if strings.TrimSpace(c.source) == "" || c.tagged("skip-execution") {
			continue
		}
		if err := e.run(ctx, c); err != nil {
			return fmt.Errorf("cell %d %w", c.place, err)
		}
	}
	return nil
}

func (e *execution) run(ctx context.Context, c *cell) error {
	e.cell = c
	defer e.Terminal.endCell()
	var reply message.ReplyContent
	request := message.ExecuteContent{Code: c.source, StoreHistory: true, AllowStdin: true, Unlimited: true}
	limited := ctx
	if e.Timeout > 0 {
		var cancel func()
		limited, cancel = context.WithTimeout(ctx, e.Timeout)
		defer cancel()
	}
	err := e.request(limited, message.ExecuteRequest, request, &reply)
	timedOut := limited.Err() != nil && ctx.Err() == nil && reply.Status != message.OK
	if timedOut {
		e.reportTimeout()
	}
	if reply.Count > 0 {
		c.fields["execution_count"] = reply.Count
	}
	switch {
	case ctx.Err() != nil:
		return errors.New("was interrupted")
	case err != nil:
		return fmt.Errorf("did not finish: %w", err)
	case reply.Status == message.OK || e.AllowErrors:
		return nil
	case timedOut:
		return fmt.Errorf("took more than %v", e.Timeout)
	case c.tagged("raises-exception"):
		return nil
	case reply.ErrorContent != nil:
		return fmt.Errorf("failed: %s", reply.Name)
	}
	return errors.New("was aborted")
}

func (e *execution) reportTimeout() {
	cause := fmt.Sprint("the cell took more than ", e.Timeout)
	e.output(message.Error, object{"ename": "timeout", "evalue": cause, "traceback": []any{"timeout: " + cause}})
}

func (e *execution) output(kind message.Type, fields object) {
	e.Terminal.show(kind, fields)
	if e.Keep {
		e.recorder.record(e.cell, kind, fields)
	}
}

// request sends a request, and takes messages until the kernel is idle again.
func (e *execution) request(ctx context.Context, t message.Type, content, reply any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	request := e.session.New(message.Shell, t, message.Message{}, content)
	e.kernel.Handle(request)
	var (
		interrupt = ctx.Done()
		deadline  <-chan time.Time
		prompt    message.Message
		line      <-chan string
	)
	for {
		select {
		case <-interrupt:
			interrupt, deadline = nil, time.After(patience)
			e.kernel.Handle(e.session.New(message.Control, message.InterruptRequest, message.Message{}, object{}))
		case <-deadline:
			return ctx.Err()
		case value := <-line:
			line, e.line = nil, nil
			answer := message.InputContent{Value: value}
			e.kernel.Handle(e.session.New(message.Stdin, message.InputReply, prompt, answer))
		case m, ok := <-e.kernel.Messages:
			if !ok {
				return errors.New("the kernel has ended")
			}
			if m.Channel == message.Shell {
				if err := m.Decode(reply); err != nil {
					return err
				}
				continue
			}
			var fields object
			if err := decode(m.Content, &fields); err != nil {
				return err
			}
			switch {
			case m.Header.Type == message.InputRequest:
				prompt, line = m, e.ask(fields)
			case m.Parent.ID == request.Header.ID && fields["execution_state"] == string(message.Idle):
				return nil
			case m.Channel == message.IOPub && e.cell != nil:
				e.output(m.Header.Type, fields)
			}
		}
	}
}

// ask reads in the background, so that a cell that waits can be interrupted.
func (e *execution) ask(request object) <-chan string {
	prompt, _ := request["prompt"].(string)
	e.Terminal.print(prompt)
	if e.line == nil {
		line := make(chan string, 1)
		go func() { line <- e.Terminal.readLine() }()
		e.line = line
	}
	return e.line
}
