package crew

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/crew/task"
	checkoutguard "github.com/gustlock/gustlock/extensions/checkout-guard"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/text"
)

// Delivery is what becomes of a task's branch.
type Delivery int

// The deliveries.
const (
	Keep Delivery = iota
	Merge
	PullRequest
)

// Outcome is what [Crew.Finish] did.
type Outcome struct {
	task.Facts
	MergedInto  string `json:"merged_into,omitempty"`
	PullRequest string `json:"pull_request,omitempty"`
	BranchKept  bool   `json:"branch_kept"`
}

// Finish removes the worktree of a task that has ended, and its branch once that is merged. It drops no work.
func (c *Crew) Finish(ctx context.Context, given string, delivery Delivery) (o Outcome, err error) {
	if delivery != Keep && c.Caller != User {
		return o, errUserOnly
	}
	id, err := c.Find(given)
	if err == nil {
		err = c.awaitStop(ctx, id)
	}
	if err != nil {
		return o, err
	}
	// It is marked first, so that no follow-up starts in a worktree that is being removed.
	var wasFinished bool
	t, err := c.Store.Update(id, func(t *task.Task) error {
		switch wasFinished, t.Finished = t.Finished, true; {
		case t.State.IsLive() || t.State == task.Proposed:
			return fmt.Errorf("%s has not ended; wait for it, or cancel it", id)
		case delivery != Keep && t.Kind == task.Scout:
			return fmt.Errorf("%s is a scout, and has only its report", id)
		case delivery != Keep && t.State != task.Done:
			return fmt.Errorf("%s is not done (%s); to take its branch all the same, use git", id, t.State)
		}
		return nil
	})
	if err != nil {
		return o, err
	}
	o.Facts = t.Facts
	if err = c.finish(ctx, &o, delivery); err != nil && !wasFinished {
		_, undoErr := c.Store.Update(id, func(t *task.Task) error { t.Finished = false; return nil })
		err = errors.Join(err, undoErr)
	}
	return o, err
}

func (c *Crew) finish(ctx context.Context, o *Outcome, delivery Delivery) error {
	tip, err := c.Repo.Tip(ctx, o.Branch)
	if err = errors.Join(err, c.checkNothingIsLost(ctx, o.Facts)); err != nil {
		return err
	}
	var delivered string
	if delivery != Keep {
		if tip == "" {
			return fmt.Errorf("the branch %s is gone", o.Branch)
		}
		if delivered, err = c.deliver(ctx, o, delivery); err != nil {
			return err
		}
		if err := c.checkNothingIsLost(ctx, o.Facts); err != nil { // A merge or a push can take long.
			return fmt.Errorf("%sthe worktree stays: %w", delivered, err)
		}
	}
	remove := []string{"worktree", "remove", o.Worktree}
	if worktree := Worktree(o.Facts); worktree != nil && len(worktree.Submodules()) > 0 {
		remove = append(remove, "--force") // git refuses even clean ones.
	}
	if _, err := c.Repo.Run(ctx, c.Repo.Root, remove...); err != nil && Worktree(o.Facts) != nil {
		return fmt.Errorf("%sthe worktree stays: %w", delivered, err)
	}
	if len(o.LeftOut) == 0 && o.State == task.Done {
		os.RemoveAll(o.LeftOutFolder()) // It has only what builds and checks make.
	}
	_ = os.Remove(filepath.Dir(o.Worktree)) // If it is empty.
	if tip == "" {
		return nil
	}
	// Another task's branch may go too, so it counts only if this one has no commit of its own.
	holders, err := c.Repo.Query(ctx, "for-each-ref", "--format=%(refname)", "--contains", tip, "refs/heads")
	for holder := range strings.FieldsSeq(holders) {
		if !strings.HasPrefix(holder, "refs/heads/"+branchPrefix) || (tip == o.Start && holder != "refs/heads/"+o.Branch) {
			_, err = c.Repo.Run(ctx, c.Repo.Root, "branch", "-D", o.Branch)
			o.BranchKept = err != nil // It is checked out somewhere.
			return nil
		}
	}
	o.BranchKept = true
	return err
}

func (c *Crew) checkNothingIsLost(ctx context.Context, facts task.Facts) error {
	worktree := Worktree(facts)
	if worktree == nil {
		return nil
	}
	if c.Repo.Root == facts.Worktree {
		return errors.New("this is the task's own worktree; finish it from another checkout")
	}
	changes, statusErr := worktree.Status(ctx, git.Everything, facts.Worktree)
	submodule, err := ChangedSubmodule(ctx, worktree)
	var names []string
	for _, change := range append(changes, git.Change{Path: submodule}) {
		if name, _ := fspath.Rel(change.Path, facts.Worktree); change.Path != "" && change.Visible() {
			names = append(names, name)
		}
	}
	if facts.State != task.Done { // One that is done has had them set aside.
		for _, name := range checkoutguard.WorkIn(facts.Worktree).Edited() {
			abs := facts.Worktree + "/" + name
			if fspath.Exists(abs) && slices.ContainsFunc(changes, func(c git.Change) bool { return c.Ignored() && fspath.Within(abs, c.Path) }) {
				names = append(names, name)
			}
		}
	}
	err = errors.Join(err, statusErr)
	if err != nil || len(names) > 0 {
		return cmp.Or(err, fmt.Errorf("%s has uncommitted work in %s: %s. Commit or remove it there first", facts.ID, facts.Worktree, text.ListUpTo(names, 5)))
	}
	if branch, err := worktree.Branch(ctx); err != nil || branch != facts.Branch {
		return cmp.Or(err, fmt.Errorf("%s is no longer on the branch %s; switch it back first", facts.Worktree, facts.Branch))
	}
	return nil
}
