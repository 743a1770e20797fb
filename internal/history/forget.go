package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"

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
		return s.purgeIfDue(ctx)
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
		for _, table := range []string{"messages", "actions", "usage"} {
			w.exec("DELETE FROM "+table+where.String(), where.args...)
		}
		w.exec("UPDATE sessions SET (first, last, messages) = (SELECT min(id), max(id), count(*) FROM messages WHERE session = sessions.id)")
		w.exec(`DELETE FROM sessions WHERE messages = 0 AND id NOT IN (SELECT session FROM usage UNION SELECT session FROM actions)`)
		w.exec(`DELETE FROM places WHERE id NOT IN (SELECT place FROM usage UNION SELECT place FROM actions UNION SELECT place FROM messages)`)
		// A log's progress names its folder. Without it, the log is read from its start if it grows.
		w.exec(`UPDATE logs SET progress = '' WHERE progress <> '' AND (name NOT IN (SELECT name FROM sessions)
				OR progress ->> '$.place.project' NOT IN (SELECT project FROM places))`)
		w.exec(setMark, markPurge, 1)
	})
	return err
}

// purgeIfDue rewrites the index and the file, in whose free space deleted text
// lives on. The mark makes the next catch-up finish the job after a crash.
func (s *Store) purgeIfDue(ctx context.Context) error {
	marks, err := s.marks(ctx)
	if err != nil || marks[markPurge] == 0 {
		return err
	}
	var busy, frames int
	if _, err = s.db.ExecContext(ctx, "INSERT INTO grams (grams) VALUES ('optimize'); VACUUM"); err == nil {
		err = s.db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &frames)
	}
	if err == nil && busy != 0 {
		err = errors.New("another program is reading it")
	}
	if err != nil {
		return fmt.Errorf("what was forgotten can no longer be found, but its traces are still in the file, and the next command will try again: %w", err)
	}
	_, err = s.db.ExecContext(ctx, setMark, markPurge, 0)
	return err
}
