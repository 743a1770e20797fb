package checkoutguard

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/internal/untracked"
)

const (
	snapshotFile = "snapshot"
	scanTime     = 4 * time.Second
	// crowd is the number of files from which a new folder is one entry of the ledger.
	crowd = 100

	lookers text.Words = "< : [ test true false cd pushd popd pwd echo printf ls tree stat file du df wc cat head tail less nl cut tr " +
		"grep egrep rg find fd which command type basename dirname realpath date whoami uname ps sleep jq exit set export"
	gitLookers text.Words = "status log diff show blame grep rev-parse rev-list ls-files ls-tree branch remote describe shortlog check-ignore help"
)

// mayChangeFiles spares the look at the checkout for commands that only read.
func (g *guard) mayChangeFiles() bool {
	if g.e.Script == nil || g.Err != nil {
		return g.e.Delegation != nil || g.e.Script != nil
	}
	return slices.ContainsFunc(g.script.Commands, func(c *shell.Command) bool {
		switch {
		case slices.ContainsFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, "--output") || strings.HasPrefix(arg, "-fprint") }):
			return true
		case c.Name == "git":
			return len(c.Args) > 0 && !gitLookers.Has(c.Args[0])
		case c.Name == shell.WriteFile || c.Name == shell.AppendFile:
			return !slices.Equal(c.Args, []string{"/dev/null"})
		}
		return !lookers.Has(c.Name) || strings.Contains(c.Program, "/") || c.Name == "tree" && slices.Contains(c.Args, "-o")
	})
}

func withSubmodules(repo *git.Repo) []*git.Repo {
	repos := []*git.Repo{repo}
	for _, submodule := range repo.Submodules() {
		repos = append(repos, withSubmodules(submodule)...)
	}
	return repos
}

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
	if before != nil && !g.enterChanges(repo, now, now.Since(before)) {
		return before, now, g.lapse
	}
	return before, now, folder.Write(snapshotFile, now.Encode())
}

func (g *guard) enterChanges(repo *git.Repo, now *untracked.Snapshot, changes untracked.Changes) (saved bool) {
	if len(changes.Untracked)+len(changes.Staged)+len(changes.Worktrees) == 0 && loadLedger(repo.Root).Paths == nil {
		return true
	}
	renamed := g.renamed(repo, changes)
	crowded := map[string]int{}
	for _, folder := range changes.Folder {
		crowded[folder]++
	}
	return g.updateLedger(repo.Root, func(l *ledger) {
		seen := max(time.Now().UnixNano(), now.News+1)
		if len(changes.Untracked)+len(changes.Staged)+len(changes.Worktrees) > 0 {
			now.News = seen
		}
		for _, name := range changes.Untracked {
			found, folder := entry{Origin: appeared, Seen: seen}, changes.Folder[name]
			if source, ok := renamed[name]; ok && (source == "" || g.isOwn(*l, source)) {
				found = entry{Origin: written, Session: g.id, Seen: seen}
			} else if l.Staged[name].Origin == stray { // It was unstaged, as we advised.
				continue
			} else if found.Folder = folder; crowded[folder] > crowd {
				name = folder
			}
			if before, known := l.Paths[name]; !known || before.Origin == edited || found.Origin == written {
				l.Paths[name] = found
			}
		}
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

func (g *guard) markKey(repo *git.Repo) string { return g.e.Agent + " " + repo.Root }

// markCheckouts looks before a call, so that what the user or another agent
// has added since the last is not blamed on it.
func (g *guard) markCheckouts() {
	if g.session.TooLarge {
		return
	}
	for _, repo := range withSubmodules(g.env.Repo) {
		_, now, err := g.scan(repo)
		if mark, marked := g.session.Marks[g.markKey(repo)]; !g.lapsed(err) && (!marked || mark != now.News) {
			g.remember(func(s *session) {
				if s.Marks == nil {
					s.Marks = map[string]int64{}
				}
				s.Marks[g.markKey(repo)] = now.News
			})
		}
	}
}

// reportNews names, once, what has appeared since the call began.
func (g *guard) reportNews() {
	var strays, swept []string
	for _, repo := range withSubmodules(g.env.Repo) {
		if g.session.TooLarge {
			g.reportScanFailure(errors.New("the checkout is too large to look through in time"))
			return
		}
		before, now, err := g.scan(repo)
		if err != nil {
			g.reportScanFailure(err)
			continue
		}
		mark, marked := g.session.Marks[g.markKey(repo)]
		if !marked && before != nil {
			mark = before.News
		}
		if before != nil && now.News != mark {
			newStrays, newSwept := g.claim(repo, mark)
			strays, swept = append(strays, newStrays...), append(swept, newSwept...)
		}
	}
	if len(strays) > 0 {
		scratch, _ := g.scratch() // Without one, the advice still holds.
		g.report(strayFiles, "New untracked paths appeared during this call: %s. Stage by name those that belong to the work. If you made any as scratch, move them to %s; leave alone any that you did not make.",
			text.ListUpTo(strays, 10), text.Quote(scratch))
	}
	if len(swept) > 0 {
		g.report(sweptFiles, "This call staged files that you did not name or write with an edit tool: %s. Unstage them with %s, or confirm each that belongs to the work by naming it to git add.",
			text.ListUpTo(swept, 10), g.unstageCommand(swept))
	}
}

func (g *guard) reportScanFailure(err error) {
	if g.lapsed(err); g.session.ScanFailed {
		return
	}
	if g.remember(func(s *session) { s.ScanFailed = true }); g.session.ScanFailed {
		g.report(strayFiles, "New untracked files could not be looked for (%s), so there may be some. Check git status before you stage anything.", text.Printable(err.Error()))
	}
}

// claim makes this session answer for what has appeared after mark, unless another has.
func (g *guard) claim(repo *git.Repo, mark int64) (strays, swept []string) {
	var worktrees []string
	named, sweeps := g.stagingOf(repo)
	g.updateLedger(repo.Root, func(l *ledger) {
		mixed := map[string]bool{} // New folders that hold the agent's own work too.
		for name, e := range l.Paths {
			for dir := name; e.Origin == written && strings.Contains(dir, "/"); {
				dir = dir[:strings.LastIndexByte(dir, '/')]
				mixed[dir+"/"] = true
			}
		}
		for _, name := range slices.Sorted(maps.Keys(l.Paths)) {
			e := l.Paths[name]
			if e.Origin != appeared || e.Seen <= mark {
				continue
			}
			e.Origin, e.Session = stray, g.id
			l.Paths[name] = e
			if e.Folder != "" && !mixed[e.Folder] {
				name = e.Folder
			}
			if !filekind.IsLockFile(name) && !g.isWorktree(repo.Root+"/"+name) {
				strays = append(strays, g.name(repo.Root+"/"+name))
			}
		}
		for _, name := range g.claimStaged(l, repo, mark, named, sweeps) {
			swept = append(swept, g.name(repo.Root+"/"+name))
		}
		for name, seen := range l.Worktrees {
			if seen > mark {
				worktrees = append(worktrees, repo.CommonDir+"/worktrees/"+name)
				delete(l.Worktrees, name)
			}
		}
	})
	if len(worktrees) > 0 {
		g.remember(func(s *session) { s.Worktrees = append(s.Worktrees, worktrees...) })
	}
	return slices.Compact(strays), swept
}

// isWorktree reports a checkout of this repository, or a new folder made to hold one.
func (g *guard) isWorktree(abs string) bool {
	return untracked.IsFolder(abs) && slices.ContainsFunc(g.env.Repo.Worktrees(), func(root string) bool { return fspath.Within(root, abs) })
}

// name writes a path from the session's folder, where the agent's commands start.
func (g *guard) name(abs string) string {
	up, dir := "", g.env.Dir
	for !fspath.Within(abs, dir) && !fspath.IsRoot(dir) {
		up, dir = up+"../", fspath.Dir(dir)
	}
	relative, _ := fspath.Rel(abs, dir)
	return up + relative
}
