package history

import (
	"context"
	"database/sql"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/sessionlog"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

// Session sums up one session.
type Session struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"` // the start of the first prompt
	Place              // the last one
	Started  time.Time `json:"started"`
	Ended    time.Time `json:"ended"`
	Messages int       `json:"messages"`
	Models   []string  `json:"models"`
	Usage    Usage     `json:"usage"`
	Damaged  int       `json:"damaged,omitempty"` // stretches of its log that could not be read
	Last     int64     `json:"-"`                 // its last message's id, by which sessions are paged
}

// Details adds what the session did.
type Details struct {
	Session
	Files     []string `json:"files"`
	Commands  []string `json:"commands"`
	Resume    string   `json:"resume"`    // the command, or "" for what was never Copilot's session
	Resumable bool     `json:"resumable"` // Copilot still has its log
}

// Sessions returns a page of the sessions with a message that passes the filter,
// latest first, and whether more follow. after is the Last of the page before.
func (s *Store) Sessions(ctx context.Context, f Filter, after int64, limit int) (page []Session, more bool, err error) {
	var where, within conditions
	within.filter(f.byQuarterHour(), "u.session", "u.place", "u.time")
	where.add("EXISTS (SELECT 1 FROM usage u"+within.String()+" AND u.session = s.id AND u.messages > 0)", within.args...)
	if f.Session != "" {
		where.add("s.name = ?", f.Session)
	}
	if after != 0 {
		where.add("s.last < ?", after)
	}
	page = []Session{}
	err = each(ctx, s.db, func(row *sql.Rows) error {
		if more = limit > 0 && len(page) == limit; more {
			return errEnough
		}
		var one Session
		var started, ended int64
		var models string
		err := row.Scan(append([]any{&one.ID, &one.Last, &one.Messages, &started, &ended, &one.Project, &one.Dir, &one.Branch, &one.Damaged, &one.Title, &models},
			one.Usage.fields()...)...)
		one.Started, one.Ended = time.UnixMilli(started).UTC(), time.UnixMilli(ended).UTC()
		one.Title, one.Models = text.Clip(strings.Join(strings.Fields(one.Title), " "), 200), slices.Compact(slices.Sorted(strings.FieldsFuncSeq(models, func(r rune) bool { return r == '\n' })))
		page = append(page, one)
		return err
	}, `SELECT s.name, s.last, s.messages, opening.time, closing.time, p.project, p.dir, p.branch,
			coalesce((SELECT damaged FROM logs WHERE name = s.name), 0),
			substr(coalesce((SELECT text FROM messages WHERE session = s.id AND speaker = 'human' ORDER BY id LIMIT 1), opening.text), 1, 1000),
			group_concat(u.model, char(10)), `+usageSums+`
		FROM (SELECT * FROM sessions s`+where.String()+` ORDER BY last DESC LIMIT ?) s
		CROSS JOIN messages opening ON opening.id = s.first CROSS JOIN messages closing ON closing.id = s.last
		CROSS JOIN places p ON p.id = closing.place CROSS JOIN usage u ON u.session = s.id
		GROUP BY s.last ORDER BY s.last DESC`, append(where.args, sqlLimit(limit))...)
	return page, more, enough(err)
}

// sqlLimit leaves room for the row which shows that more follow.
func sqlLimit(limit int) int {
	if limit <= 0 {
		return -1
	}
	return limit + 1
}

// NotFoundError means that a name fits no session or project, or several.
type NotFoundError struct{ error }

// FindSession returns the id of the one session whose id starts with prefix.
func (s *Store) FindSession(ctx context.Context, prefix string) (string, error) {
	names, err := column[string](ctx, s.db, `SELECT name FROM sessions
		WHERE ?1 <> '' AND lower(substr(name, 1, length(?1))) = lower(?1) ORDER BY name <> ?1, name`, prefix)
	switch {
	case err != nil:
		return "", err
	case len(names) == 0:
		return "", NotFoundError{fmt.Errorf("no session's id starts with %s", text.Quote(prefix))}
	case len(names) > 1 && names[0] != prefix:
		return "", NotFoundError{fmt.Errorf("%s could be %s", text.Quote(prefix), text.List(names))}
	}
	return names[0], nil
}

// Details describes the session with this whole id.
func (s *Store) Details(ctx context.Context, id string) (Details, error) {
	found, _, err := s.Sessions(ctx, Filter{Session: id}, 0, 1)
	if err != nil {
		return Details{}, err
	}
	if len(found) == 0 || id == "" {
		return Details{}, NotFoundError{fmt.Errorf("the session %s has no messages", text.Quote(id))}
	}
	d := Details{Session: found[0]}
	if !strings.HasPrefix(id, importedPrefix) {
		_, d.Resumable = sessionlog.Stat(s.home, id)
		d.Resume = "copilot --resume=" + shell.Quote(id)
	}
	const actions = "SELECT text FROM actions WHERE session = (SELECT id FROM sessions WHERE name = ?) AND kind = ?"
	if d.Files, err = column[string](ctx, s.db, actions+" GROUP BY text", id, actionFile); err != nil {
		return d, err
	}
	d.Commands, err = column[string](ctx, s.db, actions+" ORDER BY time, rowid", id, actionCommand)
	return d, err
}

// Projects lists the paths of all projects.
func (s *Store) Projects(ctx context.Context) ([]string, error) {
	return column[string](ctx, s.db, "SELECT DISTINCT project FROM places ORDER BY 1")
}

// FindProjects returns the projects whose folder has this name, or the one that this absolute path is in.
func (s *Store) FindProjects(ctx context.Context, name string) ([]string, error) {
	projects, err := s.Projects(ctx)
	if err != nil {
		return nil, err
	}
	if fspath.IsAbs(name) {
		// What was a project may since have become a mere folder of another.
		for _, wanted := range []string{name, fspath.Real(name), PlaceOf(name).Project} {
			if i := slices.IndexFunc(projects, func(project string) bool { return fspath.Same(project, wanted) }); i >= 0 {
				return projects[i : i+1], nil
			}
		}
		return nil, NotFoundError{fmt.Errorf("no session was captured in %s", text.Quote(name))}
	}
	var found, names []string
	for _, project := range projects {
		if names = append(names, path.Base(project)); strings.EqualFold(path.Base(project), name) {
			found = append(found, project)
		}
	}
	if len(found) == 0 {
		hint, isClose := text.Nearest(name, names)
		if !isClose {
			return nil, NotFoundError{fmt.Errorf("no project is called %s", text.Quote(name))}
		}
		return nil, NotFoundError{fmt.Errorf("no project is called %s; did you mean %s?", text.Quote(name), text.Quote(hint))}
	}
	return found, nil
}

// Status counts what is stored.
type Status struct {
	Path     string `json:"path"`
	Sessions int    `json:"sessions"`
	Messages int    `json:"messages"`
	Logs     int    `json:"logs"`    // that were ever read
	Damaged  int    `json:"damaged"` // stretches in them
	Silent   int    `json:"silent"`  // logs that gave no message
	KeptOut  int    `json:"keptOut"` // sessions
}

// Status counts what is stored.
func (s *Store) Status(ctx context.Context) (Status, error) {
	keptOut, err := capture.KeptOut(s.home)
	if err != nil {
		return Status{}, err
	}
	status := Status{Path: Path(s.home), KeptOut: len(keptOut)}
	err = s.db.QueryRowContext(ctx, `SELECT * FROM
		(SELECT count(last), coalesce(sum(messages), 0) FROM sessions), (SELECT count(*), coalesce(sum(damaged), 0), coalesce(sum(silent), 0) FROM logs)`).
		Scan(&status.Sessions, &status.Messages, &status.Logs, &status.Damaged, &status.Silent)
	return status, err
}
