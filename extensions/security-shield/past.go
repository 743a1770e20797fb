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
	branch  string        // that it has switched to
	staging []selection   // by git add, and its opposites
	saved   [][]selection // by a commit, a stash or a patch file
	moved   []string      // paths, or their copies
	kept    []string      // branches whose commits it has put somewhere else too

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
	stash     int  // the number of the script's stash that holds them
	unstages  bool // it takes them out of the index again
	unsure    bool // it may pick fewer
}

func anyFile(git.Change) bool      { return true }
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
		case c.Name == "mv" || c.Name == "cp":
			p.moved = append(p.moved, j.keptElsewhere(c)...)
		case (c.Name == shell.WriteFile || c.Name == "tee") && len(c.Args) > 0 && c.Args[0] != "/dev/null":
			if diff := j.source(c.Stdin, isPlainDiff); diff != nil && j.gitCall(diff).co == co {
				p.saved = append(p.saved, []selection{diffedBy(j.gitCall(diff))})
			}
		case g.co != co || g.Has("--dry-run -p --patch -h --help"):
		case shell.Known(strings.Join(g.Operands, "")):
			p.add(g)
		case g.sub == "add" || g.sub == "stage":
			if pathspecs, _ := j.pathspecs(g, g.Operands); len(pathspecs) > 0 {
				p.staging = append(p.staging, selection{dir: g.dir, pathspecs: pathspecs, picks: isVisible, unsure: true})
			}
		}
	}
	return p
}

func diffedBy(diff gitCall) selection {
	if diff.Operand(0) == "HEAD" {
		return selection{dir: diff.dir, pathspecs: diff.From(1), picks: anyChange}
	}
	return selection{dir: diff.dir, pathspecs: diff.Operands, picks: git.Change.Unstaged}
}

// keptElsewhere returns what cp or mv takes to a place that outlasts the command being judged.
func (j *judge) keptElsewhere(c *shell.Command) []string {
	operands := shell.ParseArgs(c.Args, "").Operands
	if len(operands) < 2 || hasOption(c.Args, "-t|--target-directory") {
		return nil
	}
	if to := c.Path(operands[len(operands)-1]); to.Abs == "" || to.Abs == "/dev/null" || j.isAboutToLose(to.Abs) {
		return nil
	}
	var kept []string
	for _, source := range operands[:len(operands)-1] {
		if p := c.Path(source); !p.Below && p.Host == nil {
			kept = append(kept, p.Abs)
		}
	}
	return kept
}

// isAboutToLose reports whether the command being judged deletes the path.
func (j *judge) isAboutToLose(abs string) bool {
	return slices.ContainsFunc(j.effects(j.current), func(e effect) bool {
		return e.action == deletes && (e.takes(abs, false) || fspath.Within(e.Abs, abs))
	})
}

func (p *past) add(g gitCall) {
	picked := selection{dir: g.dir, pathspecs: g.Operands, picks: isTracked}
	switch g.sub {
	case "add", "stage":
		if g.Has("-f --force") {
			picked.picks = anyFile
		} else if !g.Has("-u --update") {
			picked.picks = isVisible
		}
		if !g.Has("-n") && (len(g.Operands) > 0 || g.Has("-A --all -u --update")) {
			p.staging = append(p.staging, picked)
		}
	case "reset", "restore", "rm":
		if g.sub == "reset" && g.Operand(0) != "" && g.Dashes != 0 && !fspath.Exists(g.Path(g.Operand(0)).Abs) {
			picked.pathspecs = g.From(1) // After a revision.
		}
		if picked.picks, picked.unstages = anyFile, true; !g.Has("--soft") && (g.sub != "restore" || g.Has("-S --staged")) {
			p.staging = append(p.staging, picked)
		}
	case "commit":
		if len(g.Operands) > 0 {
			p.saved = append(p.saved, []selection{picked})
			return
		}
		p.popped = p.popped && len(p.staging) == 0 && !g.Has("-a --all")
		committed := append([]selection{{picks: onlyStaged}}, p.staging...)
		if g.Has("-a --all") {
			committed = append(committed, picked)
		}
		p.saved, p.staging = append(p.saved, committed), nil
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
		p.saved = slices.DeleteFunc(p.saved, func(list []selection) bool { return list[len(list)-1].stash == p.pushed })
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
		picked.picks = anyFile
	case g.Has("-u --include-untracked"):
		picked.picks = isVisible
	case g.Has("-S --staged"):
		picked.picks = onlyStaged
	}
	p.pushed++
	picked.stash = p.pushed
	p.saved = append(p.saved, append(p.staging, picked))
	p.staging, p.applied, p.popped = nil, "", false
}

// lastPick returns the selection that has the last word on a change.
func (j *judge) lastPick(co *checkout, list []selection, change git.Change) (selection, bool) {
	for _, s := range slices.Backward(list) {
		if s.picks(change) && (len(s.pathspecs) == 0 || slices.ContainsFunc(j.status(co, git.Everything, s.dir, s.pathspecs...),
			func(selected git.Change) bool { return selected.Path == change.Path })) {
			return s, true
		}
	}
	return selection{}, false
}

func (j *judge) selects(co *checkout, list []selection, change git.Change) bool {
	last, picked := j.lastPick(co, list, change)
	return picked && !last.unstages && !last.unsure
}

func (j *judge) isSaved(co *checkout, p *past, change git.Change) bool {
	return slices.ContainsFunc(p.moved, func(moved string) bool { return fspath.Within(change.Path, moved) }) ||
		slices.ContainsFunc(p.saved, func(list []selection) bool { return j.selects(co, list, change) })
}
