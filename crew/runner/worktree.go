package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/fspath"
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
	if err := putBack(t.Facts, false); err != nil {
		return nil, err
	}
	for _, id := range t.DependsOn {
		if t, err = j.bringIn(ctx, t, id); err != nil {
			return nil, err
		}
	}
	if t.Start != "" {
		return t, nil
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

// bringIn merges the result of a dependency, and later each newer one that finds the task's own work committed.
func (j *job) bringIn(ctx context.Context, t *task.Task, id string) (*task.Task, error) {
	earlier, err := j.store.Load(id)
	switch {
	case err != nil:
		return nil, err
	case earlier.State != task.Done && t.Start == "": // It has been taken up again this very moment.
		return nil, errWithdrawn
	case earlier.State != task.Done, earlier.Commit == t.Progress.Brought[id], earlier.Kind == task.Scout && earlier.DependsOn == nil:
		return t, nil
	}
	w, err := survey(ctx, t)
	switch {
	case err != nil:
		return nil, err
	case t.Start != "" && len(w.tracked)+len(w.own)+len(w.conflicts) > 0:
		return t, nil
	case fspath.Exists(w.repo.GitDir + "/MERGE_HEAD"):
		return nil, fmt.Errorf("the merge in %s is not committed yet", t.Worktree)
	}
	if _, err = w.repo.Run(ctx, t.Worktree, "merge", "--ff", "--commit", "--no-squash", "--no-edit", "-m", "Merge "+earlier.Branch, earlier.Commit); err != nil {
		if w, _ = survey(ctx, t); len(w.conflicts) == 0 {
			return nil, fmt.Errorf("cannot merge the result of %s: %w", id, err)
		}
		return nil, fmt.Errorf("the result of %s conflicts in %s. Resolve and commit the merge in %s, then go on with: crew send %s continue", id, text.List(w.conflicts), t.Worktree, j.id)
	}
	return j.update(func(t *task.Task) error {
		if t.Progress.Brought == nil {
			t.Progress.Brought = map[string]string{}
		}
		if t.Progress.Brought[id] = earlier.Commit; t.Start != "" {
			t.Progress.Inbox = append(t.Progress.Inbox, "The task "+id+" has a newer result, which has been merged into your worktree.")
		}
		return nil
	})
}
