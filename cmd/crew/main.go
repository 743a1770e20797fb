// Command crew hands tasks to background Copilot agents. See "crew --help".
package main

import (
	"context"
	"os"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/crewcli"
)

func main() {
	os.Exit(crewcli.Main(context.Background(), command.Standard(), os.Args[1:]))
}
