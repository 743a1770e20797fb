package testenforcer

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

// testRun reports a call whose success proves that the test command passed:
// not one piped into tail, followed by "|| true", or narrowed to some tests.
// It returns the commands that come after the tests, too.
func (en *enforcer) testRun() (after []*shell.Command, isRun bool) {
	if en.e.Script == nil {
		return nil, false
	}
	wanted, err := shell.ReadBash(en.ctx, en.env.Tests.Command, shell.Options{Dir: en.env.Root})
	if err != nil {
		return nil, false
	}
	steps := slices.DeleteFunc(wanted.Commands, func(c *shell.Command) bool {
		return text.Words("cd export set > >> <").Has(c.Name) || c.Wraps || !shell.Known(c.Name)
	})
	is := func(step *shell.Command) func(*shell.Command) bool {
		return func(c *shell.Command) bool {
			return c.Name == step.Name && c.Dir == step.Dir && c.Host == nil == (step.Host == nil) && slices.Equal(telling(c.Args), telling(step.Args))
		}
	}
	isStep := func(c *shell.Command) bool {
		return slices.ContainsFunc(steps, func(step *shell.Command) bool { return is(step)(c) })
	}
	script, err := en.env.ReadTracking(en.ctx, en.e.Script, isStep)
	if err != nil || len(steps) == 0 || slices.ContainsFunc(steps, func(step *shell.Command) bool { return !slices.ContainsFunc(script.Succeeded, is(step)) }) {
		return nil, false
	}
	for i, c := range script.Commands {
		if isStep(c) {
			after = script.Commands[i+1:]
		}
	}
	return after, true
}

// telling drops the options that change how tests report, not which of them run.
func telling(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return text.Words("-- -v -vv -q -s -x --verbose --quiet --silent --no-color --color -count -race -cover -timeout --tb").Has(name)
	})
}
