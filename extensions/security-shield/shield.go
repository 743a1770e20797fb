// Package shield is the security-shield policy. It judges what a call would
// really do, here and now, rather than how it is spelt.
package shield

import (
	"cmp"
	"context"
	"slices"

	"github.com/gustlock/gustlock/internal/git"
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
	ctx        context.Context
	env        *policy.Env
	script     *shell.Script
	scriptText string
	current    *shell.Command // nil for an edit

	places        *places
	checkouts     map[string]*checkout // by root
	moves         []move
	printed       map[*shell.Command][]credential
	calls         map[*shell.Command]gitCall
	effectLists   map[*shell.Command][]effect
	own, settings []string // see ownFiles

	findings []policy.Finding
	err      error // the first question to git that went unanswered
}

func run(ctx context.Context, e *policy.Event, env *policy.Env) ([]policy.Finding, error) {
	j := &judge{
		ctx: ctx, env: env, checkouts: map[string]*checkout{},
		printed: map[*shell.Command][]credential{}, calls: map[*shell.Command]gitCall{}, effectLists: map[*shell.Command][]effect{},
	}
	j.checkReads(e)
	for _, write := range e.Writes {
		j.checkEdit(write)
	}
	if e.Script != nil {
		j.script, j.err = Read(ctx, e.Script, env)
		j.scriptText = e.Script.Text
		for _, c := range j.script.Commands {
			if len(j.findings) >= maxFindings || ctx.Err() != nil {
				break
			}
			j.checkCommand(c)
		}
		j.checkOutput()
	}
	return j.findings, cmp.Or(j.err, context.Cause(ctx))
}

// Read finds the commands that the policy judges.
func Read(ctx context.Context, script *policy.Script, env *policy.Env) (*shell.Script, error) {
	aliases := map[[2]string]string{}
	options := shell.Options{Dir: env.Dir, Wrappers: env.Wrappers, GitAlias: func(dir, name string) string {
		repo := cmp.Or(git.Find(dir), &git.Repo{Root: env.Dir})
		key := [2]string{repo.Root, name}
		if _, asked := aliases[key]; !asked {
			aliases[key], _ = repo.Query(ctx, "config", "--get", "alias."+name) // Without git there is no alias to run.
		}
		return aliases[key]
	}}
	if script.Dialect == policy.PowerShell {
		return shell.ReadPowerShell(ctx, script.Text, options)
	}
	return shell.ReadBash(ctx, script.Text, options)
}

func (j *judge) checkCommand(c *shell.Command) {
	j.current = c
	j.checkEffects(slices.Clone(j.effects(c)))
	j.checkGit(j.gitCall(c))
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

// answered records a failure to look at the real state, which is never taken for "clean".
func (j *judge) answered(err error) bool {
	j.err = cmp.Or(j.err, err)
	return err == nil
}
