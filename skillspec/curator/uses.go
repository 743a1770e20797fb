package curator

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/parallel"
	"github.com/gustlock/gustlock/internal/sessionlog"
)

// cursors is how far Copilot's logs have been read. If the file is lost, each
// entry's last_invoked keeps the uses up to then from being counted again.
type cursors struct {
	Logs    map[string]cursor `json:"logs"`
	Counted []int64           `json:"counted"` // the events' keys, since a fork or a rewind brings them again
}

type cursor struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
	sessionlog.Cursor
}

type invocation struct {
	key  int64
	path string
	time time.Time
}

// reading is what is new in one log.
type reading struct {
	cursor
	invocations []invocation
	err         error
}

func readLog(log sessionlog.Log, from cursor) reading {
	reader, err := sessionlog.Open(log.Path(), from.Cursor)
	if err != nil {
		return reading{cursor: from, err: err}
	}
	var found []invocation
	for event, ok := reader.Next(); ok; event, ok = reader.Next() {
		// From its second use in a session on, a skill is logged by reference.
		if event.Type == "skill.invoked" || event.Type == "skill.invoked_ref" {
			if event.Time.IsZero() {
				event.Time = log.Modified
			}
			found = append(found, invocation{event.Key(log.Session), strings.Clone(event.Data.Get("path").Str), event.Time.UTC().Truncate(time.Second)})
		}
	}
	to := cursor{log.Size, log.Modified.UnixNano(), reader.Cursor()}
	if err := reader.Close(); err != nil {
		return reading{cursor: from, err: err}
	}
	return reading{to, found, nil}
}

// countUses adds the uses that Copilot has logged since the last time.
func (r *run) countUses() error {
	logs, err := sessionlog.List(r.Home)
	if err != nil {
		return fmt.Errorf("cannot tell which skills are in use: %w", err)
	}
	var saved cursors
	content, _ := os.ReadFile(r.state(cursorsFile)) // Without it, all is read again.
	isLost := json.Unmarshal(content, &saved) != nil || !r.usage.exists
	if isLost {
		saved = cursors{}
	}
	readings := make([]reading, len(logs))
	parallel.Each(len(logs), func(i int) {
		if from := saved.Logs[logs[i].Session]; from.Size == logs[i].Size && from.Modified == logs[i].Modified.UnixNano() {
			readings[i].cursor = from
		} else {
			readings[i] = readLog(logs[i], from)
		}
	})
	next, counted, shelves := cursors{Logs: make(map[string]cursor, len(logs)), Counted: saved.Counted}, map[int64]bool{}, map[string]bool{}
	for _, key := range saved.Counted {
		counted[key] = true
	}
	for i, read := range readings {
		if next.Logs[logs[i].Session] = read.cursor; read.err != nil && !errors.Is(read.err, fs.ErrNotExist) {
			r.Warnf("the uses in one log are not counted: %v", read.err)
		}
		for _, use := range read.invocations {
			if s := r.skillAt(use.path, shelves); s != nil && !counted[use.key] {
				counted[use.key], next.Counted = true, append(next.Counted, use.key)
				r.count(s, use.time, isLost)
			}
		}
	}
	if !maps.Equal(next.Logs, saved.Logs) && !r.DryRun {
		content, _ = json.Marshal(next) // Numbers and strings always encode.
		r.change.write(r.state(cursorsFile), content)
	}
	return nil
}

func (r *run) count(s *skill, at time.Time, mayBeCounted bool) {
	if mayBeCounted && !at.After(r.usage.were[s.name].LastInvoked) {
		return
	}
	e := r.update(s)
	e.Uses++
	e.LastInvoked = latest(e.LastInvoked, at)
	if at.After(r.now) { // Some clock was wrong.
		at = r.now
	}
	e.LastUsed = latest(e.LastUsed, at)
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// skillAt returns the skill that a logged path to a SKILL.md is of, if it is one of ours. shelves remembers folders.
func (r *run) skillAt(logged string, shelves map[string]bool) *skill {
	if logged = filepath.ToSlash(logged); !fspath.IsAbs(logged) {
		return nil
	}
	dir := fspath.Dir(fspath.Clean(logged))
	for _, dir := range []string{dir, fspath.Real(dir)} { // The skill's own folder may have been linked in.
		shelf := fspath.Dir(dir)
		if _, known := shelves[shelf]; !known {
			shelves[shelf] = r.isOurShelf(fspath.Real(shelf))
		}
		if shelves[shelf] {
			return r.skills.byName[path.Base(dir)]
		}
	}
	return nil
}

// isOurShelf takes a worktree's copy of a shelf for the shelf.
func (r *run) isOurShelf(dir string) bool {
	repo := git.Find(string(r.Root))
	return slices.ContainsFunc(append(r.liveShelves(), plainShelf), func(shelf string) bool {
		ours := fspath.Real(r.Root.Path(shelf))
		if shelf == plainShelf && !fspath.Same(ours, fspath.Real(r.Root.Path(r.Shelf))) {
			return false
		}
		if fspath.Same(dir, ours) || repo == nil {
			return fspath.Same(dir, ours)
		}
		inside, _ := fspath.Rel(r.Root.Path(shelf), repo.Root)
		checkout, ok := strings.CutSuffix(dir, "/"+inside)
		return ok && git.MainCheckout(checkout) == git.MainCheckout(repo.Root)
	})
}
