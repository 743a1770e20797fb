package shield

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

func (j *judge) checkLocalGit(g gitCall) {
	force := g.Has("-f") || g.Abbreviates("--force")
	switch g.sub {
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
		if diff := j.source(g.c.Stdin, isPlainDiff); diff != nil && g.Has("-R --reverse") && !g.Has("--check --cached") {
			j.checkDiscard(g, diffedBy(j.gitCall(diff)).pathspecs, git.Change.Unstaged)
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

func (j *judge) checkCheckout(g gitCall, force bool) {
	tree, pathspecs := g.Operand(0), g.From(1)
	switch {
	case g.Has("-p --patch"):
		return
	case g.newBranch() != "":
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
func (j *judge) isPathspec(g gitCall, word string) bool {
	if !shell.Known(word) {
		return g.Path(word).Search != nil || j.comesFrom(word, listsChanges)
	}
	if word == "" || !strings.ContainsAny(word, "*?:") && !fspath.Exists(fspath.Join(g.dir, word)) {
		return false
	}
	if word == "." || word == ":/" {
		return true
	}
	return strings.ContainsAny(word, "*?:") || j.ask(g.co, "rev-parse", "--verify", "--quiet", "--end-of-options", word+"^{commit}") == ""
}

// listsChanges reports a command that prints the names of all changed files.
func listsChanges(c *shell.Command) bool {
	args := shell.ParseArgs(c.Args, "")
	if c.Name != "git" || len(args.Operands) > 1 && args.Operand(1) != "HEAD" || args.Has("--diff-filter") {
		return false
	}
	return args.Operand(0) == "diff" && args.Has("--name-only") || args.Operand(0) == "status"
}

func (j *judge) checkRestore(g gitCall) {
	staged := g.Has("-S --staged")
	if staged && !g.Has("-W --worktree") || g.Has("-p --patch") || len(g.Operands) == 0 {
		return
	}
	j.checkDiscard(g, g.Operands, func(c git.Change) bool { return (c.Unstaged() || staged && c.Staged()) && !c.Conflicted() })
}

// checkDiscard judges a command that puts tracked files back to an older state.
func (j *judge) checkDiscard(g gitCall, words []string, loses func(git.Change) bool) {
	pathspecs, named := j.pathspecs(g, words)
	if len(words) > 0 && len(pathspecs) == 0 {
		return
	}
	if g.Has("--recurse-submodules") {
		j.checkSubmodules(g, nil)
	}
	past, scope := j.past(g.co), git.Tracked
	if len(past.staging) > 0 {
		scope = git.Everything
	}
	var lost []string
	for _, change := range j.status(g.co, scope, g.dir, pathspecs...) {
		isSaved := j.isScratch(change.Path) || lockFiles.Has(path.Base(change.Path)) || j.isSaved(g.co, past, change)
		if j.selects(g.co, past.staging, change) && change.Tree != 'D' {
			change.Index, change.Tree = 'M', ' '
		}
		if loses(change) && !isSaved {
			lost = append(lost, change.Path)
		}
	}
	if past.popped && !named && j.ask(g.co, "stash", "list") != "" {
		for _, name := range j.stashedFiles(g.co, stashName("")) {
			lost = append(lost, g.co.Root+"/"+name)
		}
	}
	if len(lost) == 0 {
		return
	}
	rule, stash := gitDiscard, []string{"git", "stash", "push"}
	if len(pathspecs) > 0 && len(pathspecs) <= 5 && !slices.ContainsFunc(pathspecs, func(word string) bool {
		return strings.ContainsAny(word, "*?:") || g.Path(word).Swept || fspath.Within(g.dir, g.Path(word).Abs)
	}) {
		rule, stash = gitDiscardFile, append(append(stash, "--"), pathspecs...)
	}
	j.report(rule, "This would discard uncommitted changes to %s, which cannot be undone. Use %s instead: it clears them too, but keeps a copy.",
		j.list(lost), suggestion(stash...))
}

// pathspecs drops the words that are unknown, or outside the checkout, where
// git would refuse. named is set if each of the rest names one file.
func (j *judge) pathspecs(g gitCall, words []string) (pathspecs []string, named bool) {
	named = len(words) > 0
	for _, word := range words {
		p := g.Path(word)
		switch {
		case j.comesFrom(word, listsChanges), p.Search != nil && p.Search.Covers(p.Abs+"/any-file", false):
			word = "."
			if p.Abs != "" {
				word = g.co.Literal(p.Abs)
			}
		case !shell.Known(word) || word == "" || word[0] != ':' && !fspath.Within(p.Abs, g.co.Root):
			continue
		}
		named = named && !p.Swept && word != "." && !strings.ContainsAny(word, "*?:") && !fspath.IsDir(p.Abs)
		pathspecs = append(pathspecs, word)
	}
	return pathspecs, named
}

func (j *judge) checkClean(g gitCall, force bool) {
	if g.Has("-n --dry-run -i --interactive") {
		return
	}
	if !force && j.ask(g.co, "config", "--type=bool", "--get", "clean.requireForce") != "false" {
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
	pathspecs, named := j.pathspecs(g, g.Operands)
	if len(g.Operands) > 0 && len(pathspecs) == 0 || g.Has("-x") && g.Has("-X") {
		return
	}
	paths, err := g.co.WouldClean(j.ctx, g.dir, options, pathspecs)
	if !j.answered(err) {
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

func (j *judge) checkSubmodules(g gitCall, paths []string) {
	for _, submodule := range g.co.Submodules() {
		if len(paths) == 0 || slices.ContainsFunc(paths, func(arg string) bool { return fspath.Within(submodule.Root, g.Path(arg).Abs) }) {
			j.checkDiscard(gitCall{c: g.c, co: j.checkout(submodule), dir: submodule.Root}, nil, anyChange)
		}
	}
}

func (j *judge) checkWorktreeRemoval(tree *git.Repo, force bool) {
	if tree == nil {
		return
	}
	co := j.checkout(tree)
	if !force && slices.ContainsFunc(j.status(co, git.Everything, co.Root), isVisible) {
		return // git refuses. It does not look at ignored files, though.
	}
	j.checkWork([]effect{sweeping(tree.Root)}, deleteWork)
	if head := j.ask(co, "rev-list", "--max-count=1", "HEAD", "--not", "--branches", "--remotes", "--tags"); head != "" {
		j.report(gitOrphanCommits, "This would leave the commits made in %s on no branch, tag or remote. Keep them with %s first.",
			j.quote(tree.Root), suggestion("git", "branch", "kept", head))
	}
}
