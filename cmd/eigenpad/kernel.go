package main

import (
	"context"
	"flag"
	"os/signal"
	"strings"
	"syscall"

	"github.com/eigenpad/eigenpad/kernel"
)

func runKernel(flags *flag.FlagSet, args []string) error {
	// `jupyter run` and `jupyter console` append arguments that are their own.
	if len(args) > 1 && !strings.HasPrefix(args[0], "-") {
		args = args[:1]
	}
	operands, err := parse(flags, args, "CONNECTION_FILE")
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	return kernel.Serve(ctx, operands[0])
}
