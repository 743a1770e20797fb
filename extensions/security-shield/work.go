package shield

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/policy"
)

// maxWalked bounds a look into a folder that git says nothing about.
const maxWalked = 20_000

// loss is the files whose only copy would go.
type loss struct{ work, data []string }

func (l *loss) add(abs string) {
	if isLocalData(path.Base(abs)) {
		l.data = append(l.data, abs)
	} else {
		l.work = append(l.work, abs)
	}
}

// checkWork judges deleting and overwriting inside the project.
func (j *judge) checkWork(list []effect, rule *policy.Rule) {
	list = slices.DeleteFunc(list, func(e effect) bool { return !j.mayLose(e) })
	byRoot := map[string][]effect{}
	var roots []string
	for _, e := range list {
		root := ""
		if repo := git.Find(e.Abs); repo != nil && !fspath.Within(j.where().home, repo.Root) {
			root = repo.Root
		}
		if byRoot[root] == nil {
			roots = append(roots, root)
		}
		byRoot[root] = append(byRoot[root], e)
	}
	var lost loss
	for _, root := range roots {
		if root == "" {
			j.loseUnversioned(&lost, byRoot[root])
		} else {
			j.loseIn(&lost, git.Open(root), byRoot[root])
		}
	}
	switch {
	case len(lost.work) > 0 && roots[0] == "":
		j.report(rule, "This would delete the only copy of %s, since the project is not under git. Name the files that you made yourself, or set them aside, as in %s.",
			j.list(lost.work), suggestion("mv", "-n", lost.work[0], lost.work[0]+".old"))
	case len(lost.work) > 0:
		j.report(rule, "This would delete work that no commit holds: %s. Name the files that you made yourself one by one, or keep a copy with %s.",
			j.list(lost.work), suggestion("git", "stash", "push", "-u"))
	}
	if len(lost.data) > 0 {
		j.report(deleteLocalData, "This would destroy %s, of which git has no copy. Leave it out, or set it aside with %s.",
			j.list(lost.data), suggestion("mv", "-n", lost.data[0], lost.data[0]+".old"))
	}
}

// mayLose spares most calls the question to git.
func (j *judge) mayLose(e effect) bool {
	info, err := os.Lstat(e.Abs)
	switch {
	case err != nil, e.Below && e.Search == nil, anyName(j.name(e.Abs), isGenerated):
		return false
	case info.IsDir():
		return e.recursive || e.Search != nil
	case !info.Mode().IsRegular() || info.Size() == 0:
		return false
	case isEnvFile(info.Name()) && e.action == overwrites && e.text != "":
		return dropsVariables(e.Abs, e.text)
	}
	// To name a file is to mean it.
	return e.Swept || isLocalData(info.Name())
}

// dropsVariables reports whether a dotenv file sets anything that its new text does not.
func dropsVariables(abs, replacement string) bool {
	content, err := os.ReadFile(abs)
	for line := range strings.Lines(string(content)) {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if value != "" && !strings.HasPrefix(name, "#") && !strings.Contains(replacement, name+"=") {
			return true
		}
	}
	return err != nil
}

func taken(list []effect, abs string, isDir bool) bool {
	return slices.ContainsFunc(list, func(e effect) bool { return e.takes(abs, isDir) })
}

func (j *judge) loseIn(lost *loss, repo *git.Repo, list []effect) {
	co := j.checkout(repo)
	paths := make([]string, len(list))
	exact := map[string]bool{}
	var wide []effect
	for i, e := range list {
		if paths[i] = e.Abs; e.Search == nil && !fspath.IsDir(e.Abs) {
			exact[e.Abs] = true
		} else {
			wide = append(wide, e)
		}
	}
	takes := func(abs string) bool { return exact[abs] || taken(wide, abs, false) }
	for _, change := range j.changesAt(co, paths) {
		relative, _ := fspath.Rel(change.Path, repo.Root)
		switch {
		case change.IsDir:
			j.loseIgnored(lost, change.Path, list)
		case !takes(change.Path) || !hasContent(change.Path) && !change.Unstaged() || j.isScratch(change.Path):
		case change.Ignored() && (!isLocalData(path.Base(relative)) || isReplaceable(relative)):
		case change.Untracked() && isReplaceable(relative), lockFiles.Has(path.Base(relative)):
		case (change.Ignored() || change.Untracked() || change.Unstaged()) && !j.isSaved(co, change):
			lost.add(change.Path)
		}
	}
	for _, submodule := range repo.Submodules() {
		j.loseNested(lost, submodule, wide)
	}
	// A clone inside the project goes with its history.
	if repo.Root != j.env.Root && taken(wide, repo.GitDir+"/HEAD", false) && j.hasOwnCommits(repo) {
		lost.work = append(lost.work, repo.GitDir)
	}
}

func (j *judge) loseNested(lost *loss, repo *git.Repo, list []effect) {
	var reaching []effect
	for _, e := range list {
		if fspath.Within(repo.Root, e.Abs) && (e.recursive || e.Search != nil) {
			if e.Search == nil {
				e.Abs = repo.Root
			}
			reaching = append(reaching, e)
		}
	}
	if len(reaching) > 0 {
		j.loseIn(lost, repo, reaching)
	}
}

// loseIgnored looks into a folder that git reports only as a whole.
func (j *judge) loseIgnored(lost *loss, dir string, list []effect) {
	if !slices.ContainsFunc(list, func(e effect) bool { return fspath.Within(dir, e.Abs) || fspath.Within(e.Abs, dir) }) {
		return
	}
	j.walk(dir, func(abs string, entry fs.DirEntry) bool {
		if !entry.IsDir() {
			if isLocalData(entry.Name()) && taken(list, abs, false) && hasContent(abs) && !j.isScratch(abs) {
				lost.data = append(lost.data, abs)
			}
			return false
		}
		if isGenerated(entry.Name()) || isOutput(entry.Name()) {
			return false
		}
		nested := git.Open(abs)
		if nested != nil {
			j.loseNested(lost, nested, list)
		}
		return nested == nil
	})
}

func (j *judge) loseUnversioned(lost *loss, list []effect) {
	for _, e := range list {
		j.walk(e.Abs, func(abs string, entry fs.DirEntry) bool {
			relative := j.name(abs)
			if entry.IsDir() {
				return !isReplaceable(relative+"/") && entry.Name() != ".git"
			}
			if e.takes(abs, false) && !isReplaceable(relative) && hasContent(abs) && !j.isScratch(abs) {
				lost.add(abs)
			}
			return false
		})
	}
}

// walk visits root, and what lies in each folder for which visit returns true.
func (j *judge) walk(root string, visit func(abs string, entry fs.DirEntry) bool) {
	visited := 0
	_ = filepath.WalkDir(root, func(abs string, entry fs.DirEntry, err error) error { // What cannot be listed cannot be deleted.
		if visited++; visited > maxWalked || j.ctx.Err() != nil {
			return fs.SkipAll
		}
		if err == nil && !visit(filepath.ToSlash(abs), entry) && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

func (j *judge) hasOwnCommits(repo *git.Repo) bool {
	own, err := repo.Query(j.ctx, "rev-list", "--max-count=1", "--all", "--not", "--remotes", "--tags")
	return j.answered(err) && own != ""
}

func sweeping(abs string) effect {
	return effect{Path: shell.Path{Abs: abs, Swept: true}, recursive: true}
}
