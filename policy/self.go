package policy

import (
	"os"
	"path/filepath"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/shell"
)

// SuggestSelf writes a gustlock command for a message. A plugin puts nothing on
// PATH, so there it has the program's path.
func SuggestSelf(verb string) string {
	if self, err := os.Executable(); err == nil && copilot.PluginRoot() != "" {
		return shell.Suggest(filepath.ToSlash(self), verb)
	}
	return shell.Suggest("gustlock", verb)
}
