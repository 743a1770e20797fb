package historycli

import (
	"context"
)

type serveCommand struct {
	Port uint16 `default:"8765" help:"The port on 127.0.0.1; 0 for any that is free."`
}

func (*serveCommand) Help() string {
	return `Prints a link that holds the token, and runs until Ctrl-C.

Example:

	gustlock history serve --port 9000`
}

func (c *serveCommand) Run(ctx context.Context, a *app) error {
	_, stop := untilInterrupted(ctx)
	stop()
	return nil
}
