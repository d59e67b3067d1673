//go:build unix || windows

package kernel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/eigenpad/eigenpad/kernel/internal/message"
	"github.com/eigenpad/eigenpad/kernel/internal/notebook"
	"github.com/eigenpad/eigenpad/kernel/internal/worker"
)

// Run executes the notebook at path in its own folder, and shows the outputs as
// text on the process's standard streams. It stops with an error at a cell that
// fails, or when ctx ends. Unless output is empty, it saves the notebook there
// with the new outputs, also after a failure.
func Run(ctx context.Context, path, output string) error {
	return RunWith(ctx, path, RunOptions{Output: output})
}

// RunOptions say how [RunWith] executes a notebook.
type RunOptions struct {
	_ struct{} // literals must name their fields, so that more can be added

	// Output, unless it is empty, is where the notebook is saved.
	Output string
	// AllowErrors goes on after a cell that fails, which is then no error.
	AllowErrors bool
	// Timeout, unless it is zero, stops and fails a cell that takes longer.
	Timeout time.Duration
}

// RunWith is [Run] with more options.
func RunWith(ctx context.Context, path string, options RunOptions) error {
	return run(ctx, path, options, os.Stdin, os.Stdout, os.Stderr)
}

func run(ctx context.Context, path string, options RunOptions, stdin io.Reader, stdout, stderr io.Writer) error {
	output := options.Output
	n, err := notebook.Read(path, languageName)
	if err != nil {
		return err
	}
	// A mistyped folder should not be found out after an hour's work.
	if _, err := os.Stat(filepath.Dir(output)); err != nil {
		return fmt.Errorf("cannot save %s: %w", output, err)
	}

	messages := make(chan message.Message, 16)
	supervisor, err := worker.Start(filepath.Dir(path), func(m message.Message) { messages <- m })
	if err != nil {
		return err
	}
	go func() {
		<-supervisor.Done()
		close(messages)
	}()
	err = n.Execute(ctx,
		notebook.Kernel{Handle: supervisor.Handle, Messages: messages},
		notebook.Options{
			Terminal: notebook.NewTerminal(stdin, stdout, stderr), Keep: output != "",
			AllowErrors: options.AllowErrors, Timeout: options.Timeout,
		})
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	go func() {
		for range messages { // the supervisor cannot close while it waits to send
		}
	}()
	err = errors.Join(err, supervisor.Close())
	if output != "" {
		err = errors.Join(err, n.Save(output))
	}
	return err
}
