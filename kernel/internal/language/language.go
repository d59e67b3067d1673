// Package language is the seam between the dispatcher, which knows the Jupyter
// protocol, and the interpreter, which knows Go.
package language

import (
	"context"

	"github.com/eigenpad/eigenpad/internal/frontend"
)

// Interpreter runs cells. Its methods are called one at a time. Those that take
// a context return promptly once it is cancelled, which is how a cell is
// interrupted. Output goes to frontend.Current.
type Interpreter interface {
	// Execute runs a cell and returns the bundle of its last expression, or nil.
	// The count is the cell's number in messages; 0 if it has none.
	Execute(ctx context.Context, code string, count int) (*frontend.Data, *Error)
	// Evaluate computes one of a request's user_expressions.
	Evaluate(ctx context.Context, expr string) (*frontend.Data, *Error)
	// Call runs f, which may call the user's functions, with the protection
	// that a cell has against panics and endless loops.
	Call(ctx context.Context, f func()) *Error

	// Complete lists what could stand at the cursor, a byte offset.
	Complete(code string, cursor int) Completion
	// Inspect describes the name at the cursor, a byte offset, or returns nil.
	Inspect(code string, cursor int) *frontend.Data
	// IsComplete tells a console whether to run code or ask for another line.
	IsComplete(code string) (state State, indent string)
}

// Error is a failed cell, in the three parts that Jupyter shows.
type Error struct {
	Name  string
	Value string
	// Traceback is the whole report, since front ends show nothing else.
	Traceback []string
}

func (e *Error) Error() string { return e.Name + ": " + e.Value }

// Completion offers replacements for the bytes code[Start:End].
type Completion struct {
	Start, End int
	Matches    []Match
}

// Match is one candidate of a Completion.
type Match struct {
	Text string
	// Kind is "function", "variable", "constant", "type", "field", "module",
	// "keyword" or "magic".
	Kind      string
	Signature string
}

// State is the answer to is_complete_request.
type State string

// The states of a piece of code.
const (
	Complete   State = "complete"
	Incomplete State = "incomplete"
	Invalid    State = "invalid"
)
