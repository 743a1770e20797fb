// Command curator retires the skills that agents made and nobody uses. See "curator --help".
package main

import (
	"context"
	"os"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/curatorcli"
)

func main() {
	os.Exit(curatorcli.Main(context.Background(), command.Standard(), os.Args[1:]))
}
