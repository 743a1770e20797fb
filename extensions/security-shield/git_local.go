package shield

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

func (j *judge) checkGit(g gitcall.Call) {
	switch {
	case g.Has("--help -h"):
	case g.Sub == "push":
		j.checkPush(g)
	case g.Checkout != nil && (g.Checkout.Root == j.env.Root || !j.isScratch(g.Checkout.Root)):
		j.checkLocalGit(g)
		j.checkHistory(g)
	}
}

func (j *judge) checkLocalGit(g gitcall.Call) {
	force := g.Has("-f") || g.Abbreviates("--force")
	switch g.Sub {
	case "reset":
		if g.Abbreviates("--hard") {
			j.checkDiscard(g, nil, anyChange)
		}
	case "checkout":
		j.checkCheckout(g, force)
	case "switch":
		if force || g.Abbreviates("--discard-changes") {
			j.checkDiscard(g, nil, anyChange)
		}
	case "restore":
		j.checkRestore(g)
	case "rm":
		if force && !g.Has("--cached -n --dry-run") && len(g.Operands) > 0 { // Unforced, git refuses to lose changes.
			j.checkDiscard(g, g.Operands, anyChange)
		}
	case "read-tree":
		if g.Has("-u") && g.Has("--reset") {
			j.checkDiscard(g, nil, anyChange)
		}
	case "checkout-index":
		if force && !g.Has("--prefix") && (g.Has("-a --all") || len(g.Operands) > 0) {
			j.checkDiscard(g, g.Operands, git.Change.Unstaged)
		}
	case "apply":
		if diff := j.current.Origin(g.Command.Stdin, isPlainDiff); diff != nil && g.Has("-R --reverse") && !g.Has("--check --cached") {
			j.checkDiscard(g, diffedBy(j.Call(diff)).Pathspecs, git.Change.Unstaged)
		}
	case "add", "stage":
		j.checkForcedAdd(g)
	case "commit":
		j.checkCommit(g)
	case "clean":
		j.checkClean(g, force)
	case "worktree":
		if tree := g.Path(g.Operand(1)); g.Operand(0) == "remove" && !tree.Below && tree.Abs != "" {
			j.checkWorktreeRemoval(git.Open(tree.Abs), force)
		}
	case "submodule":
		if force && text.Words("update deinit").Has(g.Operand(0)) {
			j.checkSubmodules(g, g.From(1))
		}
	}
}

func anyChange(c git.Change) bool { return c.Staged() || c.Unstaged() }

func isPlainDiff(c *shell.Command) bool {
	args := shell.ParseArgs(c.Args, "")
	return c.Name == "git" && args.Operand(0) == "diff" && !args.Has("--cached --staged --stat --name-only --name-status --numstat") &&
		(len(args.Operands) == 1 || args.Operand(1) == "HEAD" || args.Dashes == 1 || fspath.Exists(c.Path(args.Operand(1)).Abs))
}

func (j *judge) checkCheckout(g gitcall.Call, force bool) {
	tree, pathspecs := g.Operand(0), g.From(1)
	switch {
	case g.Has("-p --patch"):
		return
	case g.NewBranch() != "":
		pathspecs = nil
	case g.Dashes == 0 || g.Dashes < 0 && j.isPathspec(g, tree):
		tree, pathspecs = "", g.Operands
	}
	switch {
	case len(pathspecs) > 0 && tree == "":
		j.checkDiscard(g, pathspecs, func(c git.Change) bool { return c.Unstaged() && !c.Conflicted() })
	case len(pathspecs) > 0:
		j.checkDiscard(g, pathspecs, func(c git.Change) bool { return anyChange(c) && !c.Conflicted() })
	case force:
		j.checkDiscard(g, nil, anyChange)
	}
}

// isPathspec decides as git checkout does: a word is a revision if it can be.
func (j *judge) isPathspec(g gitcall.Call, word string) bool {
	if !shell.Known(word) {
		return g.Path(word).Search != nil || j.comesFrom(word, gitcall.ListsChanges)
	}
	if word == "" || !strings.ContainsAny(word, "*?:") && !fspath.Exists(fspath.Join(g.Dir, word)) {
		return false
	}
	if word == "." || word == ":/" {
		return true
	}
	return strings.ContainsAny(word, "*?:") || g.Checkout.Ask("rev-parse", "--verify", "--quiet", "--end-of-options", word+"^{commit}") == ""
}

func (j *judge) checkRestore(g gitcall.Call) {
	staged := g.Has("-S --staged")
	if staged && !g.Has("-W --worktree") || g.Has("-p --patch") || len(g.Operands) == 0 {
		return
	}
	j.checkDiscard(g, g.Operands, func(c git.Change) bool { return (c.Unstaged() || staged && c.Staged()) && !c.Conflicted() })
}

// checkDiscard judges a command that puts tracked files back to an older state.
func (j *judge) checkDiscard(g gitcall.Call, words []string, loses func(git.Change) bool) {
	pathspecs, named := g.Pathspecs(words)
	if len(words) > 0 && len(pathspecs) == 0 {
		return
	}
	if g.Has("--recurse-submodules") {
		j.checkSubmodules(g, nil)
	}
	past, scope := j.past(g.Checkout), git.Tracked
	if len(past.Staging) > 0 {
		scope = git.Everything
	}
	var lost []string
	for _, change := range g.Checkout.Changes(scope, g.Dir, pathspecs...) {
		isSaved := j.isScratch(change.Path) || filekind.IsLockFile(change.Path) || past.hasSaved(g.Checkout, change)
		if g.Checkout.Selects(past.Staging, change) && change.Tree != 'D' {
			change.Index, change.Tree = 'M', ' '
		}
		if loses(change) && !isSaved {
			lost = append(lost, change.Path)
		}
	}
	if past.Popped && !named && g.Checkout.Ask("stash", "list") != "" {
		for _, name := range j.stashedFiles(g.Checkout, gitcall.StashName("")) {
			lost = append(lost, g.Checkout.Root+"/"+name)
		}
	}
	if len(lost) == 0 {
		return
	}
	rule, stash := gitDiscard, []string{"git", "stash", "push"}
	if len(pathspecs) > 0 && len(pathspecs) <= 5 && !slices.ContainsFunc(pathspecs, func(word string) bool {
		return strings.ContainsAny(word, "*?:") || g.Path(word).Swept || fspath.Within(g.Dir, g.Path(word).Abs)
	}) {
		rule, stash = gitDiscardFile, append(append(stash, "--"), pathspecs...)
	}
	j.report(rule, "This would discard uncommitted changes to %s, which cannot be undone. Use %s instead: it clears them too, but keeps a copy.",
		j.list(lost), shell.Suggest(stash...))
}

func (j *judge) checkClean(g gitcall.Call, force bool) {
	if g.Has("-n --dry-run -i --interactive") {
		return
	}
	if !force && g.Checkout.Ask("config", "--type=bool", "--get", "clean.requireForce") != "false" {
		return
	}
	var options []string
	for _, option := range []text.Words{"-d", "-x", "-X"} {
		if g.Has(option) {
			options = append(options, string(option))
		}
	}
	for range g.Values("-f --force") { // Twice, it takes nested repositories too.
		options = append(options, "-f")
	}
	for _, pattern := range g.Values("-e --exclude") {
		options = append(options, "--exclude="+pattern)
	}
	pathspecs, named := g.Pathspecs(g.Operands)
	if len(g.Operands) > 0 && len(pathspecs) == 0 || g.Has("-x") && g.Has("-X") {
		return
	}
	paths, err := g.Checkout.WouldClean(j.ctx, g.Dir, options, pathspecs)
	if !j.Answered(err) {
		return
	}
	var list []effect
	for _, abs := range paths {
		e := sweeping(abs)
		e.Swept = !named
		j.checkProtected(e)
		list = append(list, e)
	}
	j.checkWork(list, gitClean)
}

func (j *judge) checkSubmodules(g gitcall.Call, paths []string) {
	for _, submodule := range g.Checkout.Submodules() {
		if len(paths) == 0 || slices.ContainsFunc(paths, func(arg string) bool { return fspath.Within(submodule.Root, g.Path(arg).Abs) }) {
			j.checkDiscard(gitcall.Call{Command: g.Command, Checkout: j.Checkout(submodule), Dir: submodule.Root}, nil, anyChange)
		}
	}
}

func (j *judge) checkWorktreeRemoval(tree *git.Repo, force bool) {
	if tree == nil {
		return
	}
	co := j.Checkout(tree)
	if !force && slices.ContainsFunc(co.Changes(git.Everything, co.Root), git.Change.Visible) {
		return // git refuses. It does not look at ignored files, though.
	}
	j.checkWork([]effect{sweeping(tree.Root)}, deleteWork)
	if head := co.Ask("rev-list", "--max-count=1", "HEAD", "--not", "--branches", "--remotes", "--tags"); head != "" {
		j.report(gitOrphanCommits, "This would leave the commits made in %s on no branch, tag or remote. Keep them with %s first.",
			j.quote(tree.Root), shell.Suggest("git", "branch", "kept", head))
	}
}
