package history

import (
	"bytes"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"math"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
)

// Query asks for messages.
type Query struct {
	Filter
	Terms       Terms
	OldestFirst bool
	After       int64 // the id of the last message of the page before, if any
	Limit       int   // 0 for all
}

// Search returns a page of messages, and whether more follow.
func (s *Store) Search(ctx context.Context, q Query) (page []Message, more bool, err error) {
	page = []Message{}
	err = s.Walk(ctx, q, func(m Message) error {
		if more = q.Limit > 0 && len(page) == q.Limit; more {
			return errEnough
		}
		page = append(page, m)
		return nil
	})
	return page, more, enough(err)
}

// Walk visits every message of the query, whatever its limit.
func (s *Store) Walk(ctx context.Context, q Query, visit func(Message) error) error {
	low, high, err := s.idRange(ctx, q)
	if err != nil {
		return err
	}
	match := q.Terms.match()
	if strings.HasSuffix(match, "*") && q.Limit > 0 && !q.OldestFirst {
		// A prefix is looked up whole before its first answer. If it is common, the latest messages fill the page sooner.
		edge, err := column[int64](ctx, s.db, "SELECT id FROM messages WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1 OFFSET ?", low, high, readUnindexed)
		if err != nil {
			return err
		}
		if len(edge) > 0 {
			if err := s.walk(ctx, q, "", edge[0]+1, high, visit); err != nil {
				return err
			}
			high = edge[0]
		}
	}
	return s.walk(ctx, q, match, low, high, visit)
}

const readUnindexed = 2000

func (s *Store) walk(ctx context.Context, q Query, match string, low, high int64, visit func(Message) error) error {
	var where conditions
	from, id := "messages m", "m.id"
	if match != "" {
		from, id = "grams CROSS JOIN messages m ON m.id = grams.rowid", "grams.rowid"
		where.add("grams MATCH ?", match)
	}
	where.add(id+" BETWEEN ? AND ?", low, high)
	// The plus keeps SQLite from an index by which it would have to sort all of a project.
	where.filter(q.Filter, "m.session", "+m.place", "m.time")
	if len(q.Speakers) > 0 {
		where.add("m.speaker IN "+listed, list(q.Speakers))
	}
	if len(q.Terms) > 0 {
		where.add("holds(m.text, ?)", bytes.Join(q.Terms, []byte{'\n'}))
	}
	order := " DESC"
	if q.OldestFirst {
		order = ""
	}
	return each(ctx, s.db, func(row *sql.Rows) error {
		var m Message
		var stamp int64
		if err := row.Scan(&m.ID, &stamp, &m.Session, &m.Project, &m.Dir, &m.Branch, &m.Speaker, &m.Model, &m.Thread, &m.Subagent, &m.Text); err != nil {
			return err
		}
		m.Time = time.UnixMilli(stamp).UTC()
		return visit(m)
	}, `SELECT m.id, m.time, s.name, p.project, p.dir, p.branch, m.speaker, m.model, m.thread, m.subagent, m.text
		FROM `+from+` CROSS JOIN sessions s ON s.id = m.session CROSS JOIN places p ON p.id = m.place`+
		where.String()+" ORDER BY "+id+order, where.args...)
}

// registerHolds gives SQL the function holds(text, terms), so that a message which
// does not match is never joined or copied. A line break parts the terms, which hold none.
var registerHolds = sync.OnceValue(func() error {
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	return sqlite.RegisterFunction("holds", &sqlite.FunctionImpl{
		NArgs: 2, Deterministic: true, VolatileArgs: true,
		Scalar: func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			text, _ := args[0].(string)
			terms, _ := args[1].([]byte)
			folded := buffers.Get().(*[]byte)
			defer buffers.Put(folded)
			*folded = fold((*folded)[:0], text, nil)
			for term := range bytes.SplitSeq(terms, []byte{'\n'}) {
				if !bytes.Contains(*folded, term) {
					return false, nil
				}
			}
			return true, nil
		},
	})
})

// idRange bounds the ids that the query can match, so that the index is read only there.
func (s *Store) idRange(ctx context.Context, q Query) (low, high int64, err error) {
	low, high = math.MinInt64, math.MaxInt64
	if !q.Since.IsZero() {
		low = q.Since.UnixMilli()
	}
	if !q.Until.IsZero() {
		high = q.Until.Add(time.Hour).UnixMilli() // Room for ids that were taken.
	}
	if q.After != 0 && q.OldestFirst {
		low = max(low, q.After+1)
	} else if q.After != 0 {
		high = min(high, q.After-1)
	}
	var row *sql.Row
	switch {
	case q.Session != "":
		row = s.db.QueryRowContext(ctx, "SELECT min(first), max(last) FROM sessions WHERE name = ?", q.Session)
	case len(q.Projects) > 0:
		row = s.db.QueryRowContext(ctx, `SELECT min((SELECT min(id) FROM messages WHERE place = p.id)),
			max((SELECT max(id) FROM messages WHERE place = p.id)) FROM places p WHERE project IN `+listed, list(q.Projects))
	default:
		return low, high, nil
	}
	var first, last sql.NullInt64
	err = row.Scan(&first, &last)
	return max(low, first.Int64), min(high, last.Int64), err
}

// conditions is a WHERE clause. Users' text is only ever among its arguments.
type conditions struct {
	clauses []string
	args    []any
}

func (c *conditions) add(clause string, args ...any) {
	c.clauses, c.args = append(c.clauses, clause), append(c.args, args...)
}

// filter applies f to the named columns.
func (c *conditions) filter(f Filter, session, place, stamp string) {
	if f.Session != "" {
		c.add(session+" = (SELECT id FROM sessions WHERE name = ?)", f.Session)
	}
	if len(f.Projects) > 0 {
		c.add(place+" IN (SELECT id FROM places WHERE project IN "+listed+")", list(f.Projects))
	}
	if !f.Since.IsZero() {
		c.add(stamp+" >= ?", f.Since.UnixMilli())
	}
	if !f.Until.IsZero() {
		c.add(stamp+" < ?", f.Until.UnixMilli())
	}
}

func (c *conditions) String() string {
	return " WHERE " + strings.Join(append([]string{"1"}, c.clauses...), " AND ")
}

// listed stands for the members of a [list].
const listed = "(SELECT value FROM json_each(?))"

func list[T ~string](values []T) string {
	encoded, _ := json.Marshal(values) // Strings always encode.
	return string(encoded)
}
