//go:build unix

package cell

import (
	"errors"
	"os/exec"
	"syscall"
)

// runAsGroup runs cmd so that an interrupt, or the kernel's death, ends all that
// it has started. A second shell leads the group, and kills it when its input
// closes.
func runAsGroup(cmd *exec.Cmd) error {
	leader := exec.Command("sh", "-c", "read -r _; kill -9 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := leader.StdinPipe()
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	cmd.Cancel = lifeline.Close
	err = errors.Join(cmd.Run(), leader.Process.Kill())
	_ = leader.Wait() // killed, one way or the other
	return err
}
