package killtree

import (
	"os/exec"
	"strconv"
)

// OnCancel has the end of the command's context kill its children too.
func OnCancel(cmd *exec.Cmd) {
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
}
