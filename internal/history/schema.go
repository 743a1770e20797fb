package history

import (
	"context"
	"database/sql"
	"fmt"
)

// migrations holds one script for each version of the format. A released script never changes.
var migrations = []string{`
CREATE TABLE places (
	id      INTEGER PRIMARY KEY,
	project TEXT NOT NULL,
	dir     TEXT NOT NULL,
	branch  TEXT NOT NULL,
	UNIQUE (project, dir, branch)
);
CREATE TABLE sessions (
	id       INTEGER PRIMARY KEY,
	name     TEXT NOT NULL UNIQUE,
	first    INTEGER, -- message ids
	last     INTEGER,
	messages INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX sessions_last ON sessions (last);
-- Times are Unix milliseconds. A message's id is its time, or the next free
-- number, so that the table and its index are both in the order of time.
CREATE TABLE messages (
	id       INTEGER PRIMARY KEY,
	time     INTEGER NOT NULL,
	session  INTEGER NOT NULL,
	place    INTEGER NOT NULL,
	speaker  TEXT NOT NULL,
	origin   TEXT NOT NULL, -- '' for Copilot's logs, or else the source of an import
	model    TEXT NOT NULL,
	thread   TEXT NOT NULL,
	subagent TEXT NOT NULL,
	text     TEXT NOT NULL
);
CREATE INDEX messages_session ON messages (session);
CREATE INDEX messages_place ON messages (place);
CREATE INDEX messages_imported ON messages (session) WHERE origin <> '';
-- Which messages hold a gram: see grams.go.
CREATE VIRTUAL TABLE grams USING fts5 (text, content='', contentless_delete=1, detail=none, tokenize='ascii');
INSERT INTO grams (grams, rank) VALUES ('hashsize', 8388608), ('automerge', 8);
-- Sums for a quarter of an hour, which lies within one day in every time zone.
CREATE TABLE usage (
	session     INTEGER NOT NULL,
	time        INTEGER NOT NULL,
	place       INTEGER NOT NULL,
	model       TEXT NOT NULL,
	messages    INTEGER NOT NULL,
	requests    INTEGER NOT NULL,
	input       INTEGER NOT NULL,
	output      INTEGER NOT NULL,
	cache_read  INTEGER NOT NULL,
	cache_write INTEGER NOT NULL,
	nano_aiu    INTEGER NOT NULL,
	premium     REAL NOT NULL,
	PRIMARY KEY (session, time, place, model)
) WITHOUT ROWID;
CREATE TABLE actions (
	session INTEGER NOT NULL,
	call    TEXT NOT NULL,
	time    INTEGER NOT NULL,
	place   INTEGER NOT NULL,
	kind    TEXT NOT NULL, -- 'command' or 'file'
	text    TEXT NOT NULL
);
CREATE INDEX actions_call ON actions (session, call);
-- How far each of Copilot's logs has been read.
CREATE TABLE logs (
	name     TEXT PRIMARY KEY,
	size     INTEGER NOT NULL,
	modified INTEGER NOT NULL,
	damaged  INTEGER NOT NULL,
	silent   INTEGER NOT NULL, -- it seems to hold a conversation, but gave no message
	bookmark TEXT NOT NULL -- JSON, whose field names are part of the format
);
-- The first event of each log that is kept out, by which its forks are known when it is gone.
CREATE TABLE kept_out (name TEXT PRIMARY KEY, lineage INTEGER NOT NULL, started INTEGER NOT NULL) WITHOUT ROWID;
-- A digest of each event that was ever taken, so that none is taken twice.
CREATE TABLE seen (time INTEGER NOT NULL, key INTEGER NOT NULL, PRIMARY KEY (time, key)) WITHOUT ROWID;
-- What must not come back: all before a time, in a scope that is known by its digest.
CREATE TABLE forgotten (scope INTEGER PRIMARY KEY, before INTEGER NOT NULL);
CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
`}

// migrate brings the file up to date, wholly or not at all.
func (s *Store) migrate(ctx context.Context, scripts []string) error {
	version := func(q querier) (int, error) {
		var version int
		err := q.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version)
		if version > len(scripts) {
			err = fmt.Errorf("it has format %d, from a newer gustlock; this one knows up to %d", version, len(scripts))
		}
		return version, err
	}
	if current, err := version(s.db); err != nil || current == len(scripts) {
		return err
	}
	return s.locked(ctx, nil, func() error {
		if _, err := s.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
			return err
		}
		return s.transact(ctx, func(tx *sql.Tx) error {
			current, err := version(tx) // Another process may have been first.
			for ; err == nil && current < len(scripts); current++ {
				_, err = tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", scripts[current], current+1))
			}
			return err
		})
	})
}
