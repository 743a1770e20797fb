package history

import (
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
)

// PlaceOf asks the disk which project an absolute folder is in.
func PlaceOf(dir string) Place {
	root := ""
	if dir = cleanPath(dir); fspath.IsDir(dir) { // Above a folder that is gone lies some other project.
		if repo := git.Find(fspath.Real(dir)); repo != nil {
			root = repo.Root
		}
	}
	return placeIn(root, dir, "")
}

// placeIn names the project of a checkout, or of a bare folder if root is "". Worktrees belong to their main checkout.
func placeIn(root, dir, branch string) Place {
	place := Place{Dir: cleanPath(dir), Project: cleanPath(root), Branch: stored(branch)}
	if place.Project == "" {
		place.Project = place.Dir
	}
	if fspath.IsAbs(place.Project) {
		place.Project = git.MainCheckout(fspath.Real(place.Project))
	}
	return place
}

func cleanPath(path string) string {
	if path == "" {
		return ""
	}
	if len(path) > 2 && path[1] == ':' || strings.HasPrefix(path, `\\`) { // From Windows, wherever it is read.
		path = strings.ReplaceAll(path, `\`, "/")
	}
	return fspath.Clean(stored(path))
}
