//go:build !unix

package cell

import (
	"os/exec"
	"time"
)

// stopAsGroup can stop only the shell here, so it does not wait for the rest.
func stopAsGroup(cmd *exec.Cmd) { cmd.WaitDelay = time.Second }
