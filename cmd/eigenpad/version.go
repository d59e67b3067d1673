package main

import (
	"flag"
	"fmt"
	"runtime"

	"github.com/eigenpad/eigenpad/internal/version"
)

func runVersion(flags *flag.FlagSet, args []string) error {
	if _, err := parse(flags, args); err != nil {
		return err
	}
	fmt.Println(versionLine())
	return nil
}

func versionLine() string {
	return fmt.Sprintf("eigenpad %s %s %s/%s", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
