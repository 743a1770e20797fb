package crew

import (
	"context"
	"os"
	"os/exec"

	"github.com/gustlock/gustlock/policy"
)

// CheckDialect is the shell that runs a check, which is the one that Copilot gives its agents.
const CheckDialect = policy.PowerShell

// CheckCommand prepares a check.
func CheckCommand(ctx context.Context, check string, _ *os.File) *exec.Cmd {
	return exec.CommandContext(ctx, "pwsh", "-NoProfile", "-NonInteractive", "-Command", check)
}
