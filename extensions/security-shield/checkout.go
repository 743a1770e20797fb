package shield

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
)

// maxPathspecs is where asking about the whole checkout becomes cheaper.
const maxPathspecs = 100

// checkout is a repository, with what the script has done to it so far.
type checkout struct {
	*git.Repo
	statuses map[string][]git.Change // by question

	branch       string      // that the script has switched to
	added, saved []selection // by git add; by a commit or a stash
	stashes      int         // pushed, less those popped
	applied      bool        // the newest stash is in the working tree
}

// selection is the changes that a git command picks. Git is asked which they
// are only if a later command would destroy something.
type selection struct {
	dir       string
	pathspecs []string
	picks     func(git.Change) bool
	stashed   bool
}

func (j *judge) checkout(repo *git.Repo) *checkout {
	if j.checkouts[repo.Root] == nil {
		repo.Trusted = fspath.Within(repo.Root, j.env.Root) && j.env.Trusted()
		j.checkouts[repo.Root] = &checkout{Repo: repo, statuses: map[string][]git.Change{}}
	}
	return j.checkouts[repo.Root]
}

func (j *judge) status(co *checkout, scope git.Scope, dir string, pathspecs ...string) []git.Change {
	question := strings.Join(append([]string{string(rune('0' + scope)), dir}, pathspecs...), "\x00")
	changes, asked := co.statuses[question]
	if !asked && j.err == nil {
		var err error
		changes, err = co.Status(j.ctx, scope, dir, pathspecs...)
		j.answered(err)
		co.statuses[question] = changes
	}
	return changes
}

// changesAt returns at least the changes at and below the paths. A script that
// keeps asking gets one answer for the whole checkout.
func (j *judge) changesAt(co *checkout, paths []string) []git.Change {
	var pathspecs []string
	for _, path := range paths {
		// git says nothing of a path that is deep inside an ignored folder.
		relative, inside := fspath.Rel(path, co.Root)
		if !inside || len(paths) > maxPathspecs || len(co.statuses) > 2 {
			return j.status(co, git.Everything, co.Root)
		}
		top, _, _ := strings.Cut(relative, "/")
		if pathspec := co.Literal(fspath.Join(co.Root, top)); !slices.Contains(pathspecs, pathspec) {
			pathspecs = append(pathspecs, pathspec)
		}
	}
	return j.status(co, git.Everything, co.Root, pathspecs...)
}

func (j *judge) isSaved(co *checkout, change git.Change) bool {
	return slices.ContainsFunc(co.saved, func(s selection) bool {
		return s.picks(change) && (len(s.pathspecs) == 0 || slices.ContainsFunc(j.status(co, git.Everything, s.dir, s.pathspecs...),
			func(selected git.Change) bool { return selected.Path == change.Path }))
	})
}

func isTracked(c git.Change) bool { return !c.Untracked() && !c.Ignored() }
func isVisible(c git.Change) bool { return !c.Ignored() }

// noteSaves follows the commands that put work somewhere safe.
func (co *checkout) noteSaves(dir, sub string, args shell.Args) {
	picked := selection{dir: dir, pathspecs: args.Operands, picks: isTracked}
	if !shell.Known(strings.Join(args.Operands, "")) || args.Has("--dry-run -p --patch") {
		return
	}
	switch {
	case sub == "add" || sub == "stage":
		if !args.Has("-u --update") {
			picked.picks = isVisible
		}
		if !args.Has("-n") && (len(args.Operands) > 0 || args.Has("-A --all -u --update")) {
			co.added = append(co.added, picked)
		}
	case sub == "commit" && len(args.Operands) > 0:
		co.saved = append(co.saved, picked)
	case sub == "commit":
		if !args.Has("-a --all") {
			picked.picks = func(c git.Change) bool { return c.Staged() && !c.Unstaged() }
		}
		co.saved, co.added = append(append(co.saved, co.added...), picked), nil
	case sub == "stash":
		co.noteStash(picked, args)
	}
}

func (co *checkout) noteStash(picked selection, args shell.Args) {
	verb := args.Operand(0)
	if args.Dashes == 0 {
		verb = ""
	}
	switch verb {
	case "pop", "apply":
		co.saved = slices.DeleteFunc(co.saved, func(s selection) bool { return s.stashed && verb == "pop" })
		if co.applied = verb == "apply"; verb == "pop" {
			co.stashes--
		}
		return
	case "push":
		picked.pathspecs = args.From(1)
	case "save":
		picked.pathspecs = nil
	case "":
	default:
		return
	}
	switch {
	case args.Has("-a --all"):
		picked.picks = func(git.Change) bool { return true }
	case args.Has("-u --include-untracked"):
		picked.picks = isVisible
	case args.Has("-S --staged"):
		picked.picks = func(c git.Change) bool { return c.Staged() && !c.Unstaged() }
	}
	for _, s := range append(co.added, picked) {
		s.stashed = true
		co.saved = append(co.saved, s)
	}
	co.added, co.applied = nil, false
	co.stashes++
}
