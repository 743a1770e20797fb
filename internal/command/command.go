// Package command is what the programs' command lines have in common.
package command

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/gustlock/gustlock/internal/text"
)

// The exit codes.
const (
	exitOK = iota
	exitFailed
	exitUsage
)

// ErrReported fails a command that has already said why.
var ErrReported = errors.New("reported")

type usageError struct{ error }

// Misuse marks a mistake on the command line.
func Misuse(err error) error { return usageError{err} }

// Misusef words a mistake on the command line.
func Misusef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Program is a name and the streams that it runs on.
type Program struct {
	Name string
	Streams
}

// Run parses args into the kong grammar, and runs the command with ctx and the bound value.
func (p Program) Run(ctx context.Context, description string, grammar any, args []string, bound any) error {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	finished := false
	parser, err := kong.New(grammar, kong.Name(p.Name), kong.Description(description),
		kong.Vars{"version": strings.Fields(p.Name)[0] + " " + Version()}, kong.Writers(p.Stdout, p.Stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Exit(func(int) { finished = true }), kong.BindTo(ctx, (*context.Context)(nil)))
	if err != nil {
		return err
	}
	if args[0] == completeVerb {
		if args = p.complete(parser.Model.Node, args[1:]); args == nil {
			return nil
		}
	}
	if verb := findVerb(parser.Model.Node, "completion"); verb != nil {
		verb.Detail = strings.ReplaceAll(verb.Detail, "PROGRAM", p.Name)
	}
	parsed, err := parser.Parse(args)
	switch {
	case finished: // It printed the help or the version.
		return nil
	case err != nil:
		return Misusef("%w; see %s --help", err, p.Name)
	}
	return parsed.Run(bound)
}

// Exit prints the error, if there is one, and returns the exit code.
func (p Program) Exit(err error) int {
	if err == nil {
		return exitOK
	}
	if !errors.Is(err, ErrReported) {
		p.Warnf("%v", err)
	}
	if _, ok := errors.AsType[usageError](err); ok {
		return exitUsage
	}
	return exitFailed
}

// Warnf says one line on standard error.
func (p Program) Warnf(format string, args ...any) {
	fmt.Fprintln(p.Stderr, p.Name+":", text.Printable(fmt.Sprintf(format, args...)))
}

// version is set by the linker, since Go records none for a build from an export or with -buildvcs=false.
var version string

// Version is what the Makefile stamped, or else the module's, as Go recorded it.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}

// Example is the end of a verb's help.
func Example(lines ...string) string {
	heading := "Example:"
	if len(lines) > 1 {
		heading = "Examples:"
	}
	return heading + "\n\n\t" + strings.Join(lines, "\n\t")
}
