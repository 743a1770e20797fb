package runner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/fspath"
)

// setAside moves files out of the worktree. An older one of the same name stays, with a ~.
func setAside(facts task.Facts, names []string) error {
	for _, name := range names {
		from, to := facts.Worktree+"/"+name, facts.LeftOutFolder()+"/"+name
		if !fspath.Exists(from) {
			continue
		}
		older := to
		for fspath.Exists(older) {
			older += "~"
		}
		if older != to {
			if err := os.Rename(to, older); err != nil {
				return err
			}
		}
		if err := move(from, to); err != nil {
			return err
		}
	}
	return nil
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// putBack undoes [setAside]. Right after a check, what that has made gives way; later it may be the user's.
func putBack(facts task.Facts, overwrite bool) error {
	var folders []string
	err := fs.WalkDir(os.DirFS(facts.LeftOutFolder()), ".", func(name string, entry fs.DirEntry, err error) error {
		from, to := facts.LeftOutFolder()+"/"+name, facts.Worktree+"/"+name
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			folders = append(folders, filepath.Clean(from))
			return nil
		case !overwrite && fspath.Exists(to):
			return nil
		}
		return move(from, to)
	})
	for _, folder := range slices.Backward(folders) {
		_ = os.Remove(folder) // If it is empty.
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
