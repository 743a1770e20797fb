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
	if !fspath.IsAbs(place.Project) {
		return place
	}
	place.Project = fspath.Real(place.Project)
	if repo := git.Open(place.Project); repo != nil {
		place.Project = fspath.Real(repo.Main())
	} else if main, _, ok := strings.Cut(place.Project, ".worktrees/"); ok && (!strings.HasSuffix(main, "/") || git.Open(fspath.Clean(main)) != nil) {
		// The worktree is gone from beside its checkout, where /worktree puts it, or from within.
		place.Project = fspath.Clean(main)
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
