package symbols

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/kernel/internal/rt"
)

// standard is a file that leads to the notebook if it is one of the process's
// standard files. Writing directly, not through a pipe, keeps text in order
// with displays. It has the layout of the pointer that it holds.
type standard struct{ *os.File }

func (s standard) inNotebook() bool {
	return s.File == os.Stdin || s.File == os.Stdout || s.File == os.Stderr
}

func (s standard) writer() io.Writer {
	switch s.File {
	case os.Stdout:
		return frontend.Current().Stdout()
	case os.Stderr:
		return frontend.Current().Stderr()
	}
	return s.File
}

func (s standard) reader() io.Reader {
	if s.File == os.Stdin {
		return &input
	}
	return s.File
}

func (s standard) Write(p []byte) (int, error)          { return s.writer().Write(p) }
func (s standard) WriteString(text string) (int, error) { return io.WriteString(s.writer(), text) }
func (s standard) ReadFrom(r io.Reader) (int64, error)  { return io.Copy(s.writer(), r) }
func (s standard) Read(p []byte) (int, error)           { return s.reader().Read(p) }
func (s standard) WriteTo(w io.Writer) (int64, error)   { return io.Copy(w, s.reader()) }

func (s standard) Sync() error {
	if s.inNotebook() {
		return nil
	}
	return s.File.Sync()
}

func (s standard) Close() error {
	if s.inNotebook() {
		return nil
	}
	return s.File.Close()
}

// prompter asks the notebook for a line whenever the last one is used up.
type prompter struct {
	sync.Mutex
	rest strings.Reader
}

var input prompter

func (in *prompter) Read(p []byte) (int, error) {
	in.Lock()
	n, _ := in.rest.Read(p)
	in.Unlock()
	if n > 0 || len(p) == 0 {
		return n, nil
	}
	var line string
	var err error
	rt.Block(func(ctx context.Context) {
		if line, err = frontend.Current().Input(ctx, "", false); errors.Is(err, context.Canceled) {
			// The front end hears of an interrupt first; do not run on before it arrives.
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	})
	if errors.Is(err, frontend.ErrNoInput) {
		err = io.EOF // as for a program with nothing on its standard input
	}
	if err != nil {
		return 0, err
	}
	in.Lock()
	defer in.Unlock()
	in.rest.Reset(line + "\n")
	return in.rest.Read(p)
}

// DiscardInput forgets what is left of the last line typed.
func DiscardInput() {
	input.Lock()
	defer input.Unlock()
	input.rest.Reset("")
}
