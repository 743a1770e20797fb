package crew

import (
	"os"

	"github.com/gustlock/gustlock/internal/detach"
)

// ensureRunner goes by way of a process that ends at once, because Copilot CLI 1.0.102 kills all descendants of an MCP server when it leaves.
func (c *Crew) ensureRunner() error {
	return c.Store.EnsureRunner(func() error { return c.StartRunner("--detach") })
}

// StartRunner starts this program's verb "runner", and does not wait.
func (c *Crew) StartRunner(flags ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := detach.Find(self, "")
	if err != nil {
		return err
	}
	return program.Start(append([]string{"-C", c.Repo.Main(), "runner"}, flags...)...)
}
