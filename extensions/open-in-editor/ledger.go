package openineditor

import (
	"context"
	"slices"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/policy"
)

// ledger is what a session has opened and is yet to open. Noting an event twice
// changes nothing and only one taker gets a batch, so two routes act as one.
type ledger struct{ state.Value[entries] }

type entries struct {
	Opened  []string `json:"opened,omitempty"`
	Pending []edit   `json:"pending,omitempty"`
}

// edit is a file that a tool set out to write in this turn.
type edit struct {
	Path   string      `json:"path"` // links resolved
	Before fingerprint `json:"before,omitempty"`
	Done   bool        `json:"done,omitempty"` // not denied, and not failed
}

func ledgerOf(session string) ledger {
	return ledger{state.Value[entries]{Folder: state.OfSession(session), Name: "open-in-editor.json"}}
}

func (s *entries) index(path string) int {
	return slices.IndexFunc(s.Pending, func(e edit) bool { return e.Path == path })
}

// note records how files look before a call, and after it that they were written.
func (l ledger) note(ctx context.Context, e *policy.Event, root string) error {
	known, done := l.Load(), e.Kind == policy.PostToolUse
	var edits []edit
	for _, write := range e.Writes {
		path := fspath.Real(write.Target())
		if write.Op == policy.Delete || slices.Contains(known.Opened, path) || !isSourcePath(root, path) {
			continue
		}
		if done {
			edits = append(edits, edit{Path: path, Done: true})
		} else if known.index(path) < 0 {
			edits = append(edits, edit{Path: path, Before: fingerprintOf(smallfile.Text(fspath.Real(write.Path)))})
		}
	}
	if len(edits) == 0 {
		return nil
	}
	return l.Update(ctx, func(s *entries) {
		for _, noted := range edits {
			if i := s.index(noted.Path); i < 0 {
				s.Pending = append(s.Pending, noted)
			} else if done {
				s.Pending[i].Done = true
			}
		}
	})
}

// take ends the batch, and returns the edits of it that were made.
func (l ledger) take(ctx context.Context) (edits []edit, err error) {
	if len(l.Load().Pending) == 0 {
		return nil, nil
	}
	err = l.Update(ctx, func(s *entries) { edits, s.Pending = s.Pending, nil })
	return slices.DeleteFunc(edits, func(e edit) bool { return !e.Done }), err
}

func (l ledger) markOpened(ctx context.Context, places []place) error {
	return l.Update(ctx, func(s *entries) {
		for _, p := range places {
			s.Opened = append(s.Opened, p.path)
		}
	})
}
