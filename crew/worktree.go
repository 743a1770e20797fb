package crew

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/git"
)

// Worktree opens a task's, or is nil. Its git config is the user's own, so the filters there apply.
func Worktree(facts task.Facts) *git.Repo {
	repo := git.Open(facts.Worktree)
	if repo != nil {
		repo.Trusted = func() bool { return true }
	}
	return repo
}

// IsGenerated reports a file in a folder such as node_modules, which a tool can make again.
func IsGenerated(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), filekind.IsGeneratedDir)
}

// ChangedSubmodule returns one that has work which exists nowhere else, or "".
func ChangedSubmodule(ctx context.Context, worktree *git.Repo) (string, error) {
	for _, submodule := range worktree.Submodules() {
		changes, statusErr := submodule.Status(ctx, git.Everything, submodule.Root)
		unpushed, err := submodule.Query(ctx, "rev-list", "--max-count=1", "--all", "--not", "--remotes", "--tags")
		if err = errors.Join(err, statusErr); err != nil || unpushed != "" || slices.ContainsFunc(changes, git.Change.Visible) {
			return submodule.Root, err
		}
		if nested, err := ChangedSubmodule(ctx, submodule); nested != "" {
			return nested, err
		}
	}
	return "", nil
}
