package gitcall

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
)

// Past is what a script has certainly done to a checkout before one of its commands.
type Past struct {
	Branch  string        // that it has switched to
	left    *string       // the branch that it has switched from; "" for the first
	Staging []Selection   // by git add, and its opposites
	Saved   [][]Selection // by a commit or a stash
	Kept    []string      // branches whose commits it has put somewhere else too

	Pushed  int    // stashes of its own
	Popped  bool   // an older stash is now only in the working tree
	Applied string // the stash that is in the working tree as well
}

// Selection is the changes that a git command picks.
type Selection struct {
	Dir       string
	Pathspecs []string
	Picks     func(git.Change) bool

	stash    int  // the number of the script's stash that holds them
	unstages bool // it takes them out of the index again
	unsure   bool // it may pick fewer
}

// coversByName is for a file that is yet to be written, of which git knows nothing.
func (s Selection) coversByName(abs string) bool {
	return slices.ContainsFunc(s.Pathspecs, func(pathspec string) bool {
		return pathspec == ":/" || fspath.Within(abs, fspath.Join(s.Dir, pathspec))
	})
}

func anyFile(git.Change) bool      { return true }
func onlyStaged(c git.Change) bool { return c.Staged() && !c.Unstaged() }

// Before replays the git commands that have succeeded by the time c runs. c may be nil.
func (co *Checkout) Before(c *shell.Command) *Past {
	p := new(Past)
	if c == nil {
		return p
	}
	for _, earlier := range c.Past() {
		switch g := co.in.Call(earlier); {
		case g.Checkout != co || g.OnlyLooks() || g.Has("-p --patch"):
		case shell.Known(strings.Join(g.Operands, "")) || g.Sub == "switch" || g.NewBranch() != "":
			p.add(g)
		case g.Sub == "add" || g.Sub == "stage":
			if pathspecs, _ := g.Pathspecs(g.Operands); len(pathspecs) > 0 {
				p.Staging = append(p.Staging, Selection{Dir: g.Dir, Pathspecs: pathspecs, Picks: git.Change.Visible, unsure: true})
			}
		}
	}
	return p
}

func (p *Past) add(g Call) {
	picked := Selection{Dir: g.Dir, Pathspecs: g.Operands, Picks: git.Change.Tracked}
	switch g.Sub {
	case "add", "stage":
		if g.Has("-f --force") {
			picked.Picks = anyFile
		} else if !g.Has("-u --update") {
			picked.Picks = git.Change.Visible
		}
		if !g.Has("-n") && (len(g.Operands) > 0 || g.Has("-A --all -u --update")) {
			p.Staging = append(p.Staging, picked)
		}
	case "reset", "restore", "rm":
		if first := g.Operand(0); g.Sub == "reset" && first != "" && g.Dashes != 0 && first[0] != ':' && !fspath.Exists(g.Path(first).Abs) {
			picked.Pathspecs = g.From(1) // After a revision.
		}
		if picked.Picks, picked.unstages = anyFile, true; g.Unstages() {
			p.Staging = append(p.Staging, picked)
		}
	case "commit":
		p.addCommit(picked, g)
	case "stash":
		p.addStash(picked, g)
	case "switch", "checkout":
		isPath := g.Sub == "checkout" && g.NewBranch() == "" && (g.Dashes >= 0 || len(g.Operands) > 1 || fspath.Exists(g.Path(g.Operand(0)).Abs))
		to, left := cmp.Or(g.NewBranch(), g.Operand(0), p.Branch), p.Branch
		switch {
		case g.Has("--detach -d"):
			to = "HEAD"
		case isPath:
			return
		case to == "-" && p.left != nil:
			to = *p.left
		}
		p.Branch, p.left = to, &left
	case "tag", "branch", "push":
		if g.Sub == "branch" && g.Has("-m -M --move") && len(g.Operands) == 1 {
			p.Branch = g.Operand(0)
		}
		if !g.Has("-d -D --delete") {
			p.Kept = append(p.Kept, g.From(1)...)
		}
	case "merge": // With --squash the commits go, but not their work.
		p.Kept = append(p.Kept, g.Operands...)
	}
}

func (p *Past) addCommit(picked Selection, g Call) {
	if len(g.Operands) > 0 {
		p.Saved = append(p.Saved, []Selection{picked})
		return
	}
	p.Popped = p.Popped && len(p.Staging) == 0 && !g.Has("-a --all")
	committed := append([]Selection{{Picks: onlyStaged}}, p.Staging...)
	if g.Has("-a --all") {
		committed = append(committed, picked)
	}
	p.Saved, p.Staging = append(p.Saved, committed), nil
}

// StashName spells out a stash as git stash list does.
func StashName(word string) string {
	if word = cmp.Or(word, "0"); strings.Trim(word, "0123456789") == "" {
		return "stash@{" + word + "}"
	}
	return word
}

func (p *Past) addStash(picked Selection, g Call) {
	verb, pathspecs := g.StashVerb()
	switch {
	case (verb == "pop" || verb == "drop") && p.Pushed == 0:
		p.Popped = p.Popped || verb == "pop" || p.Applied != ""
	case verb == "pop" || verb == "drop":
		p.Saved = slices.DeleteFunc(p.Saved, func(list []Selection) bool { return list[len(list)-1].stash == p.Pushed })
		p.Pushed--
	case verb == "apply":
		p.Applied = StashName(g.Operand(1))
	case verb == "push":
		switch {
		case g.Has("-a --all"):
			picked.Picks = anyFile
		case g.Has("-u --include-untracked"):
			picked.Picks = git.Change.Visible
		case g.Has("-S --staged"):
			picked.Picks = onlyStaged
		}
		p.Pushed++
		picked.Pathspecs, picked.stash = pathspecs, p.Pushed
		p.Saved = append(p.Saved, append(p.Staging, picked))
		p.Staging, p.Applied, p.Popped = nil, "", false
	}
}

// lastPick returns the selection that has the last word on a change.
func (co *Checkout) lastPick(list []Selection, change git.Change) (Selection, bool) {
	for _, s := range slices.Backward(list) {
		if s.Picks(change) && (len(s.Pathspecs) == 0 || co.changedPaths(s)[change.Path]) {
			return s, true
		}
	}
	return Selection{}, false
}

func (co *Checkout) changedPaths(s Selection) map[string]bool {
	return once(co.in, co.selected, append([]string{s.Dir}, s.Pathspecs...), func() (map[string]bool, error) {
		paths := map[string]bool{}
		for _, change := range co.Changes(git.Everything, s.Dir, s.Pathspecs...) {
			paths[change.Path] = true
		}
		return paths, nil
	})
}

// Unstages reports whether the selections, in turn, end by taking the change out of the index.
func (co *Checkout) Unstages(list []Selection, change git.Change) bool {
	last, picked := co.lastPick(list, change)
	return picked && last.unstages
}

// Selects reports whether the selections, in turn, certainly end up with the change.
func (co *Checkout) Selects(list []Selection, change git.Change) bool {
	last, picked := co.lastPick(list, change)
	return picked && !last.unstages && !last.unsure
}
