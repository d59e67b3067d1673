//go:build js

// Package webworker is the transport of the kernel in a browser. Messages cross
// a MessagePort as JSON text, in the form that JupyterLab's clients use.
package webworker

import (
	"context"
	"encoding/json"
	"log"
	"syscall/js"

	"github.com/eigenpad/eigenpad/kernel/internal/dispatch"
	"github.com/eigenpad/eigenpad/kernel/internal/message"
)

type envelope struct {
	Channel  message.Channel `json:"channel"`
	Header   json.RawMessage `json:"header"`
	Parent   json.RawMessage `json:"parent_header"`
	Metadata json.RawMessage `json:"metadata"`
	Content  json.RawMessage `json:"content"`
}

// Serve answers the messages on port until a client asks for shutdown or ctx
// ends. It sets c.Send.
func Serve(ctx context.Context, port js.Value, c dispatch.Config) {
	c.Send = func(m message.Message) {
		text, err := encode(m)
		if err != nil {
			log.Print(err)
			return
		}
		port.Call("postMessage", string(text))
	}
	d := dispatch.New(c)
	receive := js.FuncOf(func(_ js.Value, args []js.Value) any {
		m, err := decode([]byte(args[0].Get("data").String()))
		if err != nil {
			log.Print("dropped a malformed message: ", err)
			return nil
		}
		d.Handle(m)
		return nil
	})
	defer receive.Release()
	port.Set("onmessage", receive)
	defer port.Set("onmessage", nil)
	d.Run(ctx)
}

func encode(m message.Message) ([]byte, error) {
	return json.Marshal(envelope{m.Channel, m.Header.JSON, object(m.Parent.JSON), object(m.Metadata), m.Content})
}

func decode(text []byte) (m message.Message, err error) {
	var e envelope
	if err := json.Unmarshal(text, &e); err != nil {
		return m, err
	}
	m = message.Message{Channel: e.Channel, Metadata: e.Metadata, Content: e.Content}
	if m.Header, err = message.ParseHeader(e.Header); err != nil {
		return m, err
	}
	m.Parent, err = message.ParseHeader(object(e.Parent))
	return m, err
}

func object(raw json.RawMessage) json.RawMessage {
	if len(raw) == 0 {
		return json.RawMessage("{}")
	}
	return raw
}
