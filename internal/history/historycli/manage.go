package historycli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/text"
)

type forgetCommand struct {
	Session name `arg:"" optional:"" help:"A session's id, or its start."`
	Project name `short:"p" placeholder:"NAME|PATH" help:"All that has been said in this project."`
	Before  name `placeholder:"WHEN" help:"Only what is older than this: 2026-05-20, 90d."`
	DryRun  bool `help:"Count what would go."`
	Yes     bool `short:"y" help:"Do not ask, in a terminal."`
}

// name may not be empty, as from a script's unset variable: that would widen what is forgotten.
type name string

func (n *name) UnmarshalText(given []byte) error {
	if *n = name(given); len(bytes.TrimSpace(given)) == 0 {
		return errors.New("it is empty")
	}
	return nil
}

func (*forgetCommand) Help() string {
	return `What is forgotten is wiped from the file and never captured again. Copilot's
own copies, under ~/.copilot, are not touched.

Examples:

	gustlock history forget 79628f81
	gustlock history forget --project ~/work/secret
	gustlock history forget --before 90d`
}

func (c *forgetCommand) scope(ctx context.Context, store *history.Store) (history.Scope, error) {
	before, _, err := parseWhen("--before", string(c.Before), time.Now())
	if err != nil {
		return history.Scope{}, err
	}
	filter, err := filterFlags{Project: string(c.Project)}.filter(ctx, store, string(c.Session))
	scope := history.Scope{Session: filter.Session, Before: before}
	switch {
	case len(filter.Projects) > 1:
		err = fmt.Errorf("%s could be %s; give the path", text.Quote(string(c.Project)), text.List(filter.Projects))
	case len(filter.Projects) == 1:
		scope.Project = filter.Projects[0]
	case err == nil && scope == history.Scope{}:
		err = command.Misusef("name a session, a --project or a date for --before")
	}
	return scope, err
}

func (c *forgetCommand) Run(ctx context.Context, a *app) error {
	if c.Session != "" && c.Project != "" {
		return command.Misusef("name a session or a --project, not both")
	}
	return a.use(ctx, func(store *history.Store) error {
		scope, err := c.scope(ctx, store)
		if err != nil {
			return err
		}
		messages, sessions, err := store.Count(ctx, scope)
		if err != nil {
			return err
		}
		amount := text.Count(messages, "message") + " of " + text.Count(sessions, "session")
		if scope.Project != "" {
			amount += " in " + text.Printable(scope.Project)
		}
		if c.DryRun {
			fmt.Fprintf(a.out, "Would forget %s.\n", amount)
			return nil
		}
		if confirm := a.Confirmer(); confirm != nil && !c.Yes && !confirm("Forget "+amount+" for good?") {
			return errors.New("nothing was forgotten")
		}
		if err := store.Forget(ctx, scope); err != nil {
			return err
		}
		fmt.Fprintf(a.out, "Forgot %s. Copilot's own logs are not touched.\n", amount)
		return nil
	})
}

type importCommand struct {
	Path string `arg:"" optional:"" help:"The operator's folder, or its conversations.db. The default is COPILOT_OPERATOR_HOME, or ~/.operator."`
	JSON bool   `help:"Print JSON."`
}

func (*importCommand) Help() string {
	return `Reads conversations.db and conversation-spool, and is safe to run again.

Example:

	gustlock history import`
}

func (c *importCommand) Run(ctx context.Context, a *app) error {
	// What Copilot's logs hold must be in first, or it would come twice.
	if capture.IsDisabled() {
		return fmt.Errorf("nothing is imported while %s is set", capture.DisableVariable)
	}
	return a.open(ctx, func(store *history.Store) error {
		if err := a.catchUpAloud(ctx, store); err != nil {
			return err
		}
		path := cmp.Or(c.Path, capture.OperatorFolder())
		report, err := store.Import(ctx, path)
		if err != nil {
			return err
		}
		if c.JSON {
			return a.printJSON(report)
		}
		fmt.Fprintf(a.out, "Imported %s. Left out: %d already here or forgotten, %d excluded, %d unreadable.\nThe files in %s still hold any secrets in clear.\n",
			text.Count(report.Imported, "message"), report.Duplicates, report.Excluded, report.Unreadable, text.Printable(path))
		if report.Paused > 0 {
			return fmt.Errorf("%s not imported, because the config has paused the capture; import again when it is on", text.Count(report.Paused, "message"))
		}
		return nil
	})
}

type statusCommand struct {
	JSON bool `help:"Print JSON."`
}

func (*statusCommand) Help() string {
	return `Like every command here, it first catches up with Copilot's logs.

Example:

	gustlock history status --json`
}

func (c *statusCommand) Run(ctx context.Context, a *app) error {
	return a.use(ctx, func(store *history.Store) error {
		status, err := store.Status(ctx)
		if err != nil {
			return err
		}
		if c.JSON {
			return a.printJSON(status)
		}
		fmt.Fprintf(a.out, "%s holds %s of %s.\n", text.Printable(status.Path), text.Count(status.Messages, "message"), text.Count(status.Sessions, "session"))
		fmt.Fprintf(a.out, "Of Copilot's logs: %d read, %d with no messages, %d kept out; %s.\n", status.Logs, status.Silent, status.KeptOut, text.Count(status.Damaged, "damaged place"))
		return nil
	})
}
