// Package cli is the gustlock program's command line.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// The exit codes.
const (
	exitOK = iota
	exitFailed
	exitUsage
)

// errReported fails a command that has already said why.
var errReported = errors.New("reported")

// usageError is a mistake on the command line.
type usageError struct{ error }

// App is the program with its policies and streams.
type App struct {
	Set            policy.Set
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

type commands struct {
	Install   installCommand   `cmd:"" help:"Put gustlock where Copilot finds it."`
	Uninstall uninstallCommand `cmd:"" help:"Undo install."`
	Doctor    doctorCommand    `cmd:"" help:"Check that sessions in this folder are protected."`
	Explain   explainCommand   `cmd:"" help:"Show what security-shield makes of a command, without running it."`
	Check     checkCommand     `cmd:"" help:"Check the imports of a project against its architecture rules."`
	Rules     rulesCommand     `cmd:"" help:"List the rules, each with an example."`
	Log       logCommand       `cmd:"" help:"Show the calls that were stopped lately."`
	Hook      hookCommand      `cmd:"" help:"Answer one hook event. Hook files run this."`
	Extension extensionCommand `cmd:"" hidden:""`
	Version   kong.VersionFlag `help:"Print the version."`
}

// Main runs a command line and returns the exit code.
func (app *App) Main(ctx context.Context, args []string) int {
	var err error
	if command := quickCommand(args); command != nil {
		err = command.Run(ctx, app)
	} else {
		err = app.parseAndRun(ctx, args)
	}
	if err == nil {
		return exitOK
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(app.Stderr, "gustlock:", text.Printable(err.Error()))
	}
	if _, ok := errors.AsType[usageError](err); ok {
		return exitUsage
	}
	return exitFailed
}

func (app *App) parseAndRun(ctx context.Context, args []string) error {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	finished := false
	parser, err := kong.New(new(commands), kong.Name("gustlock"),
		kong.Description("Guards for GitHub Copilot CLI. Start with: gustlock install"),
		kong.Vars{"version": "gustlock " + version()}, kong.Writers(app.Stdout, app.Stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Exit(func(int) { finished = true }), kong.BindTo(ctx, (*context.Context)(nil)))
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(args)
	switch {
	case finished: // It printed the help or the version.
		return nil
	case err != nil:
		return usageError{fmt.Errorf("%w; see gustlock --help", err)}
	}
	return parsed.Run(app)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}

func workingDir() (string, error) {
	dir, err := os.Getwd()
	return filepath.ToSlash(dir), err
}

func (app *App) warnOf(problems []diag.Diagnostic) {
	for _, problem := range problems {
		fmt.Fprintln(app.Stderr, "gustlock:", problem)
	}
}

func (app *App) printJSON(value any) error {
	encoder := json.NewEncoder(app.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
