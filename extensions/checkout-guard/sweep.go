package checkoutguard

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

// maxOffered keeps an offered command readable.
const maxOffered = 40

// sweep is a git command that takes untracked files.
type sweep struct {
	named      []string // absolute
	words      []string // all of its pathspecs
	isSweeping bool
	ignoredToo bool
}

func sweepOf(call gitcall.Call) (s sweep) {
	everything := false
	switch call.Sub {
	case "add", "stage":
		if call.Has("-n -u --update -p --patch -i --interactive -e --edit --refresh --renormalize") {
			return s
		}
		s.words, s.ignoredToo = call.Operands, call.Has("-f --force")
		everything = call.Has("-A --all --no-ignore-removal")
	case "stash":
		verb, pathspecs := call.StashVerb()
		if verb != "push" || !call.Has("-u --include-untracked -a --all") {
			return s
		}
		s.words, s.ignoredToo, everything = pathspecs, call.Has("-a --all"), true
	default:
		return s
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
	pathspecs, _ := call.Pathspecs(s.words)
	if len(pathspecs) == 0 {
		return nil
	}
	args := append([]string{"ls-files", "--others", "--full-name", "-z"}, options...)
	if !s.ignoredToo {
		args = append(args, "--exclude-standard")
		for line := range strings.Lines(call.Command.Written(co.Root + "/.gitignore")) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && shell.Known(line) {
				args = append(args, "--exclude="+line)
			}
		}
	}
	return slices.DeleteFunc(co.Names(call.Dir, append(append(args, "--"), pathspecs...)...), func(name string) bool {
		abs := fspath.Clean(co.Root + "/" + name)
		return slices.Contains(s.named, abs) || call.Command.HasRemoved(abs)
	})
}

func (g *guard) checkSweep(call gitcall.Call) {
	s, co := sweepOf(call), call.Checkout
	if !g.isOurs(co.Repo) || len(s.words) == 0 {
		return
	}
	g.confirmStaged(call, s.named)
	if !s.isSweeping {
		return
	}
	l := loadLedger(co.Root)
	named, _ := g.stagingOf(co.Repo)
	var foreign, strays []string
	for _, name := range append(g.taken(call, s), g.madeAndCommitted(call, s)...) {
		switch found := l.lookup(name); {
		case g.isOwn(l, name) || slices.Contains(named, co.Root+"/"+name):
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
	g.report(sweepingAdd, "This would sweep up %s. %s", strings.Join(kinds, "; and "), g.offer(call, l))
}

// madeAndCommitted returns the new files that the script writes, if it commits
// too, since then there is no afterwards in which to catch them.
func (g *guard) madeAndCommitted(call gitcall.Call, s sweep) []string {
	var names []string
	for _, abs := range call.Command.NewFiles() {
		name, inside := fspath.Rel(abs, call.Checkout.Root)
		covered := slices.ContainsFunc(s.words, func(word string) bool { return word == ":/" || fspath.Within(abs, call.Path(word).Abs) })
		if inside && covered && g.commits() && !call.Command.HasRemoved(abs) && name != ".gitignore" && call.Checkout.Ask("check-ignore", "--", abs) == "" {
			names = append(names, name)
		}
	}
	return names
}

func (g *guard) commits() bool {
	return slices.ContainsFunc(g.script.Commands, func(c *shell.Command) bool { return g.Call(c).Sub == "commit" })
}

// listFolded names a wholly untracked folder once, unless the agent's own work is in it.
func (g *guard) listFolded(call gitcall.Call, s sweep, l ledger, names []string) string {
	folders := slices.DeleteFunc(g.taken(call, s, "--directory"), func(folder string) bool {
		for name := range l.Paths {
			if strings.HasPrefix(name, folder) && g.isOwn(l, name) {
				return true
			}
		}
		return !strings.HasSuffix(folder, "/")
	})
	var shown []string
	for _, name := range names {
		if at, _ := slices.BinarySearch(folders, name); at > 0 && strings.HasPrefix(name, folders[at-1]) {
			name = folders[at-1]
		}
		shown = append(shown, g.name(call.Checkout.Root+"/"+name))
	}
	return text.ListUpTo(slices.Compact(shown), 10)
}

// offer never includes -u or a folder, which would take the user's changes too.
func (g *guard) offer(call gitcall.Call, l ledger) string {
	co := call.Checkout
	if call.Sub == "stash" {
		return "Use " + g.gitCommand(co.Root, "stash", "push") + " for the tracked changes, and name any untracked file that should go with them."
	}
	var own []string
	for _, change := range co.Changes(git.Everything, co.Root) {
		name, _ := fspath.Rel(change.Path, co.Root)
		found := l.Paths[name]
		if change.Untracked() && g.isOwn(l, name) || change.Tracked() && change.Tree != ' ' && found.Session == g.id && found.Origin != stray {
			own = append(own, change.Path)
		}
	}
	if len(own) == 0 {
		return "Name each file that belongs to your work instead; " + g.gitCommand(co.Root, "status", "--short") + " lists the changes."
	}
	return "Stage your own edits with " + g.gitCommand(co.Root, append([]string{"add", "--"}, own[:min(len(own), maxOffered)]...)...) + ", and name any other file that belongs to your work."
}

// gitCommand writes a command for the checkout at root that works from the
// session's folder. The words after "--" are absolute paths.
func (g *guard) gitCommand(root string, words ...string) string {
	command, name := []string{"git"}, g.name
	if root != g.env.Root {
		command = append(command, "-C", g.name(root))
		name = func(abs string) string { return strings.TrimPrefix(abs, root+"/") }
	}
	words = slices.Clone(words)
	if dashes := slices.Index(words, "--"); dashes >= 0 {
		for i := dashes + 1; i < len(words); i++ {
			words[i] = name(words[i])
		}
		if strings.ContainsAny(strings.Join(words[dashes:], ""), `*?[:\`) {
			command = append(command, "--literal-pathspecs")
		}
	}
	return shell.Suggest(append(command, words...)...)
}
