package zmq

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"sync"

	"github.com/eigenpad/eigenpad/kernel/internal/message"
)

const (
	delimiter = "<IDS|MSG>"
	// At least this many signatures are remembered, to refuse replays.
	remembered = 1 << 14
)

var hashes = map[string]func() hash.Hash{"hmac-sha256": sha256.New, "hmac-sha512": sha512.New}

// codec turns messages into signed frames and back.
type codec struct {
	key  []byte // empty if messages are not signed
	hash func() hash.Hash

	mu            sync.Mutex
	recent, older map[string]bool
}

func newCodec(c Connection) *codec {
	return &codec{key: []byte(c.Key), hash: hashes[c.Scheme], recent: map[string]bool{}}
}

func (c *codec) sign(parts [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(c.hash, c.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

// encode returns the frames of m from the delimiter on.
func (c *codec) encode(m message.Message) [][]byte {
	frames := [][]byte{[]byte(delimiter), nil, m.Header.JSON, m.Parent.JSON, m.Metadata, m.Content}
	parts := frames[2:]
	for i := range parts {
		if len(parts[i]) == 0 {
			parts[i] = []byte("{}")
		}
	}
	frames[1] = c.sign(parts)
	return frames
}

// decode ignores binary buffers, which nothing here reads.
func (c *codec) decode(frames [][]byte) (m message.Message, err error) {
	i := slices.IndexFunc(frames, func(f []byte) bool { return string(f) == delimiter })
	if i < 0 || len(frames) < i+6 {
		return m, errors.New("it lacks the delimiter or one of the five frames after it")
	}
	signature, parts := frames[i+1], frames[i+2:i+6]
	if len(c.key) > 0 {
		if !hmac.Equal(signature, c.sign(parts)) {
			return m, errors.New("bad signature")
		}
		if c.replayed(string(signature)) {
			return m, errors.New("its signature was used before")
		}
	}
	m = message.Message{Peer: message.Peer{Route: frames[:i]}, Metadata: parts[2], Content: parts[3]}
	if m.Header, err = message.ParseHeader(parts[0]); err != nil {
		return m, fmt.Errorf("malformed header: %w", err)
	}
	if m.Parent, err = message.ParseHeader(parts[1]); err != nil {
		return m, fmt.Errorf("malformed parent header: %w", err)
	}
	if m.Header.ID == "" || m.Header.Type == "" {
		return m, errors.New("malformed header: it lacks msg_id or msg_type")
	}
	if !json.Valid(m.Metadata) || !json.Valid(m.Content) {
		return m, errors.New("malformed metadata or content: it is not JSON")
	}
	return m, nil
}

func (c *codec) replayed(signature string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent[signature] || c.older[signature] {
		return true
	}
	if len(c.recent) == remembered {
		c.older, c.recent = c.recent, map[string]bool{}
	}
	c.recent[signature] = true
	return false
}
