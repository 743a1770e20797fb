package copilot

import (
	"os"
	"path/filepath"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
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
	main := dir // A linked worktree shares the trust of its main checkout.
	if repo := git.Find(dir); repo != nil && repo.Main() != repo.Root {
		main = fspath.Real(repo.Main())
	}
	for _, listed := range state.Get("trustedFolders").Array() {
		if folder := filepath.ToSlash(listed.Str); fspath.IsAbs(folder) {
			if folder = fspath.Real(folder); fspath.Within(dir, folder) || fspath.Within(main, folder) {
				return true
			}
		}
	}
	return false
}
