package shield

import (
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

// name shortens a path as its owner would.
func (j *judge) name(path string) string {
	if relative, ok := fspath.Rel(path, j.where().project); ok && relative != "." {
		return shell.Show(relative)
	}
	return shell.Show(path)
}

func (j *judge) quote(path string) string { return text.Quote(j.name(path)) }

func (j *judge) list(paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = j.name(path)
	}
	return text.List(names)
}

// quoteCommand masks before it cuts, since half a secret would not be known for one.
func quoteCommand(c *shell.Command) string {
	return text.Quote(strings.ReplaceAll(secrets.MaskCommand(text.Clip(secrets.Mask(c.String()), 2000)), "`", "'"))
}

// unsetNote explains a path that the author did not intend.
func unsetNote(c *shell.Command) string {
	if c == nil || len(c.Unset) == 0 {
		return ""
	}
	return " ($" + text.Clip(c.Unset[0], 60) + " is not set)"
}

func onHost(host *shell.Host) string {
	if host == nil {
		return ""
	}
	return " on " + text.Quote(shell.Show(host.Name))
}
