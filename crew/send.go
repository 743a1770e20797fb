package crew

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gustlock/gustlock/crew/task"
)

// Send answers the question that the caller has seen. If that is nil, it is [Crew.Message].
func (c *Crew) Send(given, said string, seen *task.Question) (task.Facts, error) {
	if seen == nil && (Grants(said) != "" || strings.EqualFold(said, "no")) { // A late answer must not start a paid round.
		return c.tell(given, said, func(t *task.Task) error { return fmt.Errorf("%s has no question (%s)", t.ID, t.State) })
	} else if seen == nil {
		return c.Message(given, said)
	}
	return c.tell(given, said, func(t *task.Task) error {
		if t.State != task.Asking || t.Question.Text != seen.Text {
			return fmt.Errorf("that question of %s has been answered meanwhile", t.ID)
		}
		return c.answer(t, said)
	})
}

// Question returns what a task is asking, or nil.
func (c *Crew) Question(given string) (*task.Question, error) {
	id, err := c.Find(given)
	if err != nil {
		return nil, err
	}
	t, err := c.Store.Load(id)
	if err != nil || t.State != task.Asking {
		return nil, err
	}
	return t.Question, nil
}

// Grants returns [task.Yes] or [task.Always] for an answer that means one of them, and otherwise "".
func Grants(said string) string {
	switch strings.ToLower(strings.TrimRight(strings.TrimSpace(said), ".!")) {
	case task.Yes, "y", "ok", "allow", "approve":
		return task.Yes
	case task.Always:
		return task.Always
	}
	return ""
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
	settings, _ := c.Settings() // With a mistake in them, nothing is allowed.
	_, err = c.Store.Update(id, func(t *task.Task) error {
		if c.Caller != User && t.Exceed(task.Terms{Allow: settings.Allow}) {
			return fmt.Errorf("the user has let %s run more than their list allows, so only they can instruct it: crew send %[1]s TEXT", id)
		}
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
		return fmt.Errorf("%s has no question (%s)", t.ID, t.State)
	}
	q, said := t.Question, strings.TrimSpace(said)
	if q.Permission != "" {
		if c.Caller != User {
			return fmt.Errorf("%s asks for a permission, which only the user can give or refuse. Show them the question, and the commands: crew approve %[1]s, or crew send %[1]s no", t.ID)
		}
		if first, _, _ := strings.Cut(said, " "); Grants(said) == "" && Grants(strings.TrimSuffix(first, ",")) != "" {
			return errors.New("answer only yes or always to allow it, or start with no to refuse it")
		}
		said = cmp.Or(Grants(said), said)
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
