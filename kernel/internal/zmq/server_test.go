//go:build unix

package zmq

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/eigenpad/eigenpad/kernel/internal/message"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// rig is a server that answers every request with its own content.
type rig struct {
	*Server
	t          *testing.T
	connection Connection
	session    *message.Session

	mu  sync.Mutex
	log strings.Builder
}

func (r *rig) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(p)
}

func (r *rig) expectLog(want string) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !strings.Contains(r.log.String(), want) {
		r.t.Errorf("logged %q, want %q", &r.log, want)
	}
	r.log.Reset()
}

func ipc(t *testing.T) Connection {
	t.Chdir(t.TempDir()) // a socket's path must be short
	return Connection{Transport: "ipc", IP: "k", Shell: 1, Control: 2, Stdin: 3, IOPub: 4, Heartbeat: 5, Key: "key", Scheme: "hmac-sha256"}
}

// tcp leaves the ports at zero for the system to choose.
func tcp() Connection {
	return Connection{Transport: "tcp", IP: "127.0.0.1", Key: "key", Scheme: "hmac-sha512"}
}

func start(t *testing.T, c Connection) *rig {
	r := &rig{Server: must(Listen(c)), t: t, connection: c, session: message.NewSession()}
	log.SetOutput(r)
	t.Cleanup(func() { r.Close(); log.SetOutput(os.Stderr) })
	r.Start(func(m message.Message) { r.Send(r.session.Reply(m, m.Content)) })
	return r
}

func (r *rig) dialRaw(channel message.Channel) net.Conn {
	address := r.sockets[channel].listener.Addr()
	raw := must(net.Dial(address.Network(), address.String()))
	_ = raw.SetDeadline(time.Now().Add(time.Minute))
	r.t.Cleanup(func() { _ = raw.Close() })
	return raw
}

type client struct {
	*zmq4.Conn
	*rig
}

func (r *rig) dial(channel message.Channel, kind zmq4.SocketType, identity string) client {
	return client{must(zmq4.Open(r.dialRaw(channel), nullSecurity{}, kind, zmq4.SocketIdentity(identity), false, nil)), r}
}

func (r *rig) subscribe(topic string) client {
	c := r.dial(message.IOPub, zmq4.Sub, "")
	c.send([]byte("\x01" + topic))
	if m := c.next(); m.Header.Type != message.Welcome || string(m.Content) != `{"subscription":"`+topic+`"}` {
		r.t.Fatalf("first came %s %s", m.Header.Type, m.Content)
	}
	return c
}

func (r *rig) request(content any) [][]byte {
	return r.codec.encode(r.session.New(message.Shell, message.KernelInfoRequest, message.Message{}, content))
}

func (r *rig) publish(t message.Type, content any) {
	r.Send(r.session.New(message.IOPub, t, message.Message{}, content))
}

func (c client) send(frames ...[]byte) {
	if err := c.SendMsg(zmq4.NewMsgFrom(frames...)); err != nil {
		c.t.Fatal(err)
	}
}

func (c client) next() message.Message {
	return must(newCodec(c.connection).decode(must(c.RecvMsg()).Frames))
}

// roundTrip also shows that no other reply came before its own.
func (c client) roundTrip(n int) {
	c.t.Helper()
	c.send(c.request(n)...)
	if got := string(c.next().Content); got != strconv.Itoa(n) {
		c.t.Errorf("request %d was answered with %s", n, got)
	}
}

func TestChannels(t *testing.T) {
	for _, connection := range []Connection{tcp(), ipc(t), {Transport: "tcp", IP: "127.0.0.1"}} {
		r := start(t, connection)
		for i, channel := range []message.Channel{message.Shell, message.Control, message.Stdin} {
			r.dial(channel, zmq4.Dealer, "").roundTrip(i)
		}
		proxy := r.dial(message.Shell, zmq4.Dealer, "proxy")
		proxy.send(append([][]byte{[]byte("behind")}, r.request(0)...)...)
		if route := proxy.next().Peer.Route; len(route) != 1 || string(route[0]) != "behind" {
			t.Errorf("the route came back as %q", route)
		}
		beat := r.dial(heartbeat, zmq4.Req, "")
		beat.send(nil, []byte("ping"))
		if echo := must(beat.RecvMsg()); len(echo.Frames) != 2 || string(echo.Frames[1]) != "ping" {
			t.Errorf("the heartbeat answered %v", echo)
		}
	}
}

func TestStalledSubscriberHoldsUpNobody(t *testing.T) {
	r := start(t, tcp())
	stalled, healthy := r.subscribe(""), r.subscribe("")
	const n = 2000
	padding := strings.Repeat("x", 32<<10)
	go func() {
		for i := range n {
			r.publish(message.Stream, []any{i, padding})
		}
		r.publish(message.Status, "idle")
	}()
	for i := range n {
		if got := string(healthy.next().Content); !strings.HasPrefix(got, "["+strconv.Itoa(i)+",") {
			t.Fatalf("message %d is %.10s", i, got)
		}
	}
	healthy.next()
	for _, p := range r.sockets[message.IOPub].snapshot() {
		p.mu.Lock()
		if p.queued > maxQueued+chunk {
			t.Errorf("%d bytes are queued", p.queued)
		}
		p.mu.Unlock()
	}
	r.expectLog("stopped reading")

	received := 0
	m := stalled.next()
	for ; m.Content[0] == '['; m = stalled.next() {
		received++
	}
	if want := "[" + strconv.Itoa(n-received) + " messages of output were dropped"; !strings.Contains(string(m.Content), want) {
		t.Errorf("told %s, want %s", m.Content, want)
	}
	if m := stalled.next(); m.Header.Type != message.Status {
		t.Errorf("the status was lost: got %s", m.Header.Type)
	}
}

func TestSlowSubscriberLosesNothing(t *testing.T) {
	r := start(t, tcp())
	slow := r.subscribe("")
	const n = 20_000
	padding := strings.Repeat("x", 2*maxQueued/n)
	go func() {
		for i := range n {
			r.publish(message.Stream, []any{i, padding})
		}
	}()
	time.Sleep(stallTimeout / 4)
	for i := range n {
		if got := string(slow.next().Content); !strings.HasPrefix(got, "["+strconv.Itoa(i)+",") {
			t.Fatalf("message %d is %.80s", i, got)
		}
	}
}

func TestClientThatNeverReadsItsRepliesIsDisconnected(t *testing.T) {
	r := start(t, ipc(t))
	deaf := r.dial(heartbeat, zmq4.Dealer, "")
	beat := zmq4.NewMsg(make([]byte, 4<<10))
	for sent := 0; deaf.SendMsg(beat) == nil; sent++ {
		if sent > 10*maxOverflow {
			t.Fatal("still connected")
		}
	}
	r.expectLog("does not read")
}

func TestSubscriptions(t *testing.T) {
	r := start(t, tcp())
	all, some := r.subscribe(""), r.subscribe("kernel.status")
	r.publish(message.Stream, 1)
	r.publish(message.Status, 2)
	if got := string(all.next().Content) + string(all.next().Content) + string(some.next().Content); got != "122" {
		t.Errorf("received %s", got)
	}
}

func TestSlowJoinerMissesNothing(t *testing.T) {
	r := start(t, tcp())
	r.publish(message.Status, 1)
	late := r.subscribe("")
	late.send([]byte("\x01kernel."))
	r.publish(message.Status, 2)
	got := ""
	for range 3 {
		if m := late.next(); m.Header.Type != message.Welcome {
			got += string(m.Content)
		}
	}
	if got != "12" {
		t.Errorf("received %s", got)
	}
}

func TestIdleConnectionBlocksNobody(t *testing.T) {
	r := start(t, tcp())
	idle := r.dialRaw(message.Shell)
	r.dial(message.Shell, zmq4.Dealer, "").roundTrip(1)
	// Had the server waited for the idle one to time out, it would have hung up.
	must(zmq4.Open(idle, nullSecurity{}, zmq4.Dealer, nil, false, nil))
}

func TestCloseDeliversWhatWasSent(t *testing.T) {
	for range 20 {
		r := start(t, tcp())
		c := r.subscribe("")
		r.publish(message.Status, 1)
		r.Close()
		if got := string(c.next().Content); got != "1" {
			t.Fatalf("received %s", got)
		}
	}
}

func TestCloseGivesUpOnAStalledClient(t *testing.T) {
	r := start(t, ipc(t))
	c := r.subscribe("")
	r.publish(message.Stream, strings.Repeat("x", maxQueued/2))
	r.Close()
	if _, err := c.RecvMsg(); err == nil {
		t.Error("the client was not stalled")
	}
}

func TestIPCAddressIsReusedOnlyIfAbandoned(t *testing.T) {
	connection := ipc(t)
	killed := must(net.Listen("unix", "k-1")).(*net.UnixListener)
	killed.SetUnlinkOnClose(false)
	_ = killed.Close()
	r := start(t, connection)
	if _, err := Listen(connection); err == nil {
		t.Error("a living kernel's address was taken")
	}
	r.dial(message.Shell, zmq4.Dealer, "").roundTrip(1)
	r.Close()
	if left := must(os.ReadDir(".")); len(left) > 0 {
		t.Errorf("left %v", left)
	}

	_ = os.WriteFile("k-1", []byte("notes"), 0o600)
	if _, err := Listen(connection); err == nil || string(must(os.ReadFile("k-1"))) != "notes" {
		t.Errorf("a file in the way: %v", err)
	}
}

func TestDuplicateIdentity(t *testing.T) {
	r := start(t, tcp())
	a, b := r.dial(message.Shell, zmq4.Dealer, "same"), r.dial(message.Shell, zmq4.Dealer, "same")
	for i := range 3 {
		a.roundTrip(2 * i)
		b.roundTrip(2*i + 1)
	}
}

func TestInputRequestWaitsForItsClient(t *testing.T) {
	r := start(t, tcp())
	r.Send(r.session.New(message.Stdin, message.InputRequest, message.Message{Peer: message.Peer{Identity: "late"}}, 7))
	r.dial(message.Stdin, zmq4.Dealer, "other").roundTrip(1)
	if got := string(r.dial(message.Stdin, zmq4.Dealer, "late").next().Content); got != "7" {
		t.Errorf("received %s", got)
	}
}

func TestPingIsNotData(t *testing.T) {
	r := start(t, tcp())
	c := r.dial(heartbeat, zmq4.Dealer, "")
	_ = c.SendCmd(zmq4.CmdPing, []byte("\x00\x01context"))
	if pong := must(c.RecvCmd()); pong.Name != zmq4.CmdPong || string(pong.Body) != "context" {
		t.Errorf("answered %q", pong)
	}
	c.send([]byte("beat"))
	if echo := must(c.RecvMsg()); string(echo.Bytes()) != "beat" {
		t.Errorf("then came %v", echo)
	}
}

func TestBadMessagesAreDropped(t *testing.T) {
	r := start(t, tcp())
	c := r.dial(message.Shell, zmq4.Dealer, "")
	used := r.request(0)
	c.send(used...)
	c.next()
	forged := r.request(0)
	forged[5] = []byte("1")
	signed := func(header, content string) [][]byte {
		return r.codec.encode(message.Message{Header: message.Header{JSON: json.RawMessage(header)}, Content: json.RawMessage(content)})
	}
	for want, frames := range map[string][][]byte{
		"bad signature":    forged,
		"used before":      used,
		"the delimiter":    r.request(0)[1:],
		"five frames":      r.request(0)[:5],
		"malformed header": signed(`[`, `{}`),
		"lacks msg_id":     signed(`{}`, `{}`),
		"not JSON":         signed(`{"msg_id":"1","msg_type":"a_request"}`, `{`),
	} {
		c.send(frames...)
		c.roundTrip(1)
		r.expectLog(want)
	}
}

func longFrame(flags byte, size uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{flags | flagLong}, size)
}

func TestOversizeFrameIsDroppedUnallocated(t *testing.T) {
	r := start(t, tcp())
	c := r.dial(message.Shell, zmq4.Dealer, "")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must(r.dial(message.Shell, zmq4.Dealer, "").Conn.Write(longFrame(0, 1<<64-1)))
	must(r.dial(message.Shell, zmq4.Dealer, "").Conn.Write(longFrame(0, maxFrame)))

	piece := make([]byte, 1<<20)
	must(c.Conn.Write(longFrame(flagMore, maxFrame+1<<20)))
	for range maxFrame>>20 + 1 {
		must(c.Conn.Write(piece))
	}
	c.send(r.request(0)...) // the rest of the same message
	c.roundTrip(1)
	r.expectLog("256 MiB")
	runtime.ReadMemStats(&after)
	if grown := after.TotalAlloc - before.TotalAlloc; grown > maxFrame/16 {
		t.Errorf("allocated %d bytes", grown)
	}
}

func TestBadHandshakesAreRefused(t *testing.T) {
	r := start(t, tcp())
	greeting := make([]byte, greetingSize)
	copy(greeting, "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL")
	for want, data := range map[string]string{
		"invalid greeting":    strings.Repeat("x", greetingSize),
		"too long":            string(greeting) + string(longFrame(flagCommand, 1<<40)),
		"malformed handshake": string(greeting) + "\x04\x08\x05READY\x01a",
	} {
		raw := r.dialRaw(message.Shell)
		must(io.WriteString(raw, data))
		must(io.ReadAll(raw))
		r.expectLog(want)
	}
	r.dial(message.Shell, zmq4.Dealer, "").roundTrip(1)
}

func TestBadConnectionFiles(t *testing.T) {
	const ports = `"shell_port":1,"control_port":2,"stdin_port":3,"iopub_port":4,"hb_port":5`
	for text, want := range map[string]string{
		`{`:                   "unexpected end",
		`{}`:                  "shell_port",
		`{"transport":"udp"}`: "not tcp or ipc",
		`{` + ports + `,"key":"k","signature_scheme":"hmac-md5"}`: "hmac-md5",
		`{` + ports + `,"curve_secretkey":"k"}`:                   "CurveZMQ",
	} {
		path := filepath.Join(t.TempDir(), "c.json")
		_ = os.WriteFile(path, []byte(text), 0o600)
		if _, err := ReadConnection(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", text, err, want)
		}
	}
}
