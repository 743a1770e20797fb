package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	checkoutguard "github.com/gustlock/gustlock/extensions/checkout-guard"
	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/text"
)

// changes are a worktree's, sorted as checkout-guard would for a commit. Names are from the top.
type changes struct {
	repo      *git.Repo
	head      string
	tracked   []string
	own       []string // new files that the commit takes
	strays    []string // those that it does not: made by a command, or written where git does not look
	generated []string // strays in a folder such as node_modules, which are not worth naming
	conflicts []string
}

func survey(ctx context.Context, t *task.Task) (w changes, err error) {
	if w.repo = crew.Worktree(t.Facts); w.repo == nil {
		return w, fmt.Errorf("its worktree %s is gone", t.Worktree)
	}
	status, err := w.repo.Survey(ctx, "")
	work := checkoutguard.WorkIn(t.Worktree)
	guarded := crew.Guards().Env(t.Worktree).Enabled(checkoutguard.Policy)
	for _, change := range status.Changes {
		switch name, _ := fspath.Rel(change.Path, t.Worktree); {
		case change.Ignored():
		case change.Conflicted():
			w.conflicts = append(w.conflicts, name)
		case change.Tracked():
			w.tracked = append(w.tracked, name)
		case !change.IsDir && t.Kind != task.Scout && work.Has(name):
			w.own = append(w.own, name)
		case isGenerated(name):
			w.generated = append(w.generated, name)
		case !change.IsDir && t.Kind != task.Scout && !guarded:
			w.own = append(w.own, name)
		default:
			w.strays = append(w.strays, name)
		}
	}
	w.head = status.Head
	if err != nil {
		return w, err
	}
	index, err := w.repo.Run(ctx, t.Worktree, "ls-files", "-z")
	seen := text.Set(slices.Concat(git.SplitNames(index), w.own, w.strays, w.generated, w.tracked))
	for _, name := range slices.Sorted(slices.Values(work.Edited())) {
		if !seen[name] && fspath.Exists(t.Worktree+"/"+name) {
			w.strays = append(w.strays, name)
		}
	}
	return w, err
}

// fingerprint changes when the commit would. Staging a change is none, and a scout's work is its note.
func (w changes) fingerprint(t *task.Task) string {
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

// isGenerated reports a file in a folder such as node_modules, which a tool can make again.
func isGenerated(name string) bool {
	return slices.ContainsFunc(strings.Split(fspath.Dir("/"+name), "/"), filekind.IsGeneratedDir)
}
