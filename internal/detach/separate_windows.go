package detach

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// separate gives the process a group and a hidden console of its own.
func separate(cmd *exec.Cmd, isBatchFile bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
	if isBatchFile { // os/exec does not quote for cmd.exe, where a bare & starts a command.
		cmd.SysProcAttr.CmdLine = `cmd.exe /d /v:off /s /c ""` + strings.Join(cmd.Args, `" "`) + `""`
		cmd.Path = filepath.Join(os.Getenv("SystemRoot"), "System32", "cmd.exe")
	}
}
