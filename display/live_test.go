package display_test

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/eigenpad/eigenpad/display"
	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/linalg"
)

// page keeps outputs as a notebook would.
type page struct {
	frontend.Frontend
	outputs []display.Data
	updates int
	comms   []*comm
}

type comm struct {
	frontend.Comm
	id      int
	state   display.MIMEMap
	sent    []display.MIMEMap
	receive func(frontend.Message)
}

func (c *comm) ID() string { return strconv.Itoa(c.id) }

func (c *comm) Send(data map[string]any) error {
	c.sent = append(c.sent, data)
	return nil
}

func (c *comm) move(value any) {
	c.receive(frontend.Message{Data: display.MIMEMap{"method": "update", "state": display.MIMEMap{"value": value}}})
}

func open(t *testing.T) *page {
	p := &page{Frontend: frontend.Current()}
	t.Cleanup(frontend.Attach(p))
	return p
}

func (p *page) Display(d display.Data) error {
	p.outputs = append(p.outputs, d)
	return nil
}

func (p *page) Update(d display.Data) error {
	p.updates++
	for i, old := range p.outputs {
		if old.Transient[frontend.DisplayID] == d.Transient[frontend.DisplayID] {
			p.outputs[i] = d
		}
	}
	return nil
}

func (p *page) OpenComm(_ string, data, _ map[string]any, receive func(frontend.Message)) (frontend.Comm, error) {
	c := &comm{id: len(p.comms), state: data["state"].(display.MIMEMap), receive: receive}
	p.comms = append(p.comms, c)
	return c, nil
}

func (p *page) last() string { return text(p.outputs[len(p.outputs)-1]) }

func TestLiveUpdatesInPlace(t *testing.T) {
	p := open(t)
	first, _ := display.Live(1), display.Live(2)
	if first.Update(3); len(p.outputs) != 2 || text(p.outputs[0]) != "3" || p.last() != "2" {
		t.Errorf("got %v", p.outputs)
	}
}

func TestProgressIsThrottledAndEndsTrue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := open(t)
		bar := display.Progress("work", 5000)
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				for range 1000 {
					bar.Add(1)
				}
			})
		}
		group.Wait()
		time.Sleep(time.Second)
		synctest.Wait() // for the timer's redraw
		contains(t, p.last(), "work: 4000/5000")
		if bar.Add(1000); p.updates != 2 {
			t.Errorf("%d updates", p.updates)
		}
		contains(t, p.last(), "5000/5000 in 1.0 s")
	})
}

func TestInteract(t *testing.T) {
	p := open(t)
	display.Interact(func(n int, x float64) (any, error) {
		_, _ = io.WriteString(frontend.Current().Stdout(), fmt.Sprintln("n is", n))
		switch n {
		case 4:
			return nil, errors.New("four")
		case 5:
			linalg.Inv(linalg.Zeros(2, 2))
		}
		display.Live("old").Update("new")
		return x, nil
	}, display.Slider("n", 1, 5, 1).At(2), display.Slider("x", 0, 1, 0.1))
	n, x := p.comms[2], p.comms[5]
	if n.state["_model_name"] != "IntSliderModel" || x.state["readout_format"] != ".1f" || p.last() != "n is 2\nnew\n0\nn = 2, x = 0" {
		t.Fatalf("got %v, %v and %q", n.state, x.state, p.last())
	}
	x.move(0.30000000000000004)
	x.move("nonsense")
	if n.move(3.0); len(p.outputs) != 3 || p.last() != "n is 3\nnew\n0.3\nn = 3, x = 0.3" {
		t.Errorf("got %q", p.last())
	}
	n.receive(frontend.Message{Data: display.MIMEMap{"method": "request_state"}})
	if state := n.sent[len(n.sent)-1]["state"].(display.MIMEMap); state["value"] != 3.0 || state["max"] != 5.0 {
		t.Errorf("got %v", state)
	}
	n.move(4.0)
	contains(t, p.last(), "error: four")
	refuses(t, linalg.ErrSingular, "Inv", func() { n.move(5.0) })
	if contains(t, p.last(), "n is 5", "singular"); frontend.Current() != frontend.Frontend(p) {
		t.Error("output is still being captured")
	}
	display.Interact(func() any { return display.Markdown("*a*") })
	if got := sent(p.outputs[3], 9); got != display.MIMETypeMarkdown {
		t.Errorf("Markdown is sent as %s", got)
	}
	refuses(t, linalg.ErrArgument, "cannot hold", func() { display.Interact(func(int) {}, display.Slider("x", 0, 1, 0.5)) })
	refuses(t, linalg.ErrArgument, "each of 0", func() { display.Interact(func(int) {}) })
	refuses(t, linalg.ErrArgument, "lo < hi", func() { display.Slider("x", 1, 0, 1) })
}
