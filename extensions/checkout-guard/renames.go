package checkoutguard

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/internal/untracked"
	"github.com/gustlock/gustlock/policy"
)

// maxHashed bounds the new files that are compared with deleted ones.
const maxHashed = 2000

// renamed maps new untracked files to the file that each came from.
func (g *guard) renamed(repo *git.Repo, changes untracked.Changes) map[string]string {
	moves := g.moves(repo)
	files := slices.DeleteFunc(slices.Clone(changes.Untracked), func(name string) bool { return untracked.IsFolder(name) || strings.ContainsAny(name, "\n\"") })
	if g.e.Kind != policy.PostToolUse || len(files) == 0 || !changes.MayHaveMoved && len(moves) == 0 {
		return nil
	}
	deleted, blobs := map[string]bool{}, map[string]string{}
	for _, line := range g.Checkout(repo).Names(repo.Root, "ls-files", "--deleted", "--stage", "-z") {
		if mode, rest, _ := strings.Cut(line, " "); mode != "160000" {
			blob, _, _ := strings.Cut(rest, " ")
			_, name, _ := strings.Cut(rest, "\t")
			deleted[name], blobs[blob] = true, name
		}
	}
	sources, gone := map[string]string{}, text.Set(changes.Gone)
	// The command tells of a file that was changed as well as moved.
	for _, name := range files {
		for to := name; to != "."; to = path.Dir(to) {
			for _, from := range moves[to] {
				if source := from + name[len(to):]; deleted[source] || gone[source] {
					sources[name] = source
				}
			}
		}
	}
	// The content tells of one that some other program moved.
	files = slices.DeleteFunc(files, func(name string) bool { return !fspath.HasContent(repo.Root + "/" + name) })
	if len(blobs) > 0 && len(files) > 0 && len(files) <= maxHashed {
		out, _ := repo.Exec(g.ctx, git.Invocation{Dir: repo.Root, Stdin: strings.Join(files, "\n") + "\n"}, "hash-object", "--no-filters", "--stdin-paths") // Unknown, they count as strays.
		for i, blob := range strings.Fields(out) {
			if source := blobs[blob]; source != "" {
				sources[files[i]] = cmp.Or(sources[files[i]], source)
			}
		}
	}
	return sources
}

// moves maps each place where mv may have put something to where that was.
func (g *guard) moves(repo *git.Repo) map[string][]string {
	moves := map[string][]string{}
	for _, c := range g.script.Commands {
		operands := shell.ParseArgs(c.Args, "").Operands
		if c.Name != "mv" || len(operands) < 2 {
			continue
		}
		to, inside := fspath.Rel(c.Path(operands[len(operands)-1]).Abs, repo.Root)
		for _, source := range operands[:len(operands)-1] {
			if from, ok := fspath.Rel(c.Path(source).Abs, repo.Root); ok && inside {
				into := path.Join(to, path.Base(from))
				moves[to], moves[into] = append(moves[to], from), append(moves[into], from)
			}
		}
	}
	return moves
}
