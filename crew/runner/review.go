package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/text"
)

// review ends the task with errDone, or sends the worker back.
func (j *job) review(ctx context.Context, t *task.Task) (*task.Task, error) {
	before, err := survey(ctx, t)
	if err != nil {
		return nil, err
	}
	fault, err := j.checkAndCommit(ctx, t, before)
	if fault == "" && err == nil {
		return nil, errDone
	}
	if err = errors.Join(err, putBack(t.Facts, true)); err != nil {
		return nil, err
	}
	return j.again(ctx, t, fault)
}

// again starts another round, unless the last ones have led nowhere.
func (j *job) again(ctx context.Context, t *task.Task, fault string) (*task.Task, error) {
	work, err := survey(ctx, t)
	if err != nil {
		return nil, err
	}
	fingerprint := work.fingerprint(t)
	t, err = j.update(func(t *task.Task) error {
		p := &t.Progress
		if p.Unchanged++; fingerprint != p.Fingerprint {
			p.Unchanged = 0
		}
		if p.Fingerprint, p.Checking = fingerprint, false; fault != "" {
			p.Inbox = append([]string{fault}, p.Inbox...)
		}
		return nil
	})
	if err == nil && t.Progress.Unchanged >= maxUnchanged {
		return nil, fmt.Errorf("%w. The worker was last told: %s", errStuck, cmp.Or(fault, "its own note"))
	}
	return t, err
}

// checkAndCommit returns what the worker must mend. The check sees only what the commit will have, and ignored files that commands made.
func (j *job) checkAndCommit(ctx context.Context, t *task.Task, w changes) (fault string, err error) {
	if fault, err = j.findFault(ctx, t, w); fault != "" {
		j.logf("%s", fault)
	}
	if fault != "" || err != nil {
		return fault, err
	}
	if err := setAside(t.Facts, w.strays); err != nil {
		return "", err
	}
	after, fault, err := j.checkUntilSettled(ctx, t, w)
	if fault != "" && len(w.strays) > 0 {
		fault += "\n\nThese files were set aside during the check, because the commit would leave them out: " +
			text.ListUpTo(w.strays, 20) + ". Name each that belongs to the work to git add, with -f if it is ignored."
	}
	if fault != "" || err != nil {
		return fault, err
	}
	leftOut := slices.Concat(w.strays, after.strays)
	if t.Kind == task.Scout {
		leftOut, err = append(leftOut, after.tracked...), revert(ctx, t, after)
	} else {
		fault, err = j.commit(ctx, t, after)
	}
	if fault != "" || err != nil {
		return fault, err
	}
	head, err := w.repo.Tip(ctx, t.Branch)
	if err = errors.Join(err, setAside(t.Facts, slices.Concat(after.strays, after.generated))); err != nil {
		return "", err
	}
	slices.Sort(leftOut)
	if leftOut = slices.Compact(leftOut); len(leftOut) > 0 {
		j.logf("Left out of the commit, and kept in %s: %s.", t.LeftOutFolder(), text.ListUpTo(leftOut, 20))
	}
	_, err = j.update(func(t *task.Task) error {
		t.Commit, t.LeftOut = head, leftOut[:min(len(leftOut), 100)]
		return nil
	})
	return "", err
}

// checkUntilSettled runs the check a second time if the first changed the work, as a formatter may.
func (j *job) checkUntilSettled(ctx context.Context, t *task.Task, before changes) (after changes, fault string, err error) {
	checked := before.fingerprint(t)
	for range 2 {
		if fault, err = j.check(ctx, t); fault != "" || err != nil {
			break
		}
		if after, err = survey(ctx, t); err != nil || after.fingerprint(t) == checked {
			break
		}
	}
	return after, fault, err
}

// revert sets aside what a scout's commands have changed.
func revert(ctx context.Context, t *task.Task, w changes) error {
	if err := setAside(t.Facts, w.tracked); err != nil || len(w.tracked) == 0 && w.head == t.Start {
		return err
	}
	_, err := w.repo.Run(ctx, t.Worktree, "reset", "--quiet", "--hard", t.Start)
	return err
}

func (j *job) findFault(ctx context.Context, t *task.Task, w changes) (string, error) {
	branch, err := w.repo.Branch(ctx)
	report, reportErr := j.store.Read(j.id, task.Report)
	submodule, submoduleErr := crew.ChangedSubmodule(ctx, w.repo)
	switch err = errors.Join(err, reportErr, submoduleErr); {
	case err != nil:
		return "", err
	case branch != t.Branch:
		return fmt.Sprintf("The worktree is no longer on the task's branch, %s. Bring your work back to it.", t.Branch), nil
	case len(w.conflicts) > 0:
		return fmt.Sprintf("These files have conflicts: %s. Resolve them, and name them to git add.", text.ListUpTo(w.conflicts, 20)), nil
	case submodule != "":
		return fmt.Sprintf("The submodule %s has changes or commits of its own, which the task's branch cannot hold. Undo them, or ask the user.", text.Quote(submodule)), nil
	case t.Kind == task.Scout && report == "":
		return "You ended your turn without a report. Write it as your reply.", nil
	}
	return "", nil
}
