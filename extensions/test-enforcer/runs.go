package testenforcer

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gustlock/gustlock/internal/filekind"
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
	// Since is when the tests last passed, or the agent was last sent back.
	Since time.Time `json:"since"`
	// Edited has when each source was seen to change, since a commit hides that from git.
	Edited map[string]time.Time `json:"edited,omitempty"`

	Running  string    `json:"running,omitempty"` // the session and shell in which the tests are
	Began    time.Time `json:"began,omitzero"`    // their call
	Returned time.Time `json:"returned,omitzero"` // their call; a formatter in it has run by then
}

func (en *enforcer) record() state.Value[record] {
	return state.Value[record]{Folder: state.OfCheckout(en.env.Root), Name: "test-enforcer.json"}
}

// start leaves the user's own edits from before the session out of account.
func (en *enforcer) start() state.Value[time.Time] {
	return state.Value[time.Time]{Folder: state.OfSession(en.e.Session), Name: "test-enforcer.json"}
}

func (en *enforcer) startSession() error {
	return en.start().Save(time.Now())
}

func (en *enforcer) isSource(abs string) bool {
	return fspath.Within(abs, en.env.Root) && en.classify(abs, en.env.Root).role == source
}

// clockTick is how far a file's time may lag behind the clock.
const clockTick = 10 * time.Millisecond

// since is the time after which a change is untested.
func (en *enforcer) since() time.Time {
	return slices.MaxFunc([]time.Time{en.start().Load(), en.record().Load().Since}, time.Time.Compare)
}

// editedByCommands asks git, since no event tells of them all.
func (en *enforcer) editedByCommands() (edited []string) {
	since := en.since()
	for _, change := range en.Checkout(en.env.Repo).Changes(git.Everything, en.env.Root) {
		if !since.IsZero() && change.Visible() && en.isSource(change.Path) && fspath.ChangedSince(change.Path, since) {
			edited = append(edited, change.Path)
		}
	}
	return edited
}

func (en *enforcer) noteEdits(files []string) error {
	if len(files) == 0 {
		return nil
	}
	return en.record().Update(en.ctx, func(r *record) {
		if r.Edited == nil {
			r.Edited = map[string]time.Time{}
		}
		for _, abs := range files {
			r.Edited[abs] = time.Now()
		}
	})
}

func (en *enforcer) beforeCall() error {
	if en.e.Script == nil || en.env.Tests.Command == "" {
		return nil
	}
	var err error
	script, _ := en.env.Read(en.ctx, en.e.Script) // checkCommits has reported it.
	if slices.ContainsFunc(script.Commands, func(c *shell.Command) bool { return en.Call(c).Sub == "commit" }) {
		err = en.noteEdits(en.editedByCommands())
	}
	if _, isRun := en.testRun(); !isRun {
		return err
	}
	return errors.Join(err, en.record().Update(en.ctx, func(r *record) { r.Began = time.Now() }))
}

func (en *enforcer) afterCall() error {
	var edited []string
	for _, write := range en.e.Writes {
		if write.Op != policy.Delete {
			edited = append(edited, fspath.Real(write.Target()))
		}
	}
	after, starts := en.testRun()
	if !starts && en.e.Script != nil {
		script, _ := en.env.Read(en.ctx, en.e.Script) // What could be read is enough.
		after = script.Commands
	}
	since := sync.OnceValue(en.since)
	for _, c := range after { // Of those that may have run, the ones that have.
		edited = append(edited, slices.DeleteFunc(c.Outputs(), func(abs string) bool { return !fspath.ChangedSince(abs, since().Add(-clockTick)) })...)
	}
	err := en.noteEdits(slices.DeleteFunc(edited, func(abs string) bool { return !en.isSource(abs) }))
	thisShell := en.e.Session + " " + en.e.Shell.ID
	if !starts && (en.e.Script != nil || !en.e.Shell.Ended || en.record().Load().Running != thisShell) {
		return err
	}
	return errors.Join(err, en.record().Update(en.ctx, func(r *record) {
		if starts {
			r.Running, r.Returned = thisShell, time.Now()
		}
		if !en.e.Shell.Ended {
			return
		}
		if r.Running = ""; en.e.Shell.ExitCode == 0 {
			r.Since = r.Returned
			maps.DeleteFunc(r.Edited, func(_ string, at time.Time) bool { return at.Before(r.Began) })
		}
	}))
}

func (en *enforcer) checkTurn() ([]policy.Finding, error) {
	if en.e.Continued || en.e.Agent != "" { // Twice would be a loop, and in a subagent the host ignores it.
		return nil, nil
	}
	untested := slices.DeleteFunc(slices.Collect(maps.Keys(en.record().Load().Edited)), func(abs string) bool { return !fspath.Exists(abs) })
	untested = append(untested, en.editedByCommands()...)
	var names []string
	for _, abs := range slices.Compact(slices.Sorted(slices.Values(untested))) {
		if name, _ := fspath.Rel(abs, en.env.Root); !filekind.HasGeneratorMark(smallfile.Text(abs)) {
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
