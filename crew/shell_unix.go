//go:build unix

package crew

import (
	"context"
	"os"
	"os/exec"

	"github.com/gustlock/gustlock/policy"
)

// CheckDialect is the shell that runs a check, which is the one that Copilot gives its agents.
const CheckDialect = policy.Bash

// CheckCommand prepares a check, for a process group of its own. The group ends with lifeline's
// other end, even if the runner is killed: a check must not run beside the next runner's.
func CheckCommand(ctx context.Context, check string, lifeline *os.File) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "bash", "-c", `(read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec bash -c "$1" 3<&-`, "check", check)
	cmd.ExtraFiles = []*os.File{lifeline}
	return cmd
}
