package history

import (
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"time"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/sessionlog"
)

// Report is what one catch-up found.
type Report struct {
	Messages   int     // new ones
	Damaged    int     // new stretches of logs that were no whole events
	Silent     int     // logs that seem to hold a conversation, but gave no message
	Paused     int     // logs that were left for later
	Unreadable []error // one for each log
	Unpurged   error   // why the traces of a forget are still there
}

// Progress hears how many of the new bytes have been stored. Both are 0 while another process is at work.
type Progress func(done, total int64)

// CatchUp stores what is new in Copilot's logs. Each log's place is saved in the
// same transaction as what was read up to there, so a crash loses and doubles nothing.
func (s *Store) CatchUp(ctx context.Context, progress Progress) (Report, error) {
	if progress == nil {
		progress = func(int64, int64) {}
	}
	var report Report
	logs, err := s.pending(ctx)
	if err == nil && logs != nil {
		err = s.locked(ctx, func() { progress(0, 0) }, func() error {
			report.Unpurged = s.purge(ctx, 0)
			logs, err := s.pending(ctx) // The process that had the lock may have done it all.
			if err == nil && logs != nil {
				err = s.catchUp(ctx, logs, progress, &report)
			}
			return err
		})
	}
	if err != nil {
		err = fmt.Errorf("cannot bring %s up to date: %w", Path(s.home), err)
	}
	return report, err
}

// listing is the logs that may be captured.
type listing struct {
	logs, keptOut []sessionlog.Log
	marked        map[string]bool // kept out, with or without a log
	digest        int64
}

// pending returns nil if nothing has changed since the last whole catch-up.
func (s *Store) pending(ctx context.Context) (*listing, error) {
	logs, err := sessionlog.List(s.home)
	if err != nil {
		return nil, err
	}
	keptOut, err := capture.KeptOut(s.home)
	if err != nil {
		return nil, err
	}
	l := &listing{logs: logs[:0], marked: keptOut}
	var stamp []byte
	hash := fnv.New64a()
	for _, log := range logs {
		if keptOut[log.Session] {
			l.keptOut = append(l.keptOut, log)
			log.Size, log.Modified = -min(log.Size, 1), time.Unix(0, 0) // Only its first event is of interest.
		} else {
			l.logs = append(l.logs, log)
		}
		stamp = binary.AppendVarint(binary.AppendVarint(append(stamp[:0], log.Session...), log.Size), log.Modified.UnixNano())
		hash.Reset()
		_, _ = hash.Write(stamp) // A hash cannot fail.
		sum := hash.Sum64()
		l.digest += int64((sum ^ sum>>32) * 0x9E3779B97F4A7C15) // Mixed, or two changes could cancel out.
	}
	marks, err := s.marks(ctx)
	if err != nil || marks[markLogs] == l.digest && marks[markPurge] == purged {
		return nil, err
	}
	return l, nil
}

func (s *Store) catchUp(ctx context.Context, l *listing, progress Progress, report *Report) error {
	jobs, err := s.changed(ctx, l.logs)
	if err != nil {
		return err
	}
	lineages, err := s.keptOutLineages(ctx, l)
	if err != nil {
		return err
	}
	l.logs = nil // The jobs have them now, and there may be very many.
	reading := &scan{home: s.home, admissions: s.admissions(), keptOut: lineages, report: report}
	var done, total int64
	for _, job := range jobs {
		total += job.unread()
	}
	// One core reads and masks while the other writes.
	ctx, cancel := context.WithCancel(ctx)
	parts := make(chan part, 16)
	go func() {
		defer close(parts)
		reading.run(ctx, jobs, func(p part) { parts <- p })
	}()
	defer func() {
		cancel()
		for range parts { // The scan must be over before the report is read.
		}
	}()
	for more := true; more; {
		added, err := s.write(ctx, func(w *writer) {
			for more && !w.isFull() {
				var p part
				if p, more = <-parts; more {
					s.store(w, p)
					done += p.bytes
					progress(min(done, total), total)
				}
			}
			if !more && ctx.Err() == nil && !reading.leftSome {
				w.exec(setMark, markLogs, l.digest)
			}
		})
		if report.Messages += added; err != nil {
			return err
		}
	}
	return nil
}

// changed returns a job for each log that is not as it was when it was last read.
func (s *Store) changed(ctx context.Context, logs []sessionlog.Log) ([]job, error) {
	type stamp struct{ size, modified int64 }
	known := make(map[string]stamp, len(logs))
	err := each(ctx, s.db, func(row *sql.Rows) error {
		var name string
		var read stamp
		err := row.Scan(&name, &read.size, &read.modified)
		known[name] = read
		return err
	}, "SELECT name, size, modified FROM logs")
	jobs := make([]job, 0, max(len(logs)-len(known), 0)+16)
	for _, log := range logs {
		read, wasRead := known[log.Session]
		if err != nil || read == (stamp{log.Size, log.Modified.UnixNano()}) {
			continue
		}
		next := job{Log: log}
		if wasRead {
			var saved string
			err = s.db.QueryRowContext(ctx, "SELECT bookmark, damaged FROM logs WHERE name = ?", log.Session).Scan(&saved, &next.damaged)
			next.restore(saved)
		}
		jobs = append(jobs, next)
	}
	return jobs, err
}

func (s *Store) store(w *writer, p part) {
	// The hook may have marked the session since the logs were listed. It does so before the first prompt is logged.
	if capture.IsKeptOut(s.home, p.session) {
		return
	}
	for _, e := range p.entries {
		if w.isNew(p.session, e) {
			w.add(p.session, w.adopt(p.session, e))
		}
	}
	if w.forgotten.covers(p.session, p.project, p.time) {
		p.bookmark = "" // It would name the folder again.
	}
	w.exec("INSERT OR REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?)", p.session, p.size, p.modified, p.damaged, p.silent, p.bookmark)
}
