package crew

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gustlock/gustlock/crew/task"
)

// Send answers a task's question, or else is [Crew.Message].
func (c *Crew) Send(given, said string) (task.Facts, error) {
	return c.tell(given, said, func(t *task.Task) error {
		if t.State == task.Asking {
			return c.answer(t, said)
		}
		return c.message(t, said)
	})
}

// Answer answers a task's question.
func (c *Crew) Answer(given, said string) (task.Facts, error) {
	return c.tell(given, said, func(t *task.Task) error { return c.answer(t, said) })
}

// Message is for a task's next turn. One that has ended goes on with it.
func (c *Crew) Message(given, said string) (task.Facts, error) {
	return c.tell(given, said, func(t *task.Task) error { return c.message(t, said) })
}

func (c *Crew) tell(given, said string, change func(*task.Task) error) (task.Facts, error) {
	id, err := c.Find(given)
	if err = errors.Join(err, checkText("message", said)); err != nil {
		return task.Facts{}, err
	}
	_, err = c.Store.Update(id, func(t *task.Task) error {
		err := change(t)
		if err == nil { // Before the runner can log what comes of it.
			c.Store.Log(id, task.Mail, said)
		}
		return err
	})
	if err != nil {
		return task.Facts{}, err
	}
	return c.facts(id)
}

func (c *Crew) answer(t *task.Task, said string) error {
	if t.State != task.Asking {
		return fmt.Errorf("%s has no question; it is %s", t.ID, t.State)
	}
	q, said := t.Question, strings.TrimSpace(said)
	if q.Permission != "" {
		if c.Caller != User {
			return fmt.Errorf("%s asks for a permission, which only the user can give or refuse. Show them the question, and the commands: crew approve %[1]s, or crew send %[1]s no", t.ID)
		}
		switch strings.ToLower(strings.TrimRight(said, ".!")) {
		case task.Yes, "y", "ok", "allow", "approve":
			said = task.Yes
		case task.Always:
			said = task.Always
		}
	} else if custom, ok := strings.CutPrefix(said, "CUSTOM:"); ok && custom != "" { // As for mcp-copilot-cli.
		said = strings.TrimSpace(custom)
	} else if n, err := strconv.Atoi(said); err == nil && n >= 1 && n <= len(q.Choices) && !slices.Contains(q.Choices, said) {
		said = q.Choices[n-1]
	}
	q.Answer = said
	t.Become(task.Queued, "")
	return nil
}

func (c *Crew) message(t *task.Task, said string) error {
	switch {
	case t.Finished:
		return fmt.Errorf("%s is finished, and its worktree is gone; add a new task", t.ID)
	case t.Base == "":
		return fmt.Errorf("%s was proposed, and has not been approved", t.ID)
	case t.State.IsLive():
	case c.Caller == User:
		t.Progress.Renewed = t.Usage
	case t.State == task.Cancelled:
		return fmt.Errorf("%s was cancelled, and only the user can take it up again: crew send %[1]s TEXT", t.ID)
	case t.OverBudget() != nil || t.TimeLeft() <= 0:
		return fmt.Errorf("%s has used up its budget or its time, which only the user can renew: crew send %[1]s TEXT", t.ID)
	}
	if !t.State.IsLive() {
		t.Progress.Unchanged, t.Progress.Crashes, t.Progress.Checking, t.Commit = 0, 0, false, ""
		t.Become(task.Queued, "")
	}
	t.Tell(said)
	return nil
}

// Cancel stops tasks, and returns once their workers have stopped. The worktrees and the branches stay.
func (c *Crew) Cancel(ctx context.Context, given []string) (cancelled []task.Facts, err error) {
	var ids []string
	for _, name := range given {
		id, failure := c.Find(name)
		if failure == nil {
			_, failure = c.Store.Update(id, cancel)
		}
		if err = errors.Join(err, failure); failure == nil {
			ids = append(ids, id)
		}
	}
	for _, id := range ids {
		err = errors.Join(err, c.awaitRelease(ctx, id))
		facts, failure := c.facts(id)
		cancelled, err = append(cancelled, facts), errors.Join(err, failure)
	}
	return cancelled, err
}

func cancel(t *task.Task) error {
	if !t.State.IsLive() && t.State != task.Proposed && t.State != task.Cancelled {
		return fmt.Errorf("%s has ended already: it is %s", t.ID, t.State)
	}
	t.Become(task.Cancelled, "")
	t.Progress.Reported = true
	return nil
}

// awaitRelease returns once no runner is working in the task's worktree.
func (c *Crew) awaitRelease(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, fmt.Errorf("the worker of %s has not stopped yet", id))
	defer cancel()
	for all, err := range c.Follow(ctx, false) {
		if err != nil || all[id] == nil || all[id].State.IsLive() || !all[id].Progress.Held || !c.Store.HasRunner() {
			return err
		}
	}
	return nil
}
