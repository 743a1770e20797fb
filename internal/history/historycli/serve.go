package historycli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/history/viewer"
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
	home, err := copilot.FindHome()
	if err != nil {
		return err
	}
	return a.use(ctx, func(store *history.Store) error {
		token, err := viewer.LoadToken(capture.Folder(home))
		if err != nil {
			return err
		}
		server, err := viewer.Listen(store, viewer.Options{Port: int(c.Port), Token: token, Refresh: func(ctx context.Context) error {
			_, err := catchUp(ctx, store, nil)
			return err
		}})
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		fmt.Fprintf(a.Stdout, "Open %s\nCtrl-C stops the server.\n", server.URL())
		return server.Serve(ctx)
	})
}
