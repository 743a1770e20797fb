package runner

import (
	"context"
	"fmt"
	"strings"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/crew/worker"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// commit is judged by the guards as the worker's own would be. It runs none of git's hooks, which the worker may have edited.
func (j *job) commit(ctx context.Context, t *task.Task, w changes) (fault string, err error) {
	if _, err := w.repo.Run(ctx, t.Worktree, "add", "--update"); err != nil {
		return "", err
	}
	if len(w.own) > 0 {
		names := git.Invocation{Dir: t.Worktree, Stdin: strings.Join(w.own, "\x00")}
		if _, err := w.repo.Exec(ctx, names, "--literal-pathspecs", "add", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
			return "", err
		}
	}
	if staged, err := w.repo.Run(ctx, t.Worktree, "diff", "--cached", "--name-only"); staged == "" || err != nil {
		return "", err
	}
	const script = "git commit -m work"
	decision := crew.Judge(ctx, t.Worktree, policy.Call{Script: &policy.Script{Dialect: policy.Bash, Text: script}}, "security-shield", "checkout-guard")
	switch decision.Verdict {
	case policy.Deny:
		fault = decision.Reason()
	case policy.Ask:
		fault = j.askPermission(ctx, worker.Request{Action: worker.Commit, Targets: []string{"the work of " + t.ID + " (" + w.fingerprint(t) + ")"}, Warning: decision.Reason()})
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if fault != "" {
		j.logf("The commit was stopped: %s", fault)
		return "Your work cannot be committed as it is, so the task is not done. " + fault, nil
	}
	message := git.Invocation{Dir: t.Worktree, Stdin: text.Printable(t.Title) + "\n\nCrew-Task: " + t.ID + "\n"}
	if _, err := w.repo.Exec(ctx, message, "commit", "--quiet", "--cleanup=whitespace", "--file=-"); err != nil {
		return "", fmt.Errorf("the check passed, but the commit failed: %w", err)
	}
	return "", nil
}
