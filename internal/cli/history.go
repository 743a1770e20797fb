package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/gustlock/gustlock/internal/capture"
)

// historyCommand hands over to a program of its own, since linking SQLite
// and an HTTP server would slow the start of every hook.
type historyCommand struct {
	Args []string `arg:"" optional:""`
}

func (c *historyCommand) Run(ctx context.Context, app *App) error {
	program, err := capture.FindProgram()
	if err != nil {
		return err
	}
	if runtime.GOOS != "windows" {
		return syscall.Exec(program.Path, append([]string{program.Path}, c.Args...), os.Environ())
	}
	cmd := exec.CommandContext(ctx, program.Path, c.Args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = app.Stdin, app.Stdout, app.Stderr
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode()) // As if it had taken this process's place.
	}
	return err
}
