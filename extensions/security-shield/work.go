package shield

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/smallfile"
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
			j.list(lost.work), shell.Suggest("mv", "-n", lost.work[0], lost.work[0]+".old"))
	case len(lost.work) > 0:
		j.report(rule, "This would delete work that no commit holds: %s. Name the files that you made yourself one by one, or keep a copy with %s.",
			j.list(lost.work), j.stashCommand(lost.work))
	}
	if len(lost.data) > 0 {
		j.report(deleteLocalData, "This would destroy %s, of which git has no copy. Leave it out, or set it aside with %s.",
			j.list(lost.data), shell.Suggest("mv", "-n", lost.data[0], lost.data[0]+".old"))
	}
}

// stashCommand names the files, since a sweeping stash would take other people's too.
func (j *judge) stashCommand(files []string) string {
	words := []string{"git", "stash", "push", "-u", "--"}
	for _, abs := range files[:min(len(files), 20)] {
		if relative, inside := fspath.Rel(abs, j.env.Dir); inside {
			abs = relative
		}
		words = append(words, abs)
	}
	return shell.Suggest(words...)
}

// mayLose spares most calls the question to git.
func (j *judge) mayLose(e effect) bool {
	info, err := os.Lstat(e.Abs)
	switch {
	case err != nil, e.Below && e.Search == nil, anyName(j.name(e.Abs), filekind.IsGeneratedDir):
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
	content, err := smallfile.Read(abs)
	for line := range strings.Lines(content) {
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
	co := j.Checkout(repo)
	past := j.past(co)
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
	takes := func(change git.Change) bool {
		return exact[change.Path] || slices.ContainsFunc(wide, func(e effect) bool { return e.takes(change.Path, false) && lists(e.Search, change) })
	}
	for _, change := range co.ChangesAt(paths...) {
		name := path.Base(change.Path)
		switch {
		case change.IsDir:
			j.loseIgnored(lost, change.Path, slices.DeleteFunc(slices.Clone(list), func(e effect) bool { return !lists(e.Search, change) }))
		case !takes(change) || !fspath.HasContent(change.Path) && !change.Unstaged() || j.isScratch(change.Path):
		case change.Ignored() && !isLocalData(name), filekind.IsLockFile(name):
		case !change.Tracked() && j.isReplaceable(change.Path, repo.Root, co):
		case (change.Ignored() || change.Untracked() || change.Unstaged()) && !past.hasSaved(co, change):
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

// lists reports whether a search that git makes covers this kind of file.
func lists(search *shell.Search, c git.Change) bool {
	if search == nil || search.Listing == nil {
		return true
	}
	return search.Listing.Tracked && c.Tracked() || search.Listing.Untracked && c.Untracked() || search.Listing.Ignored && c.Ignored()
}

// isReplaceable reports an untracked file in the project at root that is not
// anyone's work. co is nil for a project that is not under git.
func (j *judge) isReplaceable(abs, root string, co *gitcall.Checkout) bool {
	if name := path.Base(abs); isLitter(name) || filekind.IsLockFile(name) {
		return true
	}
	for dir := fspath.Dir(abs); len(dir) > len(root); dir = fspath.Dir(dir) {
		name := path.Base(dir)
		// Deeper in a source tree, "cache" and "build" are names of packages.
		isOutput := isScratchName(name) || isOutput(name) && (fspath.Dir(dir) == root || filekind.IsPackage(fspath.Dir(dir)))
		if filekind.IsGeneratedDir(name) || isOutput && (co == nil || co.Ask("ls-files", "--", co.Literal(dir)) == "") {
			return true
		}
	}
	return false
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
			if isLocalData(entry.Name()) && taken(list, abs, false) && fspath.HasContent(abs) && !j.isScratch(abs) {
				lost.data = append(lost.data, abs)
			}
			return false
		}
		if filekind.IsGeneratedDir(entry.Name()) || isOutput(entry.Name()) {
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
			if entry.IsDir() {
				return !j.isReplaceable(abs+"/any-file", j.where().project, nil) && entry.Name() != ".git"
			}
			if e.takes(abs, false) && !j.isReplaceable(abs, j.where().project, nil) && fspath.HasContent(abs) && !j.isScratch(abs) {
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
	return j.Checkout(repo).Ask("rev-list", "--max-count=1", "--all", "--not", "--remotes", "--tags") != ""
}

func sweeping(abs string) effect {
	return effect{Path: shell.Path{Abs: abs, Swept: true}, recursive: true}
}
