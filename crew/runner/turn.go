package runner

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/crew/worker"
	"github.com/gustlock/gustlock/policy"
)

const (
	maxBackoff    = 10 * time.Minute
	maxRateLimits = 12 // in a row, which is about an hour
)

// turn has the worker work until it stops of its own accord.
func (j *job) turn(ctx context.Context, t *task.Task) (*task.Task, error) {
	reply, err := j.deliver(ctx, t)
	for limits := 0; errors.Is(err, worker.ErrRateLimited) && limits < maxRateLimits; limits++ {
		if t, err = j.backOff(ctx, min(j.Backoff<<limits, maxBackoff)); err == nil {
			reply, err = j.deliver(ctx, t)
		}
	}
	if err == nil && strings.TrimSpace(reply) != "" {
		err = j.store.Write(j.id, task.Report, reply)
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
	return j.again(t, "") // It has handed off.
}

func (j *job) backOff(ctx context.Context, pause time.Duration) (*task.Task, error) {
	defer j.clock.pause()()
	note := func(reason string) (*task.Task, error) {
		return j.update(func(t *task.Task) error { t.Reason = reason; return nil })
	}
	j.logf("The model is rate-limited; trying again in %v.", pause)
	if _, err := note("rate-limited until " + time.Now().Add(pause).Format(time.TimeOnly)); err != nil {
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
	var heard []string
	if j.session == nil || j.opened != t.Session || t.Progress.Outbox != "" {
		if t, err = j.openSession(ctx, t); err != nil {
			return "", err
		}
		if heard, err = j.session.Heard(ctx); err != nil {
			return "", err
		}
	} else {
		heard = []string{""}
	}
	var brief string
	if len(heard) == 0 {
		if brief, err = j.brief(t); err != nil {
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

func (j *job) openSession(ctx context.Context, t *task.Task) (_ *task.Task, err error) {
	if j.session != nil && j.opened == t.Session {
		return t, nil
	}
	if j.closeSession(); t.Session == "" {
		if t, err = j.update(func(t *task.Task) error { t.Session = uuid.NewString(); return nil }); err != nil {
			return nil, err
		}
	}
	rights, err := rightsOf(t)
	if err != nil {
		return nil, err
	}
	guards := crew.Guards()
	j.opened = t.Session
	j.session, err = j.Host.Open(ctx, worker.Config{
		ID: t.Session, Dir: t.Worktree, Model: t.Model, Trusted: t.Trusted, Instructions: instructions(t), OutputDir: rights.Scratch[0], Tools: j.tools(ctx),
		Hook: func(kind policy.Kind, payload string) policy.Output {
			if kind == policy.PreToolUse && !j.mayGoOn(ctx) {
				return policy.Output{PermissionDecision: policy.Deny.String(), PermissionDecisionReason: "The task has been stopped."}
			}
			return guards.Handle(context.WithoutCancel(ctx), kind, payload).Output(kind)
		},
		Permit: func(request worker.Request) string { return j.permit(ctx, t.Terms, rights, request) },
		Ask: func(question string, choices []string) (string, error) {
			j.asking.Lock()
			defer j.asking.Unlock()
			return j.ask(ctx, task.Question{Text: question, Choices: choices})
		},
		Said:   func(reply string) { j.store.Log(j.id, task.Worker, reply) },
		Called: func(tool, arguments string) { j.store.Log(j.id, task.Tool, tool+" "+arguments) },
		Spent:  j.spend,
	})
	return t, err
}

func (j *job) closeSession() {
	if j.session != nil {
		j.session.Close()
		j.session = nil
	}
}

func (j *job) spend(credits float64, inputTokens, outputTokens int64) {
	_, err := j.store.Update(j.id, func(t *task.Task) error {
		t.Usage = task.Usage{
			Credits: t.Usage.Credits + credits, Seconds: j.clock.worked().Seconds(),
			InputTokens: t.Usage.InputTokens + inputTokens, OutputTokens: t.Usage.OutputTokens + outputTokens,
		}
		return nil
	})
	if err != nil {
		j.stop(err)
	}
}

// mayGoOn holds a task to its budget at its next call, so that work which the last answer completed is still checked.
func (j *job) mayGoOn(ctx context.Context) bool {
	if t, err := j.store.Load(j.id); err != nil {
		j.stop(err)
	} else if err := t.OverBudget(); err != nil {
		j.stop(err)
	}
	return ctx.Err() == nil
}
