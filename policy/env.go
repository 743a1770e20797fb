package policy

import (
	"slices"
	"sync"

	"github.com/gustlock/gustlock/internal/config"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
)

// Env is a session's surroundings: its project, its trust and its config.
type Env struct {
	Dir  string    // the session's folder, links resolved
	Root string    // the top of its checkout, or else Dir
	Repo *git.Repo // nil outside a checkout

	// Trusted reports Copilot's folder trust. Without it, nothing that the
	// repository supplies may be run.
	Trusted func() bool

	// Doublestar patterns, from the project's root or absolute.
	Protected  []string
	Disposable []string

	Wrappers       []string
	SharedBranches []string
	Commands       []OwnRule

	Problems []diag.Diagnostic // mistakes in the config

	files   []*config.File
	known   []*Policy
	scripts map[*Script]reading
}

// OwnRule is a rule from the config, for the commands that Match describes.
type OwnRule struct {
	Rule  *Rule
	Match string
}

// Env looks around the folder dir. It starts no process.
func (s Set) Env(dir string) *Env {
	dir = fspath.Real(dir)
	env := &Env{Dir: dir, Root: dir, Repo: git.Find(dir), known: s.known, scripts: map[*Script]reading{}}
	if env.Repo != nil {
		env.Root = env.Repo.Root
	}
	env.Trusted = sync.OnceValue(func() bool { return copilot.Trusted(dir) })
	env.files = config.Load(env.Root, env.Trusted, s.names)
	for _, file := range env.files {
		env.Problems = append(env.Problems, file.Problems...)
		env.Protected = append(env.Protected, file.Protected...)
		env.Wrappers = append(env.Wrappers, file.Wrappers...)
		env.SharedBranches = append(env.SharedBranches, file.SharedBranches...)
		for _, c := range file.Commands {
			env.Commands = append(env.Commands, OwnRule{&Rule{ID: c.ID, Verdict: verdictNamed(c.Verdict), Summary: c.Reason, Example: c.Match}, c.Match})
		}
		if !file.TightenOnly {
			env.Disposable = append(env.Disposable, file.Disposable...)
		}
	}
	return env
}

// Policies names every policy that there is.
func (env *Env) Policies() []string { return Set{known: env.known}.names().Policies }

// Enabled reports whether the config leaves the policy on.
func (env *Env) Enabled(p *Policy) bool {
	enabled := true
	for _, file := range env.files {
		if on, set := file.Policies[p.Name]; set && (!file.TightenOnly || on && p.Guard) {
			enabled = on
		}
	}
	return enabled
}

// Verdict is the rule's verdict under the config.
func (env *Env) Verdict(rule *Rule) Verdict {
	verdict := rule.Verdict
	for _, file := range env.files {
		if name, set := file.Rules[rule.ID]; set && (!file.TightenOnly || verdictNamed(name) > verdict) {
			verdict = verdictNamed(name)
		}
	}
	return verdict
}

func (s Set) names() config.Names {
	var names config.Names
	for _, p := range s.known {
		names.Policies = append(names.Policies, p.Name)
		for _, rule := range p.Rules {
			names.Rules = append(names.Rules, rule.ID)
		}
	}
	slices.Sort(names.Rules)
	return names
}
