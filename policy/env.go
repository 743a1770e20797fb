package policy

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gustlock/gustlock/internal/config"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/state"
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
	Unrecorded []string

	// UnrecordedInDoubt is a config file in which a mistake may have hidden some of Unrecorded.
	UnrecordedInDoubt string

	Wrappers        []string
	SharedBranches  []string
	GuardedBranches []string
	Commands        []OwnRule
	Tests           config.Tests
	Linters         []config.Linter
	Crew            config.Crew
	Editor          []string // a program and its first arguments, if one is set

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
		env.Unrecorded = append(env.Unrecorded, file.Unrecorded...)
		if file.UnrecordedInDoubt {
			env.UnrecordedInDoubt = file.Path
		}
		env.Wrappers = append(env.Wrappers, file.Wrappers...)
		env.SharedBranches = append(env.SharedBranches, file.SharedBranches...)
		env.GuardedBranches = append(env.GuardedBranches, file.GuardedBranches...)
		env.Tests.Sources = append(env.Tests.Sources, file.Tests.Sources...)
		for _, c := range file.Commands {
			env.Commands = append(env.Commands, OwnRule{&Rule{ID: c.ID, Verdict: verdictNamed(c.Verdict), Summary: c.Reason, Example: c.Match}, c.Match})
		}
		if !file.TightenOnly {
			env.Disposable = append(env.Disposable, file.Disposable...)
			env.Tests.Command = cmp.Or(file.Tests.Command, env.Tests.Command) // The agent is told to run it.
			env.Linters = append(env.Linters, file.Linters...)
			env.Crew = env.Crew.Under(file.Crew)
			if file.Editor != nil {
				env.Editor = file.Editor
			}
			env.Tests.Tests = append(env.Tests.Tests, file.Tests.Tests...)
			env.Tests.Exempt = append(env.Tests.Exempt, file.Tests.Exempt...)
		}
	}
	return env
}

// Claim reports whether this route is the first to bring the policy the event,
// which arrives once by each. It cannot tell at PreToolUse, where time stamps differ.
func (env *Env) Claim(e *Event, policy string) bool {
	return e.Time.IsZero() || state.OfSession(e.Session).ClaimEvent(fmt.Sprint(policy, e.Kind, e.Agent, e.Time.UnixMilli()))
}

// Distrusted returns the folder from which no program may be run, or "".
func (env *Env) Distrusted() string {
	// Programs are installed under the home folder, which is no repository's.
	if env.Repo == nil && fspath.Within(fspath.Real(fspath.Home()), env.Root) || env.Trusted() {
		return ""
	}
	return env.Root
}

// Pattern makes a pattern from the config absolute.
func (env *Env) Pattern(pattern string) string {
	base := env.Root
	if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
		base, pattern = fspath.Real(fspath.Home()), rest
	} else if fspath.IsAbs(pattern) {
		base, pattern = doublestar.SplitPattern(pattern)
		base = fspath.Real(base)
	}
	escaped := strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(base)
	return path.Join(escaped, pattern)
}

// Matches reports whether a pattern from the config matches the path or a folder above it.
func (env *Env) Matches(patterns []string, abs string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = env.Pattern(pattern)
		return doublestar.MatchUnvalidated(pattern+"/**", abs) || doublestar.MatchUnvalidated(pattern, abs)
	})
}

// Policies names every policy that there is.
func (env *Env) Policies() []string { return Set{known: env.known}.names().Policies }

// Enabled reports whether the config leaves the policy on.
func (env *Env) Enabled(p *Policy) bool {
	if p.OffWith != "" && os.Getenv(p.OffWith) == "1" {
		return false
	}
	enabled := !p.OptIn
	for _, file := range env.files {
		if on, set := file.Policies[p.Name]; set && (!file.TightenOnly || on && p.Guard || !on && p.Records) {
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

// isSetToPass tells a rule that the config has switched off from one that only advises.
func (env *Env) isSetToPass(rule *Rule) bool {
	return slices.ContainsFunc(env.files, func(file *config.File) bool { return !file.TightenOnly && file.Rules[rule.ID] == Pass.String() })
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
