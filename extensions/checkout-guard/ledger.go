package checkoutguard

import (
	"maps"
	"path"
	"time"

	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/policy"
)

// origin is how a path came to be. An untracked path that is not in the ledger
// was there before, and is the user's.
type origin string

const (
	appeared origin = "appeared" // between calls, or in one that has not ended yet
	stray    origin = "stray"    // in a shell or subagent call
	written  origin = "written"  // by an edit tool, or renamed from a tracked file
	edited   origin = "edited"   // it was there, and an edit tool changed it
)

type entry struct {
	Origin  origin `json:"origin"`
	Session string `json:"session,omitempty"`
	Seen    int64  `json:"seen"`             // in nanoseconds
	Folder  string `json:"folder,omitempty"` // the new folder that it came in
}

type ended struct {
	Host    string `json:"host"`
	Session string `json:"session"`
}

// ledger is what is remembered of one checkout. Paths are from its top.
type ledger struct {
	Paths     map[string]entry `json:"paths,omitempty"`     // "name/" stands for all below it
	Staged    map[string]entry `json:"staged,omitempty"`    // new files in the index; stray if nobody named them
	Worktrees map[string]int64 `json:"worktrees,omitempty"` // when each appeared
	Ended     *ended           `json:"ended,omitempty"`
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

// isOwn reports an untracked file that is part of this session's work.
func (g *guard) isOwn(l ledger, name string) bool {
	found := l.lookup(name)
	return found.Session == g.id && (found.Origin == written || found.Origin == stray && filekind.IsLockFile(name))
}

// forgetGone drops what has been deleted, but not a file that a tool is about to write.
func (l *ledger) forgetGone(root string) {
	maps.DeleteFunc(l.Paths, func(name string, e entry) bool {
		age := time.Since(time.Unix(0, e.Seen))
		return age > state.MaxAge || (e.Origin != written || age > time.Minute) && e.Origin != edited && !fspath.Exists(root+"/"+name)
	})
}

// noteWrites runs before the call, since a shell call that runs beside it may
// end first, and after it, when a new file is certain to be the tool's.
func (g *guard) noteWrites() {
	byRoot := map[string]map[string]origin{}
	for _, write := range g.e.Writes {
		target := fspath.Real(write.Target())
		repo := git.Find(fspath.Dir(target))
		if repo == nil || !g.isOurs(repo) {
			continue
		}
		if byRoot[repo.Root] == nil {
			byRoot[repo.Root] = map[string]origin{}
		}
		name, _ := fspath.Rel(target, repo.Root)
		isNew := write.Op == policy.Create || write.MoveTo != ""
		switch {
		case isNew && (g.e.Kind == policy.PostToolUse || !fspath.Exists(target)):
			byRoot[repo.Root][name] = written
		case g.e.Kind == policy.PostToolUse:
			byRoot[repo.Root][name] = edited
		}
		if source, inside := fspath.Rel(fspath.Real(write.Path), repo.Root); inside && write.MoveTo != "" {
			byRoot[repo.Root][source] = edited
		}
	}
	for root, names := range byRoot {
		if len(names) > 0 {
			g.updateLedger(root, func(l *ledger) { g.enter(l, names) })
		}
	}
}

func (g *guard) enter(l *ledger, names map[string]origin) {
	for name, how := range names {
		before := l.lookup(name)
		// To edit a stray of one's own is to adopt it; editing the user's file is not.
		if how == edited && before.Session == g.id && (before.Origin == stray || before.Origin == written) {
			how = written
		}
		if how == written || before.Origin != written {
			l.Paths[name] = entry{Origin: how, Session: g.id, Seen: time.Now().UnixNano()}
		}
	}
}

// isOurs reports the session's checkout, its submodules and its other worktrees.
func (g *guard) isOurs(repo *git.Repo) bool {
	return repo.CommonDir == g.env.Repo.CommonDir || fspath.Within(repo.CommonDir, g.env.Repo.GitDir)
}
