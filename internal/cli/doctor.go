package cli

import (
	"context"
	"fmt"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/doctor"
	"github.com/gustlock/gustlock/internal/install"
)

type doctorCommand struct {
	JSON bool `help:"Print the report as JSON."`
}

func (*doctorCommand) Help() string {
	return `Sends a harmless probe through each installed hook file and extension, as
Copilot would. Exits with 1 if you are not protected.

Example:

	gustlock doctor --json`
}

func (c *doctorCommand) Run(ctx context.Context, app *App) error {
	source, err := install.NewSource(app.Set)
	if err != nil {
		return err
	}
	dir, err := workingDir()
	if err != nil {
		return err
	}
	report := doctor.Examine(ctx, source, dir)
	if c.JSON {
		err = app.PrintJSON(report)
	} else {
		diag.Print(app.Stdout, report.Diagnostics)
		fmt.Fprintf(app.Stdout, "\n%s\n", conclusion(report))
	}
	if err == nil && !report.Protected {
		return command.ErrReported
	}
	return err
}

func conclusion(report doctor.Report) string {
	switch {
	case report.InteractiveOnly:
		return "You are protected in interactive sessions. For copilot -p too, trust this folder or run gustlock install."
	case report.Protected:
		return "You are protected."
	}
	return "You are NOT protected."
}
