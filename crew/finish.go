package crew

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/secrets"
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
		err = c.awaitRelease(ctx, id)
	}
	if err != nil {
		return o, err
	}
	// It is marked first, so that no follow-up starts in a worktree that is being removed.
	var wasFinished bool
	t, err := c.Store.Update(id, func(t *task.Task) error {
		switch wasFinished, t.Finished = t.Finished, true; {
		case t.State.IsLive() || t.State == task.Proposed:
			return fmt.Errorf("%s is %s; wait for it, or cancel it", id, t.State)
		case delivery != Keep && t.Kind == task.Scout:
			return fmt.Errorf("%s is a scout, and has only its report", id)
		case delivery != Keep && t.State != task.Done:
			return fmt.Errorf("%s is %s, not done; to take its branch all the same, use git", id, t.State)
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
	tip, err := c.tipOf(ctx, o.Branch)
	if err = errors.Join(err, c.checkNothingIsLost(ctx, o.Facts)); err != nil {
		return err
	}
	switch {
	case delivery == Keep:
	case tip == "":
		return fmt.Errorf("the branch %s is gone", o.Branch)
	case delivery == Merge:
		o.MergedInto, err = c.merge(ctx, o.Branch)
	default:
		o.PullRequest, err = c.pullRequest(ctx, o.Facts)
	}
	if err != nil {
		return err
	}
	if _, err := c.Repo.Run(ctx, c.Repo.Root, "worktree", "remove", o.Worktree); err != nil && Worktree(o.Facts) != nil {
		return fmt.Errorf("the worktree stays: %w", err)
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
	status, err := worktree.Inspect(ctx, facts.Worktree, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none")
	var names []string
	for line := range strings.SplitSeq(status, "\x00") {
		if len(line) > 3 {
			names = append(names, line[3:])
		}
	}
	if err != nil || len(names) > 0 {
		return cmp.Or(err, fmt.Errorf("%s has uncommitted work in %s: %s. Commit or remove it there first", facts.ID, facts.Worktree, text.ListUpTo(names, 5)))
	}
	if branch, err := worktree.Branch(ctx); err != nil || branch != facts.Branch {
		return cmp.Or(err, fmt.Errorf("%s is no longer on the branch %s; switch it back first", facts.Worktree, facts.Branch))
	}
	return nil
}

// asUser runs a program as the user would, git's hooks included.
func (c *Crew) asUser(ctx context.Context, input, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	var said, complaints strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Repo.Root, strings.NewReader(input), &said, &complaints
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s %s failed (%w): %s", program, args[0], err, strings.Join(strings.Fields(complaints.String()+" "+said.String()), " "))
	}
	return strings.TrimSpace(said.String()), nil
}

func (c *Crew) merge(ctx context.Context, branch string) (into string, err error) {
	if into, err = c.Repo.Branch(ctx); err != nil || into == "" {
		return "", cmp.Or(err, errors.New("this checkout is on no branch; switch to the one to merge into"))
	}
	merging := c.Repo.GitDir + "/MERGE_HEAD"
	if fspath.Exists(merging) {
		return "", errors.New("this checkout is in the middle of a merge")
	}
	if _, err = c.asUser(ctx, "", "git", "merge", "--no-edit", "--commit", "--no-squash", "--no-autostash", "--no-overwrite-ignore", branch); err == nil {
		return into, nil
	}
	if fspath.Exists(merging) {
		if _, abortErr := c.asUser(ctx, "", "git", "merge", "--abort"); abortErr != nil {
			return "", errors.Join(err, abortErr)
		}
	}
	return "", fmt.Errorf("your checkout is as it was, because %w. To merge by hand: git merge %s", err, branch)
}

func (c *Crew) pullRequest(ctx context.Context, facts task.Facts) (url string, err error) {
	if _, err := exec.LookPath("gh"); err != nil {
		return "", fmt.Errorf("a pull request needs the GitHub CLI: %w", err)
	}
	body, err := c.Store.Read(facts.ID, task.Report)
	if err != nil {
		return "", err
	}
	if facts.Check != "" {
		body += "\n\nThis check passed:\n\n    " + strings.ReplaceAll(secrets.MaskCommand(facts.Check), "\n", "\n    ")
	}
	setting := func(key string) string {
		value, _ := c.Repo.Query(ctx, "config", "--get", key) // The push would say what is wrong with git.
		return value
	}
	tracked := setting("branch." + facts.BaseBranch + ".remote")
	args := []string{"pr", "create", "--head=" + facts.Branch, "--title=" + facts.Title, "--body-file=-"}
	if tracked == "." {
		tracked = ""
	}
	remote := cmp.Or(setting("remote.pushDefault"), tracked, "origin")
	// A branch that was never pushed cannot be the base; gh then takes the default one.
	if known, _ := c.Repo.Query(ctx, "rev-parse", "--verify", "--quiet", "refs/remotes/"+cmp.Or(tracked, remote)+"/"+facts.BaseBranch); known != "" {
		args = append(args, "--base="+facts.BaseBranch)
	}
	if _, err := c.asUser(ctx, "", "git", "push", "--set-upstream", "--", remote, facts.Branch+":refs/heads/"+facts.Branch); err != nil {
		return "", err
	}
	return c.asUser(ctx, secrets.Mask(body), "gh", args...)
}
