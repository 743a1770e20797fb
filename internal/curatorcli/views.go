package curatorcli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec/curator"
)

type statusCommand struct {
	Name string `arg:"" optional:"" help:"One skill's folder."`
	JSON bool   `help:"Print JSON."`
}

func (*statusCommand) Help() string { return command.Example("curator status --root .github/skills") }

func (v *statusCommand) Run(ctx context.Context, parsed *kong.Context, a *app) error {
	if v.Name != "" && !slices.Contains(parsed.Args, "status") { // As the default, it gets any word that is no verb.
		var verbs []string
		for _, verb := range parsed.Model.Children {
			verbs = append(verbs, verb.Name)
		}
		return command.Misusef("unknown verb %s; %s", text.Quote(v.Name), text.Suggest(v.Name, verbs))
	}
	return a.with(false, func(c *curator.Curator) error {
		statuses, err := c.Statuses(ctx, v.Name)
		if err != nil {
			return err
		}
		if v.JSON {
			return a.PrintJSON(statuses)
		}
		table := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "SKILL\tSTATE\tUSES\tLESSONS\tLAST USED\tNEXT")
		for _, s := range statuses {
			fmt.Fprintf(table, "%s\t%s\t%4d\t%7d\t%s\t%s\n", text.Printable(s.Name), s.State, s.Uses, s.Lessons, s.LastUse(), s.Outlook())
		}
		return table.Flush()
	})
}

type reportCommand struct{}

func (*reportCommand) Help() string { return command.Example("curator report > skills-report.md") }

func (*reportCommand) Run(ctx context.Context, a *app) error {
	return a.with(false, func(c *curator.Curator) error { return c.Report(ctx) })
}

type scheduleCommand struct {
	For string `arg:"" optional:"" enum:"cron,systemd,launchd,windows," default:"" help:"cron, systemd, launchd or windows. The default goes by this system."`
}

func (*scheduleCommand) Help() string {
	return "It installs nothing. Put thresholds into .dojo/curator.env, since a scheduler\nhas none of your variables.\n\n" + command.Example("curator schedule systemd")
}

func (v *scheduleCommand) Run(a *app) error {
	if v.For == "" {
		v.For = map[string]string{"darwin": "launchd", "windows": "windows"}[runtime.GOOS]
	}
	return a.with(false, func(c *curator.Curator) error {
		program, err := os.Executable()
		if err != nil {
			return err
		}
		for _, variable := range os.Environ() {
			if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "DOJO_CURATOR_") && value != "" {
				return command.Misusef("a scheduler would not have %s; move it into %s", name, c.Root.Path(".dojo/curator.env"))
			}
		}
		job := curator.Job{Program: program, Root: filepath.FromSlash(string(c.Root))}
		if fspath.IsDir(string(c.Home)) {
			job.CopilotHome = string(c.Home)
		}
		entry, err := job.Schedule(v.For)
		fmt.Fprint(a.Stdout, entry)
		return err
	})
}
