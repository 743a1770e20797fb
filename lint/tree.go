package lint

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/report"
)

// entry is one name in a folder.
type entry struct {
	name   string
	isDir  bool // or a link to one
	isLink bool
}

// tree remembers the folders that have been read. Names are compared exactly,
// so that a mistake in letter case is found on any system. It is safe for concurrent use.
type tree struct {
	folders sync.Map // of *listing, by path
}

type listing struct {
	once    sync.Once
	entries []entry
	err     error
}

func (t *tree) read(dir string) *listing {
	cached, ok := t.folders.Load(dir)
	if !ok {
		cached, _ = t.folders.LoadOrStore(dir, new(listing))
	}
	l := cached.(*listing)
	l.once.Do(func() {
		var found []fs.DirEntry
		found, l.err = os.ReadDir(dir)
		l.entries = make([]entry, len(found))
		for i, e := range found {
			isLink := e.Type()&fs.ModeSymlink != 0
			l.entries[i] = entry{e.Name(), e.IsDir() || isLink && fspath.IsDir(dir+"/"+e.Name()), isLink}
		}
	})
	return l
}

// list returns a folder's entries, sorted. One that is missing has none.
func (t *tree) list(dir string) []entry { return t.read(dir).entries }

// child finds a name in a folder.
func (t *tree) child(dir, name string) (entry, bool) {
	entries := t.list(dir)
	if i, ok := slices.BinarySearchFunc(entries, name, func(e entry, name string) int { return strings.Compare(e.name, name) }); ok {
		return entries[i], true
	}
	return entry{}, false
}

// spelling follows a relative path from dir without regard to letter case. It returns
// the path as the disk spells it, which equals the clean rel if that is right, or "" if nothing is there.
func (t *tree) spelling(dir, rel string) string {
	names := strings.Split(path.Clean(rel), "/")
	for i, name := range names {
		if _, ok := t.child(dir, name); !ok && name != ".." && name != "." {
			entries := t.list(dir)
			other := slices.IndexFunc(entries, func(e entry) bool { return strings.EqualFold(e.name, name) })
			if other < 0 {
				return ""
			}
			names[i] = entries[other].name
		}
		dir = fspath.Join(dir, names[i])
	}
	if last, _ := t.child(fspath.Dir(dir), path.Base(dir)); last.isLink && !isReachable(dir) {
		return ""
	}
	return strings.Join(names, "/")
}

func isReachable(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// has reports whether something is at a relative path from dir, spelled just so.
func (t *tree) has(dir, rel string) bool { return t.spelling(dir, rel) == path.Clean(rel) }

// walk visits all that is below a folder which Copilot reads, through links as it does. visit says
// whether to enter a folder. A loop and a folder that cannot be read get a finding.
func (p *project) walk(dir string, visit func(path string, e entry) bool) {
	p.walkFrom(dir, visit, map[string]bool{})
}

func (p *project) walkFrom(dir string, visit func(string, entry) bool, linked map[string]bool) {
	l := p.read(dir)
	if l.err != nil && fspath.Exists(dir) {
		p.about(dir).ReportUnreadable(l.err)
	}
	for _, e := range l.entries {
		path := dir + "/" + e.name
		if !visit(path, e) || !e.isDir {
			continue
		}
		if e.isLink {
			target := fspath.Real(path)
			if fspath.Within(fspath.Real(dir), target) || linked[target] {
				if fspath.Within(fspath.Real(dir), target) || leadsBack(path, target) {
					p.about(path).Report(report.Unreadable, "this link leads in a circle").Milder(diag.Warning).So("Copilot stops there, but other tools may not.").Hint("remove the link")
				}
				continue
			}
			linked[target] = true
		}
		p.walkFrom(path, visit, linked)
	}
}

// leadsBack reports whether a folder on the way to a link is its target.
func leadsBack(link, target string) bool {
	for dir := fspath.Dir(link); !fspath.IsRoot(dir); dir = fspath.Dir(dir) {
		if fspath.Real(dir) == target {
			return true
		}
	}
	return false
}
