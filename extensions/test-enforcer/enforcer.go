// Package testenforcer is the test-enforcer policy: source does not change without its tests.
package testenforcer

import (
	"cmp"
	"context"

	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/policy"
)

// Policy asks for a test with each change of source, and for a passing run before a turn ends.
var Policy = &policy.Policy{
	Name:    "test-enforcer",
	Summary: "asks for a test with each change of source",
	On:      []policy.Kind{policy.SessionStart, policy.PreToolUse, policy.PostToolUse, policy.AgentStop, policy.SessionEnd},
	Guard:   true,
	OptIn:   true,
	OffWith: "COPILOT_TEST_ENFORCER_BYPASS",
	Rules:   []*policy.Rule{untestedCommit, testsNotRun},
	Run:     run,
}

var (
	untestedCommit = &policy.Rule{
		ID: "untested-commit", Verdict: policy.Deny, Example: "git commit -am wip",
		Summary: "commits a change of source with no change to a related test",
	}
	testsNotRun = &policy.Rule{
		ID: "tests-not-run", Verdict: policy.Deny,
		Summary: "ends the turn with source edited since the test command last passed",
	}
)

// enforcer handles one event.
type enforcer struct {
	*gitcall.Inspector
	ctx context.Context
	e   *policy.Event
	env *policy.Env
}

func run(ctx context.Context, e *policy.Event, env *policy.Env) ([]policy.Finding, error) {
	if env.Repo == nil {
		return nil, nil
	}
	en := &enforcer{env.Inspector(ctx), ctx, e, env}
	var findings []policy.Finding
	var err error
	switch {
	case e.Kind == policy.PreToolUse:
		findings, err = en.checkCommits()
		err = cmp.Or(err, en.beforeCall())
	case env.Tests.Command == "":
	case e.Kind == policy.SessionStart:
		err = en.startSession()
	case e.Kind == policy.PostToolUse:
		err = en.afterCall()
	case e.Kind == policy.SessionEnd: // It may be /clear.
		err = en.noteEdits(en.editedByCommands())
	case e.Kind == policy.AgentStop:
		findings, err = en.checkTurn()
	}
	return findings, cmp.Or(en.Err, err)
}
