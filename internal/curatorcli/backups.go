package curatorcli

import (
	"bufio"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec/curator"
)

type backupCommand struct {
	Reason string `default:"manual" help:"A note for the list of backups."`
}

func (*backupCommand) Help() string {
	return command.Example(`curator backup --reason "before the rewrite"`)
}

func (v *backupCommand) Run(ctx context.Context, a *app) error {
	return a.with(false, func(c *curator.Curator) error { return c.Backup(ctx, v.Reason) })
}

type rollbackCommand struct {
	List bool    `help:"List the backups."`
	ID   *string `placeholder:"STAMP" help:"The backup to go back to. The default is the newest."`
	Yes  bool    `short:"y" help:"Do not ask."`
	dryRunFlag
}

func (*rollbackCommand) Help() string {
	return "It takes a backup first, so it can be undone. A human's skill that was made or\nedited since is left as it is.\n\n" + command.Example("curator rollback --id 20260520T090000Z --dry-run")
}

func (v *rollbackCommand) Run(ctx context.Context, a *app) error {
	id := ""
	if v.ID != nil {
		if id = *v.ID; id == "" { // As from a script's unset variable.
			return command.Misusef("--id is empty")
		}
	}
	return a.with(v.DryRun, func(c *curator.Curator) error {
		if v.List {
			table := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
			for _, backup := range c.Backups() {
				fmt.Fprintf(table, "%s\t%d KB\t%s\n", backup.ID, (backup.Size+1023)/1024, text.Printable(backup.Reason))
			}
			return table.Flush()
		}
		backup, err := c.FindBackup(id)
		if err != nil {
			return err
		}
		if !v.Yes && !v.DryRun { // The answer may come through a pipe, as it could to the original.
			fmt.Fprintf(a.Stdout, "Roll back to %s (%s)? [y/N] ", backup.ID, text.Printable(backup.Reason))
			if answer, _ := bufio.NewReader(a.Stdin).ReadString('\n'); !strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y") {
				fmt.Fprintln(a.Stdout, "Nothing was rolled back.")
				return nil
			}
		}
		return c.Rollback(ctx, backup.ID)
	})
}
