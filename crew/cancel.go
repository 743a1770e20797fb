package crew

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/crew/worker"
)

// Cancel stops tasks, and returns once their workers have stopped. The worktrees and the branches stay.
func (c *Crew) Cancel(ctx context.Context, given []string) (cancelled []task.Facts, err error) {
	var ids []string
	for _, name := range given {
		id, failure := c.Find(name)
		if failure == nil {
			_, failure = c.Store.Update(id, withdraw)
		}
		if err = errors.Join(err, failure); failure == nil {
			ids = append(ids, id)
		}
	}
	for _, id := range ids {
		err = errors.Join(err, c.awaitStop(ctx, id))
		facts, failure := c.facts(id)
		if facts.Worktree != "" {
			worker.KillStragglers(facts.Worktree)
		}
		cancelled, err = append(cancelled, facts), errors.Join(err, failure)
	}
	return cancelled, err
}

func withdraw(t *task.Task) error {
	if t.State == task.Done {
		return fmt.Errorf("%s is done already", t.ID)
	}
	t.Become(task.Cancelled, "")
	t.Progress.Reported = true
	return nil
}

// awaitStop returns once no runner is working in the task's worktree.
func (c *Crew) awaitStop(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, fmt.Errorf("the worker of %s has not stopped yet", id))
	defer cancel()
	for all, err := range c.Follow(ctx, false) {
		if err != nil || all[id] == nil || all[id].State.IsLive() || !all[id].Progress.Held || !c.Store.HasRunner() {
			return err
		}
	}
	return nil
}
