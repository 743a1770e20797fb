// Package lintonedit is the lint-on-edit policy: the model hears what it has just broken, and nothing older.
package lintonedit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/policy"
)

const policyName = "lint-on-edit"

// Policy runs the project's own linters, and reports only what is new.
var Policy = &policy.Policy{
	Name:    policyName,
	Summary: "tells the model of the lint that it has just introduced",
	On:      []policy.Kind{policy.SessionStart, policy.PromptSubmitted, policy.PreToolUse, policy.PostToolUse, policy.AgentStop, policy.SessionEnd},
	Rules:   []*policy.Rule{newLint, lintLeft, linterFailed, lintUntrusted},
	Run:     run,
}

var (
	newLint       = &policy.Rule{ID: "new-lint", Summary: "edits a file and introduces findings"}
	lintLeft      = &policy.Rule{ID: "lint-left", Verdict: policy.Deny, Summary: "ends the turn with errors that the turn introduced"}
	linterFailed  = &policy.Rule{ID: "linter-failed", Summary: "edits a file whose linter is missing, broken or too slow"}
	lintUntrusted = &policy.Rule{ID: "lint-untrusted", ForUser: true, Summary: "starts a session in an untrusted folder whose linters would run its code"}
)

// checker handles one event.
type checker struct {
	ctx context.Context
	e   *policy.Event
	env *policy.Env

	linters func() []linter
	session func() state.Folder

	mu       sync.Mutex // Linters run side by side.
	findings []policy.Finding
	err      error
}

func run(ctx context.Context, e *policy.Event, env *policy.Env) ([]policy.Finding, error) {
	c := &checker{ctx: ctx, e: e, env: env, session: sync.OnceValue(func() state.Folder { return state.OfSession(e.Session) })}
	c.linters = sync.OnceValue(c.listLinters)
	switch {
	case e.Kind == policy.PreToolUse:
		c.beforeEdit()
		c.beforeUnnamedWrites()
	case e.Kind == policy.PostToolUse:
		c.afterEdit()
	case e.Agent != "":
	case e.Kind == policy.SessionStart:
		c.warnOfTrust()
	case e.Kind == policy.PromptSubmitted:
		c.startTurn()
	case e.Kind == policy.AgentStop:
		c.endTurn()
	case e.Kind == policy.SessionEnd:
		c.forget(c.store(""))
	}
	return c.findings, c.err
}

// store is a folder of the session's state. It holds copies of files, so it goes when the session ends.
func (c *checker) store(name string) state.Folder {
	session := c.session()
	if session == "" {
		return ""
	}
	return state.Folder(filepath.Join(string(session), "lint", name))
}

func (c *checker) forget(folder state.Folder) { c.failed(os.RemoveAll(string(folder))) }

func (c *checker) failed(err error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.err = errors.Join(c.err, err)
	return err != nil
}

// tellOnce says what is wrong with a linter. At the end of a turn nobody would
// hear it, so then it waits for the next edit.
func (c *checker) tellOnce(j *job, problem string) {
	if !c.session().Claim("lint " + j.name + j.dir) {
		return
	}
	message := fmt.Sprintf("The linter %s %s. This is no fault of the edit, which it has not checked.", j.name, problem)
	if c.e.Kind == policy.AgentStop {
		c.failed(c.store("untold").Write(state.Key(message), []byte(message)))
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.findings = append(c.findings, policy.Finding{Rule: linterFailed, Reason: message})
}

func (c *checker) tellUntold() {
	untold := c.store("untold")
	entries, _ := os.ReadDir(string(untold)) // There is hardly ever one.
	for _, entry := range entries {
		if message := untold.Read(entry.Name()); os.Remove(filepath.Join(string(untold), entry.Name())) == nil {
			c.findings = append(c.findings, policy.Finding{Rule: linterFailed, Reason: string(message)})
		}
	}
}
