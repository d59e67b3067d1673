package main

import (
	"context"
	"flag"
	"os"
	"os/signal"
	"syscall"

	"github.com/eigenpad/eigenpad/kernel"
)

func runNotebook(flags *flag.FlagSet, args []string) error {
	output := flags.String("o", "", "save the notebook with its new outputs to `FILE`")
	operands, err := parse(flags, args, "NOTEBOOK")
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return kernel.Run(ctx, operands[0], *output)
}
