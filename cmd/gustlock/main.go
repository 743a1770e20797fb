// Command gustlock guards Copilot CLI sessions. See "gustlock --help".
package main

import (
	"context"
	"os"

	"github.com/gustlock/gustlock/extensions"
	"github.com/gustlock/gustlock/internal/cli"
)

func main() {
	app := cli.App{Set: extensions.All(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(app.Main(context.Background(), os.Args[1:]))
}
