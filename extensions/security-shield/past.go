package shield

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
)

// past is what the script has done to a checkout before the command being judged.
type past struct {
	branch       string      // that it has switched to
	added, saved []selection // by git add; by a commit, a stash or a patch file
	moved        []string    // paths
	kept         []string    // branches whose commits it has put somewhere else too

	pushed  int    // stashes of its own
	popped  bool   // an older stash is now only in the working tree
	applied string // the stash that is in the working tree as well
}

// selection is the changes that a git command picks. Git is asked which they
// are only if a later command would destroy something.
type selection struct {
	dir       string
	pathspecs []string
	picks     func(git.Change) bool
	stash     int // the number of the script's stash that holds them
}

func isTracked(c git.Change) bool  { return !c.Untracked() && !c.Ignored() }
func isVisible(c git.Change) bool  { return !c.Ignored() }
func onlyStaged(c git.Change) bool { return c.Staged() && !c.Unstaged() }

func (j *judge) past(co *checkout) *past {
	p := new(past)
	if j.current == nil {
		return p
	}
	for _, c := range j.current.Past() {
		switch g := j.gitCall(c); {
		case c.Name == "mv":
			for _, e := range effectsOf(c) {
				if e.action == movesAway && !e.Below && !j.isAboutToLose(e.to) {
					p.moved = append(p.moved, e.Abs)
				}
			}
		case c.Name == shell.WriteFile && c.Args[0] != "/dev/null":
			if diff := j.source(c.Stdin, isPlainDiff); diff != nil && j.gitCall(diff).co == co {
				p.saved = append(p.saved, selection{picks: func(c git.Change) bool { return c.Unstaged() || len(diff.Args) > 1 && c.Staged() }})
			}
		case g.co == co && shell.Known(strings.Join(g.Operands, "")) && !g.Has("--dry-run -p --patch -h --help"):
			p.add(g)
		}
	}
	return p
}

// isAboutToLose reports whether the command being judged deletes the path.
func (j *judge) isAboutToLose(abs string) bool {
	return slices.ContainsFunc(effectsOf(j.current), func(e effect) bool {
		return e.action == deletes && (e.takes(abs, false) || fspath.Within(e.Abs, abs))
	})
}

func (p *past) add(g gitCall) {
	picked := selection{dir: g.dir, pathspecs: g.Operands, picks: isTracked}
	switch g.sub {
	case "add", "stage":
		if g.Has("-f --force") {
			picked.picks = func(git.Change) bool { return true }
		} else if !g.Has("-u --update") {
			picked.picks = isVisible
		}
		if !g.Has("-n") && (len(g.Operands) > 0 || g.Has("-A --all -u --update")) {
			p.added = append(p.added, picked)
		}
	case "reset", "restore":
		if !g.Has("--soft") && (g.sub == "reset" || g.Has("-S --staged")) {
			p.added = nil
		}
	case "commit":
		if len(g.Operands) == 0 {
			if !g.Has("-a --all") {
				picked.picks = onlyStaged
			} else {
				p.popped = false
			}
			p.popped = p.popped && len(p.added) == 0
			p.saved, p.added = append(p.saved, p.added...), nil
		}
		p.saved = append(p.saved, picked)
	case "stash":
		p.addStash(picked, g)
	case "switch", "checkout":
		if g.Dashes < 0 && (len(g.Operands) < 2 && !fspath.Exists(g.Path(g.Operand(0)).Abs) || g.newBranch() != "") {
			p.branch = cmp.Or(g.newBranch(), g.Operand(0), p.branch)
		}
	case "tag", "branch", "push":
		if !g.Has("-d -D --delete") {
			p.kept = append(p.kept, g.From(1)...)
		}
	case "merge": // With --squash the commits go, but not their work.
		p.kept = append(p.kept, g.Operands...)
	}
}

func stashName(word string) string {
	if word = cmp.Or(word, "0"); strings.Trim(word, "0123456789") == "" {
		return "stash@{" + word + "}"
	}
	return word
}

func (p *past) addStash(picked selection, g gitCall) {
	verb := g.Operand(0)
	if g.Dashes == 0 {
		verb = ""
	}
	switch verb {
	case "pop", "drop":
		if p.pushed == 0 {
			p.popped = p.popped || verb == "pop" || p.applied != ""
			return
		}
		p.saved = slices.DeleteFunc(p.saved, func(s selection) bool { return s.stash == p.pushed })
		p.pushed--
		return
	case "apply":
		p.applied = stashName(g.Operand(1))
		return
	case "push":
		picked.pathspecs = g.From(1)
	case "save":
		picked.pathspecs = nil
	case "":
	default:
		return
	}
	switch {
	case g.Has("-a --all"):
		picked.picks = func(git.Change) bool { return true }
	case g.Has("-u --include-untracked"):
		picked.picks = isVisible
	case g.Has("-S --staged"):
		picked.picks = onlyStaged
	}
	p.pushed++
	for _, s := range append(p.added, picked) {
		s.stash = p.pushed
		p.saved = append(p.saved, s)
	}
	p.added, p.applied, p.popped = nil, "", false
}

func (j *judge) selects(co *checkout, list []selection, change git.Change) bool {
	return slices.ContainsFunc(list, func(s selection) bool {
		return s.picks(change) && (len(s.pathspecs) == 0 || slices.ContainsFunc(j.status(co, git.Everything, s.dir, s.pathspecs...),
			func(selected git.Change) bool { return selected.Path == change.Path }))
	})
}

func (j *judge) isSaved(co *checkout, p *past, change git.Change) bool {
	return slices.ContainsFunc(p.moved, func(moved string) bool { return fspath.Within(change.Path, moved) }) || j.selects(co, p.saved, change)
}
