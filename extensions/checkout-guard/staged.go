package checkoutguard

import (
	"maps"
	"slices"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/text"
)

// What a sweep takes cannot always be known beforehand. This file catches it
// afterwards, from the index, and before the commit.

// bringers put new files into the index that come from a commit or a patch.
const bringers text.Words = "merge pull rebase cherry-pick revert am apply checkout switch restore reset stash read-tree submodule subtree mv"

// stagingOf tells how the script puts files into the index.
func (g *guard) stagingOf(repo *git.Repo) (w watch) {
	adds, brings := false, false
	for _, c := range g.script.Commands {
		if call := g.Call(c); call.Checkout != nil && call.Checkout.Root == repo.Root {
			s := sweepOf(call)
			w.Named = append(w.Named, s.named...)
			adds = adds || s.isSweeping && call.Sub != "stash"
			brings = brings || bringers.Has(call.Sub) && call.NewBranch() == ""
		}
	}
	// A subagent's own calls have been looked at one by one.
	w.Sweeps = g.e.Script != nil && (!brings || adds && !g.Checkout(repo).IsMerging())
	return w
}

func (l *ledger) enterStaged(all, fresh []string, seen int64) {
	slices.Sort(all)
	maps.DeleteFunc(l.Staged, func(name string, _ entry) bool {
		_, still := slices.BinarySearch(all, name)
		return !still
	})
	for _, name := range fresh {
		if l.Staged == nil {
			l.Staged = map[string]entry{}
		}
		if _, known := l.Staged[name]; !known {
			l.Staged[name] = entry{Origin: appeared, Seen: seen}
		}
	}
}

func (g *guard) claimStaged(l *ledger, repo *git.Repo, w watch) (swept []string) {
	named := text.Set(w.Named)
	for _, name := range slices.Sorted(maps.Keys(l.Staged)) {
		switch e := l.Staged[name]; {
		case e.Origin != appeared || e.Seen <= w.Mark:
		case !w.Sweeps || g.isOwn(*l, name) || goesWithWork(name) || named[repo.Root+"/"+name]:
			delete(l.Staged, name)
		default:
			l.Staged[name] = entry{Origin: stray, Session: g.id, Seen: e.Seen}
			swept = append(swept, repo.Root+"/"+name)
		}
	}
	return swept
}

// confirmStaged lets the agent vouch for a swept file by naming it.
func (g *guard) confirmStaged(call gitcall.Call, named []string) {
	root := call.Checkout.Root
	isNamed := func(name string, _ entry) bool { return slices.Contains(named, root+"/"+name) }
	for name, e := range loadLedger(root).Staged {
		if isNamed(name, e) {
			g.updateLedger(root, func(l *ledger) { maps.DeleteFunc(l.Staged, isNamed) })
			return
		}
	}
}

func (g *guard) checkSweptCommit(call gitcall.Call) {
	co := call.Checkout
	if call.Sub != "commit" || len(call.Operands) > 0 && !call.Has("-i --include") {
		return
	}
	staged := loadLedger(co.Root).Staged
	maps.DeleteFunc(staged, func(_ string, e entry) bool { return e.Origin != stray })
	if len(staged) == 0 {
		return
	}
	past := co.Before(call.Command)
	var swept []string
	for _, change := range co.Changes(git.Tracked, co.Root) {
		name, _ := fspath.Rel(change.Path, co.Root)
		if _, isSwept := staged[name]; isSwept && (change.Index == 'A' || change.Tree == 'A' && call.Has("-a --all")) && !co.Unstages(past.Staging, change) {
			swept = append(swept, change.Path)
		}
	}
	if len(swept) > 0 {
		g.report(sweptCommit, "This commit would record files that were staged without being named: %s", g.unstageAdvice(swept))
	}
}

// unstageAdvice offers a command for the files that are in the first one's checkout.
func (g *guard) unstageAdvice(files []string) string {
	rootOf := func(abs string) string { return git.Find(fspath.Dir(abs)).Root }
	root := rootOf(files[0])
	together := slices.DeleteFunc(slices.Clone(files), func(abs string) bool { return rootOf(abs) != root })
	return g.list(files) + ". Unstage them with " + g.gitCommandOn(root, together, "reset", "-q") + ", or confirm each that belongs to the work by naming it to git add."
}

// committing is a checkout before a call that both sweeps and commits.
type committing struct {
	Root   string   `json:"root"`
	Head   string   `json:"head"`
	Staged []string `json:"staged,omitempty"`
}

func (g *guard) noteCommitting(call gitcall.Call) {
	if co := call.Checkout; g.commits() && call.Sub != "stash" {
		before := &committing{co.Root, co.Head(), co.Names(co.Root, "diff", "--cached", "--name-only", "--no-relative", "-z")}
		g.remember(func(s *session) { s.Committing = before })
	}
}

func (g *guard) reportCommitted() {
	before := g.session.Committing
	if before == nil || !g.commits() {
		return
	}
	g.remember(func(s *session) { s.Committing = nil })
	repo := git.Open(before.Root)
	if repo == nil || g.Checkout(repo).Head() == before.Head {
		return
	}
	l := loadLedger(repo.Root)
	named, staged := text.Set(g.stagingOf(repo).Named), text.Set(before.Staged)
	var swept []string
	for _, name := range g.Checkout(repo).Names(repo.Root, "diff-tree", "-r", "--root", "--no-commit-id", "--name-only", "--diff-filter=A", "--find-renames", "-z", "HEAD") {
		if abs := repo.Root + "/" + name; !g.isOwn(l, name) && !goesWithWork(name) && !staged[name] && !named[abs] {
			swept = append(swept, abs)
		}
	}
	if len(swept) > 0 {
		g.report(sweptFiles, "The commit took files that you did not name or write with an edit tool: %s. If they do not belong in it, run %s and amend the commit before you push.",
			g.list(swept), g.gitCommandOn(repo.Root, swept, "rm", "--cached"))
	}
}
