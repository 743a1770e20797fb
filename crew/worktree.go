package crew

import (
	"context"
	"errors"
	"slices"

	"github.com/gustlock/gustlock/crew/task"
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

// ChangedSubmodule returns one that has work which exists nowhere else, or "".
func ChangedSubmodule(ctx context.Context, worktree *git.Repo) (string, error) {
	for _, submodule := range worktree.Submodules() {
		changes, statusErr := submodule.Status(ctx, git.Everything, submodule.Root)
		unpushed, err := submodule.HasBeyond(ctx, "--all", "--remotes", "--tags")
		if err = errors.Join(err, statusErr); err != nil || unpushed || slices.ContainsFunc(changes, git.Change.Visible) {
			return submodule.Root, err
		}
		if nested, err := ChangedSubmodule(ctx, submodule); nested != "" {
			return nested, err
		}
	}
	return "", nil
}
