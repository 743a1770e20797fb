package cli

import (
	"context"
	"fmt"

	shield "github.com/gustlock/gustlock/extensions/security-shield"
	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

type explainCommand struct {
	Command    string `arg:"" help:"The command, in quotes."`
	PowerShell bool   `name:"powershell" help:"Read the command as PowerShell."`
	JSON       bool   `help:"Print the result as JSON."`
}

func (*explainCommand) Help() string {
	return `Judges the command as a hook would in this folder. Exits with 1 if it would be stopped.

Example:

	gustlock explain 'cd .. && rm -rf "$OLDPWD"'`
}

type explanation struct {
	Verdict  policy.Verdict  `json:"verdict"`
	Rulings  []policy.Ruling `json:"rulings"`
	Commands []foundCommand  `json:"commands"`
}

type foundCommand struct {
	Command string         `json:"command"`
	Dir     string         `json:"dir"`
	Host    string         `json:"host,omitempty"`
	Touches []shield.Touch `json:"paths,omitempty"`
}

func (c *explainCommand) Run(ctx context.Context, app *App) error {
	dir, err := workingDir()
	if err != nil {
		return err
	}
	set, err := app.Set.Only(shield.Policy.Name)
	if err != nil {
		return err
	}
	script := &policy.Script{Dialect: policy.Bash, Text: c.Command}
	if c.PowerShell {
		script.Dialect = policy.PowerShell
	}
	decision := set.Run(ctx, &policy.Event{Kind: policy.PreToolUse, Dir: dir, Call: policy.Call{Script: script}})
	app.warnOf(decision.Problems)
	env := set.Env(dir)
	if !env.Enabled(shield.Policy) {
		fmt.Fprintln(app.Stderr, "gustlock: the config switches security-shield off")
	}
	result := explanation{decision.Verdict, append([]policy.Ruling{}, decision.Rulings...), findCommands(ctx, script, env)}
	if c.JSON {
		err = app.PrintJSON(result)
	} else {
		result.print(app, env.Dir)
	}
	if err == nil && decision.Verdict != policy.Pass {
		return command.ErrReported
	}
	return err
}

func findCommands(ctx context.Context, script *policy.Script, env *policy.Env) []foundCommand {
	read, _ := env.Read(ctx, script) // The decision already names a limit that was passed.
	found, seen := []foundCommand{}, map[[3]string]bool{}
	for _, command := range read.Commands {
		one := foundCommand{Command: secrets.MaskCommand(command.String()), Dir: secrets.Mask(shell.Show(command.Dir)), Touches: shield.Touches(command)}
		if command.Host != nil {
			one.Host = secrets.Mask(shell.Show(command.Host.Name))
		}
		if key := [3]string{one.Command, one.Dir, one.Host}; !seen[key] {
			seen[key] = true
			found = append(found, one)
		}
	}
	return found
}

func (e explanation) print(app *App, dir string) {
	line := func(format string, args ...any) {
		fmt.Fprintln(app.Stdout, text.Printable(fmt.Sprintf(format, args...)))
	}
	for _, command := range e.Commands {
		line("$ %s", text.Clip(command.Command, 200))
		if command.Host != "" {
			line("    on %s", command.Host)
		}
		if command.Dir != dir {
			line("    in %s", command.Dir)
		}
		for _, touch := range command.Touches {
			line("    %s %s", touch.Action, touch.Path)
		}
	}
	if len(e.Commands) > 0 {
		line("")
	}
	for _, ruling := range e.Rulings {
		line("%s [%s]: %s", ruling.Verdict, ruling.Rule, ruling.Reason)
	}
	if len(e.Rulings) == 0 {
		line("%s", e.Verdict)
	}
}
