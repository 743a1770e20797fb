// Package shield is the security-shield policy. It judges what a call would
// really do, here and now, rather than how it is spelt.
package shield

import (
	"cmp"
	"context"
	"slices"

	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/policy"
)

// Policy stops calls that would destroy work or leak secrets.
var Policy = &policy.Policy{
	Name:    "security-shield",
	Summary: "stops calls that would destroy work or leak secrets",
	On:      []policy.Kind{policy.PreToolUse},
	Guard:   true,
	Rules:   rules,
	Run:     run,
}

// maxFindings ends the search in a script that breaks rules without end.
const maxFindings = 200

// judge looks at one call. Its checks run in the script's order, so that each
// knows what the commands before it have moved.
type judge struct {
	*gitcall.Inspector
	ctx        context.Context
	env        *policy.Env
	script     *shell.Script
	scriptText string
	current    *shell.Command // nil for an edit

	places        *places
	moves         []move
	printed       map[*shell.Command][]credential
	effectLists   map[*shell.Command][]effect
	rows          map[programIn][]signature
	own, settings []string // see ownFiles

	findings []policy.Finding
}

func run(ctx context.Context, e *policy.Event, env *policy.Env) ([]policy.Finding, error) {
	j := &judge{
		Inspector: env.Inspector(ctx), ctx: ctx, env: env,
		printed: map[*shell.Command][]credential{}, effectLists: map[*shell.Command][]effect{}, rows: map[programIn][]signature{},
	}
	j.checkReads(e)
	for _, write := range e.Writes {
		j.checkEdit(write)
	}
	if e.Script != nil {
		j.script, j.Err = env.Read(ctx, e.Script)
		j.scriptText = e.Script.Text
		for _, c := range j.script.Commands {
			if len(j.findings) >= maxFindings || ctx.Err() != nil {
				break
			}
			j.checkCommand(c)
		}
		j.checkOutput()
	}
	return j.findings, cmp.Or(j.Err, context.Cause(ctx))
}

func (j *judge) checkCommand(c *shell.Command) {
	j.current = c
	j.checkEffects(slices.Clone(j.effects(c)))
	j.checkGit(j.Call(c))
	j.checkApplied(c)
	j.checkHosting(c)
	j.checkDisks(c)
	j.checkTable(deleteOutside, settingsTable, c)
	j.checkDatabase(c)
	j.checkInfrastructure(c)
	j.checkDownload(c)
	j.checkLeaks(c)
	j.checkSelfCommand(c)
	j.checkOwnRules(c)
}

func (j *judge) report(rule *policy.Rule, format string, args ...any) {
	if finding := rule.Findingf(format, args...); !slices.Contains(j.findings, finding) {
		j.findings = append(j.findings, finding)
	}
}

// comesFrom reports whether text of the current command may hold the output of such a command.
func (j *judge) comesFrom(text string, is func(*shell.Command) bool) bool {
	return j.current.Origin(text, is) != nil
}
