// Package checkoutguard is the checkout-guard policy: only what was meant gets committed.
package checkoutguard

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/policy"
)

const policyName = "checkout-guard"

// Policy keeps scratch files, and other people's, out of commits.
var Policy = &policy.Policy{
	Name:    policyName,
	Summary: "keeps scratch files and other people's files out of commits",
	On: []policy.Kind{
		policy.SessionStart, policy.PreToolUse, policy.PostToolUse, policy.SubagentStart, policy.SubagentStop, policy.SessionEnd,
	},
	Guard:   true,
	OffWith: "COPILOT_CHECKOUT_GUARD_DISABLE",
	Rules:   []*policy.Rule{scratchFolder, strayFiles, sweepingAdd, sweptFiles, sweptCommit, otherCheckout, defaultBranch, workGone},
	Run:     run,
}

var (
	scratchFolder = &policy.Rule{ID: "scratch-folder", Summary: "starts a session or a subagent, which is told where scratch files go"}
	strayFiles    = &policy.Rule{ID: "stray-files", Example: "touch notes.txt", Summary: "leaves new untracked paths behind"}
	sweepingAdd   = &policy.Rule{
		ID: "sweeping-add", Verdict: policy.Deny, Example: "git add -A",
		Summary: "stages or stashes, without naming them, untracked files that the agent did not write",
	}
	sweptFiles  = &policy.Rule{ID: "swept-files", Example: "touch notes.txt && git add '*.txt'", Summary: "turns out to have staged or committed such files"}
	sweptCommit = &policy.Rule{ID: "swept-commit", Verdict: policy.Deny, Example: "git commit -m wip", Summary: "commits files that were staged in that way"}

	otherCheckout = &policy.Rule{ID: "other-checkout", Verdict: policy.Deny, Summary: "edits a file in another checkout of the repository"}
	defaultBranch = &policy.Rule{
		ID: "default-branch", Verdict: policy.Ask, Example: "git switch main && git commit -am wip",
		Summary: "commits on the remote's default branch",
	}
	workGone = &policy.Rule{ID: "work-gone", Summary: "runs a subagent after which uncommitted changes are gone"}
)

// guard handles one event.
type guard struct {
	*gitcall.Inspector
	ctx context.Context
	e   *policy.Event
	env *policy.Env

	id      string // of the session, which lasts across /clear
	session session
	script  *shell.Script // empty unless the call is a shell's

	findings []policy.Finding
	// lapse is a failure to remember or to look, which is logged but stops no call.
	lapse error
}

func run(ctx context.Context, e *policy.Event, env *policy.Env) ([]policy.Finding, error) {
	isCall := e.Kind == policy.PreToolUse || e.Kind == policy.PostToolUse
	if env.Repo == nil || e.Kind == policy.PreToolUse && e.Script == nil && e.Writes == nil && e.Delegation == nil || !isCall && !env.Claim(e, policyName) {
		return nil, nil
	}
	g := &guard{Inspector: env.Inspector(ctx), ctx: ctx, e: e, env: env, script: new(shell.Script)}
	g.loadSession()
	if e.Script != nil {
		g.script, g.Err = env.Read(ctx, e.Script)
	}
	switch e.Kind {
	case policy.SessionStart:
		g.startSession()
	case policy.SubagentStart:
		g.offerScratch()
	case policy.PreToolUse:
		g.beforeCall()
	case policy.PostToolUse:
		g.afterCall()
	case policy.SubagentStop:
		g.noteSubagentStop()
	case policy.SessionEnd:
		g.endSession()
	}
	if g.lapse != nil {
		g.lapse = policy.Lapse(g.lapse)
	}
	return g.findings, cmp.Or(g.Err, g.lapse)
}

func (g *guard) beforeCall() {
	g.checkEdits()
	g.noteWrites()
	g.forgetQuestion()
	for _, c := range g.script.Commands {
		if call := g.Call(c); call.Checkout != nil && !call.OnlyLooks() {
			g.checkSweep(call)
			g.checkSweptCommit(call)
			g.checkBranch(call)
		}
	}
	g.saveWork()
	if g.mayChangeFiles() {
		g.markCheckouts()
	}
}

func (g *guard) afterCall() {
	g.noteWrites()
	g.noteApproval()
	g.reportNews()
	g.reportCommitted()
	g.checkSavedWork()
}

func (g *guard) report(rule *policy.Rule, format string, args ...any) {
	g.findings = append(g.findings, policy.Finding{Rule: rule, Reason: fmt.Sprintf(format, args...)})
}

func (g *guard) lapsed(err error) bool {
	g.lapse = errors.Join(g.lapse, err)
	return err != nil
}

// mayChangeFiles spares the look at the checkout for commands that only read.
func (g *guard) mayChangeFiles() bool {
	return g.e.Delegation != nil || g.e.Script != nil && (g.Err != nil || g.script.MayWrite())
}
