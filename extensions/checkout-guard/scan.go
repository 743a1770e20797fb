package checkoutguard

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/internal/untracked"
)

const (
	snapshotFile = "snapshot"
	scanTime     = 4 * time.Second
	// crowd is the number of files from which a new folder is one entry of the ledger.
	crowd = 100
	// maxGone bounds the user's files that are remembered when they go away.
	maxGone = 1000
)

// scan brings a checkout's snapshot up to date, and enters what is new in the
// ledger. It returns the snapshot as it was, too; that may be nil.
func (g *guard) scan(repo *git.Repo) (before, now *untracked.Snapshot, err error) {
	ctx, cancel := context.WithTimeout(g.ctx, scanTime)
	defer cancel()
	folder := state.OfCheckout(repo.Root)
	before = untracked.Decode(folder.Read(snapshotFile))
	now, err = untracked.Scan(ctx, g.Checkout(repo).Repo, before)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		g.remember(func(s *session) { s.TooLarge = true })
	}
	if err != nil || now == before {
		return before, now, err
	}
	// The ledger comes first: if the process dies in between, the next scan finds the same.
	if before != nil && !g.enterChanges(repo, now, now.Since(before, repo.Root)) {
		return before, now, g.lapse
	}
	return before, now, folder.Write(snapshotFile, now.Encode())
}

func (g *guard) enterChanges(repo *git.Repo, now *untracked.Snapshot, changes untracked.Changes) (saved bool) {
	hasNews := len(changes.Untracked)+len(changes.Staged)+len(changes.Worktrees) > 0
	if !hasNews && len(changes.Gone) == 0 && loadLedger(repo.Root).Paths == nil {
		return true
	}
	renamed, gone := g.renamed(repo, changes), text.Set(changes.Gone)
	crowded := map[string]int{}
	for _, folder := range changes.Folder {
		crowded[folder]++
	}
	return g.updateLedger(repo.Root, func(l *ledger) {
		seen := max(time.Now().UnixNano(), now.News+1)
		if hasNews {
			now.News = seen
		}
		for _, name := range changes.Untracked {
			before, known := l.Paths[name]
			source, isRenamed := renamed[name]
			switch folder := changes.Folder[name]; {
			case isRenamed && (!gone[source] || g.isOwn(*l, source)) && !changes.Uncovered[name]:
				l.Paths[name] = entry{Origin: written, Session: g.id, Seen: seen}
				l.Paths[source] = entry{Origin: edited, Session: g.id, Seen: seen}
			case l.Staged[name].Origin == stray || known && before.Origin != edited: // Unstaged, as we advised, or back.
			case changes.Uncovered[name] && len(changes.Untracked) > maxGone:
			case changes.Uncovered[name] || isRenamed && l.lookup(source).Origin != stray:
				l.Paths[name] = entry{Origin: older, Seen: seen}
			case crowded[folder] > crowd && folder != "":
				l.Paths[folder] = cmp.Or(l.Paths[folder], entry{Origin: appeared, Seen: seen, Folder: folder})
			default:
				l.Paths[name] = entry{Origin: appeared, Seen: seen, Folder: folder}
			}
		}
		for _, name := range changes.Gone[:min(len(changes.Gone), maxGone)] { // A stash may bring it back.
			if found := l.lookup(name); (found.Session == "" || found.Origin == edited) && !fspath.Exists(repo.Root+"/"+name) {
				l.Paths[name] = entry{Origin: older, Seen: seen}
			}
		}
		maps.DeleteFunc(l.Worktrees, func(_ string, at int64) bool { return time.Since(time.Unix(0, at)) > 24*time.Hour })
		l.forgetGone(repo.Root)
		l.enterStaged(now.Staged(), changes.Staged, seen)
		for _, name := range changes.Worktrees {
			if l.Worktrees == nil {
				l.Worktrees = map[string]int64{}
			}
			l.Worktrees[name] = seen
		}
	})
}
