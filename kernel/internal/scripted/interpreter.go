// Package scripted holds both ends for the tests of the dispatcher and the
// transports: a client, and an interpreter whose lines are a verb and an argument.
package scripted

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/kernel/internal/language"
)

// Interpreter implements language.Interpreter.
type Interpreter struct{}

// New returns an Interpreter.
func New() language.Interpreter { return Interpreter{} }

func text(s string) frontend.Data { return frontend.Data{Data: map[string]any{"text/plain": s}} }

func named(arg string) frontend.Data {
	id, value, _ := strings.Cut(arg, " ")
	d := text(value)
	d.Transient = map[string]any{frontend.DisplayID: id}
	return d
}

func failure(err error) *language.Error {
	if err == nil {
		return nil
	}
	return &language.Error{Name: "Failure", Value: err.Error()}
}

// Execute runs the lines. The verbs "value", "count", "pid", "cwd" and "nan" end
// the cell with a result.
func (Interpreter) Execute(ctx context.Context, code string, count int) (*frontend.Data, *language.Error) {
	for line := range strings.Lines(code) {
		verb, arg, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch verb {
		case "value":
			return new(text(arg)), nil
		case "count":
			return new(text(strconv.Itoa(count))), nil
		case "pid":
			return new(text(strconv.Itoa(os.Getpid()))), nil
		case "cwd":
			dir, err := os.Getwd()
			return new(text(dir)), failure(err)
		case "nan":
			return &frontend.Data{Data: map[string]any{"application/json": math.NaN()}}, nil
		}
		if err := act(ctx, frontend.Current(), verb, arg); err != nil {
			return nil, failure(err)
		}
	}
	return nil, nil
}

func act(ctx context.Context, f frontend.Frontend, verb, arg string) (err error) {
	n, _ := strconv.Atoi(arg)
	switch verb {
	case "print":
		_, err = fmt.Fprintln(f.Stdout(), arg)
	case "warn":
		_, err = fmt.Fprintln(f.Stderr(), arg)
	case "lines":
		for i := 0; i < n && err == nil; i++ {
			_, err = fmt.Fprintln(f.Stdout(), i)
		}
	case "show":
		err = f.Display(text(arg))
	case "name":
		err = f.Display(named(arg))
	case "update":
		err = f.Update(named(arg))
	case "clear":
		f.Clear(arg == "wait")
	case "input":
		var line string
		if line, err = f.Input(ctx, arg, false); err == nil {
			_, err = io.WriteString(f.Stdout(), "got "+line+"\n")
		}
	case "block":
		<-ctx.Done()
		err = ctx.Err()
	case "fail":
		err = fmt.Errorf("%s", arg)
	case "panic":
		panic(arg)
	case "crash":
		crash(arg)
	case "crash-when":
		go func() {
			for _, err := os.Stat(arg); err != nil; _, err = os.Stat(arg) {
				time.Sleep(time.Millisecond)
			}
			crash("unlock")
		}()
	default:
		err = fmt.Errorf("unknown verb %q", verb)
	}
	return err
}

// crash ends the process in one of the ways that recover cannot stop.
func crash(how string) {
	switch how {
	case "map":
		m := map[int]int{}
		for range 8 {
			go func() {
				for i := 0; ; i++ {
					m[i%1000] = i
				}
			}()
		}
	case "stack":
		debug.SetMaxStack(1 << 20)
		var deeper func(int) int
		deeper = func(n int) int { return deeper(n+1) + 1 }
		deeper(0)
	case "memory":
		hoard = make([]byte, 1<<47)
	case "unlock":
		new(sync.Mutex).Unlock()
	case "goroutine":
		go panic("lost")
	case "exit":
		os.Exit(3)
	case "kill":
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Signal(syscall.SIGKILL)
	}
	time.Sleep(time.Hour)
	clear(hoard)
}

var hoard []byte

// Evaluate runs expr as a cell.
func (i Interpreter) Evaluate(ctx context.Context, expr string) (*frontend.Data, *language.Error) {
	return i.Execute(ctx, expr, 0)
}

// Call turns a panic or an interrupt into an error.
func (Interpreter) Call(ctx context.Context, f func()) *language.Error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if r := recover(); r != nil {
				done <- fmt.Errorf("%v", r)
			}
			close(done)
		}()
		f()
	}()
	select {
	case err := <-done:
		return failure(err)
	case <-ctx.Done():
		return failure(ctx.Err())
	}
}

// Complete offers the word before the cursor, in capitals.
func (Interpreter) Complete(code string, cursor int) language.Completion {
	start := strings.LastIndex(code[:cursor], " ") + 1
	match := language.Match{Text: strings.ToUpper(code[start:cursor]), Kind: "variable"}
	return language.Completion{Start: start, End: cursor, Matches: []language.Match{match}}
}

// Inspect returns the code before the cursor.
func (Interpreter) Inspect(code string, cursor int) *frontend.Data {
	if cursor == 0 {
		return nil
	}
	return new(text(code[:cursor]))
}

// IsComplete waits for more after an opening brace.
func (Interpreter) IsComplete(code string) (language.State, string) {
	if strings.HasSuffix(code, "{") {
		return language.Incomplete, "\t"
	}
	return language.Complete, ""
}
