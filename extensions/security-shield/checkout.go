package shield

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
)

// maxPathspecs is where asking about the whole checkout becomes cheaper.
const maxPathspecs = 100

// checkout is a repository, with the answers that git has given about it.
type checkout struct {
	*git.Repo
	statuses map[string][]git.Change
	answers  map[string]string
	diffs    map[string][]git.Diff
}

func (j *judge) checkout(repo *git.Repo) *checkout {
	if j.checkouts[repo.Root] == nil {
		repo.Trusted = fspath.Within(repo.Root, j.env.Root) && j.env.Trusted()
		j.checkouts[repo.Root] = &checkout{repo, map[string][]git.Change{}, map[string]string{}, map[string][]git.Diff{}}
	}
	return j.checkouts[repo.Root]
}

// ask puts a question to git once. The answer is "" if there is no such thing.
func (j *judge) ask(co *checkout, args ...string) string {
	question := strings.Join(args, "\x00")
	if _, asked := co.answers[question]; !asked {
		var err error
		co.answers[question], err = co.Query(j.ctx, args...)
		j.answered(err)
	}
	return co.answers[question]
}

func (j *judge) status(co *checkout, scope git.Scope, dir string, pathspecs ...string) []git.Change {
	question := strings.Join(append([]string{string(scope), dir}, pathspecs...), "\x00")
	if _, asked := co.statuses[question]; !asked {
		var err error
		co.statuses[question], err = co.Status(j.ctx, scope, dir, pathspecs...)
		j.answered(err)
	}
	return co.statuses[question]
}

// changesAt returns at least the changes at and below the paths. A script that
// keeps asking gets one answer for the whole checkout.
func (j *judge) changesAt(co *checkout, paths []string) []git.Change {
	var pathspecs []string
	for _, path := range paths {
		relative, inside := fspath.Rel(path, co.Root)
		if !inside || len(paths) > maxPathspecs || len(co.statuses) > 2 {
			return j.status(co, git.Everything, co.Root)
		}
		// git says nothing of a path that is deep inside an ignored folder.
		top, _, _ := strings.Cut(relative, "/")
		if pathspec := co.Literal(fspath.Join(co.Root, top)); !slices.Contains(pathspecs, pathspec) {
			pathspecs = append(pathspecs, pathspec)
		}
	}
	return j.status(co, git.Everything, co.Root, pathspecs...)
}
