package shield

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

// zone is whose files a path holds.
type zone int

const (
	outside zone = iota
	inProject
	scratch
)

// places is the folders that decide a path's zone, links resolved.
type places struct {
	project string // "" if the session runs in the home folder or above it
	home    string
	temps   []string
}

// where finds the places on first use; most commands never need them.
func (j *judge) where() *places {
	if j.places != nil {
		return j.places
	}
	p := &places{}
	if home := fspath.Home(); fspath.IsAbs(home) {
		p.home = fspath.Real(home)
	}
	// A dotfiles repository does not make all of the home folder a project.
	for _, dir := range []string{j.env.Dir, j.env.Root} {
		if !fspath.Within(p.home, dir) && !fspath.IsRoot(dir) && dir != "/tmp" {
			p.project = dir
		}
	}
	for _, dir := range []string{os.TempDir(), os.Getenv("TEMP"), os.Getenv("RUNNER_TEMP"), "/tmp", "/var/tmp", "/dev/shm", "/var/folders"} {
		if dir = filepath.ToSlash(dir); fspath.IsAbs(dir) && !fspath.IsRoot(dir) {
			p.temps = append(p.temps, fspath.Real(dir))
		}
	}
	j.places = p
	return p
}

// zoneOf lets the nearest of the places decide, so a home or a project that
// lies in the temp folder is not scratch.
func (j *judge) zoneOf(p shell.Path) zone {
	if p.Host != nil {
		if p.Host.Throwaway || fspath.Within(p.Abs, "/tmp") || fspath.Within(p.Abs, "/var/tmp") {
			return scratch
		}
		return outside
	}
	if j.env.Matches(j.env.Disposable, p.Abs) || isWindowsTemp(p.Abs) && !fspath.Within(p.Abs, j.where().project) {
		return scratch
	}
	nearest, found := "", outside
	consider := func(dir string, z zone) {
		if fspath.Within(p.Abs, dir) && len(dir) >= len(nearest) {
			nearest, found = dir, z
		}
	}
	for _, temp := range j.where().temps {
		consider(temp, scratch)
	}
	consider(j.where().home, outside)
	consider(j.where().project, inProject)
	if found != inProject && j.env.Repo != nil && j.where().project == j.env.Root {
		if repo := git.Find(p.Abs); repo != nil && repo.CommonDir == j.env.Repo.CommonDir {
			return inProject // Another worktree of the project.
		}
	}
	return found
}

func isWindowsTemp(abs string) bool {
	lower := strings.ToLower(abs)
	return strings.Contains(lower, "/appdata/local/temp/") || fspath.Drive(abs) != "" && (strings.HasPrefix(lower[2:], "/windows/temp/") || strings.HasPrefix(lower[2:], "/temp/") || strings.HasPrefix(lower[2:], "/tmp/"))
}

const (
	systemTops text.Words = "bin boot dev etc home lib lib32 lib64 opt proc root run sbin srv sys usr var mnt media snap nix private " +
		"applications library system users volumes windows programdata"
	systemSeconds text.Words = "usr/bin usr/sbin usr/lib usr/lib64 usr/local usr/share usr/include var/lib private/etc private/var " +
		"windows/system32 windows/syswow64 system/library"
)

// isVital reports a root, a system folder or anyone's home folder.
func (j *judge) isVital(p shell.Path) bool {
	if p.Host == nil && fspath.Within(j.where().home, p.Abs) {
		return true
	}
	below := strings.ToLower(strings.Trim(p.Abs[len(fspath.Drive(p.Abs)):], "/*"))
	top, rest, _ := strings.Cut(below, "/")
	if rest == "" {
		return top == "" || systemTops.Has(top) || strings.HasPrefix(top, "program files")
	}
	return systemSeconds.Has(below) || (top == "home" || top == "users") && !strings.Contains(rest, "/")
}
