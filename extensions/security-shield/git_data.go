package shield

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

// gitData is what git cannot do without. The rest of .git is locks, hooks,
// settings and the notes of an operation in progress.
const gitData text.Words = "HEAD index objects refs packed-refs reftable logs modules worktrees lfs"

func (j *judge) checkGitData(e effect) (inGitDir bool) {
	if e.Host != nil || e.action == modifies && e.text == "" {
		return false
	}
	var gitDir string
	if before, _, found := strings.Cut(e.Abs+"/", "/.git/"); found {
		gitDir = before + "/.git"
	} else if repo := git.Open(e.Abs); repo != nil && repo.Root == j.env.Root {
		gitDir = repo.Root + "/.git"
	} else {
		return false
	}
	inGitDir = fspath.Within(e.Abs, gitDir)
	if inGitDir && (j.isScratch(gitDir) && fspath.Dir(gitDir) != j.env.Root || !fspath.Exists(gitDir)) {
		return true
	}
	relative, _ := fspath.Rel(e.Abs, gitDir)
	top, _, _ := strings.Cut(relative, "/")
	packs, _ := filepath.Glob(gitDir + "/objects/pack/*.pack") // With an odd name, none.
	lost := slices.ContainsFunc(append(packs, gitDir, gitDir+"/HEAD"), func(file string) bool { return e.takes(filepath.ToSlash(file), file == gitDir && fspath.IsDir(file)) }) ||
		e.Search == nil && !strings.HasSuffix(relative, ".lock") && (e.action != deletes || fspath.Exists(e.Abs) || !text.Words("modules worktrees").Has(top)) && (gitData.Has(top) || relative == "config" && e.action != modifies)
	if !lost || inGitDir && e.action != movesAway && j.isThrowawayClone(fspath.Dir(gitDir)) {
		return inGitDir
	}
	j.report(deleteGit, "This would destroy git's own data in %s: unpushed commits, stashes and staged work would be lost. "+
		"To start a new history use %s; to look for damage, %s.",
		j.quote(gitDir), shell.Suggest("git", "checkout", "--orphan", "fresh"), shell.Suggest("git", "fsck"))
	return true
}

// isThrowawayClone reports a repository inside the project, such as a template,
// whose commits are all on its remote.
func (j *judge) isThrowawayClone(root string) bool {
	repo := git.Open(root)
	project := j.where().project
	return repo != nil && root != project && fspath.Within(root, project) && fspath.Within(repo.CommonDir, root) && !j.hasOwnCommits(repo)
}
