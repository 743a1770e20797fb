// Package runner works on a repository's tasks: one process, which drives one Copilot with a session for each.
package runner

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/crew/worker"
)

// Runner is the one process that works on a repository's tasks.
type Runner struct {
	Crew *crew.Crew
	Host worker.Host

	Linger   time.Duration // with nothing to do, before it ends
	Patience time.Duration // for an answer, before the session is closed until there is one
	Grace    time.Duration // for commands that run on after the worker has stopped
	Backoff  time.Duration // after the first rate limit; it doubles

	mu        sync.Mutex
	jobs      map[string]*job
	worktrees sync.Mutex // git fails on another worktree that is half made
}

// New returns a runner that drives the real Copilot.
func New(c *crew.Crew) *Runner {
	return &Runner{Crew: c, Host: worker.NewHost(c.Repo.Root), Linger: 2 * time.Second, Patience: 5 * time.Minute, Grace: 2 * time.Minute, Backoff: 5 * time.Second}
}

// Run works until there is nothing to do. If ctx ends first, the next runner resumes the tasks.
func (r *Runner) Run(ctx context.Context) error {
	store := r.Crew.Store
	release, err := store.BecomeRunner(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = release() }() // The lock goes with the process in any case.
	defer r.Host.Stop()
	var working sync.WaitGroup
	defer working.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(errShutDown)
	if err := r.releaseHolds(); err != nil {
		return err
	}
	r.jobs = map[string]*job{}
	alarm, lastBusy := task.NewAlarm(), time.Now()
	linger := time.AfterFunc(r.Linger, alarm.Ring)
	defer linger.Stop()
	wasBusy := false
	for all, err := range store.Watch(ctx, alarm, false) {
		if err != nil {
			return err
		}
		busy := r.schedule(all, func(j *job) {
			working.Go(func() {
				if err := j.run(ctx); err != nil { // The store cannot be written, so no task can go on.
					stop(err)
				}
				r.mu.Lock()
				defer r.mu.Unlock()
				delete(r.jobs, j.id)
				alarm.Ring()
			})
		})
		if busy || wasBusy {
			lastBusy = time.Now()
		}
		if wasBusy = busy; busy {
			linger.Stop()
		} else if left := r.Linger - time.Since(lastBusy); left > 0 {
			linger.Reset(left)
		} else if retired, err := r.retire(release); retired || err != nil {
			return err
		}
	}
	return nil
}

// releaseHolds clears the marks of a runner that was killed.
func (r *Runner) releaseHolds() error {
	all, err := r.Crew.Store.All()
	for id, t := range all {
		if t.Progress.Held {
			_, failure := r.Crew.Store.Update(id, func(t *task.Task) error { t.Progress.Held = false; return nil })
			err = errors.Join(err, failure)
		}
	}
	return err
}

// schedule passes news on to the jobs, starts new ones and those that have their answer as far as there is room, and reports whether there is any.
func (r *Runner) schedule(all task.Tasks, start func(*job)) (busy bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	active := 0
	for _, j := range r.jobs {
		if j.news.Ring(); !j.waiting.Load() {
			active++
		}
	}
	parallel := sync.OnceValue(func() int {
		settings, _ := r.Crew.Settings() // A mistake in the config stops new tasks, not those that were handed over.
		return settings.Parallel
	})
	for _, id := range all.IDs() {
		switch j := r.jobs[id]; {
		case !all.IsRunnable(all[id]) || j != nil && (!j.waiting.Load() || all[id].State != task.Queued) || active >= parallel():
			continue
		case j != nil:
			j.waiting.Store(false)
			j.answered.Ring()
		default:
			r.jobs[id] = &job{Runner: r, id: id, store: r.Crew.Store, news: task.NewAlarm(), answered: task.NewAlarm()}
			start(r.jobs[id])
		}
		active++
	}
	return len(r.jobs) > 0
}

// retire lets go under the store's lock, so that whoever adds a task either is seen here, or sees no runner.
func (r *Runner) retire(release func() error) (retired bool, err error) {
	r.Host.Stop()
	err = r.Crew.Store.Locked(func() error {
		all, err := r.Crew.Store.All()
		if retired = !all.NeedRunner(); retired {
			err = errors.Join(err, release())
		}
		return err
	})
	return retired, err
}
