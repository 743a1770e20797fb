package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/crew/worker"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/killtree"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// review ends the task with errDone, or sends the worker back.
func (j *job) review(ctx context.Context, t *task.Task) (*task.Task, error) {
	before, err := j.survey(t)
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
	return j.again(t, fault)
}

// again starts another round, unless the last ones have led nowhere.
func (j *job) again(t *task.Task, fault string) (*task.Task, error) {
	work, err := j.survey(t)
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
		return nil, errStuck
	}
	return t, err
}

// checkAndCommit returns what the worker must mend. The check sees only what the commit will have, and what git ignores.
func (j *job) checkAndCommit(ctx context.Context, t *task.Task, w work) (fault string, err error) {
	if fault, err = j.findFault(t, w); fault != "" || err != nil {
		j.logf("%s", cmp.Or(fault, "The worktree could not be looked at."))
		return fault, err
	}
	if err := setAside(t.Facts, w.strays); err != nil {
		return "", err
	}
	if fault, err = j.check(ctx, t); err != nil {
		return "", err
	}
	after, err := j.survey(t)
	if err == nil && fault != "" && len(after.strays) > 0 {
		_, err = j.update(func(t *task.Task) error {
			made := slices.DeleteFunc(after.strays, func(name string) bool { return slices.Contains(w.strays, name) })
			t.Progress.FromCheck = append(t.Progress.FromCheck, made[:min(len(made), 100)]...)
			return nil
		})
	}
	if fault != "" && len(w.strays) > 0 {
		fault += "\n\nThese files were set aside during the check, because commands made them and the commit would leave them out: " +
			text.ListUpTo(w.strays, 20) + ". Name each that belongs to the work to git add."
	}
	if err == nil && fault == "" && t.Kind != task.Scout {
		fault, err = j.commit(ctx, t, after)
	}
	if fault != "" || err != nil {
		return fault, err
	}
	head, err := w.repo.Query(uncut, "rev-parse", "HEAD")
	if err = errors.Join(err, setAside(t.Facts, slices.Concat(after.strays, after.generated))); err != nil {
		return "", err
	}
	if len(w.strays) > 0 {
		j.logf("Left out of the commit, and kept in %s: %s.", t.LeftOutFolder(), text.ListUpTo(w.strays, 20))
	}
	_, err = j.update(func(t *task.Task) error {
		t.Commit, t.LeftOut = head, w.strays[:min(len(w.strays), 100)]
		return nil
	})
	return "", err
}

func (j *job) findFault(t *task.Task, w work) (string, error) {
	branch, err := w.repo.Branch(uncut)
	report, reportErr := j.store.Read(j.id, task.Report)
	switch err = errors.Join(err, reportErr); {
	case err != nil:
		return "", err
	case branch != t.Branch:
		return fmt.Sprintf("The worktree is no longer on the task's branch, %s. Bring your work back to it.", t.Branch), nil
	case len(w.conflicts) > 0:
		return fmt.Sprintf("These files have conflicts: %s. Resolve them, and name them to git add.", text.ListUpTo(w.conflicts, 20)), nil
	case t.Kind == task.Scout && report == "":
		return "You ended your turn without a report. Write it as your reply.", nil
	}
	return "", nil
}

// ends keeps the start and the end of a check's output, where compilers and test runners say what matters.
type ends struct {
	head, tail []byte
	dropped    int
}

const headSize, tailSize = 3000, 6000

func (e *ends) Write(p []byte) (int, error) {
	toHead := min(len(p), headSize-len(e.head))
	e.head, e.tail = append(e.head, p[:toHead]...), append(e.tail, p[toHead:]...)
	if extra := len(e.tail) - tailSize; extra > 0 {
		e.tail, e.dropped = append(e.tail[:0], e.tail[extra:]...), e.dropped+extra
	}
	return len(p), nil
}

func (e *ends) String() string {
	head, tail := string(e.head), string(e.tail)
	if e.dropped > 0 { // A secret that is cut in two would not be known for one.
		_, tail, _ = strings.Cut(tail, "\n")
		head = head[:strings.LastIndexByte(head, '\n')+1] + "[some output is left out here]\n"
	}
	return strings.TrimSpace(secrets.Mask(strings.ToValidUTF8(head+tail, "?")))
}

func (j *job) check(ctx context.Context, t *task.Task) (fault string, err error) {
	if t.Check == "" {
		return "", nil
	}
	lifeline, held, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer func() { _, _ = lifeline.Close(), held.Close() }() // This ends what the check has left running.
	cmd, output := crew.CheckCommand(ctx, t.Check, lifeline), new(ends)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = t.Worktree, output, output, time.Second
	cmd.Env = append(cmd.Environ(), worker.Marker+"=1")
	killtree.OnCancel(cmd)
	j.store.Log(j.id, task.Check, "Running "+secrets.MaskCommand(t.Check))
	err = cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); ctx.Err() != nil {
		return "", context.Cause(ctx)
	} else if exited {
		j.store.Log(j.id, task.Check, paragraphs(fmt.Sprintf("It failed (%v).", err), output.String()))
		return paragraphs(fmt.Sprintf("The check failed (%v), so the task is not done. Mend the cause.", err), "$ "+t.Check+"\n"+output.String()), nil
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", fmt.Errorf("cannot run the check: %w", err)
	}
	j.store.Log(j.id, task.Check, "It passed.")
	return "", nil
}

// commit is judged by the guards as the worker's own would be. It runs none of git's hooks, which the worker may have edited.
func (j *job) commit(ctx context.Context, t *task.Task, w work) (fault string, err error) {
	if _, err := w.repo.Run(uncut, t.Worktree, "add", "--update"); err != nil {
		return "", err
	}
	if len(w.own) > 0 {
		names := git.Invocation{Dir: t.Worktree, Stdin: strings.Join(w.own, "\x00")}
		if _, err := w.repo.Exec(uncut, names, "--literal-pathspecs", "add", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
			return "", err
		}
	}
	if staged, err := w.repo.Run(uncut, t.Worktree, "diff", "--cached", "--name-only"); staged == "" || err != nil {
		return "", err
	}
	const script = "git commit -m work"
	decision := crew.Judge(uncut, t.Worktree, policy.Call{Script: &policy.Script{Dialect: policy.Bash, Text: script}}, "security-shield", "checkout-guard")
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
	if _, err := w.repo.Exec(uncut, message, "commit", "--quiet", "--cleanup=whitespace", "--file=-"); err != nil {
		return "", fmt.Errorf("the check passed, but the commit failed: %w", err)
	}
	return "", nil
}
