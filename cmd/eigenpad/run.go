package main

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/signal"
	"syscall"

	"github.com/eigenpad/eigenpad/kernel"
)

func runNotebook(flags *flag.FlagSet, args []string) error {
	var options kernel.RunOptions
	flags.StringVar(&options.Output, "o", "", "save the notebook with its new outputs to `FILE`")
	flags.BoolVar(&options.AllowErrors, "allow-errors", false, "go on after a cell that fails")
	flags.DurationVar(&options.Timeout, "timeout", 0, "stop and fail a cell that takes longer than this `DURATION`, such as 30s")
	operands, err := parse(flags, args, "NOTEBOOK")
	if err != nil {
		return err
	}
	if options.Timeout < 0 {
		return usageError{errors.New("the timeout is negative")}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return kernel.RunWith(ctx, operands[0], options)
}
