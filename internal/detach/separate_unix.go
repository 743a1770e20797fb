//go:build unix

package detach

import (
	"os/exec"
	"syscall"
)

// separate gives the process a session of its own, which has no terminal.
func separate(cmd *exec.Cmd, _ bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
