package runner

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	checkoutguard "github.com/gustlock/gustlock/extensions/checkout-guard"
	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
)

// work is a worktree's changes, sorted as checkout-guard would for a commit. Names are from the top.
type work struct {
	repo      *git.Repo
	head      string
	tracked   []string
	own       []string // new files that the commit takes
	strays    []string // those that it does not
	generated []string // strays that are not worth naming: from the check, or in a folder such as node_modules
	conflicts []string
}

func (j *job) survey(t *task.Task) (w work, err error) {
	if w.repo = crew.Worktree(t.Facts); w.repo == nil {
		return w, fmt.Errorf("its worktree %s is gone", t.Worktree)
	}
	survey, err := w.repo.Survey(uncut, "")
	isOwn := checkoutguard.WorkIn(t.Worktree)
	guarded := crew.Guards().Env(t.Worktree).Enabled(checkoutguard.Policy)
	for _, change := range survey.Changes {
		switch name, _ := fspath.Rel(change.Path, t.Worktree); {
		case change.Ignored():
		case change.Conflicted():
			w.conflicts = append(w.conflicts, name)
		case change.Tracked():
			w.tracked = append(w.tracked, name)
		case !change.IsDir && t.Kind != task.Scout && isOwn(name):
			w.own = append(w.own, name)
		case slices.ContainsFunc(strings.Split(fspath.Dir("/"+name), "/"), filekind.IsGeneratedDir), slices.Contains(t.Progress.FromCheck, name):
			w.generated = append(w.generated, name)
		case !change.IsDir && t.Kind != task.Scout && !guarded:
			w.own = append(w.own, name)
		default:
			w.strays = append(w.strays, name)
		}
	}
	w.head = survey.Head
	return w, err
}

// fingerprint changes when the commit would. Staging a change is none, and a scout's work is its note.
func (w work) fingerprint(t *task.Task) string {
	hash := sha256.New()
	fmt.Fprintln(hash, w.head)
	if t.Kind == task.Scout {
		fmt.Fprintln(hash, t.Progress.Note)
	}
	for _, name := range slices.Sorted(slices.Values(slices.Concat(w.tracked, w.own, w.conflicts))) {
		path := w.repo.Root + "/" + name
		info, err := os.Lstat(path)
		if fmt.Fprintln(hash, name); err != nil {
			continue // It is deleted.
		}
		target, _ := os.Readlink(path)
		if fmt.Fprintln(hash, info.Mode(), target); !info.Mode().IsRegular() {
			continue
		}
		if file, err := os.Open(path); err == nil {
			_, _ = io.Copy(hash, file) // What cannot be read, git will fail on.
			_ = file.Close()
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}

// setAside moves files out of the worktree.
func setAside(facts task.Facts, names []string) error {
	for _, name := range names {
		from, to := facts.Worktree+"/"+name, facts.LeftOutFolder()+"/"+name
		for fspath.Exists(to) {
			to += "~"
		}
		if err := move(from, to); err != nil && !errors.Is(err, fs.ErrNotExist) {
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
