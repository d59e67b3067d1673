package zmq

import (
	"errors"
	"io"
	"log"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/eigenpad/eigenpad/kernel/internal/message"
)

// Connections are numbered across sockets, so no number names two of them.
var connections atomic.Uint64

// socket is one listening port and its clients.
type socket struct {
	listener net.Listener
	kind     zmq4.SocketType

	mu     sync.Mutex
	peers  []*peer // oldest first
	held   *letter
	closed bool
}

// letter is a message for a client that has not connected yet.
type letter struct {
	identity string
	frames   [][]byte
}

func (s *socket) acceptLoop(receive func(*peer, [][]byte)) {
	for {
		raw, err := s.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			// Running out of file descriptors passes.
			log.Print(err)
			time.Sleep(time.Second)
		default:
			go s.serve(raw, receive)
		}
	}
}

func (s *socket) serve(raw net.Conn, receive func(*peer, [][]byte)) {
	defer func() { _ = raw.Close() }()
	l, err := openLink(raw, s.kind)
	if err != nil {
		if !errors.Is(err, io.EOF) {
			log.Printf("refused a connection to %s: %v", s.listener.Addr(), err)
		}
		return
	}
	p := newPeer(l, connections.Add(1))
	if !s.add(p) {
		return
	}
	go p.writeLoop()
	p.readLoop(receive)
	p.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.peers = slices.DeleteFunc(s.peers, func(other *peer) bool { return other == p })
}

func (s *socket) add(p *peer) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return false
	}
	s.peers = append(s.peers, p)
	if s.held != nil && s.held.identity == p.identity {
		p.send(s.held.frames)
		s.held = nil
	}
	return true
}

func (s *socket) snapshot() []*peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.peers)
}

// route sends frames to one client: the connection that asked or, failing that,
// the newest with its identity. If there is none, the latest such message waits:
// a client's stdin socket may connect after its first cell asks for input.
func (s *socket) route(to message.Peer, frames [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var target *peer
	for _, p := range s.peers {
		if p.id == to.Connection {
			target = p
			break
		}
		if to.Identity != "" && p.identity == to.Identity {
			target = p
		}
	}
	if target != nil {
		target.send(frames)
	} else if to.Identity != "" {
		s.held = &letter{to.Identity, frames}
	}
}

func (s *socket) close() {
	_ = s.listener.Close()
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	peers := s.snapshot()
	for _, p := range peers {
		p.close()
	}
	for _, p := range peers {
		<-p.gone
	}
}
