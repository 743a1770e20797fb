package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/text"
)

// prepare gives the task its worktree, with the results of the tasks that it waited for.
func (j *job) prepare(ctx context.Context, t *task.Task) (_ *task.Task, err error) {
	if !t.Progress.HasWorktree || crew.Worktree(t.Facts) == nil {
		if err := j.addWorktree(ctx, t); err != nil {
			return nil, fmt.Errorf("cannot make the worktree %s: %w", t.Worktree, err)
		}
		if t, err = j.update(func(t *task.Task) error { t.Progress.HasWorktree = true; return nil }); err != nil {
			return nil, err
		}
	}
	if t.Start != "" {
		return t, putBack(t.Facts, false)
	}
	worktree := crew.Worktree(t.Facts)
	if fspath.Exists(worktree.GitDir + "/MERGE_HEAD") {
		return nil, fmt.Errorf("the merge in %s is not committed yet", t.Worktree)
	}
	for _, id := range t.DependsOn {
		if err := j.bringIn(ctx, worktree, id); err != nil {
			return nil, err
		}
	}
	work, err := survey(ctx, t)
	if err != nil {
		return nil, err
	}
	j.logf("It starts at %.12s, on the branch %s.", work.head, t.Branch)
	return j.update(func(t *task.Task) error {
		t.Start, t.Progress.Fingerprint = work.head, work.fingerprint(t)
		return nil
	})
}

func (j *job) addWorktree(ctx context.Context, t *task.Task) error {
	j.worktrees.Lock()
	defer j.worktrees.Unlock()
	repo := j.Crew.Repo
	if half := crew.Worktree(t.Facts); half != nil && half.IsSame(repo) { // A crash came before any work.
		if branch, _ := half.Branch(ctx); branch != t.Branch && branch != "" {
			return errors.New("another worktree is there")
		}
		if _, err := repo.Run(ctx, repo.Root, "worktree", "remove", "--force", "--force", t.Worktree); err != nil {
			return err
		}
	} else if !fspath.Exists(t.Worktree) {
		_, _ = repo.Run(ctx, repo.Root, "worktree", "remove", t.Worktree) // git may know of one whose folder was deleted.
	}
	tip, err := repo.Tip(ctx, t.Branch)
	if err == nil && tip == "" {
		_, err = repo.Run(ctx, repo.Root, "branch", "--no-track", t.Branch, cmp.Or(t.Commit, t.Start, t.Base))
	}
	if err == nil { // git refuses a branch that the user has checked out.
		_, err = repo.Run(ctx, repo.Root, "worktree", "add", "--quiet", t.Worktree, t.Branch)
	}
	return err
}

func (j *job) bringIn(ctx context.Context, worktree *git.Repo, id string) error {
	earlier, err := j.store.Load(id)
	if err != nil || earlier.Kind == task.Scout && earlier.DependsOn == nil {
		return err
	}
	if earlier.Commit == "" { // It has been taken up again this very moment.
		return errWithdrawn
	}
	if _, err = worktree.Run(ctx, worktree.Root, "merge", "--ff", "--commit", "--no-squash", "--no-edit", "-m", "Merge "+earlier.Branch, earlier.Commit); err == nil {
		return nil
	}
	conflicts, _ := worktree.Run(ctx, worktree.Root, "diff", "--name-only", "--diff-filter=U", "-z") // Then git's own words must do.
	if conflicts == "" || !fspath.Exists(worktree.GitDir+"/MERGE_HEAD") {
		return fmt.Errorf("cannot merge the result of %s: %w", id, err)
	}
	return fmt.Errorf("the result of %s conflicts in %s. Resolve and commit the merge in %s, then go on with: crew send %s continue",
		id, text.ListUpTo(git.SplitNames(conflicts), 5), worktree.Root, j.id)
}
