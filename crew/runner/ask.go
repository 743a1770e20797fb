package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gustlock/gustlock/crew/permit"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/crew/worker"
	checkoutguard "github.com/gustlock/gustlock/extensions/checkout-guard"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/fspath"
)

func rightsOf(t *task.Task) (permit.Rights, error) {
	home, err := copilot.FindHome()
	real := func(path string) string { return fspath.Real(filepath.ToSlash(path)) }
	rights := permit.Rights{Worktree: t.Worktree, ReadOnly: t.Kind == task.Scout, Check: t.Check, Allow: t.Allow, Library: []string{real(home.Path("skills"))}}
	for _, session := range append([]string{t.Session}, t.Progress.Earlier...) { // checkout-guard and Copilot tell the model to use these.
		scratch, scratchErr := checkoutguard.Scratch(session)
		rights.Scratch, err = append(rights.Scratch, real(scratch), real(filepath.Join(home.Sessions(), session))), errors.Join(err, scratchErr)
	}
	return rights, err
}

func isPermitted(terms task.Terms, rights permit.Rights, request worker.Request) bool {
	if request.Warning != "" || terms.AllowAll {
		return request.Warning == ""
	}
	may := map[worker.Action]func(string) bool{worker.Read: rights.Reads, worker.Write: rights.Writes, worker.Run: rights.Runs}[request.Action]
	return may != nil && !slices.ContainsFunc(request.Targets, func(target string) bool { return !may(target) })
}

// permit returns why the call may not be made, or "".
func (j *job) permit(ctx context.Context, facts task.Facts, rights permit.Rights, request worker.Request) (refusal string) {
	isOwnCard := func(path string) bool {
		return fspath.Same(fspath.Resolve(facts.Worktree, path), facts.Worktree+"/tasks/board/"+facts.ID+".md")
	}
	switch {
	case request.Action == worker.Write && rights.ReadOnly && !isPermitted(task.Terms{}, rights, request):
		refusal = "A scout changes nothing. Put what you have found into your reply."
	case request.Action == worker.Write && slices.ContainsFunc(request.Targets, isOwnCard): // The branch could not be merged over crew's own change.
		refusal = "crew keeps this task's card up to date. Put what you would record into your reply."
	case isPermitted(facts.Terms, rights, request):
		return ""
	default:
		if rights.ReadOnly && request.Action == worker.Run {
			request.Warning = paragraphs(request.Warning, "It is a scout: what this changes in its worktree is set aside at the end.")
		}
		return j.askPermission(ctx, request)
	}
	j.logf("Refused: %s", refusal)
	return refusal
}

func (j *job) askPermission(ctx context.Context, request worker.Request) (refusal string) {
	j.asking.Lock()
	defer j.asking.Unlock()
	permission := string(request.Action) + " " + strings.Join(request.Targets, " and ")
	if _, again := j.granted.Load(request.Call + permission); again && request.Call != "" {
		return ""
	}
	granted, err := j.useGrant(permission)
	answer := task.Yes
	if err == nil && !granted {
		asked := paragraphs("May it "+string(request.Action)+" this?", strings.Join(request.Targets, "\n"), request.Warning)
		if answer, err = j.ask(ctx, task.Question{Text: asked, Permission: permission, ByRunner: request.Action == worker.Commit}); err == nil {
			granted, err = j.useGrant(permission)
		}
	}
	switch {
	case err != nil:
		return "The task was interrupted before the user had answered."
	case !granted:
		return fmt.Sprintf("The user does not allow this, and says: %s", answer)
	}
	j.granted.Store(request.Call+permission, true)
	return ""
}

func (j *job) useGrant(permission string) (granted bool, err error) {
	_, err = j.update(func(t *task.Task) error {
		once := slices.Index(t.Progress.Once, permission)
		if granted = once >= 0 || slices.Contains(t.Progress.Always, permission); once >= 0 {
			t.Progress.Once = slices.Delete(t.Progress.Once, once, once+1)
		}
		return nil
	})
	return granted, err
}

// takeAnswer ends a question that has been answered, and keeps what the answer settles.
func takeAnswer(t *task.Task) *task.Question {
	q := t.Question
	switch {
	case q == nil || q.Answer == "":
		return nil
	case q.Permission == "":
		t.Progress.Mail = append(t.Progress.Mail, lateAnswer(q))
	case q.Answer == task.Yes:
		t.Progress.Once = append(t.Progress.Once, q.Permission)
	case q.Answer == task.Always:
		t.Progress.Always = append(t.Progress.Always, q.Permission)
	}
	t.Question = nil
	return q
}

// ask waits for the answer, under j.asking. If the job ends first the question stays, and the next job passes the answer on.
func (j *job) ask(ctx context.Context, question task.Question) (answer string, err error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	resume := j.clock.pause()
	j.logf("It asks: %s", question.Text)
	j.waiting.Store(true)
	_, err = j.update(func(t *task.Task) error {
		t.Question = &question
		t.Become(task.Asking, "")
		return nil
	})
	for patience := time.After(j.Patience); err == nil && answer == ""; {
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-patience:
			j.stop(errParked)
		case <-j.answered:
			_, err = j.update(func(t *task.Task) error {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				if q := takeAnswer(t); q != nil {
					answer = q.Answer
					t.Become(task.Running, "")
				}
				j.waiting.Store(answer == "") // The ring may have been for the question before.
				return nil
			})
		}
	}
	if err != nil {
		j.stop(err)
		return "", err
	}
	resume()
	return answer, nil
}
