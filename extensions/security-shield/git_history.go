package shield

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

const immediately text.Words = "now all 0"

// checkHistory judges the commands that lose commits and stashes.
func (j *judge) checkHistory(g gitcall.Call) {
	if g.Has("-n --dry-run --analyze") {
		return
	}
	switch verb := g.Operand(0); g.Sub {
	case "stash":
		if verb == "drop" || verb == "clear" {
			j.checkStashDrop(g, verb)
		}
	case "branch":
		j.checkBranch(g)
	case "checkout", "switch":
		if branch := g.Value("-B -C --force-create"); branch != "" {
			j.checkOrphans(g, []string{branch}, cmp.Or(verb, "HEAD"))
		}
	case "update-ref":
		if verb == "HEAD" {
			verb = "refs/heads/" + g.Branch()
		}
		if branch, ok := strings.CutPrefix(verb, "refs/heads/"); ok && g.Has("-d") {
			j.checkOrphans(g, []string{branch}, "")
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
			shell.Suggest("git", "clone", "--no-local", ".", "../rewritten"))
	}
}

func (j *judge) checkBranch(g gitcall.Call) {
	force, last := g.Has("-f --force"), len(g.Operands)-1
	switch {
	case g.Has("-r --remotes") || last < 0:
	case g.Has("-D") || g.Has("-d --delete") && force:
		j.checkOrphans(g, g.Operands, "")
	case g.Has("-M -C"):
		j.checkOrphans(g, g.From(last), cmp.Or(g.Operand(last-1), "HEAD"))
	case force:
		j.checkOrphans(g, g.Operands[:1], cmp.Or(g.Operand(1), "HEAD"))
	}
}

func (j *judge) reportErasure() {
	j.report(gitEraseHistory, "This would erase what git keeps to recover lost commits and stashes. %s frees space and keeps that.", shell.Suggest("git", "gc"))
}

func (j *judge) checkStashDrop(g gitcall.Call, verb string) {
	past, chosen := j.past(g.Checkout), gitcall.StashName(g.Operand(1))
	if past.Applied == chosen && verb == "drop" {
		return
	}
	stashes := slices.DeleteFunc(strings.Fields(g.Checkout.Ask("stash", "list", "--format=%gd")), func(stash string) bool {
		return verb == "drop" && stash != chosen || j.isApplied(g.Checkout, stash)
	})
	if past.Pushed > 0 && slices.ContainsFunc(g.Checkout.Changes(git.Tracked, g.Checkout.Root), anyChange) {
		stashes = []string{chosen}
	}
	if len(stashes) > 0 {
		j.report(gitDropStash, "This would drop %s, whose changes are nowhere else. A stash costs nothing to keep; %s shows what it holds.",
			text.List(stashes), shell.Suggest("git", "stash", "show", "-p", stashes[0]))
	}
}

func (j *judge) stashedFiles(co *gitcall.Checkout, stash string) []string {
	return git.SplitNames(co.Ask("diff-tree", "-r", "-z", "--name-only", stash+"^1", stash))
}

// isApplied reports whether the working tree has each file as the stash has it.
func (j *judge) isApplied(co *gitcall.Checkout, stash string) bool {
	if hasUntracked := co.Ask("rev-parse", "--verify", "--quiet", stash+"^3") != ""; hasUntracked {
		return false
	}
	differing, err := co.Differing(j.ctx, stash)
	return j.Answered(err) && !slices.ContainsFunc(j.stashedFiles(co, stash), func(name string) bool { return differing[name] })
}

// listsBranches reports a command that prints local branches, merged or not.
func listsBranches(c *shell.Command) bool {
	args := shell.ParseArgs(c.Args, "")
	return c.Name == "git" && text.Words("branch for-each-ref").Has(args.Operand(0)) && !args.Has("--merged --show-current")
}

// listedBranches returns the branches that git prints into text, through any greps.
func (j *judge) listedBranches(g gitcall.Call, text string) []string {
	var filters []func(string) bool
	lister := j.current.Origin(text, func(c *shell.Command) bool {
		if filter := c.LineFilter(); greps.Has(c.Name) && filter != nil {
			filters = append(filters, filter)
		}
		return listsBranches(c)
	})
	if lister == nil {
		return nil
	}
	args := []string{"for-each-ref", "--format=%(refname:lstrip=2)"}
	for _, pattern := range shell.ParseArgs(lister.Args, "--format --sort").From(1) {
		args = append(args, "refs/heads/"+strings.TrimPrefix(strings.TrimPrefix(pattern, "refs/heads"), "/"))
	}
	if len(args) == 2 {
		args = append(args, "refs/heads")
	}
	current := g.Branch()
	return slices.DeleteFunc(strings.Fields(g.Checkout.Ask(args...)), func(branch string) bool {
		return branch == current || slices.ContainsFunc(filters, func(keeps func(string) bool) bool { return !keeps("  "+branch) && !keeps(branch) })
	})
}

// checkOrphans judges deleting branches, or moving them to the revision newTip.
func (j *judge) checkOrphans(g gitcall.Call, words []string, newTip string) {
	branches := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !shell.Known(word) || !shell.Known(newTip) })
	if listed := j.listedBranches(g, strings.Join(words, " ")); listed != nil {
		branches = listed
	}
	elsewhere := []string{"--not"}
	for _, branch := range branches {
		elsewhere = append(elsewhere, "--exclude="+branch)
	}
	elsewhere = append(elsewhere, "--branches", "--remotes", "--tags")
	if newTip != "" {
		elsewhere = append(elsewhere, "--end-of-options", newTip)
	}
	kept := j.past(g.Checkout).Kept
	branches = slices.DeleteFunc(branches, func(branch string) bool { return slices.Contains(kept, branch) })
	orphans := func(branches ...string) string {
		args := []string{"rev-list", "--count", "--ignore-missing"}
		for _, branch := range branches {
			args = append(args, "refs/heads/"+branch)
		}
		return strings.TrimPrefix(g.Checkout.Ask(slices.Concat(args, elsewhere, []string{"--"})...), "0")
	}
	if len(branches) == 0 || orphans(branches...) == "" {
		return
	}
	for _, branch := range branches {
		if count := orphans(branch); count != "" {
			j.report(gitOrphanCommits, "This would leave commits of the branch %s (%s of them) on no branch, tag or remote. Keep them with %s first.",
				text.Quote(branch), count, shell.Suggest("git", "tag", "archive/"+branch, branch))
			return
		}
	}
}
