package runner

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/crew/worker"
	"github.com/gustlock/gustlock/internal/secrets"
)

const (
	maxBackoff  = 10 * time.Minute
	maxBackoffs = 12 // in a row, which is about an hour
)

// turn has the worker work until it stops of its own accord.
func (j *job) turn(ctx context.Context, t *task.Task) (*task.Task, error) {
	reply, err := j.deliver(ctx, t)
	for tries := 0; errors.Is(err, worker.ErrUnavailable) && tries < maxBackoffs; tries++ {
		if t, err = j.backOff(ctx, min(j.Backoff<<tries, maxBackoff), err); err == nil {
			reply, err = j.deliver(ctx, t)
		}
	}
	if err == nil {
		err = j.addToReport(secrets.Mask(strings.TrimSpace(reply)))
	}
	if err != nil {
		return nil, err
	}
	t, err = j.update(func(t *task.Task) error {
		t.Rounds++
		t.Progress.Outbox, t.Progress.Crashes = "", 0
		t.Progress.Checking = t.Session != "" && len(t.Progress.Inbox) == 0
		return nil
	})
	if err != nil || t.Session != "" {
		return t, err
	}
	return j.again(ctx, t, "") // It has handed off.
}

// addToReport keeps the earlier replies, since the last may be no more than "Noted."
func (j *job) addToReport(reply string) error {
	report, err := j.store.Read(j.id, task.Report)
	if err != nil || strings.HasSuffix(report, reply) {
		return err
	}
	return j.store.Write(j.id, task.Report, strings.TrimPrefix(paragraphs(report, "---", reply), "---\n\n"))
}

func (j *job) backOff(ctx context.Context, pause time.Duration, cause error) (*task.Task, error) {
	defer j.clock.pause()()
	note := func(reason string) (*task.Task, error) {
		return j.update(func(t *task.Task) error { t.Reason = reason; return nil })
	}
	j.logf("Trying again in %v, since %v", pause, cause)
	if _, err := note(worker.ErrUnavailable.Error() + "; the next try is at " + time.Now().Add(pause).Format(time.TimeOnly)); err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(pause):
		return note("")
	}
}

// deliver sends what the worker is yet to be told. A message whose turn was cut short is sent again only if the session has no record of it.
func (j *job) deliver(ctx context.Context, t *task.Task) (reply string, err error) {
	if err := t.OverBudget(); err != nil {
		return "", err
	}
	isNew := j.session == nil || j.opened != t.Session
	if isNew {
		if t, err = j.openSession(ctx, t); err != nil {
			return "", err
		}
	}
	var heard []string
	var brief string
	if isNew || t.Progress.Outbox != "" {
		if heard, err = j.session.Heard(ctx); err == nil && len(heard) == 0 {
			brief, err = j.brief(t)
		}
		if err != nil {
			return "", err
		}
	}
	t, err = j.update(func(t *task.Task) error {
		p := &t.Progress
		parts := p.Inbox
		if brief != "" {
			parts = slices.Concat([]string{brief}, p.Mail, []string{handoffNote(p.Note)})
		} else if !slices.ContainsFunc(heard, func(message string) bool { return strings.Contains(message, stamp(p.Messages)) }) {
			parts = append([]string{strings.TrimSuffix(p.Outbox, interrupted)}, parts...)
		}
		if p.Outbox != "" {
			parts = append(parts, interrupted)
		}
		p.Inbox, p.Messages = nil, p.Messages+1
		if p.Outbox = paragraphs(parts...); p.Outbox == "" {
			p.Outbox = "Go on with the task."
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return j.session.Turn(ctx, paragraphs(t.Progress.Outbox, stamp(t.Progress.Messages)))
}
