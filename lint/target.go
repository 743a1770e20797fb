package lint

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/text"
)

// Target is a project, and the part of it that was asked about. Paths are absolute, with forward slashes.
type Target struct {
	Root  string
	Paths []string // none for all of it
	User  bool     // Root is Copilot's own folder
}

// configFolders are where a project keeps what Copilot reads.
const configFolders text.Words = ".github .agents .claude"

// UserTarget is the user's own configuration.
func UserTarget() (Target, error) {
	home, err := copilot.FindHome()
	return Target{Root: fspath.Real(filepath.ToSlash(string(home))), User: true}, err
}

// Targets groups files and folders by the project that each is in.
func Targets(paths []string) ([]Target, error) {
	var targets []Target
	user, _ := UserTarget() // Without a home, no path is in it.
	for _, given := range paths {
		abs, err := filepath.Abs(given)
		if err != nil {
			return nil, err
		}
		if _, err := os.Lstat(abs); err != nil {
			return nil, fmt.Errorf("there is no file or folder %s", text.Quote(given))
		}
		// A link keeps its own name, by which Copilot finds it.
		abs = fspath.Join(fspath.Real(filepath.ToSlash(filepath.Dir(abs))), filepath.Base(abs))
		if fspath.IsDir(abs) && !slices.ContainsFunc(strings.Split(abs, "/"), configFolders.Has) {
			abs = fspath.Real(abs)
		}
		target := Target{Root: rootOf(abs)}
		if fspath.Within(abs, user.Root) && !fspath.Within(target.Root, user.Root+"/installed-plugins") {
			target = user
		}
		i := slices.IndexFunc(targets, func(t Target) bool { return t.Root == target.Root })
		if i < 0 {
			i, targets = len(targets), append(targets, target)
		}
		targets[i].Paths = append(targets[i].Paths, abs)
	}
	return targets, nil
}

// rootOf is the folder that was named, if it has configuration of its own, and else its checkout.
func rootOf(abs string) string {
	hasConfig := func(name string) bool { return fspath.Exists(abs + "/" + name) }
	if slices.ContainsFunc(append(strings.Fields(string(configFolders)), ".mcp.json"), hasConfig) {
		return abs
	}
	if repo := git.Find(abs); repo != nil {
		return repo.Root
	}
	for dir := abs; !fspath.IsRoot(dir); dir = fspath.Dir(dir) {
		if configFolders.Has(path.Base(dir)) {
			return fspath.Dir(dir)
		}
	}
	if !fspath.IsDir(abs) {
		abs = fspath.Dir(abs)
	}
	if text.Words("skills agents instructions hooks extensions").Has(path.Base(abs)) {
		return fspath.Dir(abs)
	}
	return abs
}
