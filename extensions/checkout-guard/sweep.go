package checkoutguard

import (
	"slices"
	"strings"
	"sync"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

// sweep is a git command that takes untracked files.
type sweep struct {
	named      []string // absolute
	words      []string // all of its pathspecs
	isSweeping bool
	ignoredToo bool
}

func sweepOf(call gitcall.Call) (s sweep) {
	var everything bool
	switch call.Sub {
	case "add", "stage":
		if call.Has("-n -u --update -p --patch -i --interactive -e --edit --refresh --renormalize") {
			return s
		}
		s.words, s.ignoredToo = call.Operands, call.Has("-f --force")
		s.isSweeping = call.Has("--pathspec-from-file") // Of who knows what.
		everything = call.Has("-A --all --no-ignore-removal") && !s.isSweeping
	case "update-index":
		s.words, s.isSweeping = call.Operands, call.Has("--stdin --index-info")
		if !call.Has("--add") {
			return sweep{}
		}
	case "stash":
		verb, pathspecs := call.StashVerb()
		if verb != "push" || !call.Has("-u --include-untracked -a --all") {
			return s
		}
		s.words, s.ignoredToo, everything = pathspecs, call.Has("-a --all"), true
	default:
		return s
	}
	if call.Value("--pathspec-from-file") == "-" || call.Has("--stdin") {
		s.words = strings.FieldsFunc(call.Command.Stdin, func(r rune) bool { return r == '\n' })
	}
	if len(s.words) == 0 && everything {
		s.words = []string{":/"}
	}
	for _, word := range s.words {
		if call.Names(word) {
			s.named = append(s.named, call.Path(word).Abs)
		} else {
			s.isSweeping = true
		}
	}
	return s
}

// taken asks git which untracked files the command would take without naming them.
func (g *guard) taken(call gitcall.Call, s sweep, options ...string) []string {
	co := call.Checkout
	pathspecs, _ := call.Pathspecs(slices.DeleteFunc(slices.Clone(s.words), func(word string) bool { return listsOnlyTracked(call, word) }))
	if len(pathspecs) == 0 {
		return nil
	}
	args := append([]string{"ls-files", "--others", "--full-name", "-z"}, options...)
	if !s.ignoredToo {
		args = slices.Concat(args, []string{"--exclude-standard"}, newExcludes(call))
	}
	return slices.DeleteFunc(co.Names(call.Dir, append(append(args, "--"), pathspecs...)...), func(name string) bool {
		abs := fspath.Clean(co.Root + "/" + name)
		return slices.Contains(s.named, abs) || call.Command.HasRemoved(abs)
	})
}

// listsOnlyTracked reports a word that git diff or git ls-files fills in.
func listsOnlyTracked(call gitcall.Call, word string) bool {
	if search := call.Path(word).Search; search != nil && search.Listing != nil {
		return !search.Listing.Untracked && !search.Listing.Ignored
	}
	lister := call.Command.Origin(word, gitcall.ListsChanges)
	return lister != nil && lister.Args[0] == "diff"
}

// newExcludes turns the ignore rules that the script writes into options.
func newExcludes(call gitcall.Call) (options []string) {
	co := call.Checkout
	for line := range strings.Lines(call.Command.Written(co.Root+"/.gitignore") + "\n" + call.Command.Written(co.CommonDir+"/info/exclude")) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && shell.Known(line) {
			options = append(options, "--exclude="+line)
		}
	}
	return options
}

// uncovered returns what the sweep would take because the script first replaces or removes .gitignore.
func (g *guard) uncovered(call gitcall.Call, s sweep) []string {
	co := call.Checkout
	content := call.Command.Written(co.Root + "/.gitignore")
	if s.ignoredToo || (content == "" || !shell.Known(content)) && !call.Command.HasRemoved(co.Root+"/.gitignore") {
		return nil
	}
	s.ignoredToo = true
	return slices.DeleteFunc(g.taken(call, s, append(newExcludes(call), "--directory", "--no-empty-directory")...), func(name string) bool {
		return !strings.HasPrefix(co.Ask("check-ignore", "--verbose", "--", "./"+name), ".gitignore:")
	})
}

func (g *guard) checkSweep(call gitcall.Call) {
	s, co := sweepOf(call), call.Checkout
	if !g.env.Repo.Includes(co.Repo) || len(s.words) == 0 && !s.isSweeping {
		return
	}
	g.confirmStaged(call, s.named)
	if !s.isSweeping {
		return
	}
	l := loadLedger(co.Root)
	named := text.Set(g.stagingOf(co.Repo).Named)
	released := sync.OnceValue(func() map[string]bool {
		return text.Set(co.Names(co.Root, "diff", "--cached", "--name-only", "--diff-filter=D", "--no-renames", "--no-relative", "-z"))
	})
	unstaged := g.unstagedNext(call)
	var foreign, strays []string
	for _, name := range slices.Concat(g.taken(call, s), g.uncovered(call, s), g.madeAndCommitted(call)) {
		switch found := l.lookup(name); {
		case g.isOwn(l, name) || named[co.Root+"/"+name]:
		case slices.ContainsFunc(unstaged, func(dir string) bool { return fspath.Within(co.Root+"/"+name, dir) }):
		case released()[name]: // After git rm --cached it is still in the last commit.
		case found.Origin == stray && found.Session == g.id || !fspath.Exists(co.Root+"/"+name):
			strays = append(strays, name)
		default:
			foreign = append(foreign, name)
		}
	}
	if len(foreign)+len(strays) == 0 {
		g.noteCommitting(call)
		return
	}
	var kinds []string
	if len(foreign) > 0 {
		kinds = append(kinds, "files that are not yours, and may be the user's or another agent's: "+g.listFolded(call, s, l, foreign))
	}
	if len(strays) > 0 {
		kinds = append(kinds, "files that come from commands rather than your edits: "+g.listFolded(call, s, l, strays))
	}
	g.report(sweepingAdd, "This would sweep up %s. %s", strings.Join(kinds, "; and "), g.offer(call, s, l))
}

// unstagedNext returns the paths that the script takes out of the index again, right after a sweep.
func (g *guard) unstagedNext(sweep gitcall.Call) (paths []string) {
	for _, c := range g.script.Commands[slices.Index(g.script.Commands, sweep.Command)+1:] {
		next := g.Call(c)
		if sweep.Sub == "stash" || !next.Unstages() {
			break
		}
		for _, operand := range next.Operands {
			if p := next.Path(operand); !p.Below {
				paths = append(paths, p.Abs)
			}
		}
	}
	return paths
}

// madeAndCommitted returns the new files that the script writes, if it commits
// too, since then there is no afterwards in which to catch them.
func (g *guard) madeAndCommitted(sweep gitcall.Call) []string {
	var names []string
	made := text.Set(sweep.Command.NewFiles())
	for _, c := range g.script.Commands {
		if commit := g.Call(c); len(made) > 0 && commit.Sub == "commit" && commit.Checkout == sweep.Checkout {
			for _, abs := range commit.RecordedOutputs() {
				if name, _ := fspath.Rel(abs, sweep.Checkout.Root); made[abs] && !goesWithWork(name) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

func (g *guard) commits() bool {
	return slices.ContainsFunc(g.script.Commands, func(c *shell.Command) bool { return g.Call(c).Sub == "commit" })
}

// listFolded names a wholly untracked folder once, unless the agent's own work is in it.
func (g *guard) listFolded(call gitcall.Call, s sweep, l ledger, names []string) string {
	mixed := l.foldersOf(func(name string, _ entry) bool { return g.isOwn(l, name) })
	folders := slices.DeleteFunc(g.taken(call, s, "--directory"), func(folder string) bool { return mixed[folder] || !strings.HasSuffix(folder, "/") })
	var shown []string
	for _, name := range names {
		if at, _ := slices.BinarySearch(folders, name); at > 0 && strings.HasPrefix(name, folders[at-1]) {
			name = folders[at-1]
		}
		shown = append(shown, g.name(call.Checkout.Root+"/"+name))
	}
	return text.ListUpTo(slices.Compact(shown), 10)
}

// reachOf tells which files the sweep's pathspecs cover, so that an offer stages no more than was meant.
func reachOf(call gitcall.Call, s sweep) func(name string) bool {
	pathspecs, _ := call.Pathspecs(s.words)
	if len(pathspecs) == 0 {
		return func(string) bool { return true }
	}
	covered := text.Set(call.Checkout.Names(call.Dir, append([]string{"ls-files", "--cached", "--others", "--exclude-standard", "--full-name", "-z", "--"}, pathspecs...)...))
	return func(name string) bool { return covered[name] }
}

// offer never includes -u or a folder, which would take the user's changes too.
func (g *guard) offer(call gitcall.Call, s sweep, l ledger) string {
	co := call.Checkout
	if call.Sub == "stash" {
		return "Use " + g.gitCommand(co.Root, "stash", "push") + " for the tracked changes, and name any untracked file that should go with them."
	}
	var own, others []string
	reaches := reachOf(call, s)
	for _, change := range co.Changes(git.Everything, co.Root) {
		name, _ := fspath.Rel(change.Path, co.Root)
		if !reaches(name) {
			continue
		}
		found, unstaged := l.Paths[name], change.Tracked() && change.Tree != ' '
		if change.Untracked() && g.isOwn(l, name) || unstaged && found.Session == g.id && (found.Origin == edited || found.Origin == written) {
			own = append(own, change.Path)
		} else if unstaged {
			others = append(others, change.Path)
		}
	}
	advice := "Name each file that belongs to your work instead."
	if len(own) > 0 {
		advice = "Stage your own edits with " + g.gitCommandOn(co.Root, own, "add") + ", and name any other file that belongs to your work."
	}
	if len(others) > 0 {
		advice += " These tracked files were changed by a command or by someone else: " + g.list(others) + "."
	}
	return advice
}
