package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/sessionlog"
)

// forgotten holds, for the digest of each scope, the time before which nothing may be stored.
type forgotten map[int64]int64

func sessionScope(session string) int64 { return sessionlog.Digest("session " + session) }
func projectScope(project string) int64 { return sessionlog.Digest("project " + project) }

const scopeAll = 0

func loadForgotten(ctx context.Context, q querier) (forgotten, error) {
	f := forgotten{}
	return f, each(ctx, q, func(row *sql.Rows) error {
		var scope, before int64
		err := row.Scan(&scope, &before)
		f[scope] = before
		return err
	}, "SELECT scope, before FROM forgotten")
}

func (f forgotten) covers(session, project string, stamp int64) bool {
	return len(f) > 0 && stamp < max(f[scopeAll], f[sessionScope(session)], f[projectScope(project)])
}

// coversAbove is for an entry that knows only its folder. If that is gone, any folder above may have been its project.
func (f forgotten) coversAbove(e entry) bool {
	for dir := e.place.Dir; len(f) > 0 && fspath.IsAbs(dir) && !fspath.Exists(dir); dir = fspath.Dir(dir) {
		if e.time < f[projectScope(fspath.Dir(dir))] {
			return true
		}
		if fspath.IsRoot(dir) {
			break
		}
	}
	return false
}

// Scope is what to forget: a session, or else a project, or else everything. Before narrows it.
type Scope struct {
	Session, Project string
	Before           time.Time
}

func (s Scope) filter() Filter {
	f := Filter{Session: s.Session, Until: s.Before}
	if s.Project != "" && s.Session == "" {
		f.Projects = []string{s.Project}
	}
	return f
}

// Count returns how many messages, of how many sessions, [Store.Forget] would remove.
func (s *Store) Count(ctx context.Context, scope Scope) (messages, sessions int, err error) {
	var where conditions
	where.filter(scope.filter(), "session", "place", "time")
	err = s.db.QueryRowContext(ctx, "SELECT count(*), count(DISTINCT session) FROM messages"+where.String(), where.args...).Scan(&messages, &sessions)
	return messages, sessions, err
}

// Forget removes messages, commands and costs from the file, its index and its
// write-ahead log, for good. A whole session stays out even if it goes on;
// what is said in a project afterwards is captured.
func (s *Store) Forget(ctx context.Context, scope Scope) error {
	return s.locked(ctx, nil, func() error {
		if err := s.remove(ctx, scope); err != nil {
			return err
		}
		if scope.Session != "" && scope.Before.IsZero() { // The mark outlasts even the loss of the store.
			if err := capture.KeepOut(s.home, scope.Session); err != nil {
				return err
			}
		}
		return s.purge(ctx, 5*time.Second)
	})
}

func (s *Store) remove(ctx context.Context, scope Scope) error {
	digest, before := int64(scopeAll), time.Now().UnixMilli()
	if scope.Session != "" {
		digest, before = sessionScope(scope.Session), math.MaxInt64
	} else if scope.Project != "" {
		digest = projectScope(scope.Project)
	}
	if !scope.Before.IsZero() {
		before = min(before, scope.Before.UnixMilli())
	}
	var where conditions
	where.filter(scope.filter(), "session", "place", "time")
	_, err := s.write(ctx, func(w *writer) {
		w.exec("INSERT INTO forgotten VALUES (?1, ?2) ON CONFLICT DO UPDATE SET before = max(before, ?2)", digest, before)
		w.exec("DELETE FROM grams WHERE rowid IN (SELECT id FROM messages"+where.String()+")", where.args...)
		for _, table := range []string{"messages", "actions"} {
			w.exec("DELETE FROM "+table+where.String(), where.args...)
		}
		// The sum in which the cut falls stays with the messages that do.
		left := fmt.Sprint("FROM messages m WHERE m.session = usage.session AND m.place = usage.place AND m.time >= usage.time AND m.time < usage.time + ", quarterHour)
		w.exec("DELETE FROM usage"+where.String()+" AND NOT EXISTS (SELECT 1 "+left+")", where.args...)
		w.exec("UPDATE usage SET messages = (SELECT count(*) "+left+" AND m.model = usage.model)"+where.String(), where.args...)
		w.exec("UPDATE sessions SET (first, last, messages) = (SELECT min(id), max(id), count(*) FROM messages WHERE session = sessions.id)")
		w.exec(`DELETE FROM sessions WHERE messages = 0 AND id NOT IN (SELECT session FROM usage UNION SELECT session FROM actions)`)
		w.exec(`DELETE FROM places WHERE id NOT IN (SELECT place FROM usage UNION SELECT place FROM actions UNION SELECT place FROM messages)`)
		// A bookmark names its folder. Without it, the log is read from its start if it grows.
		w.exec(`UPDATE logs SET bookmark = '' WHERE bookmark <> '' AND (name NOT IN (SELECT name FROM sessions)
				OR bookmark ->> '$.place.project' NOT IN (SELECT project FROM places))`)
		w.exec(setMark, markPurge, rewriteDue)
	})
	return err
}

// The values of markPurge.
const (
	purged = iota
	checkpointDue
	rewriteDue
)

// purge rewrites the index and the file, in whose free space deleted text lives
// on. After a crash, a full disk or a long reader, the next catch-up finishes the job.
func (s *Store) purge(ctx context.Context, patience time.Duration) error {
	marks, err := s.marks(ctx)
	if err != nil || marks[markPurge] == purged {
		return err
	}
	if marks[markPurge] == rewriteDue {
		if _, err = s.db.ExecContext(ctx, "INSERT INTO grams (grams) VALUES ('optimize'); VACUUM"); err == nil {
			_, err = s.db.ExecContext(ctx, setMark, markPurge, checkpointDue)
		}
	}
	if err == nil {
		err = s.emptyLog(ctx, patience)
	}
	if err != nil {
		return fmt.Errorf("what was forgotten can no longer be found, but its traces are still in the file, and the next command will try again: %w", err)
	}
	_, err = s.db.ExecContext(ctx, setMark, markPurge, purged)
	return err
}

// emptyLog has a connection of its own, so as not to wait as long as the others.
func (s *Store) emptyLog(ctx context.Context, patience time.Duration) error {
	db, err := sql.Open("sqlite", dataSource(Path(s.home), patience, ""))
	if err != nil {
		return err
	}
	var busy, frames int
	if err = db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &frames); busy != 0 {
		err = errors.New("another program is reading it")
	}
	return errors.Join(err, db.Close())
}
