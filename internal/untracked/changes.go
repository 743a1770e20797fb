package untracked

import (
	"os"
	"path"
	"slices"
	"strings"
)

// Changes is what one snapshot has and an earlier one has not.
type Changes struct {
	Untracked []string          // files; "name/" for an empty folder or a nested repository
	Folder    map[string]string // of those, the topmost new folder that holds each, as "name/"
	Uncovered map[string]bool   // of those, the ones that were there, but ignored or tracked
	Gone      []string          // untracked then, and not now
	Staged    []string
	Worktrees []string // names in git's own folder
	// MayHaveMoved is set if something has gone, too.
	MayHaveMoved bool
}

// Since compares s with an earlier snapshot of the checkout at root.
func (s *Snapshot) Since(old *Snapshot, root string) Changes {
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
	c.Gone, c.Uncovered = fresh(old.untracked, s.untracked), s.uncovered(old, root, c)
	return c
}

func (s *Snapshot) uncovered(old *Snapshot, root string, c Changes) map[string]bool {
	if len(c.Untracked) == 0 {
		return nil
	}
	top, err := os.Open(root)
	if err != nil {
		return nil
	}
	defer top.Close() //nolint:errcheck // It was only read.
	before, sameNames := map[string]uint64{}, map[string]bool{}
	for _, folder := range old.folders {
		before[folder.path] = folder.digest
	}
	for _, folder := range s.folders {
		sameNames[folder.path] = before[folder.path] == folder.digest
	}
	sameRules := slices.EqualFunc(s.rules, old.rules, func(a, b watched) bool { return a.digest == b.digest })
	ignored, uncovered := old.ignored.set(), map[string]bool{}
	for _, name := range c.Untracked {
		// The files of a folder that was moved here keep their old stamps. Within
		// a tick of the clock, new ignore rules are the likelier cause.
		own := stampOf(top, name)
		wasThere := sameNames[path.Dir(name)] || c.Folder[name] == "" && (own.settled(old.taken) || !sameRules && own.changed < old.taken)
		for dir := path.Dir(name); dir != "." && !wasThere; dir = path.Dir(dir) {
			wasThere = ignored[dir]
		}
		uncovered[name] = wasThere
	}
	return uncovered
}

// IsFolder reports a name of [Changes.Untracked] that is no file.
func IsFolder(name string) bool { return strings.HasSuffix(name, "/") }
