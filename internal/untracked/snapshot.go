// Package untracked notices new untracked paths in a checkout. It compares the
// time stamps of folders with those that it saved, and so asks git only about
// folders in which something has changed.
package untracked

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/text"
)

// stamp changes whenever what it was taken from does. It is zero for a missing path.
type stamp struct {
	changed, others int64
	isDir           bool
}

// settled reports whether a further change would have to give another stamp
// than s, which was taken at the time taken. Clocks tick coarsely.
func (s stamp) settled(taken int64) bool {
	tick := 20 * time.Millisecond
	if s.changed%int64(time.Millisecond) == 0 {
		tick = 2 * time.Second
	}
	return s.changed+int64(tick) < taken
}

// watched is a folder that git does not ignore, or a file that decides what it ignores.
type watched struct {
	path    string // from the top of the checkout, or absolute
	stamp   stamp
	digest  uint64 // of a folder's names or a file's content
	entries int
}

// Snapshot is what a scan has seen. Paths are from the top of the checkout.
type Snapshot struct {
	// News is when a scan last found a new path, in nanoseconds.
	News int64

	taken          int64
	index          stamp
	folders, rules []watched

	// These are only split when something has changed.
	ignored, untracked, staged, worktrees list
}

// list is names, each ending in NUL, as git prints them.
type list string

func listOf(names []string) list {
	if len(names) == 0 {
		return ""
	}
	return list(strings.Join(names, "\x00") + "\x00")
}

func (l list) names() []string { return git.SplitNames(string(l)) }

func (l list) set() map[string]bool { return text.Set(l.names()) }

// Staged lists the files that the index has and HEAD has not, renames aside.
func (s *Snapshot) Staged() []string { return s.staged.names() }

// coder writes a snapshot or reads one, so that the layout is given once. JSON
// would take longer to read than the folders take to check.
type coder struct {
	reading bool
	data    []byte
	text    string // data again, for names that need no copy
	short   bool
}

func (c *coder) number(n *int64) {
	switch {
	case !c.reading:
		c.data = binary.LittleEndian.AppendUint64(c.data, uint64(*n))
	case len(c.data) < 8:
		c.short = true
	default:
		*n, c.data = int64(binary.LittleEndian.Uint64(c.data)), c.data[8:]
	}
}

// count codes a length, which cannot be more than the bytes that are left.
func (c *coder) count(length int) int {
	n := int64(length)
	if c.number(&n); c.reading && (c.short || n < 0 || n > int64(len(c.data))) {
		c.short = true
		return 0
	}
	return int(n)
}

func (c *coder) string(s *string) {
	n := c.count(len(*s))
	if !c.reading {
		c.data = append(c.data, *s...)
		return
	}
	*s, c.data = c.text[len(c.text)-len(c.data):][:n], c.data[n:]
}

func (c *coder) watched(list *[]watched, isDir bool) {
	if n := c.count(len(*list)); c.reading {
		*list = make([]watched, n)
	}
	for i := range *list {
		w := &(*list)[i]
		digest, entries := int64(w.digest), int64(w.entries)
		c.string(&w.path)
		c.number(&w.stamp.changed)
		c.number(&w.stamp.others)
		c.number(&digest)
		c.number(&entries)
		w.digest, w.entries, w.stamp.isDir = uint64(digest), int(entries), isDir
	}
}

func (s *Snapshot) code(c *coder) {
	for _, n := range []*int64{&s.News, &s.taken, &s.index.changed, &s.index.others} {
		c.number(n)
	}
	c.watched(&s.folders, true)
	c.watched(&s.rules, false)
	for _, l := range []*list{&s.ignored, &s.untracked, &s.staged, &s.worktrees} {
		c.string((*string)(l))
	}
}

// Encode returns what [Decode] reads.
func (s *Snapshot) Encode() []byte {
	c := new(coder)
	s.code(c)
	return c.data
}

// Decode returns nil for anything but a whole snapshot.
func Decode(data []byte) *Snapshot {
	s, c := new(Snapshot), &coder{reading: true, data: data, text: string(data)}
	if s.code(c); c.short || len(c.data) > 0 || len(s.folders) == 0 {
		return nil
	}
	return s
}
