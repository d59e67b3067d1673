package main

import (
	"flag"
	"fmt"

	"github.com/eigenpad/eigenpad/cmd/eigenpad/internal/kernelspec"
)

func runUninstall(flags *flag.FlagSet, args []string) error {
	dir, _, err := parsePlace(flags, args)
	if err != nil {
		return err
	}
	if err := kernelspec.Remove(dir); err != nil {
		return err
	}
	fmt.Println("Removed the kernel from", dir)
	return nil
}
