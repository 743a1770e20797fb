// Command gustlock-history is what "gustlock history" starts.
package main

import (
	"context"
	"os"

	"github.com/gustlock/gustlock/extensions"
	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/history/historycli"
)

func main() {
	os.Exit(historycli.Main(context.Background(), extensions.All(), command.Standard(), os.Args[1:]))
}
