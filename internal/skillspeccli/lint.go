package skillspeccli

import (
	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/lint"
)

type lintCommand struct {
	Paths []string `arg:"" optional:"" name:"path" help:"Files or folders to check. The default is the folder that you are in."`
	User  bool     `help:"Check your own configuration, in ~/.copilot."`
	findingFlags
}

func (*lintCommand) Help() string {
	return `Checks skills, custom agents, instructions, hook files, MCP servers, settings,
plugins, marketplaces and extensions. The status is 1 if there is an error.

Examples:

	skillspec lint
	skillspec lint --fix .github/skills/release
	skillspec lint --user --format json`
}

func (c *lintCommand) Run(a *app) error {
	if len(c.Paths) == 0 && !c.User {
		c.Paths = []string{"."}
	}
	targets, err := lint.Targets(c.Paths)
	if err != nil {
		return command.Misuse(err)
	}
	if c.User {
		user, err := lint.UserTarget()
		if err != nil {
			return err
		}
		targets = append(targets, user)
	}
	all, checked := []*report.Finding{}, 0
	for _, target := range targets {
		var last lint.Result
		findings, err := c.gather(a, target.Root, func() ([]*report.Finding, error) {
			last = lint.Run(target)
			return last.Findings, nil
		})
		if err != nil {
			return err
		}
		all, checked = append(all, findings...), checked+last.Checked
	}
	return c.conclude(a, report.Order(all), "Checked "+text.Count(checked, "file"))
}
