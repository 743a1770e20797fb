// Package architecture is the architecture-enforcer policy: a project's rules
// say which files may import what.
package architecture

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

const name = "architecture-enforcer"

// Policy tells the agent of each forbidden import that its edit brought in.
var Policy = &policy.Policy{
	Name:    name,
	Summary: "reports new imports that " + RulesFile + " forbids",
	On:      []policy.Kind{policy.PreToolUse, policy.PostToolUse},
	Rules:   []*policy.Rule{forbiddenImport, badRule},
	Run:     run,
}

var (
	forbiddenImport = &policy.Rule{
		ID: "forbidden-import", Verdict: policy.Pass,
		Summary: "adds an import that the project's architecture rules forbid",
	}
	badRule = &policy.Rule{
		ID: "bad-architecture-rule", Verdict: policy.Pass,
		Summary: "edits a file while an architecture rule cannot be used",
	}
)

// maxListed is the bytes of one list. The host cuts at 10 KB what all policies say together.
const maxListed = 2500

func run(ctx context.Context, e *policy.Event, env *policy.Env) ([]policy.Finding, error) {
	if len(e.Writes) == 0 && e.Script == nil || !fspath.Exists(fspath.Join(env.Root, RulesFile)) {
		return nil, nil
	}
	ed := edits{env.Root, state.OfSession(e.Session)}
	if e.Kind == policy.PreToolUse {
		return nil, beforeCall(ctx, e, env, ed)
	}
	return afterCall(e, env, ed)
}

func beforeCall(ctx context.Context, e *policy.Event, env *policy.Env, ed edits) (failure error) {
	writes := e.Writes
	if e.Script != nil {
		script, _ := env.Read(ctx, e.Script) // What could be read is enough.
		writes, failure = ed.expect(e.Script, script)
	}
	for _, write := range writes {
		failure = cmp.Or(failure, ed.before(write))
	}
	return failure
}

func afterCall(e *policy.Event, env *policy.Env, ed edits) (findings []policy.Finding, failure error) {
	if e.Script != nil && !ed.isExpected(e.Script) || !env.Claim(e, name) {
		return nil, nil
	}
	writes := e.Writes
	if e.Script != nil {
		writes, failure = ed.expected(e.Script)
	}
	rules := Load(env.Root)
	var added []diag.Diagnostic
	for _, write := range writes {
		found, err := ed.after(rules, write)
		added, failure = append(added, found...), cmp.Or(failure, err)
	}
	if len(added) > 0 {
		findings = append(findings, forbiddenImport.Findingf(
			"This edit breaks the project's architecture rules:\n%sRemove each such import, or reach the code through a layer that the rules allow.", list(added)))
	}
	// The place is left out of the key: it changes when a rule above grows.
	untold := slices.DeleteFunc(rules.Mistakes(), func(d diag.Diagnostic) bool { return !ed.notes.Claim(name + env.Root + d.Message) })
	if len(untold) > 0 {
		findings = append(findings, badRule.Findingf("The architecture rules have a mistake:\n%sTell the user. Any other rules still apply.", list(untold)))
	}
	return findings, failure
}

func list(diagnostics []diag.Diagnostic) string {
	var b strings.Builder
	for i, d := range diagnostics {
		line := text.Clip(strings.TrimSuffix(d.String(), " ["+d.Rule+"]"), maxListed) // The finding names the rule once.
		if i > 0 && b.Len()+len(line) > maxListed {
			fmt.Fprintf(&b, "and %d more, which %s lists.\n", len(diagnostics)-i, policy.SuggestSelf("check"))
			break
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}
