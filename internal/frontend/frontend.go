// Package frontend is how code that runs in a cell reaches the notebook that
// shows it. The kernel attaches one Frontend for the life of the process;
// libraries find it with Current, and behave sensibly in a plain program,
// where there is none.
package frontend

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
)

// Data is a MIME bundle. It is an alias so that any library can produce one
// with no import. A []byte value travels as base64.
type Data = struct {
	Data      map[string]any
	Metadata  map[string]any
	Transient map[string]any
}

// DisplayID is the key in Data.Transient that names an output for Update.
const DisplayID = "display_id"

// LayoutKey is the key in Data.Transient of a Layout.
const LayoutKey = "eigenpad_layout"

// Layout knows the parts that a bundle was made of.
type Layout interface {
	// Outputs returns from 1 to most outputs that show d, in the MIME types that survive an export.
	Outputs(d Data, most int) []Data
}

// ErrNoInput is returned by Input when nobody can be asked.
var ErrNoInput = errors.New("this front end does not take input")

// Frontend receives output on behalf of the latest request, so a goroutine that
// outlives its cell prints under a later one. All methods may be called from
// any goroutine, and output keeps the order of the calls.
type Frontend interface {
	Stdout() io.Writer
	Stderr() io.Writer

	// Display adds an output. It fails if d cannot be encoded.
	Display(d Data) error
	// Update replaces every output that has d's DisplayID.
	Update(d Data) error
	// Clear empties the output area; with wait, only when more output comes.
	Clear(wait bool)

	// Input asks the user for one line, returned without its newline.
	// It returns io.EOF if the user ends the input.
	Input(ctx context.Context, prompt string, password bool) (string, error)

	// OpenComm opens a channel to the named target in the notebook. Messages
	// from the notebook reach receive one at a time, never during a cell.
	OpenComm(target string, data, metadata map[string]any, receive func(Message)) (Comm, error)
	// CloseComms closes every channel, and forgets its receiver.
	CloseComms()
}

// Message is what the notebook sent on a Comm.
type Message struct {
	Data map[string]any
	// RequestID is the parent id of whatever is output while handling it.
	RequestID string
}

// Comm is the kernel's end of a channel that widgets talk over.
type Comm interface {
	ID() string
	Send(data map[string]any) error
	Close()
}

var current atomic.Pointer[Frontend]

// Attach makes f the current front end until detach is called.
func Attach(f Frontend) (detach func()) {
	previous := current.Swap(&f)
	return func() { current.Store(previous) }
}

// Current returns the attached front end, or one that writes plain text to the
// process's own streams.
func Current() Frontend {
	if f := current.Load(); f != nil {
		return *f
	}
	return terminal{}
}
