package history

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/sessionlog"
	"github.com/gustlock/gustlock/internal/text"
)

// operatorRow is a message as the Node extension and its operator command kept it.
type operatorRow struct {
	source, id, session, dir, branch string
	direction, actor, category       string
	body, sentAt                     string
}

// Two of the operator's sources.
const (
	operatorHook  = "hook" // what went through the spool
	operatorStore = "session-store"
)

// speaker mends what can be told. The operator filed every prompt as the human's.
func (r operatorRow) speaker() Speaker {
	switch {
	case r.actor == "agent" || r.direction == "outbound" || text.Words("handoff peer-message reply").Has(r.category):
		return Agent
	case r.actor == "system" || text.Words("skill instructions continuation preamble").Has(r.category) || isInjected(r.body):
		return System
	}
	return Human
}

func (r operatorRow) time() (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05"} { // All in UTC.
		if stamp, err := time.Parse(layout, r.sentAt); err == nil {
			return stamp, true
		}
	}
	return time.Time{}, false
}

// operatorFiles is the operator's home folder. It is only ever read.
type operatorFiles struct {
	db    *sql.DB // nil if there is none
	spool []string
}

// openOperator takes the folder, or the database in it.
func openOperator(path string) (operatorFiles, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return operatorFiles{}, err
	}
	dir, database := path, filepath.Join(path, "conversations.db")
	if fspath.Exists(path) && !fspath.IsDir(path) {
		dir, database = filepath.Dir(path), path
	}
	if filepath.Base(dir) == "conversation-spool" {
		return openOperator(filepath.Dir(dir))
	}
	var files operatorFiles
	days, _ := os.ReadDir(filepath.Join(dir, "conversation-spool")) // There may be none.
	for _, day := range days {
		if strings.EqualFold(filepath.Ext(day.Name()), ".jsonl") {
			files.spool = append(files.spool, filepath.Join(dir, "conversation-spool", day.Name()))
		}
	}
	if fspath.Exists(database) {
		files.db, err = sql.Open("sqlite", dataSource(database, busyTimeout, "mode=ro"))
	} else if len(files.spool) == 0 {
		err = fmt.Errorf("%s holds neither conversations.db nor a conversation-spool folder", path)
	}
	return files, err
}

// rows visits the database and then the spool, whose lines are in the database too if it was seeded since.
// A line that cannot be read comes as an empty row.
func (f operatorFiles) rows(ctx context.Context, visit func(operatorRow) error) error {
	if f.db != nil {
		err := each(ctx, f.db, func(row *sql.Rows) error {
			var r operatorRow
			if err := row.Scan(&r.source, &r.id, &r.session, &r.dir, &r.branch, &r.direction, &r.actor, &r.category, &r.body, &r.sentAt); err != nil {
				return err
			}
			return visit(r)
		}, `SELECT coalesce(source, ''), coalesce(source_id, id), coalesce(session_id, ''), coalesce(cwd, ''), coalesce(branch, ''),
			coalesce(direction, ''), coalesce(actor, ''), coalesce(category, ''), coalesce(body, ''), coalesce(sent_at, captured_at, '')
			FROM messages ORDER BY id`)
		if err != nil {
			return err
		}
	}
	for _, path := range f.spool {
		if err := readSpool(path, visit); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func readSpool(path string, visit func(operatorRow) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, sessionlog.MaxLine)
	for err == nil && lines.Scan() {
		if line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), jsontext.BOM)); line != "" {
			fields, _ := jsontext.Parse(line)
			err = visit(operatorRow{
				source: operatorHook, id: fields.Get("id").Str, session: fields.Get("session_id").Str, dir: fields.Get("cwd").Str,
				direction: fields.Get("direction").Str, body: fields.Get("body").Str, sentAt: fields.Get("sent_at").Str,
			})
		}
	}
	return errors.Join(err, lines.Err(), file.Close())
}
