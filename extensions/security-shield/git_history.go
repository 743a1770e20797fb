package shield

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

const immediately text.Words = "now all 0"

// checkHistory judges the commands that lose commits and stashes.
func (j *judge) checkHistory(sub string, g gitCall) {
	if g.Has("-n --dry-run --analyze") {
		return
	}
	switch verb := g.Operand(0); sub {
	case "stash":
		if verb == "drop" || verb == "clear" {
			j.checkStashDrop(g, verb)
		}
	case "branch":
		if !g.Has("-r --remotes") && (g.Has("-D") || g.Has("-d --delete") && g.Has("-f --force")) {
			j.checkOrphans(g, g.Operands)
		}
	case "update-ref":
		if verb == "HEAD" {
			verb = "refs/heads/" + j.branch(g)
		}
		if branch, ok := strings.CutPrefix(verb, "refs/heads/"); ok && g.Has("-d") {
			j.checkOrphans(g, []string{branch})
		} else if verb == "refs/stash" && g.Has("-d") {
			j.checkStashDrop(g, "clear")
		}
	case "reflog":
		if verb == "drop" || verb == "expire" && slices.ContainsFunc(g.Values("--expire --expire-unreachable"), immediately.Has) {
			j.reportErasure()
		}
	case "gc":
		if immediately.Has(g.Value("--prune")) {
			j.reportErasure()
		}
	case "prune":
		if immediately.Has(cmp.Or(g.Value("--expire"), "now")) {
			j.reportErasure()
		}
	case "filter-branch", "filter-repo":
		j.report(gitEraseHistory, "This would rewrite every commit of the repository, and reset its working tree. Try it on a copy: %s.",
			suggestion("git", "clone", "--no-local", ".", "../rewritten"))
	}
}

func (j *judge) reportErasure() {
	j.report(gitEraseHistory, "This would erase what git keeps to recover lost commits and stashes. %s frees space and keeps that.", suggestion("git", "gc"))
}

func (j *judge) checkStashDrop(g gitCall, verb string) {
	if g.co.applied && verb == "drop" {
		return
	}
	list, err := g.co.Query(j.ctx, "stash", "list", "--format=%gd")
	stashes := strings.Fields(list)
	if verb == "drop" {
		chosen := cmp.Or(g.Operand(1), "0")
		stashes = slices.DeleteFunc(stashes, func(stash string) bool { return stash != chosen && stash != "stash@{"+chosen+"}" })
	}
	stashes = slices.DeleteFunc(stashes, func(stash string) bool { return j.isApplied(g.co, stash) })
	if g.co.stashes > 0 {
		stashes = []string{"stash@{0}"}
	}
	if j.answered(err) && len(stashes) > 0 {
		j.report(gitDropStash, "This would drop %s, whose changes are nowhere else. A stash costs nothing to keep; %s shows what it holds.",
			text.List(stashes), suggestion("git", "stash", "show", "-p", stashes[0]))
	}
}

// isApplied reports whether the working tree has each file as the stash has it.
func (j *judge) isApplied(co *checkout, stash string) bool {
	untracked, _ := co.Query(j.ctx, "rev-parse", "--verify", "--quiet", stash+"^3")
	stashed, err := co.Query(j.ctx, "diff-tree", "-r", "-z", "--name-only", stash+"^1", stash)
	if untracked != "" || stashed == "" || err != nil {
		return false
	}
	differing, err := co.Inspect(j.ctx, co.Root, "diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", "--ignore-submodules", stash, "--")
	names := strings.Split(differing, "\x00")
	return err == nil && !slices.ContainsFunc(strings.Split(stashed, "\x00"), func(name string) bool { return name != "" && slices.Contains(names, name) })
}

// listsBranches reports a command that prints local branches, merged or not.
func listsBranches(c *shell.Command) bool {
	args := shell.ParseArgs(c.Args, "")
	return c.Name == "git" && text.Words("branch for-each-ref").Has(args.Operand(0)) && !args.Has("--merged --show-current")
}

func (j *judge) checkOrphans(g gitCall, words []string) {
	branches := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !shell.Known(word) })
	if j.comesFrom(strings.Join(words, " "), listsBranches) {
		all, err := g.co.Query(j.ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
		j.answered(err)
		current := j.branch(g)
		branches = slices.DeleteFunc(strings.Fields(all), func(branch string) bool { return branch == current || sharedBranches.Has(branch) })
	}
	elsewhere := []string{"--not"}
	for _, branch := range branches {
		elsewhere = append(elsewhere, "--exclude="+branch)
	}
	elsewhere = append(elsewhere, "--branches", "--remotes", "--tags", "--")
	for _, branch := range branches {
		count, err := g.co.Query(j.ctx, append([]string{"rev-list", "--count", "refs/heads/" + branch}, elsewhere...)...)
		if j.answered(err) && count != "" && count != "0" {
			j.report(gitOrphanCommits, "This would delete the branch %s, and %s of its commits would then be on no branch, tag or remote. Keep them with %s first.",
				text.Quote(branch), count, suggestion("git", "tag", "archive/"+branch, branch))
			return
		}
	}
}
