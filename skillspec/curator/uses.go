package curator

import (
	"cmp"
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
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

// cursors is how far Copilot's logs have been read. If the file is lost, each
// entry's last_invoked keeps the uses up to then from being counted again.
type cursors struct {
	Logs    map[string]cursor    `json:"logs"`
	Counted []int64              `json:"counted"` // the events' keys, since a fork or a rewind brings them again
	Invoked map[string]time.Time `json:"invoked"` // each skill's last_invoked, which tells a usage file that git has put back
}

type cursor struct {
	Size       int64  `json:"size"`
	Modified   int64  `json:"modified"`
	Repository string `json:"repository,omitempty"` // "owner/name" of the session's origin
	sessionlog.Cursor
}

type invocation struct {
	key              int64
	path, repository string
	time             time.Time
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
	repository := from.Repository
	for event, ok := reader.Next(); ok; event, ok = reader.Next() {
		if text.Words("session.start session.resume session.context_changed").Has(event.Type) {
			repository = strings.Clone(cmp.Or(event.Data.Get("context.repository").Str, event.Data.Get("repository").Str))
		}
		// From its second use in a session on, a skill is logged by reference.
		if event.Type == "skill.invoked" || event.Type == "skill.invoked_ref" {
			if event.Time.IsZero() {
				event.Time = log.Modified
			}
			found = append(found, invocation{event.Key(log.Session), strings.Clone(event.Data.Get("path").Str), repository, event.Time.UTC().Truncate(time.Second)})
		}
	}
	to := cursor{log.Size, log.Modified.UnixNano(), repository, reader.Cursor()}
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
	isLost := json.Unmarshal(content, &saved) != nil
	for name, at := range saved.Invoked {
		isLost = isLost || r.usage.peek(name).LastInvoked.Before(at)
	}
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
			r.isBlind = true
		}
		for _, use := range read.invocations {
			if s := r.skillOf(use, shelves); s != nil && !counted[use.key] {
				counted[use.key], next.Counted = true, append(next.Counted, use.key)
				r.count(s, use.time, isLost)
			}
		}
	}
	if !maps.Equal(next.Logs, saved.Logs) && !r.DryRun && !r.onlyLooks {
		next.Invoked = map[string]time.Time{}
		for name, e := range r.usage.entries {
			if !e.LastInvoked.IsZero() {
				next.Invoked[name] = e.LastInvoked
			}
		}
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

// skillOf returns the skill that was invoked, if it is one of ours. shelves remembers the answers.
func (r *run) skillOf(use invocation, shelves map[string]bool) *skill {
	logged := filepath.ToSlash(use.path)
	if !fspath.IsAbs(logged) {
		return nil
	}
	dir := fspath.Dir(fspath.Clean(logged))
	for _, dir := range []string{dir, fspath.Real(dir)} { // The skill's own folder may have been linked in.
		key := use.repository + "\x00" + fspath.Dir(dir)
		if _, known := shelves[key]; !known {
			shelves[key] = r.isOurShelf(fspath.Real(fspath.Dir(dir)), use.repository)
		}
		if shelves[key] {
			return r.skills.byName[path.Base(dir)]
		}
	}
	return nil
}

// isOurShelf takes a worktree's copy of a shelf for the shelf. Once the worktree is gone, its origin has to tell.
func (r *run) isOurShelf(dir, repository string) bool {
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
		return ok && (git.MainCheckout(checkout) == git.MainCheckout(repo.Root) || !fspath.Exists(checkout) && hasRemote(repo, repository))
	})
}

func hasRemote(repo *git.Repo, repository string) bool {
	config, _ := smallfile.Read(repo.CommonDir + "/config") // git itself may not be on cron's PATH.
	return repository != "" && slices.ContainsFunc(strings.Fields(strings.ToLower(config)), func(word string) bool {
		address, ok := strings.CutSuffix(strings.TrimSuffix(word, ".git"), strings.ToLower(repository))
		return ok && (strings.HasSuffix(address, "/") || strings.HasSuffix(address, ":"))
	})
}
