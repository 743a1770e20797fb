// Package skillspeccli is the skillspec program's command line.
package skillspeccli

import (
	"context"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/lint"
	"github.com/gustlock/gustlock/skillspec/gate"
)

type commands struct {
	Lint    lintCommand    `cmd:"" help:"Find what Copilot would silently drop or misread."`
	Verify  verifyCommand  `cmd:"" help:"Hold a dojo and its skills to the house rules."`
	Index   indexCommand   `cmd:"" help:"Bring skills.md in step with the skills."`
	New     newCommand     `cmd:"" help:"Start a skill that passes verify."`
	Init    initCommand    `cmd:"" help:"Make a folder a dojo whose skills Copilot loads."`
	Add     addCommand     `cmd:"" help:"Install one of the skills that are built in, or list them."`
	Explain explainCommand `cmd:"" help:"Say what a rule means, or list them all."`

	Completion command.Completion `cmd:"" help:"Print the script that completes commands in a shell."`
	Version    kong.VersionFlag   `help:"Print the version."`
}

type app struct{ command.Program }

// Main runs a command line and returns the exit code.
func Main(ctx context.Context, streams command.Streams, args []string) int {
	debug.SetGCPercent(400) // Most of what is read is kept to the end, a moment later.
	a := &app{command.Program{Name: "skillspec", Streams: streams}}
	return a.Exit(a.Run(ctx, "Checks skills and the rest of Copilot's configuration.\n\nExample:\n\n\tskillspec lint", new(commands), args, a))
}

// allRules lists those of every command.
func allRules() []*report.Rule { return append(lint.Rules(), gate.Rules()...) }

func workingDir() (string, error) {
	dir, err := os.Getwd()
	return fspath.Real(filepath.ToSlash(dir)), err
}
