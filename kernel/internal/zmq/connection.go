package zmq

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"
)

// Connection is the file in which Jupyter tells a kernel where to listen.
type Connection struct {
	Transport string `json:"transport"`
	IP        string `json:"ip"`
	Shell     int    `json:"shell_port"`
	Control   int    `json:"control_port"`
	Stdin     int    `json:"stdin_port"`
	IOPub     int    `json:"iopub_port"`
	Heartbeat int    `json:"hb_port"`
	Key       string `json:"key"`
	Scheme    string `json:"signature_scheme"`
	CurveKey  string `json:"curve_secretkey,omitempty"`
}

// ReadConnection reads and checks a connection file.
func ReadConnection(path string) (Connection, error) {
	c := Connection{Transport: "tcp", IP: "127.0.0.1", Scheme: "hmac-sha256"}
	data, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if err = json.Unmarshal(data, &c); err == nil {
		err = c.check()
	}
	if err != nil {
		return c, fmt.Errorf("connection file %s: %w", path, err)
	}
	return c, nil
}

func (c Connection) check() error {
	switch {
	case c.Transport != "tcp" && c.Transport != "ipc":
		return fmt.Errorf("the transport is %q, not tcp or ipc", c.Transport)
	case c.IP == "":
		return errors.New("ip is empty")
	case min(c.Shell, c.Control, c.Stdin, c.IOPub, c.Heartbeat) <= 0:
		return errors.New("it must give shell_port, control_port, stdin_port, iopub_port and hb_port")
	case c.Key != "" && hashes[c.Scheme] == nil:
		return fmt.Errorf("the signature scheme is %q, not hmac-sha256 or hmac-sha512", c.Scheme)
	case c.CurveKey != "":
		return errors.New("it asks for CurveZMQ encryption, which this kernel lacks; use the ipc transport instead")
	}
	return nil
}

func (c Connection) address(port int) (network, address string) {
	switch {
	case c.Transport == "ipc":
		return "unix", c.IP + "-" + strconv.Itoa(port)
	case c.IP == "*":
		return "tcp", ":" + strconv.Itoa(port)
	}
	return "tcp", net.JoinHostPort(c.IP, strconv.Itoa(port))
}

func (c Connection) listen(port int) (net.Listener, error) {
	network, address := c.address(port)
	if network == "unix" && abandoned(address) {
		if err := os.Remove(address); err != nil {
			return nil, err
		}
	}
	return net.Listen(network, address)
}

// abandoned reports whether path is a socket that a killed kernel left behind.
func abandoned(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != os.ModeSocket {
		return false
	}
	conn, err := net.Dial("unix", path)
	if err == nil {
		_ = conn.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}
