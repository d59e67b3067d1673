//go:build unix

// Package worker runs the dispatcher and the interpreter in a child process.
// Go's runtime aborts on faults that no recover can catch, such as a concurrent
// map write; the supervisor survives them and tells the user.
package worker

import (
	"context"
	"encoding/gob"
	"log"
	"os"
	"strconv"
	"syscall"

	"github.com/eigenpad/eigenpad/kernel/internal/dispatch"
	"github.com/eigenpad/eigenpad/kernel/internal/language"
	"github.com/eigenpad/eigenpad/kernel/internal/message"
)

// A worker is this program run as "PROGRAM --kernel-worker COUNT", with two pipes.
const (
	marker                = "--kernel-worker"
	requestsFD, repliesFD = 3, 4
)

// Main returns at once unless a Supervisor started this process. In that case it
// serves the supervisor and ends the process.
func Main(info dispatch.Info, newInterpreter func() language.Interpreter) {
	if len(os.Args) != 3 || os.Args[1] != marker {
		return
	}
	count, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	// A shell command that held the pipes would hide this process's death.
	syscall.CloseOnExec(requestsFD)
	syscall.CloseOnExec(repliesFD)
	requests := gob.NewDecoder(os.NewFile(requestsFD, "requests"))
	replies := gob.NewEncoder(os.NewFile(repliesFD, "replies"))

	d := dispatch.New(dispatch.Config{
		Interpreter: newInterpreter(),
		Info:        info,
		Count:       count,
		Send: func(m message.Message) {
			if replies.Encode(m) != nil {
				die()
			}
		},
	})
	go func() {
		for {
			var m message.Message
			if requests.Decode(&m) != nil {
				die()
			}
			d.Handle(m)
		}
	}()
	d.Run(context.Background())
	os.Exit(0)
}

// die ends a worker whose supervisor has gone, and the commands it started.
func die() {
	_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	os.Exit(1)
}
