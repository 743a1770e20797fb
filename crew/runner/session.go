package runner

import (
	"context"

	"github.com/google/uuid"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/crew/worker"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/policy"
)

func (j *job) openSession(ctx context.Context, t *task.Task) (_ *task.Task, err error) {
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
			if kind == policy.PostToolUse || kind == policy.PostToolUseFailure {
				j.granted.Clear() // A provider may use a call's id again.
			}
			if kind == policy.PreToolUse && !j.mayGoOn(ctx) {
				return policy.Output{PermissionDecision: policy.Deny.String(), PermissionDecisionReason: "The task has been stopped."}
			}
			decision := guards.Handle(context.WithoutCancel(ctx), kind, payload)
			if decision.Verdict == policy.Deny {
				j.logf("A guard said no: %s", decision.Reason())
			}
			return decision.Output(kind)
		},
		Permit: func(request worker.Request) string { return j.permit(ctx, t.Facts, rights, request) },
		Ask: func(question string, choices []string) (string, error) {
			j.asking.Lock()
			defer j.asking.Unlock()
			return j.ask(ctx, task.Question{Text: question, Choices: choices})
		},
		Grace: j.Grace,
		Stopped: func(command string) {
			j.logf("Stopped, since it ran on for %v after the worker's turn: %s", j.Grace, secrets.MaskCommand(command))
			if _, err := j.update(func(t *task.Task) error { t.Progress.Inbox = append(t.Progress.Inbox, stopped(command)); return nil }); err != nil {
				j.stop(err)
			}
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
