//go:build unix

package cell

import (
	"os/exec"
	"syscall"
	"time"
)

// stopAsGroup makes an interrupt reach all that the shell has started, and lets
// the cell end while a background job still holds its output.
func stopAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
}
