package skillspeccli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/skillspec"
	"github.com/gustlock/gustlock/skillspec/gate"
)

type verifyCommand struct {
	Part gate.Part `arg:"" optional:"" enum:"spec,plan,actions,tests,traceability,all" default:"all" help:"spec, plan, actions, tests, traceability or all."`
	skillspec.RootFlags
	findingFlags
	Timeout time.Duration `default:"5m" help:"How long one skill's tests, or the traceability script, may take."`
}

func (*verifyCommand) Help() string {
	return `The status is 1 if there is an error, or with --check a warning. The parts tests
and traceability, and so all, run the dojo's own code.

Examples:

	skillspec verify --check
	skillspec verify spec --fix
	skillspec verify plan --profile work`
}

func (c *verifyCommand) Run(ctx context.Context, a *app) error {
	root, err := c.Open()
	if err != nil {
		return command.Misuse(err)
	}
	if c.Timeout <= 0 {
		return command.Misusef("--timeout must be more than 0")
	}
	// The tests have a process group of their own, which the terminal's signal does not reach.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	g := &gate.Gate{Root: root, Strict: c.Check, Limit: c.Timeout, Log: a.Stderr}
	var last gate.Result
	findings, err := c.gather(a, string(root), func() ([]*report.Finding, error) {
		last = g.Run(ctx, c.Part)
		return last.Findings, context.Cause(ctx)
	})
	if err != nil {
		return err
	}
	return c.conclude(a, findings, "Checked "+cmp.Or(strings.Join(last.Checked, ", "), "nothing, as there is nothing of the kind here"))
}
