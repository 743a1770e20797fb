package cli

import (
	"fmt"

	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

type rulesCommand struct {
	JSON bool `help:"Print the rules as JSON."`
}

func (*rulesCommand) Help() string {
	return `Verdicts are those that the config gives in this folder.

Example:

	gustlock rules --json`
}

type listedRule struct {
	Policy string `json:"policy"`
	policy.Rule
}

func (c *rulesCommand) Run(app *App) error {
	dir, err := workingDir()
	if err != nil {
		return err
	}
	env := app.Set.Env(dir)
	app.warnOf(env.Problems)
	var list []listedRule
	for _, p := range app.Set.Policies {
		for _, rule := range p.Rules {
			listed := listedRule{p.Name, *rule}
			if listed.Verdict = env.Verdict(rule); !env.Enabled(p) {
				listed.Verdict = policy.Pass
			}
			list = append(list, listed)
		}
	}
	for _, own := range env.Commands {
		list = append(list, listedRule{"config", *own.Rule})
	}
	if c.JSON {
		return app.PrintJSON(list)
	}
	for _, rule := range list {
		fmt.Fprintf(app.Stdout, "%-22s %-5s %s\n", rule.ID, rule.Verdict, text.Printable(rule.Summary))
		if rule.Example != "" {
			fmt.Fprintf(app.Stdout, "%29s$ %s\n", "", text.Printable(rule.Example))
		}
	}
	return nil
}
