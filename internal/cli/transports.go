package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/gustlock/gustlock/hooks"
	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/shim"
)

type runner interface {
	Run(context.Context, *App) error
}

// quickCommand recognises the command lines that Copilot runs or that are
// handed on, which must not pay for kong's reflection. Anything else is left to kong.
func quickCommand(args []string) runner {
	switch {
	case len(args) > 0 && args[0] == "history":
		return &historyCommand{args[1:]}
	case len(args) < 2 || strings.HasPrefix(args[1], "-"):
	case len(args) == 2 && args[0] == "hook":
		return &hookCommand{Event: args[1]}
	case len(args) == 4 && args[0] == "hook" && args[2] == "--only":
		return &hookCommand{Event: args[1], Only: strings.Split(args[3], ",")}
	case len(args) == 2 && args[0] == "extension":
		return &extensionCommand{Folder: args[1]}
	}
	return nil
}

type hookCommand struct {
	Event string   `arg:"" help:"The event's name, such as preToolUse."`
	Only  []string `placeholder:"NAME" help:"Run only these policies."`
}

func (*hookCommand) Help() string {
	return `Reads the payload on standard input and prints one JSON answer, or nothing.

Example:

	echo '{"toolName":"bash","toolArgs":{"command":"echo gustlock-probe"}}' | gustlock hook preToolUse`
}

func (c *hookCommand) Run(ctx context.Context, app *App) error {
	set := app.Set
	if len(c.Only) > 0 {
		var err error
		if set, err = set.Only(c.Only...); err != nil {
			return command.Misuse(err)
		}
	}
	// The process lives for milliseconds, so garbage is collected only if there is a great deal.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(256 << 20)
	return hooks.Serve(ctx, set, c.Event, app.Stdin, app.Stdout, app.Stderr)
}

type extensionCommand struct {
	Folder string `arg:"" help:"The extension's name: a policy's, or any other for all policies."`
}

func (c *extensionCommand) Run(ctx context.Context, app *App) error {
	set := app.Set.ForExtension(c.Folder)
	session := shim.Session{ID: os.Getenv("SESSION_ID")}
	if session.ID == "" {
		return command.Misuse(errors.New("SESSION_ID is not set; this command is for Copilot to start"))
	}
	var err error
	if session.Dir, err = workingDir(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	return shim.Serve(ctx, set, session, app.Stdin, app.Stdout)
}
