package testenforcer

import (
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// record is kept for the checkout, so that /clear does not forget an edit.
type record struct {
	// Since is when the tests last passed, the agent was last sent back, or a
	// session began. Files changed after it are untested.
	Since   time.Time       `json:"since"`
	Edited  map[string]bool `json:"edited,omitempty"`  // by an edit tool since the tests passed, committed or not
	Running string          `json:"running,omitempty"` // the session and shell in which the tests are
	Started time.Time       `json:"started,omitzero"`
}

func (en *enforcer) record() state.Value[record] {
	return state.Value[record]{Folder: state.OfCheckout(en.env.Root), Name: "test-enforcer.json"}
}

// startSession leaves the user's own edits from before it out of account.
func (en *enforcer) startSession() error {
	return en.record().Update(en.ctx, func(r *record) { r.Since = time.Now() })
}

func (en *enforcer) noteCall() error {
	var edited []string
	for _, write := range en.e.Writes {
		if abs := fspath.Real(write.Target()); write.Op != policy.Delete && fspath.Within(abs, en.env.Root) && en.classify(abs, en.env.Root).role == source {
			edited = append(edited, abs)
		}
	}
	thisShell := en.e.Session + " " + en.e.Shell.ID
	isRun, finishes := en.isTestRun(), en.e.Script == nil && en.e.Shell.Ended && en.record().Load().Running == thisShell
	if len(edited) == 0 && !isRun && !finishes {
		return nil
	}
	return en.record().Update(en.ctx, func(r *record) {
		if r.Edited == nil {
			r.Edited = map[string]bool{}
		}
		for _, abs := range edited {
			r.Edited[abs] = true
		}
		if isRun {
			r.Running, r.Started = thisShell, time.Now()
		}
		if (isRun || finishes) && en.e.Shell.Ended {
			if r.Running = ""; en.e.Shell.ExitCode == 0 {
				r.Since = r.Started
				maps.DeleteFunc(r.Edited, func(abs string, _ bool) bool { return !changedAfter(abs, r.Since) })
			}
		}
	})
}

// isTestRun reports a call whose success proves that the test command passed:
// not one piped into tail, followed by "|| true", or narrowed to some tests.
func (en *enforcer) isTestRun() bool {
	if en.e.Script == nil {
		return false
	}
	wanted, err := shell.ReadBash(en.ctx, en.env.Tests.Command, shell.Options{Dir: en.env.Root})
	if err != nil {
		return false
	}
	steps := slices.DeleteFunc(wanted.Commands, func(c *shell.Command) bool {
		return text.Words("cd export set > >> <").Has(c.Name) || c.Wraps || !shell.Known(c.Name)
	})
	is := func(step *shell.Command) func(*shell.Command) bool {
		return func(c *shell.Command) bool {
			return c.Name == step.Name && c.Dir == step.Dir && c.Host == nil == (step.Host == nil) && slices.Equal(telling(c.Args), telling(step.Args))
		}
	}
	script, err := en.env.ReadTracking(en.ctx, en.e.Script, func(c *shell.Command) bool {
		return slices.ContainsFunc(steps, func(step *shell.Command) bool { return is(step)(c) })
	})
	return err == nil && len(steps) > 0 && !slices.ContainsFunc(steps, func(step *shell.Command) bool { return !slices.ContainsFunc(script.Succeeded, is(step)) })
}

// telling drops the options that change how tests report, not which of them run.
func telling(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return text.Words("-- -v -vv -q -s -x --verbose --quiet --silent --no-color --color -count -race -cover -timeout --tb").Has(name)
	})
}

func changedAfter(abs string, since time.Time) bool {
	info, err := os.Stat(abs)
	return err == nil && info.ModTime().After(since)
}

func (en *enforcer) checkTurn() ([]policy.Finding, error) {
	if en.e.Continued || en.e.Agent != "" { // Twice would be a loop, and in a subagent the host ignores it.
		return nil, nil
	}
	r := en.record().Load()
	untested := slices.DeleteFunc(slices.Collect(maps.Keys(r.Edited)), func(abs string) bool { return !fspath.Exists(abs) })
	for _, change := range en.Checkout(en.env.Repo).Changes(git.Everything, en.env.Root) { // A shell command may have edited, too.
		if !r.Since.IsZero() && change.Visible() && en.classify(change.Path, en.env.Root).role == source && changedAfter(change.Path, r.Since) {
			untested = append(untested, change.Path)
		}
	}
	var names []string
	for _, abs := range slices.Compact(slices.Sorted(slices.Values(untested))) {
		if name, _ := fspath.Rel(abs, en.env.Root); !isGenerated(smallfile.Text(abs)) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	finding := testsNotRun.Findingf("The tests have not passed since %s changed. Run `%s` at the top of the project, with no pipe after it, and mend what fails or say that it does.",
		text.List(names), text.Printable(en.env.Tests.Command))
	return []policy.Finding{finding}, en.record().Update(en.ctx, func(r *record) { r.Since, r.Edited = time.Now(), nil })
}
