package cell

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/kernel/internal/language"
)

type stream struct {
	sync.Mutex
	text bytes.Buffer
}

func (s *stream) Write(p []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	return s.text.Write(p)
}

func (s *stream) take() string {
	s.Lock()
	defer s.Unlock()
	defer s.text.Reset()
	return s.text.String()
}

// notebook is a session with a front end that records.
type notebook struct {
	frontend.Frontend
	*Session
	t              testing.TB
	count          int
	stdout, stderr stream
	displayed      []frontend.Data
	typed          []string
}

func newNotebook(t testing.TB) *notebook {
	n := &notebook{Frontend: frontend.Current(), Session: New(), t: t}
	t.Cleanup(frontend.Attach(n))
	t.Cleanup(n.reset)
	return n
}

func (n *notebook) Stdout() io.Writer { return &n.stdout }
func (n *notebook) Stderr() io.Writer { return &n.stderr }

func (n *notebook) Display(d frontend.Data) error {
	n.displayed = append(n.displayed, d)
	return nil
}

func (n *notebook) Input(ctx context.Context, _ string, _ bool) (string, error) {
	if len(n.typed) == 0 {
		<-ctx.Done()
		return "", ctx.Err()
	}
	line := n.typed[0]
	n.typed = n.typed[1:]
	return line, nil
}

// patience is when a cell counts as hung.
const patience = 2 * time.Minute

func (n *notebook) execute(code string, limit time.Duration) (*frontend.Data, *language.Error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	n.count++
	return n.Execute(ctx, code, n.count)
}

var colour = regexp.MustCompile("\x1b\\[[0-9;]*m")

// transcript runs a cell and returns all that the user would read.
func (n *notebook) transcript(code string, limit time.Duration) string {
	shown, err := n.execute(code, limit)
	text := n.stdout.take() + n.stderr.take()
	if shown != nil {
		plain, _ := shown.Data["text/plain"].(string)
		text += plain + "\n"
	}
	if err != nil {
		text += strings.Join(err.Traceback, "\n") + "\n"
	}
	return colour.ReplaceAllString(text, "")
}

func (n *notebook) must(code string) *frontend.Data {
	n.t.Helper()
	shown, err := n.execute(code, patience)
	if err != nil {
		n.t.Fatalf("%s\n%s", code, strings.Join(err.Traceback, "\n"))
	}
	return shown
}
