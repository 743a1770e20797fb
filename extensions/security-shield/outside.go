package shield

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
)

// installDirs are where replacing a file is the point.
var installDirs = []string{"/usr/local/bin", "/.local/bin", "/go/bin", "/.cargo/bin", "/etc/apt/sources.list.d", "/etc/apt/keyrings", "/usr/share/keyrings"}

func (j *judge) checkOverwrite(e effect) {
	dir, name := path.Split(e.Abs)
	if e.Below && e.Search == nil || isCache(e.Abs) || anyName(dir, filekind.IsGeneratedDir) || isLitter(name) && !fspath.Within(e.Abs, "/var/log") ||
		fspath.Within(e.Abs, "/dev") || fspath.Within(e.Abs, "/proc") || fspath.Within(e.Abs, "/sys") ||
		slices.ContainsFunc(installDirs, func(install string) bool { return strings.HasSuffix(dir, install+"/") }) {
		return
	}
	if e.Search != nil || j.isSetUp(e.Abs) || e.Host == nil && fspath.HasContent(e.Abs) {
		j.report(overwriteOutside, "This would replace %s%s, outside the project, and its content would be lost. Append or edit it in place instead, after %s.",
			j.quote(e.Abs), onHost(e.Host), shell.Suggest("ls", "-l", e.Abs))
	}
}

// mattersOutside reports whether a deletion outside the project can lose anything.
// A folder that is missing here still counts: the command is then aimed at a
// place that its author has not looked at.
func (j *judge) mattersOutside(e effect) bool {
	name := path.Base(e.Abs)
	switch {
	case isCache(e.Abs) || anyName(e.Abs, filekind.IsGeneratedDir):
		return false
	case strings.Count(e.Abs, "/") > 2 && (fspath.Within(e.Abs, "/run") || fspath.Within(e.Abs, "/var/run")) && !strings.Contains(e.Abs, "/media/"):
		return false // What a service keeps there is gone after a reboot anyway.
	case e.Search != nil:
		return len(e.Search.Names) == 0 || e.takesAll(e.Abs) || slices.ContainsFunc(e.Search.Names, func(glob string) bool {
			return !filekind.IsGeneratedDir(glob) && (!isLitter(glob) || path.Ext(glob) == ".log")
		})
	case e.Below:
		return e.recursive || e.Swept
	case e.Host != nil:
		return (e.recursive || e.Swept || j.isSetUp(e.Abs)) && !isOutput(path.Base(strings.TrimSuffix(e.Abs, "/*")))
	}
	info, err := os.Lstat(e.Abs)
	if err != nil {
		return (e.recursive || e.Swept && name[0] == '*') && !isOutput(name) && !isLitter(name) && !isOneOf(name, "*.zip|*.tgz|*.tar|*.tar.gz|*.tar.xz|*.deb|*.rpm") || j.isSetUp(e.Abs)
	}
	if info.IsDir() {
		return e.recursive && (j.isVital(e.Path) || !j.isIgnoredOutput(e.Abs))
	}
	return info.Mode().IsRegular() && (info.Size() > 0 || j.isSetUp(e.Abs)) && (!isLitter(name) || fspath.Within(e.Abs, "/var/log")) &&
		(e.Swept || !j.isCommittedAsItIs(e.Abs))
}

func (j *judge) isCommittedAsItIs(abs string) bool {
	return j.isCommitted(abs) && !slices.ContainsFunc(j.Checkout(git.Find(fspath.Dir(abs))).ChangesAt(abs), func(c git.Change) bool { return c.Path == abs })
}

// isIgnoredOutput reports a build folder that another checkout ignores.
func (j *judge) isIgnoredOutput(dir string) bool {
	repo := git.Find(dir)
	if repo == nil || !isOutput(path.Base(dir)) {
		return false
	}
	return j.Checkout(repo).Ask("check-ignore", "--", dir) != ""
}

// settingsTable holds what deletes outside the project without naming a path.
var settingsTable = []signature{
	{programs: "reg", pattern: "delete HKLM*|HKEY_LOCAL_MACHINE*|hklm*", unless: "/v", does: "delete a branch of the system's registry", safer: "reg query HKLM"},
	{programs: "crontab", pattern: "-r", does: "delete all of the user's scheduled jobs", safer: "crontab -l"},
	{programs: "userdel deluser", pattern: "-r|--remove|--remove-home", does: "delete the user's home folder", safer: "getent passwd"},
}
