package display

import (
	"io"
	"strings"
	"sync"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/internal/sheet"
)

// capture is a front end that gathers what a slider's function outputs.
type capture struct {
	frontend.Frontend
	mu      sync.Mutex
	outputs []Data
	printed strings.Builder // since the last output
}

func (c *capture) Stdout() io.Writer { return c }
func (c *capture) Stderr() io.Writer { return c }

func (c *capture) Write(text []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if room := mostCharacters - c.printed.Len(); len(text) <= room {
		c.printed.Write(text)
	} else if room >= 0 {
		c.printed.WriteString(string(text[:room]) + "… (the rest is cut)")
	}
	return len(text), nil
}

func (c *capture) flush() {
	if c.printed.Len() > 0 {
		c.outputs = append(c.outputs, onlyText(strings.TrimSuffix(c.printed.String(), "\n")))
		c.printed.Reset()
	}
}

func (c *capture) Display(d Data) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flush()
	c.outputs = append(c.outputs, d)
	return nil
}

func (c *capture) Update(d Data) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, old := range c.outputs {
		if old.Transient[frontend.DisplayID] == d.Transient[frontend.DisplayID] {
			c.outputs[i] = d
			return nil
		}
	}
	return c.Frontend.Update(d)
}

func (c *capture) Clear(bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.outputs = nil
	c.printed.Reset()
}

// finish returns the outputs as one, above each other and a caption.
func (c *capture) finish(caption string) Data {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flush()
	var blocks []sheet.Block
	var text string
	for _, d := range c.outputs {
		block := sheet.Of(d)
		if len(d.Data) == 1 {
			block = sheet.Apart(block)
		}
		blocks, text = append(blocks, block), lines(text, textOf(d))
	}
	if caption != "" || blocks == nil {
		blocks = append(blocks, sheet.Caption(caption))
	}
	return sheet.Column(blocks...).Bundle(lines(text, caption))
}
