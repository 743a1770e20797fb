// Command skillspec checks skills and the rest of Copilot's configuration. See "skillspec --help".
package main

import (
	"context"
	"os"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/skillspeccli"
)

func main() {
	os.Exit(skillspeccli.Main(context.Background(), command.Standard(), os.Args[1:]))
}
