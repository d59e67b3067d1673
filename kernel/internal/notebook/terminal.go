package notebook

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/eigenpad/eigenpad/kernel/internal/message"
)

var colour = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Terminal shows a notebook's outputs as text while it runs.
type Terminal struct {
	in       *bufio.Reader
	out, err io.Writer
	midLine  bool
	// A terminal cannot redraw, so it shows only the last update of each display.
	updates []object
}

// NewTerminal returns a terminal on the three standard streams.
func NewTerminal(in io.Reader, out, err io.Writer) *Terminal {
	return &Terminal{in: bufio.NewReader(in), out: out, err: err}
}

func (t *Terminal) show(kind message.Type, content object) {
	switch kind {
	case message.Stream:
		text, _ := content["text"].(string)
		if content["name"] == message.Stderr {
			_, _ = io.WriteString(t.err, text)
		} else {
			t.print(text)
		}
	case message.DisplayData, message.ExecuteResult:
		t.showBundle(content)
	case message.UpdateDisplayData:
		t.updates = slices.DeleteFunc(t.updates, func(old object) bool { return displayID(old) == displayID(content) })
		t.updates = append(t.updates, content)
	case message.Error:
		t.endLine()
		traceback, _ := content["traceback"].([]any)
		for _, line := range traceback {
			_, _ = fmt.Fprintln(t.err, colour.ReplaceAllString(fmt.Sprint(line), ""))
		}
	}
}

func (t *Terminal) showBundle(content object) {
	data, _ := content["data"].(object)
	text, hasText := data["text/plain"].(string)
	if !hasText && len(data) > 0 {
		text = "[" + strings.Join(slices.Sorted(maps.Keys(data)), ", ") + "]"
	}
	t.endLine()
	t.print(text)
	t.endLine()
}

func (t *Terminal) endCell() {
	for _, content := range t.updates {
		t.showBundle(content)
	}
	t.updates = nil
	t.endLine()
}

func (t *Terminal) print(text string) {
	if text != "" {
		_, _ = io.WriteString(t.out, text)
		t.midLine = !strings.HasSuffix(text, "\n")
	}
}

func (t *Terminal) endLine() {
	if t.midLine {
		t.print("\n")
	}
}

func (t *Terminal) readLine() string {
	line, err := t.in.ReadString('\n')
	if err != nil && line == "" {
		return message.EndOfInput
	}
	return strings.TrimRight(line, "\r\n")
}
