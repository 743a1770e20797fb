package shield

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// move is a rename earlier in the script: deleting its target deletes its source.
type move struct {
	from effect
	to   string
}

// checkEdit judges an edit tool's change like the command that would do the same.
func (j *judge) checkEdit(write policy.Write) {
	list := []effect{{Path: shell.Path{Abs: fspath.Real(write.Target())}, action: modifies, text: write.Added, removed: write.Removed}}
	source := shell.Path{Abs: fspath.Resolver(nil).RealParent(write.Path)}
	switch {
	case write.Op == policy.Delete:
		list = []effect{{Path: source, action: deletes}}
	case write.Op == policy.Create:
		list[0].action = overwrites
	case write.MoveTo != "":
		list[0].action = overwrites
		list = append(list, effect{Path: source, action: movesAway, to: list[0].Abs})
	}
	j.checkEffects(list)
}

// checkEffects judges the effects of one command or edit.
func (j *judge) checkEffects(list []effect) {
	var inside []effect
	var vital, elsewhere []string
	var host *shell.Host
	for _, e := range j.withMoved(list) {
		// Where one of these speaks, the advice to set the path aside would not pass.
		spoken := j.checkProtected(e) && j.env.Verdict(protectedPath) == policy.Deny
		spoken = j.checkSelf(e) && j.env.Verdict(guardSettings) >= j.env.Verdict(deleteOutside) && j.zoneOf(e.Path) == outside || spoken
		j.checkSecretWritten(e)
		switch zone := j.zoneOf(e.Path); {
		case j.checkDeviceWrite(e):
		case e.action == modifies:
			j.checkPermissions(e)
			j.checkGitData(e)
		case e.Fresh || e.Search != nil && e.Search.OnlyEmpty:
		case j.takesVital(e, zone):
			vital, host = append(vital, e.Abs), e.Host
		case j.checkProject(e), j.checkGitData(e), zone == scratch, spoken:
		case e.action == movesAway && !j.isScratch(e.to):
		case zone == inProject:
			if e.action != movesAway {
				inside = append(inside, e)
			}
		case e.action == overwrites:
			j.checkOverwrite(e)
		case j.mattersOutside(e):
			elsewhere, host = append(elsewhere, e.Abs), e.Host
		}
	}
	if len(vital) > 0 {
		j.report(deleteSystem, "This would delete %s%s%s, which cannot be undone. Name only what you made yourself; %s shows what is there.",
			j.list(vital), onHost(host), unsetNote(j.current), suggestion("ls", "-la", vital[0]))
	} else if len(elsewhere) > 0 {
		j.report(deleteOutside, "This would delete from outside the project, where git has no copy: %s%s%s. Leave that to the user, or set it aside with %s.",
			j.list(elsewhere), onHost(host), unsetNote(j.current), suggestion("mv", "-n", elsewhere[0], elsewhere[0]+".old"))
	}
	j.checkWork(inside, deleteWork)
}

func (j *judge) withMoved(list []effect) []effect {
	for _, e := range slices.Clone(list) {
		if e.action == movesAway && e.to != "" && len(j.moves) < maxFindings {
			j.moves = append(j.moves, move{e, e.to})
		}
		for _, m := range j.moves {
			if e.action == deletes && (e.takes(m.to, false) || e.recursive && e.Abs == m.to+"/*") {
				m.from.action = deletes
				list = append(list, m.from)
			}
		}
	}
	return list
}

func (j *judge) isScratch(abs string) bool {
	return abs != "" && j.zoneOf(shell.Path{Abs: abs}) == scratch
}

func (j *judge) takesVital(e effect, z zone) bool {
	if e.action == overwrites && e.Search == nil || e.Host != nil && e.Host.Throwaway {
		return false
	}
	if e.Host == nil && j.where().home != "" && fspath.Within(j.where().home, e.Abs) && e.takesAll(j.where().home) {
		return true
	}
	return z == outside && j.isVital(e.Path) && e.takesAll(e.Abs)
}

func (j *judge) checkProject(e effect) (reported bool) {
	project := j.where().project
	if e.Host != nil || !e.recursive || len(e.spares) > 0 || project == "" || !e.takes(project, true) {
		return false
	}
	if e.action == movesAway && !j.isScratch(e.to) {
		return false
	}
	j.report(deleteProject, "This would delete the project itself, %s%s, with whatever is not pushed. For a clean tree use %s, which keeps a copy.",
		text.Quote(project), unsetNote(j.current), suggestion("git", "stash", "push", "-u"))
	return true
}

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
		e.Search == nil && !strings.HasSuffix(relative, ".lock") && (gitData.Has(top) || relative == "config" && e.action != modifies)
	if !lost || inGitDir && e.action != movesAway && j.isThrowawayClone(fspath.Dir(gitDir)) {
		return inGitDir
	}
	j.report(deleteGit, "This would destroy git's own data in %s: unpushed commits, stashes and staged work would be lost. "+
		"To start a new history use %s; to look for damage, %s.",
		j.quote(gitDir), suggestion("git", "checkout", "--orphan", "fresh"), suggestion("git", "fsck"))
	return true
}

// isThrowawayClone reports a repository inside the project, such as a template,
// whose commits are all on its remote.
func (j *judge) isThrowawayClone(root string) bool {
	repo := git.Open(root)
	project := j.where().project
	return repo != nil && root != project && fspath.Within(root, project) && fspath.Within(repo.CommonDir, root) && !j.hasOwnCommits(repo)
}

// installDirs are where replacing a file is the point.
var installDirs = []string{"/usr/local/bin", "/.local/bin", "/go/bin", "/.cargo/bin", "/etc/apt/sources.list.d", "/etc/apt/keyrings", "/usr/share/keyrings"}

func (j *judge) checkOverwrite(e effect) {
	dir, name := path.Split(e.Abs)
	if e.Below && e.Search == nil || isCache(e.Abs) || anyName(dir, isGenerated) || isLitter(name) && !fspath.Within(e.Abs, "/var/log") ||
		fspath.Within(e.Abs, "/dev") || fspath.Within(e.Abs, "/proc") || fspath.Within(e.Abs, "/sys") ||
		slices.ContainsFunc(installDirs, func(install string) bool { return strings.HasSuffix(dir, install+"/") }) {
		return
	}
	if e.Search != nil || j.isSetUp(e.Abs) || e.Host == nil && hasContent(e.Abs) {
		j.report(overwriteOutside, "This would replace %s%s, outside the project, and its content would be lost. Append or edit it in place instead, after %s.",
			j.quote(e.Abs), onHost(e.Host), suggestion("ls", "-l", e.Abs))
	}
}

func hasContent(abs string) bool {
	info, err := os.Lstat(abs)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// mattersOutside reports whether a deletion outside the project can lose anything.
// A folder that is missing here still counts: the command is then aimed at a
// place that its author has not looked at.
func (j *judge) mattersOutside(e effect) bool {
	name := path.Base(e.Abs)
	switch {
	case isCache(e.Abs) || anyName(e.Abs, isGenerated):
		return false
	case e.Search != nil:
		return len(e.Search.Names) == 0 || e.takesAll(e.Abs) || slices.ContainsFunc(e.Search.Names, func(glob string) bool {
			return !isGenerated(glob) && (!isLitter(glob) || path.Ext(glob) == ".log")
		})
	case e.Below:
		return e.recursive || e.Swept
	case e.Host != nil:
		return (e.recursive || e.Swept || j.isSetUp(e.Abs)) && !isOutput(path.Base(strings.TrimSuffix(e.Abs, "/*")))
	}
	info, err := os.Lstat(e.Abs)
	if err != nil {
		return (e.recursive || e.Swept) && !isOutput(name) && !isLitter(name) || j.isSetUp(e.Abs)
	}
	if info.IsDir() {
		return e.recursive && (j.isVital(e.Path) || !j.isIgnoredOutput(e.Abs))
	}
	return info.Mode().IsRegular() && (info.Size() > 0 || j.isSetUp(e.Abs)) && (!isLitter(name) || fspath.Within(e.Abs, "/var/log"))
}

// isIgnoredOutput reports a build folder that another checkout ignores.
func (j *judge) isIgnoredOutput(dir string) bool {
	repo := git.Find(dir)
	if repo == nil || !isOutput(path.Base(dir)) {
		return false
	}
	return j.ask(j.checkout(repo), "check-ignore", "--", dir) != ""
}

func (j *judge) checkProtected(e effect) (reported bool) {
	if e.Host != nil {
		return false
	}
	for _, pattern := range j.env.Protected {
		if hit := j.protectedBy(pattern, e); hit != "" {
			j.report(protectedPath, "This would change %s, which is protected by the pattern %s. Leave it as it is; %s still works.",
				j.quote(hit), text.Quote(pattern), suggestion("ls", "-l", hit))
			return true
		}
	}
	return false
}

func (j *judge) protectedBy(pattern string, e effect) (hit string) {
	if e.Search == nil && j.matchesAny([]string{pattern}, e.Abs) && (e.action != deletes || fspath.Exists(e.Abs)) {
		return e.Abs
	}
	root, _ := doublestar.SplitPattern(j.pattern(pattern) + "/")
	if fspath.Within(e.Abs, root) {
		root = e.Abs
	}
	if !e.recursive && e.Search == nil || !fspath.Within(root, e.Abs) {
		return ""
	}
	j.walk(root, func(abs string, entry fs.DirEntry) bool {
		if hit == "" && e.takes(abs, entry.IsDir()) && j.matchesAny([]string{pattern}, abs) {
			hit = abs
		}
		return hit == "" && entry.Name() != ".git" && (!isGenerated(entry.Name()) || strings.Contains(pattern, entry.Name()))
	})
	return hit
}
