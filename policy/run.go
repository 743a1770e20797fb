package policy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/journal"
)

// The rules by which a guard that could not do its job stops a call.
var (
	unreadable = &Rule{ID: "unreadable-call", Verdict: Ask}
	broken     = &Rule{ID: "guard-failed", Verdict: Ask}
)

// Handle decodes a payload, runs the policies on it, and logs stops and failures.
func (s Set) Handle(ctx context.Context, kind Kind, payload string) Decision {
	if !slices.Contains(s.Kinds(), kind) && (kind != PreToolUse || !strings.Contains(payload, Probe)) { // doctor probes every extension.
		return Decision{}
	}
	e, err := Decode(kind, payload)
	if err != nil {
		return s.Unreadable(kind, err)
	}
	decision := s.Run(ctx, e)
	if !isProbe(e) {
		record(e, decision)
	}
	return decision
}

func record(e *Event, decision Decision) {
	logged := decision.Failures
	if i := slices.IndexFunc(decision.Rulings, func(r Ruling) bool { return r.Verdict == decision.Verdict }); decision.Verdict != Pass {
		logged = append(logged, decision.Rulings[i])
	}
	for _, ruling := range logged {
		// A folder that cannot be written must not change the answer.
		_ = journal.Append(journal.Entry{
			Time: time.Now().UTC(), Verdict: ruling.Verdict.String(), Policy: ruling.Policy, Rule: ruling.Rule,
			Dir: e.Dir, Call: e.describe(), Reason: ruling.Reason,
		})
	}
}

// Unreadable is the decision on a payload that could not be read.
func (s Set) Unreadable(kind Kind, cause error) Decision {
	var decision Decision
	if slices.ContainsFunc(s.Policies, func(p *Policy) bool { return p.guards(kind) }) {
		decision.add("", unreadable.Findingf("This call was not checked, because its payload cannot be read: %v.", cause), Ask)
		record(new(Event), decision)
	}
	return decision
}

// Run merges what the enabled policies say of an event. It survives a policy
// that panics or hangs, and returns by the deadline.
func (s Set) Run(ctx context.Context, e *Event) Decision {
	limit := s.Limit(e.Kind)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it took longer than the limit of %v", limit))
	defer cancel()
	env, err := Guarded(ctx, func() (*Env, error) { return s.Env(e.Dir), nil })
	if err != nil {
		return s.Unreadable(e.Kind, err)
	}
	if isProbe(e) {
		return s.answerProbe(ctx, e, env)
	}
	return s.run(ctx, e, env)
}

func (s Set) run(ctx context.Context, e *Event, env *Env) Decision {
	decision := Decision{Problems: env.Problems}
	if e.Kind == SessionStart && len(env.Problems) > 0 && !env.Claim(e, "config") {
		decision.Problems = nil // Another route or extension has told the user.
	}
	for _, p := range s.Policies {
		if !p.hears(e.Kind) || !env.Enabled(p) && p.WhenOff == nil {
			continue
		}
		findings, err := Guarded(ctx, func() ([]Finding, error) {
			if !env.Enabled(p) {
				return nil, p.WhenOff(e, env)
			}
			return p.Run(ctx, e, env)
		})
		for _, finding := range findings {
			if verdict := env.Verdict(finding.Rule); verdict != Pass || !env.isSetToPass(finding.Rule) {
				decision.add(p.Name, finding, verdict)
			}
		}
		switch _, isLapse := errors.AsType[lapse](err); {
		case err == nil:
		case p.guards(e.Kind) && !isLapse:
			decision.add(p.Name, broken.Findingf("This call could not be checked: %v.", err), Ask)
		default:
			decision.Failures = append(decision.Failures, Ruling{Policy: p.Name, Rule: "policy-failed", Reason: err.Error()})
		}
	}
	return decision
}

// Guarded runs work, turning a panic or the end of ctx into an error.
func Guarded[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	if ctx.Err() != nil { // Work that was given up on may still be using what this would.
		return *new(T), context.Cause(ctx)
	}
	done := make(chan outcome, 1)
	go func() {
		result := outcome{err: errors.New("it stopped without an answer")}
		defer func() {
			if cause := recover(); cause != nil {
				result.err = fmt.Errorf("internal error: %v", cause)
			}
			done <- result
		}()
		result.value, result.err = work()
	}()
	select {
	case result := <-done:
		return result.value, result.err
	case <-ctx.Done():
		return *new(T), context.Cause(ctx)
	}
}
