package untracked

import (
	"path"
	"slices"
	"strings"
)

// Changes is what one snapshot has and an earlier one has not.
type Changes struct {
	Untracked []string          // files; "name/" for an empty folder or a nested repository
	Folder    map[string]string // of those, the topmost new folder that holds each, as "name/"
	Staged    []string
	Worktrees []string // names in git's own folder
	// MayHaveMoved is set if something has gone, too.
	MayHaveMoved bool
}

// Since compares s with an earlier snapshot.
func (s *Snapshot) Since(old *Snapshot) Changes {
	fresh := func(now, before list) []string {
		if now == before {
			return nil
		}
		seen := before.set()
		return slices.DeleteFunc(now.names(), func(name string) bool { return seen[name] })
	}
	c := Changes{Untracked: fresh(s.untracked, old.untracked), Staged: fresh(s.staged, old.staged), Worktrees: fresh(s.worktrees, old.worktrees), Folder: map[string]string{}}
	existed, growth := old.ignored.set(), -len(c.Untracked)
	for _, folder := range old.folders {
		existed[folder.path] = true
		growth -= folder.entries
	}
	for _, folder := range s.folders {
		if growth += folder.entries; !existed[folder.path] {
			if growth--; folder.entries == 0 {
				c.Untracked = append(c.Untracked, folder.path+"/")
			}
		}
	}
	c.MayHaveMoved = growth < 0
	for _, name := range c.Untracked {
		for dir := path.Dir(name); !existed[dir]; dir = path.Dir(dir) {
			c.Folder[name] = dir + "/"
		}
	}
	slices.Sort(c.Untracked)
	return c
}

// IsFolder reports a name of [Changes.Untracked] that is no file.
func IsFolder(name string) bool { return strings.HasSuffix(name, "/") }
