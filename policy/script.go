package policy

import (
	"cmp"
	"context"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
)

type reading struct {
	script *shell.Script
	err    error
}

// Read finds the commands of a script, once for all policies. After an error,
// which is a limit that was passed, they are incomplete.
func (env *Env) Read(ctx context.Context, script *Script) (*shell.Script, error) {
	read, done := env.scripts[script]
	if !done {
		read.script, read.err = env.ReadTracking(ctx, script, nil)
		env.scripts[script] = read
	}
	return read.script, read.err
}

// ReadTracking is [Env.Read] with [shell.Options.Track].
func (env *Env) ReadTracking(ctx context.Context, script *Script, track func(*shell.Command) bool) (*shell.Script, error) {
	aliases := env.Inspector(ctx) // Its errors do not count: without git there is no alias to run.
	options := shell.Options{Dir: env.Dir, Wrappers: env.Wrappers, Track: track, GitAlias: func(dir, name string) string {
		return aliases.Checkout(cmp.Or(git.Find(dir), &git.Repo{Root: env.Dir})).Ask("config", "--get", "alias."+name)
	}}
	if script.Dialect == PowerShell {
		return shell.ReadPowerShell(ctx, script.Text, options)
	}
	return shell.ReadBash(ctx, script.Text, options)
}

// Inspector asks git on behalf of one policy.
func (env *Env) Inspector(ctx context.Context) *gitcall.Inspector {
	return gitcall.NewInspector(ctx, func(root string) bool { return fspath.Within(root, env.Root) && env.Trusted() })
}
