//go:build unix

package kernel

import (
	"context"
	"os"
	"os/signal"
	"strconv"
	"time"

	"github.com/eigenpad/eigenpad/kernel/internal/worker"
	"github.com/eigenpad/eigenpad/kernel/internal/zmq"
)

// Serve is the kernel that Jupyter starts. It listens where the connection file
// says, until a client shuts it down, ctx ends, or the Jupyter that started it
// has gone. SIGINT interrupts the running cell.
func Serve(ctx context.Context, connectionFile string) error {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	connection, err := zmq.ReadConnection(connectionFile)
	if err != nil {
		return err
	}
	server, err := zmq.Listen(connection)
	if err != nil {
		return err
	}
	defer server.Close()
	supervisor, err := worker.Start("", server.Send)
	if err != nil {
		return err
	}
	server.Start(supervisor.Handle)

	// Jupyter names itself here unless the kernel is meant to outlive it.
	var poll <-chan time.Time
	parent := os.Getppid()
	if os.Getenv("JPY_PARENT_PID") == strconv.Itoa(parent) {
		poll = time.Tick(time.Second)
	}
	for os.Getppid() == parent || poll == nil {
		select {
		case <-poll:
		case <-interrupts:
			supervisor.Interrupt()
		case <-supervisor.Done():
			return supervisor.Close()
		case <-ctx.Done():
			return supervisor.Close()
		}
	}
	return supervisor.Close()
}
