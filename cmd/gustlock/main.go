// Command gustlock guards Copilot CLI sessions. See "gustlock --help".
package main

import (
	"context"
	"os"

	"github.com/gustlock/gustlock/extensions"
	"github.com/gustlock/gustlock/internal/cli"
	"github.com/gustlock/gustlock/internal/command"
)

func main() {
	os.Exit(cli.Main(context.Background(), extensions.All(), command.Standard(), os.Args[1:]))
}
