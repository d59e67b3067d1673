// Package dispatch answers the requests of the Jupyter protocol. It knows
// neither sockets nor Go: a transport feeds it messages, and a
// language.Interpreter runs the cells. Start reading at the table of handlers.
package dispatch

import (
	"context"
	"fmt"
	"log"
	"sync"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/kernel/internal/language"
	"github.com/eigenpad/eigenpad/kernel/internal/message"
)

// Config is what a Dispatcher works with.
type Config struct {
	Interpreter language.Interpreter
	Info        Info
	// Send takes each outgoing message, one at a time. While it blocks, so do
	// the cells that print.
	Send func(message.Message)
	// Count is the number of the last cell, if this kernel succeeds another.
	Count int
}

// Dispatcher is a kernel without its transport.
type Dispatcher struct {
	interpreter    language.Interpreter
	info           Info
	session        *message.Session
	out            *output
	shell, control *queue
	input          input
	comms          comms
	places         sync.Map // how many outputs a display_id has, if more than one
	stop           func()
	stopped        chan struct{}

	// Only the goroutine that serves the shell channel uses these.
	count   int
	history []entry
}

// A handler returns the content of the reply, if the message has one.
type handler func(*Dispatcher, *job) (any, error)

// The control channel is served during cells, so it never uses the interpreter.
var handlers = map[message.Channel]map[message.Type]handler{
	message.Shell: {
		message.KernelInfoRequest: (*Dispatcher).kernelInfo,
		message.ExecuteRequest:    (*Dispatcher).execute,
		message.CompleteRequest:   (*Dispatcher).complete,
		message.InspectRequest:    (*Dispatcher).inspect,
		message.IsCompleteRequest: (*Dispatcher).isComplete,
		message.HistoryRequest:    (*Dispatcher).recall,
		message.CommInfoRequest:   (*Dispatcher).commInfo,
		message.CommOpen:          (*Dispatcher).commOpen,
		message.CommMsg:           (*Dispatcher).commMsg,
		message.CommClose:         (*Dispatcher).commClose,
		message.ShutdownRequest:   (*Dispatcher).shutdown,
	},
	message.Control: {
		message.KernelInfoRequest: (*Dispatcher).kernelInfo,
		message.InterruptRequest:  (*Dispatcher).interrupted,
		message.ShutdownRequest:   (*Dispatcher).shutdown,
	},
}

// New returns a dispatcher that queues messages until Run is called.
func New(c Config) *Dispatcher {
	d := &Dispatcher{
		interpreter: c.Interpreter,
		info:        c.Info,
		session:     message.NewSession(),
		shell:       newQueue(),
		control:     newQueue(),
		input:       input{turn: make(chan struct{}, 1)},
		comms:       comms{open: map[string]*comm{}},
		stopped:     make(chan struct{}),
		count:       c.Count,
	}
	d.out = &output{session: d.session, deliver: c.Send}
	d.stop = sync.OnceFunc(func() { close(d.stopped) })
	return d
}

// Handle takes a message from a client. It never blocks.
func (d *Dispatcher) Handle(m message.Message) {
	switch m.Channel {
	case message.Shell:
		d.shell.push(m)
	case message.Control:
		// The reply may have to wait behind output; the interrupt must not.
		if m.Header.Type == message.InterruptRequest {
			d.shell.interrupt()
		}
		d.control.push(m)
	case message.Stdin:
		d.input.answer(m)
	}
}

// Run is the process's front end until a client asks for shutdown or ctx ends.
// It then interrupts the running cell, but does not wait for it.
func (d *Dispatcher) Run(ctx context.Context) {
	defer frontend.Attach(cellFrontend{d})()
	d.out.send(d.session.Status(message.Message{}, message.Starting))
	go d.serve(d.shell)
	go d.serve(d.control)
	select {
	case <-ctx.Done():
	case <-d.stopped:
	}
	d.shell.close()
	d.control.close()
}

func (d *Dispatcher) serve(q *queue) {
	for j := q.next(); j != nil; j = q.next() {
		d.out.send(d.session.Status(j.Message, message.Busy))
		content, err := d.call(j)
		q.finish(j)
		if err != nil {
			log.Print(err)
			failure := message.NewError("KernelError", err.Error())
			content = message.ReplyContent{Status: message.Failed, ErrorContent: failure}
		}
		if _, ok := j.Header.Type.Reply(); ok {
			d.out.send(d.session.Reply(j.Message, content))
		}
		d.out.send(d.session.Status(j.Message, message.Idle))
		if j.Header.Type == message.ShutdownRequest && err == nil {
			d.stop()
		}
	}
}

func (d *Dispatcher) call(j *job) (content any, err error) {
	handle, ok := handlers[j.Channel][j.Header.Type]
	if !ok {
		return nil, fmt.Errorf("%q is not supported on the %s channel", j.Header.Type, j.Channel)
	}
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error in %s: %v", j.Header.Type, r)
		}
	}()
	return handle(d, j)
}
