package copilot

import (
	"os"
	"path/filepath"

	"github.com/gustlock/gustlock/internal/fspath"
)

// Trusted reports whether Copilot lets the repository at dir run its own hook
// files without asking. Trust given for one interactive run is stored nowhere,
// so it does not count.
func Trusted(dir string) bool {
	if os.Getenv("COPILOT_ALLOW_ALL") == "true" || os.Getenv("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS") == "true" {
		return true
	}
	home, err := FindHome()
	if err != nil {
		return false
	}
	state, err := ReadSettings(home.Path("config.json"))
	if err != nil {
		return false
	}
	dir = fspath.Real(filepath.ToSlash(dir))
	for _, listed := range state.Get("trustedFolders").Array() {
		folder := filepath.ToSlash(listed.Str)
		if fspath.IsAbs(folder) && fspath.Within(dir, fspath.Real(folder)) {
			return true
		}
	}
	return false
}
