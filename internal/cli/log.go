package cli

import (
	"fmt"
	"time"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/journal"
	"github.com/gustlock/gustlock/internal/text"
)

type logCommand struct {
	Count uint `short:"n" default:"20" help:"How many entries to show."`
	JSON  bool `help:"Print the entries as JSON."`
}

func (*logCommand) Help() string {
	return `Shows the newest entry last. Secrets are masked before anything is logged.

Example:

	gustlock log -n 5`
}

func (c *logCommand) Run(app *App) error {
	home, err := copilot.FindHome()
	if err != nil {
		return err
	}
	entries, err := journal.Read(home)
	if err != nil {
		return err
	}
	entries = entries[uint(len(entries))-min(c.Count, uint(len(entries))):]
	if c.JSON {
		return app.PrintJSON(entries)
	}
	if len(entries) == 0 {
		fmt.Fprintln(app.Stdout, "Nothing has been stopped.")
	}
	for _, e := range entries {
		fmt.Fprintln(app.Stdout, text.Printable(fmt.Sprintf("%s  %s [%s]  in %s", e.Time.Local().Format(time.DateTime), e.Verdict, e.Rule, e.Dir)))
		for _, line := range []string{e.Call, e.Reason} {
			if line != "" {
				fmt.Fprintln(app.Stdout, "    "+text.Printable(line))
			}
		}
	}
	return nil
}
