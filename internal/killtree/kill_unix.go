//go:build unix

package killtree

import (
	"os/exec"
	"syscall"
)

// OnCancel has the end of the command's context kill its children too.
func OnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
