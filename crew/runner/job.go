package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/crew/worker"
)

// The ways in which a job ends without the task having failed.
var (
	errShutDown  = errors.New("the runner was stopped")
	errWithdrawn = errors.New("the task is no longer to be run")
	errParked    = errors.New("the question has waited long")
	errDone      = errors.New("done")
	errStuck     = fmt.Errorf("%d rounds in a row changed nothing", maxUnchanged)
)

const (
	maxUnchanged = 3
	maxCrashes   = 3
)

// A job takes one task as far as it goes. Each step is stored before the next, so a later job can take over at any point.
type job struct {
	*Runner
	id    string
	store task.Store
	news  task.Alarm // the task's file may have changed

	stop    context.CancelCauseFunc
	clock   clock
	session worker.Session
	opened  string // the id of session

	asking   sync.Mutex  // A task has one question at a time.
	waiting  atomic.Bool // for an answer, and so takes no room
	answered task.Alarm
	granted  sync.Map // by call and permission, until a call ends
}

// update changes a task that is still to be run, and books the time.
func (j *job) update(change func(*task.Task) error) (*task.Task, error) {
	return j.store.Update(j.id, func(t *task.Task) error {
		if !t.State.IsLive() {
			return errWithdrawn
		}
		t.Usage.Seconds = j.clock.worked().Seconds()
		return change(t)
	})
}

func (j *job) logf(format string, args ...any) {
	j.store.Log(j.id, task.Event, fmt.Sprintf(format, args...))
}

// run returns an error only if the outcome could not be stored.
func (j *job) run(parent context.Context) error {
	ctx, stop := context.WithCancelCause(context.WithoutCancel(parent))
	defer context.AfterFunc(parent, func() { stop(errShutDown) })()
	j.stop = stop
	t, err := j.claim()
	if errors.Is(err, errWithdrawn) || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	j.clock.start(task.Duration(t.Usage.Seconds), t.TimeLeft(), func() {
		stop(fmt.Errorf("it has used its time of %v", task.Duration(t.Seconds)))
	})
	go j.listen(ctx)
	outcome := j.loop(ctx, t)
	if ctx.Err() != nil && !errors.Is(outcome, errDone) {
		outcome = context.Cause(ctx)
	}
	stop(outcome)
	j.clock.pause()
	j.closeSession()
	worker.KillStragglers(t.Worktree)
	return j.settle(outcome)
}

func (j *job) claim() (*task.Task, error) {
	return j.store.Update(j.id, func(t *task.Task) error {
		if t.State == task.Running {
			t.Progress.Crashes++
			j.logf("Resuming after an interruption.")
		} else if t.State != task.Queued {
			return errWithdrawn
		}
		if q := takeAnswer(t); q != nil && !q.ByRunner {
			t.Progress.Inbox = append(t.Progress.Inbox, lateAnswer(q))
		}
		t.Become(task.Running, "")
		t.Progress.Held = true
		return nil
	})
}

// listen stops the job when the task is cancelled.
func (j *job) listen(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-j.news:
		}
		// Queued with no answer to take, it was cancelled and taken up again meanwhile.
		if t, err := j.store.Load(j.id); err != nil || !t.State.IsLive() || t.State == task.Queued && t.Question == nil {
			j.stop(errWithdrawn)
		}
	}
}

func (j *job) loop(ctx context.Context, t *task.Task) (err error) {
	if t.Progress.Crashes > maxCrashes {
		return fmt.Errorf("Copilot or the runner ended %d times in one round", t.Progress.Crashes)
	}
	if t.Provider != "" && t.Provider != worker.Provider() { // The code would go to another company.
		return fmt.Errorf("it is for the models of %s, and the runner was started for %s. Once no task is running, take it up from the shell that added it: crew send %s continue",
			t.Provider, worker.Provider(), t.ID)
	}
	if t.Progress.Outbox != "" {
		worker.KillStragglers(t.Worktree)
	}
	if t, err = j.prepare(ctx, t); err != nil {
		return err
	}
	for err == nil && ctx.Err() == nil {
		if t.Progress.Checking {
			t, err = j.review(ctx, t)
		} else {
			t, err = j.turn(ctx, t)
		}
	}
	return err
}

// settle lets go of the task, and ends it unless a later job is to go on.
func (j *job) settle(outcome error) error {
	_, err := j.store.Update(j.id, func(t *task.Task) error {
		t.Usage.Seconds, t.Progress.Held = j.clock.worked().Seconds(), false
		switch {
		case t.State == task.Cancelled:
			j.logf("Cancelled.")
		case t.State != task.Running, errors.Is(outcome, worker.ErrGone):
		case errors.Is(outcome, errShutDown), errors.Is(outcome, errParked), errors.Is(outcome, errWithdrawn),
			errors.Is(outcome, errDone) && len(t.Progress.Inbox) > 0: // Mail came during the check.
			t.Become(task.Queued, "")
		case errors.Is(outcome, errDone):
			j.logf("Done.")
			t.Become(task.Done, "")
		case errors.Is(outcome, errStuck):
			j.logf("Stuck: %v.", errStuck)
			t.Become(task.Stuck, oneLine(outcome.Error()))
		default:
			j.logf("Failed: %v", outcome)
			t.Become(task.Failed, oneLine(outcome.Error()))
		}
		if errors.Is(outcome, errDone) {
			t.Progress.Checking = false
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
