package checkoutguard

import (
	"slices"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/text"
)

// checkEdits denies an edit in another checkout, where it would mix with someone else's work.
func (g *guard) checkEdits() {
	for _, write := range g.e.Writes {
		for _, file := range []string{write.Path, write.Target()} {
			file = fspath.Real(file)
			other := git.Find(fspath.Dir(file))
			if other == nil || other.Root == g.env.Root || !g.env.Repo.IsSame(other) ||
				fspath.Within(file, other.CommonDir) || slices.ContainsFunc(g.session.Worktrees, func(made string) bool { return fspath.Real(made) == fspath.Real(other.GitDir) }) {
				continue
			}
			relative, _ := fspath.Rel(file, other.Root)
			g.report(otherCheckout, "%s is in another checkout of this repository, which may hold someone else's work. This session works in %s, where that file is %s.",
				text.Quote(file), text.Quote(g.env.Root), text.Quote(g.env.Root+"/"+relative))
			return
		}
	}
}

func withSubmodules(repo *git.Repo) []*git.Repo {
	repos := []*git.Repo{repo}
	for _, submodule := range repo.Submodules() {
		repos = append(repos, withSubmodules(submodule)...)
	}
	return repos
}

// checkouts returns the session's own, and the others of the repository that the script enters.
func (g *guard) checkouts() []*git.Repo {
	repos, seen := withSubmodules(g.env.Repo), map[string]bool{g.env.Dir: true}
	for _, c := range g.script.Commands {
		if seen[c.Dir] || c.Host != nil {
			continue
		}
		seen[c.Dir] = true
		repo := git.Find(fspath.Real(c.Dir))
		if repo != nil && g.env.Repo.Includes(repo) && !slices.ContainsFunc(repos, func(known *git.Repo) bool { return known.Root == repo.Root }) {
			repos = append(repos, repo)
		}
	}
	return repos
}
