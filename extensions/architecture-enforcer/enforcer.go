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

func run(_ context.Context, e *policy.Event, env *policy.Env) ([]policy.Finding, error) {
	if len(e.Writes) == 0 || !fspath.Exists(fspath.Join(env.Root, RulesFile)) {
		return nil, nil
	}
	session := state.OfSession(e.Session)
	ed := edits{env.Root, session}
	var failure error
	if e.Kind == policy.PreToolUse {
		for _, write := range e.Writes {
			failure = cmp.Or(failure, ed.before(write))
		}
		return nil, failure
	}
	if !env.Claim(e, name) {
		return nil, nil
	}
	rules := Load(env.Root)
	var added []diag.Diagnostic
	for _, write := range e.Writes {
		found, err := ed.after(rules, write)
		added, failure = append(added, found...), cmp.Or(failure, err)
	}
	var findings []policy.Finding
	if len(added) > 0 {
		findings = append(findings, forbiddenImport.Findingf(
			"This edit breaks the project's architecture rules:\n%sRemove each such import, or reach the code through a layer that the rules allow.", list(added)))
	}
	// The place is left out of the key: it changes when a rule above grows.
	untold := slices.DeleteFunc(rules.Mistakes(), func(d diag.Diagnostic) bool { return !session.Claim(name + env.Root + d.Message) })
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
			fmt.Fprintf(&b, "and %d more, which `gustlock check` lists.\n", len(diagnostics)-i)
			break
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}
