// Package gitcall works out what the git commands of a script would do in the
// checkouts that they run in. It asks git each question once, and only when needed.
package gitcall

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
)

// Inspector looks at checkouts for one event.
type Inspector struct {
	// Err is the first question that went unanswered. Its answer then looks
	// empty, which must never be taken for "clean".
	Err error

	ctx       context.Context
	trusted   func(root string) bool
	checkouts map[string]*Checkout
	calls     map[*shell.Command]Call
}

// NewInspector is told which checkouts may run their own filters.
func NewInspector(ctx context.Context, trusted func(root string) bool) *Inspector {
	return &Inspector{ctx: ctx, trusted: trusted, checkouts: map[string]*Checkout{}, calls: map[*shell.Command]Call{}}
}

// Answered records a failure, and reports whether there was none.
func (in *Inspector) Answered(err error) bool {
	in.Err = cmp.Or(in.Err, err)
	return err == nil
}

// Checkout is a repository, with the answers that git has given about it.
type Checkout struct {
	*git.Repo

	in       *Inspector
	statuses map[string][]git.Change
	answers  map[string]string
	diffs    map[string][]git.Diff
	selected map[string]map[string]bool
}

// Checkout returns the one Checkout for a repository.
func (in *Inspector) Checkout(repo *git.Repo) *Checkout {
	if in.checkouts[repo.Root] == nil {
		own := *repo
		own.Trusted = func() bool { return in.trusted(own.Root) }
		in.checkouts[repo.Root] = &Checkout{&own, in, map[string][]git.Change{}, map[string]string{}, map[string][]git.Diff{}, map[string]map[string]bool{}}
	}
	return in.checkouts[repo.Root]
}

func once[T any](in *Inspector, answers map[string]T, question []string, ask func() (T, error)) T {
	key := strings.Join(question, "\x00")
	if _, asked := answers[key]; !asked {
		var err error
		answers[key], err = ask()
		in.Answered(err)
	}
	return answers[key]
}

// Ask is [git.Repo.Query].
func (co *Checkout) Ask(args ...string) string {
	return once(co.in, co.answers, args, func() (string, error) { return co.Query(co.in.ctx, args...) })
}

// Names is [Checkout.Ask] for a command that prints names, each ending in NUL.
func (co *Checkout) Names(dir string, args ...string) []string {
	out := once(co.in, co.answers, append([]string{dir}, args...), func() (string, error) { return co.Inspect(co.in.ctx, dir, args...) })
	return git.SplitNames(out)
}

// Head returns the commit that is checked out, or "" on an unborn branch.
func (co *Checkout) Head() string { return co.Ask("rev-parse", "--verify", "--quiet", "HEAD") }

// Changes is [git.Repo.Status].
func (co *Checkout) Changes(scope git.Scope, dir string, pathspecs ...string) []git.Change {
	return once(co.in, co.statuses, append([]string{string(scope), dir}, pathspecs...), func() ([]git.Change, error) {
		return co.Status(co.in.ctx, scope, dir, pathspecs...)
	})
}

// Diffs is [git.Repo.Diff].
func (co *Checkout) Diffs(against string) []git.Diff {
	return once(co.in, co.diffs, []string{against}, func() ([]git.Diff, error) { return co.Diff(co.in.ctx, against) })
}

// maxPathspecs is where asking about the whole checkout becomes cheaper.
const maxPathspecs = 100

// ChangesAt returns at least the changes at and below the paths. A script that
// keeps asking gets one answer for the whole checkout.
func (co *Checkout) ChangesAt(paths ...string) []git.Change {
	var pathspecs []string
	for _, path := range paths {
		relative, inside := fspath.Rel(path, co.Root)
		if !inside || len(paths) > maxPathspecs || len(co.statuses) > 2 {
			return co.Changes(git.Everything, co.Root)
		}
		// git says nothing of a path that is deep inside an ignored folder.
		top, _, _ := strings.Cut(relative, "/")
		if pathspec := co.Literal(fspath.Join(co.Root, top)); !slices.Contains(pathspecs, pathspec) {
			pathspecs = append(pathspecs, pathspec)
		}
	}
	return co.Changes(git.Everything, co.Root, pathspecs...)
}

// IsMerging reports that the next commit finishes a merge, a cherry-pick or a revert.
func (co *Checkout) IsMerging() bool {
	return slices.ContainsFunc([]string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"}, func(name string) bool { return fspath.Exists(co.GitDir + "/" + name) })
}
