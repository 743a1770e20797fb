package history

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/copilot"
)

// Store is the history of one user. It is safe for concurrent use, by several processes too.
type Store struct {
	// Admit decides on each folder that a session has been in. Without it, all are captured.
	Admit func(Place) Admission

	home copilot.Home
	db   *sql.DB
}

// Admission is what the config says of a folder.
type Admission int

// The admissions, mildest first.
const (
	Admitted Admission = iota
	Paused             // its sessions wait
	Excluded           // its sessions are kept out for good
)

// Path is where the store's file is.
func Path(home copilot.Home) string { return filepath.Join(capture.Folder(home), "history.db") }

// Open makes the store if there is none.
func Open(ctx context.Context, home copilot.Home) (*Store, error) {
	s := &Store{home: home}
	if err := s.open(ctx); err != nil {
		if failure, ok := errors.AsType[*sqlite.Error](err); ok && (failure.Code() == sqlite3.SQLITE_NOTADB || failure.Code() == sqlite3.SQLITE_CORRUPT) {
			err = fmt.Errorf("%w; if you move it aside, a new one is made from Copilot's logs, with the projects and dates that you had forgotten", err)
		}
		return nil, fmt.Errorf("cannot open %s: %w", Path(home), err)
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) error {
	if err := errors.Join(registerHolds(), os.MkdirAll(capture.Folder(s.home), 0o700)); err != nil {
		return err
	}
	// SQLite would make it readable by all. Its companion files take this one's mode.
	// It must not be opened if it exists: closing it would drop this process's locks on it.
	if file, err := os.OpenFile(Path(s.home), os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close() // It is empty.
	}
	var err error
	s.db, err = sql.Open("sqlite", dataSource(Path(s.home), busyTimeout, "_txlock=immediate&_pragma=synchronous(normal)&_pragma=journal_size_limit(4194304)"))
	if err != nil {
		return err
	}
	if err := s.migrate(ctx, migrations); err != nil {
		return errors.Join(err, s.db.Close())
	}
	return nil
}

const busyTimeout = 30 * time.Second

func dataSource(path string, patience time.Duration, options string) string {
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: fmt.Sprintf("_pragma=busy_timeout(%d)&%s", patience.Milliseconds(), options)}).String()
}

// Close lets go of the file.
func (s *Store) Close() error { return s.db.Close() }

// locked runs work as the only writer. The system frees the lock if the process dies.
func (s *Store) locked(ctx context.Context, waiting func(), work func() error) error {
	lock := flock.New(filepath.Join(capture.Folder(s.home), "lock"))
	defer lock.Close()
	for {
		if got, err := lock.TryLock(); err != nil {
			return err
		} else if got {
			return work()
		}
		if waiting != nil {
			waiting()
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (s *Store) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // On a full disk SQLite has done so already.
		return err
	}
	return tx.Commit()
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// errEnough ends [each] early. It is no failure, and [enough] drops it.
var errEnough = errors.New("enough rows")

func enough(err error) error {
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// each calls visit on every row of the answer.
func each(ctx context.Context, q querier, visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		err = visit(rows)
	}
	return cmp.Or(err, rows.Err(), rows.Close())
}

// column returns the one column of the answer.
func column[T any](ctx context.Context, q querier, query string, args ...any) ([]T, error) {
	values := []T{}
	err := each(ctx, q, func(row *sql.Rows) error {
		values = append(values, *new(T))
		return row.Scan(&values[len(values)-1])
	}, query, args...)
	return values, err
}

// The marks.
const (
	markLogs  = "logs"  // a digest of the names, sizes and times of the logs, when all had been read
	markPurge = "purge" // how many steps remain until the traces of a forget are gone

	setMark = "INSERT OR REPLACE INTO marks VALUES (?, ?)"
)

func (s *Store) marks(ctx context.Context) (map[string]int64, error) {
	marks := map[string]int64{}
	err := each(ctx, s.db, func(row *sql.Rows) error {
		var name string
		var value int64
		err := row.Scan(&name, &value)
		marks[name] = value
		return err
	}, "SELECT name, value FROM marks")
	return marks, err
}
