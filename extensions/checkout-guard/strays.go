package checkoutguard

import (
	"errors"
	"maps"
	"slices"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/internal/untracked"
)

func (g *guard) markKey(repo *git.Repo) string { return g.e.Agent + " " + repo.Root }

// markCheckouts looks before a call, so that what the user or another agent
// has added since the last is not blamed on it.
func (g *guard) markCheckouts() {
	if g.session.TooLarge {
		return
	}
	for _, repo := range g.checkouts() {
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

// watch is what a call answers for in one checkout.
type watch struct {
	Mark   int64    `json:"mark"`             // what appears after it
	Named  []string `json:"named,omitempty"`  // to git add
	Sweeps bool     `json:"sweeps,omitempty"` // anything else in the index can only have been swept there
}

// watches are by the top of the checkout.
type watches map[string]watch

// watchCall returns the watches of the call that has just returned, and keeps
// them if its command runs on. A later call that sees it end takes them up.
func (g *guard) watchCall() watches {
	shellID, current := g.e.Agent+" "+g.e.Shell.ID, watches{}
	if kept := g.session.Running[shellID]; kept != nil && g.e.Script == nil && g.e.Shell.Ended {
		g.remember(func(s *session) { delete(s.Running, shellID) })
		return kept
	}
	if !g.mayChangeFiles() {
		return nil
	}
	for _, repo := range g.checkouts() {
		w := g.stagingOf(repo)
		w.Mark = unmarked
		if mark, marked := g.session.Marks[g.markKey(repo)]; marked {
			w.Mark = mark
		}
		current[repo.Root] = w
	}
	if g.e.Shell.ID != "" && !g.e.Shell.Ended {
		g.remember(func(s *session) {
			if s.Running == nil {
				s.Running = map[string]watches{}
			}
			s.Running[shellID] = current
		})
	}
	return current
}

// unmarked stands for the last scan, if there was no look before the call.
const unmarked = -1

// reportNews names, once, what has appeared since the call began.
func (g *guard) reportNews() {
	var strays, swept []string
	watched := g.watchCall()
	for _, root := range slices.Sorted(maps.Keys(watched)) {
		repo, w := git.Open(root), watched[root]
		if repo == nil {
			continue
		}
		if g.session.TooLarge {
			g.reportScanFailure(root, errors.New("the checkout is too large to look through in time"))
			return
		}
		before, now, err := g.scan(repo)
		if err != nil {
			g.reportScanFailure(root, err)
			continue
		}
		if g.session.ScanFailed == root {
			g.remember(func(s *session) { s.ScanFailed = "" })
		}
		if w.Mark == unmarked && before != nil {
			w.Mark = before.News
		}
		if before != nil && now.News != w.Mark {
			newStrays, newSwept := g.claim(repo, w)
			strays, swept = append(strays, newStrays...), append(swept, newSwept...)
		}
	}
	if len(strays) > 0 {
		scratch, _ := g.scratch() // Without one, the advice still holds.
		g.report(strayFiles, "New untracked paths appeared during this call: %s. Stage what belongs to the work by naming each file. If you made any as scratch, move them to %s; leave alone any that you did not make.",
			text.ListUpTo(strays, 10), text.Quote(scratch))
	}
	if len(swept) > 0 {
		g.report(sweptFiles, "This call staged files that you did not name or write with an edit tool: %s", g.unstageAdvice(swept))
	}
}

func (g *guard) reportScanFailure(root string, err error) {
	if g.lapsed(err); g.session.ScanFailed != "" {
		return
	}
	if g.remember(func(s *session) { s.ScanFailed = root }); g.session.ScanFailed != "" {
		g.report(strayFiles, "New untracked files could not be looked for (%s), so there may be some. Check git status before you stage anything.", text.Printable(err.Error()))
	}
}

// claim makes this session answer for what has appeared after the mark, unless another has.
func (g *guard) claim(repo *git.Repo, w watch) (strays, swept []string) {
	var worktrees []string
	g.updateLedger(repo.Root, func(l *ledger) {
		mixed := l.foldersOf(func(_ string, e entry) bool { return e.Origin == written || e.Origin == writing })
		for _, name := range slices.Sorted(maps.Keys(l.Paths)) {
			e := l.Paths[name]
			if e.Origin != appeared || e.Seen <= w.Mark {
				continue
			}
			e.Origin, e.Session = stray, g.id
			l.Paths[name] = e
			if e.Folder != "" && !mixed[e.Folder] {
				name = e.Folder
			}
			if !goesWithWork(name) && !g.isWorktree(repo.Root+"/"+name) {
				strays = append(strays, g.name(repo.Root+"/"+name))
			}
		}
		swept = g.claimStaged(l, repo, w)
		for name, seen := range l.Worktrees {
			if seen > w.Mark {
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
