package worker

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
)

// KillStragglers ends the commands that a worker has detached, or that a killed Copilot left running, in the worktree.
// They are in sessions of their own, so only Linux's /proc can tell which they are.
func KillStragglers(worktree string) {
	processes, _ := filepath.Glob("/proc/[0-9]*") // The pattern is valid.
	for _, process := range processes {
		if dir, err := os.Readlink(process + "/cwd"); err != nil || !fspath.Within(dir, worktree) {
			continue
		}
		env, _ := os.ReadFile(process + "/environ") // It may have ended.
		pid, _ := strconv.Atoi(filepath.Base(process))
		if found, err := os.FindProcess(pid); err == nil && strings.Contains("\x00"+string(env), "\x00"+Marker+"=") {
			_ = found.Kill()
		}
	}
}
