package crew

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/shell"
)

// deliver returns the start of a sentence, for a failure that comes after it.
func (c *Crew) deliver(ctx context.Context, o *Outcome, delivery Delivery) (delivered string, err error) {
	if err := c.checkUpToDate(ctx, o.ID, map[string]bool{}); err != nil {
		return "", err
	}
	if delivery == Merge {
		o.MergedInto, err = c.merge(ctx, o.Facts)
		return "it is merged, but ", err
	}
	o.PullRequest, err = c.pullRequest(ctx, o.Facts)
	return o.PullRequest + " is open, but ", err
}

// asUser runs a program as the user would, git's hooks included.
func (c *Crew) asUser(ctx context.Context, input, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(context.WithoutCancel(ctx), program, args...) // Ctrl-C reaches it by itself, and lets it tidy up.
	var said, complaints strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Repo.Root, strings.NewReader(input), &said, &complaints
	if err := cmd.Run(); err != nil {
		lines := strings.FieldsFunc(said.String()+"\n"+complaints.String(), func(r rune) bool { return r == '\n' || r == '\r' || r == '\t' })
		return "", fmt.Errorf("%s %s failed (%w): %s", program, args[0], err, strings.Join(lines, " | "))
	}
	return strings.TrimSpace(said.String()), nil
}

// checkUpToDate refuses a branch that would deliver a dependency's result from before that was sent back.
func (c *Crew) checkUpToDate(ctx context.Context, id string, seen map[string]bool) error {
	t, err := c.Store.Load(id)
	if err != nil || seen[id] {
		return err
	}
	seen[id] = true
	for _, other := range slices.Sorted(maps.Keys(t.Progress.Brought)) {
		earlier, err := c.Store.Load(other)
		if err = errors.Join(err, c.checkUpToDate(ctx, other, seen)); err != nil {
			return err
		}
		if earlier.State != task.Done {
			return fmt.Errorf("%s has a result of %s, which has been sent back since and is not done (%s); to take the branch all the same, use git", id, other, earlier.State)
		}
		if missing, _ := c.Repo.HasBeyond(ctx, earlier.Commit, "HEAD"); missing && earlier.Commit != t.Progress.Brought[other] {
			return fmt.Errorf("%s has an outdated result of %s. Merge that first, or bring it in with: crew send %[1]s continue", id, other)
		}
	}
	return nil
}

// isBasedOn is false once the user has rebased the task's branch elsewhere.
func (c *Crew) isBasedOn(ctx context.Context, facts task.Facts) bool {
	missing, _ := c.Repo.HasBeyond(ctx, facts.Base, "refs/heads/"+facts.Branch) // In doubt it is.
	return !missing
}

func (c *Crew) merge(ctx context.Context, facts task.Facts) (into string, err error) {
	branch := facts.Branch
	if into, err = c.Repo.Branch(ctx); err != nil || into == "" {
		return "", cmp.Or(err, errors.New("this checkout is on no branch; switch to the one to merge into"))
	}
	if extra, err := c.Repo.HasBeyond(ctx, facts.Base, "HEAD"); err != nil || extra && c.isBasedOn(ctx, facts) {
		return "", cmp.Or(err, fmt.Errorf("%s started from %s, which has commits that %s lacks, and they would be merged too. Switch to that branch, or first run: git -C %s rebase --onto %[3]s %.12[5]s",
			facts.ID, cmp.Or(facts.BaseBranch, "a commit"), into, shell.Quote(facts.Worktree), facts.Base))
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
	return "", fmt.Errorf("your checkout is as it was; to merge by hand, run git merge %s. %w", branch, err)
}

func (c *Crew) pullRequest(ctx context.Context, facts task.Facts) (url string, err error) {
	if _, err := exec.LookPath("gh"); err != nil {
		return "", fmt.Errorf("a pull request needs the GitHub CLI: %w", err)
	}
	if extra, err := c.Repo.HasBeyond(ctx, facts.Base, "--remotes"); err != nil || extra && c.isBasedOn(ctx, facts) {
		return "", cmp.Or(err, fmt.Errorf("%s started from commits of yours that are not pushed, and they would be published too. Push %s first", facts.ID, cmp.Or(facts.BaseBranch, "them")))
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
	only, _ := c.Repo.Query(ctx, "remote")
	if strings.Contains(only, "\n") {
		only = ""
	}
	remote := cmp.Or(setting("remote.pushDefault"), tracked, only, "origin")
	// A branch that was never pushed cannot be the base; gh then takes the default one.
	if known, _ := c.Repo.Resolve(ctx, "refs/remotes/"+cmp.Or(tracked, remote)+"/"+facts.BaseBranch); known != "" {
		args = append(args, "--base="+facts.BaseBranch)
	}
	if _, err := c.asUser(ctx, "", "git", "push", "--set-upstream", "--", remote, facts.Branch+":refs/heads/"+facts.Branch); err != nil {
		return "", err
	}
	return c.asUser(ctx, secrets.Mask(body), "gh", args...)
}
