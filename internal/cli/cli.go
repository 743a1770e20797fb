// Package cli is the gustlock program's command line.
package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/alecthomas/kong"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/policy"
)

// App is the program with its policies and streams.
type App struct {
	Set policy.Set
	command.Program
}

type commands struct {
	Install   installCommand   `cmd:"" help:"Put gustlock where Copilot finds it."`
	Uninstall uninstallCommand `cmd:"" help:"Undo install."`
	Doctor    doctorCommand    `cmd:"" help:"Check that sessions in this folder are protected."`
	Explain   explainCommand   `cmd:"" help:"Show what security-shield makes of a command, without running it."`
	Check     checkCommand     `cmd:"" help:"Check the imports of a project against its architecture rules."`
	Rules     rulesCommand     `cmd:"" help:"List the rules, each with an example."`
	Log       logCommand       `cmd:"" help:"Show the calls that were stopped lately."`
	History   historyCommand   `cmd:"" passthrough:"" help:"Find what was said to an agent, and what it cost."`
	Hook      hookCommand      `cmd:"" help:"Answer one hook event. Hook files run this."`
	Extension extensionCommand `cmd:"" hidden:""`

	Completion command.Completion `cmd:"" help:"Print the script that completes commands in a shell."`
	Version    kong.VersionFlag   `help:"Print the version."`
}

// Main runs a command line and returns the exit code.
func Main(ctx context.Context, set policy.Set, streams command.Streams, args []string) int {
	app := &App{set, command.Program{Name: "gustlock", Streams: streams}}
	if quick := quickCommand(args); quick != nil {
		return app.Exit(quick.Run(ctx, app))
	}
	return app.Exit(app.Run(ctx, "Guards for GitHub Copilot CLI.\n\nExample:\n\n\tgustlock install", new(commands), args, app))
}

func workingDir() (string, error) {
	dir, err := os.Getwd()
	return filepath.ToSlash(dir), err
}

func (app *App) warnOf(problems []diag.Diagnostic) {
	for _, problem := range problems {
		app.Warnf("%v", problem)
	}
}
