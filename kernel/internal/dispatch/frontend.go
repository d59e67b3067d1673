package dispatch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"

	"github.com/eigenpad/eigenpad/internal/frontend"
	"github.com/eigenpad/eigenpad/kernel/internal/message"
)

// cellFrontend is the dispatcher as cells see it.
type cellFrontend struct{ *Dispatcher }

func (f cellFrontend) Stdout() io.Writer { return stream{f.out, message.Stdout} }
func (f cellFrontend) Stderr() io.Writer { return stream{f.out, message.Stderr} }

func (f cellFrontend) Display(d frontend.Data) error {
	if !f.out.admitDisplay() {
		return nil
	}
	outputs := outputsOf(d, math.MaxInt)
	if id := displayID(d); id != "" && len(outputs) > 1 {
		f.places.Store(id, len(outputs))
	}
	return f.display(message.DisplayData, d, outputs)
}

// Update fills the places that the display has, since no more can be added to its cell.
func (f cellFrontend) Update(d frontend.Data) error {
	if displayID(d) == "" {
		return errors.New("only a display that has a display_id can be updated")
	}
	places := 1
	if count, ok := f.places.Load(displayID(d)); ok {
		places = count.(int)
	}
	outputs := outputsOf(d, places)
	for len(outputs) < places {
		outputs = append(outputs, frontend.Data{Data: message.Object{"text/plain": ""}})
	}
	return f.display(message.UpdateDisplayData, d, outputs)
}

func (f cellFrontend) Clear(wait bool) { f.out.clear(wait) }

func displayID(d frontend.Data) string {
	id, _ := d.Transient[frontend.DisplayID].(string)
	return id
}

// outputsOf returns what is sent for a bundle, without its Transient.
func outputsOf(d frontend.Data, most int) []frontend.Data {
	if layout, ok := d.Transient[frontend.LayoutKey].(frontend.Layout); ok {
		return layout.Outputs(d, most)
	}
	return []frontend.Data{{Data: d.Data, Metadata: d.Metadata}}
}

// savedID is the key in an output's metadata that repeats its display_id, which a notebook does
// not save. By it, our extension of JupyterLab finds the output again after the page is reloaded.
const savedID = "eigenpad_display_id"

func (f cellFrontend) display(t message.Type, d frontend.Data, outputs []frontend.Data) error {
	for i, output := range outputs {
		output.Transient = object(maps.Clone(d.Transient))
		if id := displayID(d); id != "" {
			if i > 0 {
				id += fmt.Sprint("/", i)
			}
			output.Metadata = object(maps.Clone(output.Metadata))
			output.Transient[frontend.DisplayID], output.Metadata[savedID] = id, id
		}
		content, err := encodeBundle(output, message.Object{"transient": message.Object{}})
		if err != nil {
			return err
		}
		f.out.show(t, content)
	}
	return nil
}

// showResult shows a cell's value. If that takes several outputs, the last is the result.
func (d *Dispatcher) showResult(result frontend.Data) error {
	outputs := outputsOf(result, math.MaxInt)
	last := outputs[len(outputs)-1]
	last.Transient = result.Transient
	if err := (cellFrontend{d}).display(message.DisplayData, frontend.Data{}, outputs[:len(outputs)-1]); err != nil {
		return err
	}
	content, err := encodeBundle(last, message.Object{"execution_count": d.count})
	if err == nil {
		d.out.show(message.ExecuteResult, content)
	}
	return err
}

// encodeBundle adds d to the other fields of a message's content.
func encodeBundle(d frontend.Data, content message.Object) (json.RawMessage, error) {
	content["data"], content["metadata"] = object(d.Data), object(d.Metadata)
	transient := maps.Clone(d.Transient)
	delete(transient, frontend.LayoutKey)
	if len(transient) > 0 {
		content["transient"] = transient
	}
	data, err := json.Marshal(content)
	if err != nil {
		return nil, fmt.Errorf("the value cannot be sent to the notebook: %w", err)
	}
	return data, nil
}

// object keeps a nil map from being encoded as null, which clients reject.
func object(m message.Object) message.Object {
	if m == nil {
		return message.Object{}
	}
	return m
}

func orEmpty(d *frontend.Data) frontend.Data {
	if d == nil {
		return frontend.Data{}
	}
	return *d
}
