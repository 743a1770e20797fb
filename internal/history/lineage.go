package history

import (
	"context"
	"database/sql"

	"github.com/gustlock/gustlock/internal/sessionlog"
)

// lineage is a log's first event. A fork has the same one, with a later time.
type lineage struct {
	digest  int64 // 0 if it tells nothing
	started int64
}

func lineageOf(log sessionlog.Log) lineage {
	reader, err := sessionlog.Open(log.Path(), sessionlog.Cursor{})
	if err != nil {
		return lineage{}
	}
	defer func() { _ = reader.Close() }() // The reading proper reports what is wrong.
	first, _ := reader.Next()
	if !first.IsUnique() {
		return lineage{started: first.Time.UnixMilli()}
	}
	return lineage{sessionlog.Digest(first.ID), first.Time.UnixMilli()}
}

// lineages holds the earliest start for each digest.
type lineages map[int64]int64

func (ls lineages) add(l lineage) {
	if started, known := ls[l.digest]; l.digest != 0 && (!known || l.started < started) {
		ls[l.digest] = l.started
	}
}

// mayHaveBeenCopiedBy reports a later fork, which may hold what one of these logs does.
func (ls lineages) mayHaveBeenCopiedBy(l lineage) bool {
	started, known := ls[l.digest]
	return known && l.started > started
}

// keptOutLineages notes those of the logs that are newly kept out, and returns all.
func (s *Store) keptOutLineages(ctx context.Context, l *listing) (lineages, error) {
	all, noted := lineages{}, map[string]bool{}
	err := each(ctx, s.db, func(row *sql.Rows) error {
		var name string
		var one lineage
		err := row.Scan(&name, &one.digest, &one.started)
		if noted[name] = true; l.marked[name] {
			all.add(one)
		}
		return err
	}, "SELECT name, lineage, started FROM kept_out")
	for _, log := range l.keptOut {
		if err == nil && !noted[log.Session] && log.Size > 0 {
			one := lineageOf(log)
			all.add(one)
			_, err = s.db.ExecContext(ctx, "INSERT INTO kept_out VALUES (?, ?, ?)", log.Session, one.digest, one.started)
		}
	}
	return all, err
}
