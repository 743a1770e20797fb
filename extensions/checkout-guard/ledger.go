package checkoutguard

import (
	"maps"
	"path"
	"time"

	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/state"
)

// origin is how a path came to be. An untracked path that is not in the ledger
// was there before, and is the user's.
type origin string

const (
	appeared origin = "appeared" // between calls, or in one that has not ended yet
	stray    origin = "stray"    // in a shell or subagent call
	writing  origin = "writing"  // an edit tool is about to make it, unless that is refused
	written  origin = "written"  // by an edit tool, or renamed from a tracked file
	edited   origin = "edited"   // it was there, and an edit tool changed it or a command moved it away
	older    origin = "older"    // it was there, though for a time it was ignored, tracked or stashed
)

type entry struct {
	Origin  origin `json:"origin"`
	Session string `json:"session,omitempty"`
	Seen    int64  `json:"seen"`             // in nanoseconds
	Folder  string `json:"folder,omitempty"` // the new folder that it came in
}

type ended struct {
	Session string    `json:"session"`
	At      time.Time `json:"at"`
}

// ledger is what is remembered of one checkout. Paths are from its top.
type ledger struct {
	Paths     map[string]entry `json:"paths,omitempty"`     // "name/" stands for all below it
	Staged    map[string]entry `json:"staged,omitempty"`    // new files in the index; stray if nobody named them
	Worktrees map[string]int64 `json:"worktrees,omitempty"` // when each appeared
	Ended     map[string]ended `json:"ended,omitempty"`     // sessions that /clear may continue, by host
}

func ledgerValue(root string) state.Value[ledger] {
	return state.Value[ledger]{Folder: state.OfCheckout(root), Name: "ledger.json"}
}

func loadLedger(root string) ledger { return ledgerValue(root).Load() }

func (g *guard) updateLedger(root string, change func(*ledger)) (saved bool) {
	return !g.lapsed(ledgerValue(root).Update(g.ctx, func(l *ledger) {
		if l.Paths == nil {
			l.Paths = map[string]entry{}
		}
		change(l)
	}))
}

// lookup finds a path's entry, or that of a folder above it.
func (l ledger) lookup(name string) entry {
	if found, ok := l.Paths[name]; ok {
		return found
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if found, ok := l.Paths[dir+"/"]; ok {
			return found
		}
	}
	return entry{}
}

// foldersOf returns each folder, as "name/", that holds such a path.
func (l ledger) foldersOf(is func(string, entry) bool) map[string]bool {
	folders := map[string]bool{}
	for name, e := range l.Paths {
		for dir := path.Dir(name); dir != "." && is(name, e); dir = path.Dir(dir) {
			folders[dir+"/"] = true
		}
	}
	return folders
}

// isOwn reports an untracked file that is part of this session's work.
func (g *guard) isOwn(l ledger, name string) bool {
	found := l.lookup(name)
	return found.Session == g.id && (found.Origin == written || found.Origin == stray && goesWithWork(name))
}

// Work is for a checkout in which all sessions work on one task.
type Work struct{ ledger ledger }

// WorkIn reads what is known of the checkout at root.
func WorkIn(root string) Work { return Work{loadLedger(root)} }

// Has reports an untracked file, named from the top, that may be committed without being named.
func (w Work) Has(name string) bool {
	origin := w.ledger.lookup(name).Origin
	return origin == written || origin == writing || origin == edited || goesWithWork(name)
}

// Edited lists the files that edit tools have changed, ignored ones too.
func (w Work) Edited() (names []string) {
	for name, e := range w.ledger.Paths {
		if e.Origin == written || e.Origin == edited {
			names = append(names, name)
		}
	}
	return names
}

// goesWithWork reports a file that commands write, and that is meant to be committed.
func goesWithWork(name string) bool {
	return filekind.IsLockFile(name) || path.Base(name) == ".gitignore"
}

// forgetGone drops what has been deleted, but not a file that a tool is about to write.
func (l *ledger) forgetGone(root string) {
	maps.DeleteFunc(l.Paths, func(name string, e entry) bool {
		age := time.Since(time.Unix(0, e.Seen))
		return age > state.MaxAge || (e.Origin != written && e.Origin != writing || age > time.Hour) && e.Origin != edited && e.Origin != older && !fspath.Exists(root+"/"+name)
	})
}
