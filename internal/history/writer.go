package history

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"
)

const quarterHour = int64(15 * time.Minute / time.Millisecond)

// writer adds entries within one transaction. Its first error sticks, and stops all that follows.
type writer struct {
	ctx       context.Context
	tx        *sql.Tx
	err       error
	forgotten forgotten

	prepared map[string]*sql.Stmt
	sessions map[string]int64
	places   map[Place]int64
	imported map[string]map[int64][]int64 // by session and digest of text, the ids of what came by import
	nextFree map[int64]int64              // for a time whose id was taken

	// These are written at the end: the index wants its ids in order, and sums want one row.
	index    []indexed
	usage    map[usageKey]Cost
	size     int // roughly, in bytes
	messages int
}

type indexed struct {
	id, session int64
	grams       string
}

type usageKey struct {
	session, time, place int64
	model                string
}

// write runs fill in a transaction, and returns how many messages it added. The caller holds the lock.
func (s *Store) write(ctx context.Context, fill func(*writer)) (int, error) {
	w := &writer{
		// With a context that can end, the driver starts a goroutine for each statement. The transaction has the real one.
		ctx: context.WithoutCancel(ctx), prepared: map[string]*sql.Stmt{}, sessions: map[string]int64{},
		places: map[Place]int64{}, imported: map[string]map[int64][]int64{}, nextFree: map[int64]int64{}, usage: map[usageKey]Cost{},
	}
	err := s.transact(ctx, func(tx *sql.Tx) error {
		w.tx = tx
		w.forgotten, w.err = loadForgotten(ctx, tx)
		fill(w)
		w.finish()
		return w.err
	})
	if err != nil {
		return 0, cmp.Or(context.Cause(ctx), err)
	}
	return w.messages, nil
}

// isFull reports that it is time to commit, to bound memory and what a crash has to do again.
func (w *writer) isFull() bool { return w.err != nil || w.size > 5<<19 }

func (w *writer) statement(query string) *sql.Stmt {
	if w.prepared[query] == nil && w.err == nil {
		w.prepared[query], w.err = w.tx.PrepareContext(w.ctx, query)
	}
	return w.prepared[query]
}

// exec reports whether the statement changed a row.
func (w *writer) exec(query string, args ...any) bool {
	statement := w.statement(query)
	if w.err != nil {
		return false
	}
	var result sql.Result
	if result, w.err = statement.ExecContext(w.ctx, args...); w.err != nil {
		return false
	}
	changed, _ := result.RowsAffected() // SQLite always knows.
	return changed > 0
}

func (w *writer) id(query string, args ...any) (id int64) {
	if statement := w.statement(query); w.err == nil {
		w.err = statement.QueryRowContext(w.ctx, args...).Scan(&id)
	}
	return id
}

func (w *writer) session(name string) int64 {
	if w.sessions[name] == 0 {
		w.sessions[name] = w.id("INSERT INTO sessions (name) VALUES (?) ON CONFLICT DO UPDATE SET messages = messages RETURNING id", name)
	}
	return w.sessions[name]
}

func (w *writer) place(p Place) int64 {
	if w.places[p] == 0 {
		w.places[p] = w.id("INSERT INTO places VALUES (NULL, ?, ?, ?) ON CONFLICT DO UPDATE SET branch = branch RETURNING id", p.Project, p.Dir, p.Branch)
	}
	return w.places[p]
}

// isNew reports whether the entry is here for the first time, and not forgotten in advance.
func (w *writer) isNew(session string, e entry) bool {
	w.size += 100
	return w.exec("INSERT OR IGNORE INTO seen VALUES (?, ?)", e.keyTime, e.key) && !w.forgotten.covers(session, e.place.Project, e.time)
}

func (w *writer) add(sessionName string, e entry) {
	session, place := w.session(sessionName), w.place(e.place)
	count := func(model string, more Cost) {
		key := usageKey{session, e.time - e.time%quarterHour, place, model}
		w.usage[key] = Cost{Messages: w.usage[key].Messages + more.Messages, Usage: w.usage[key].Plus(more.Usage)}
	}
	for _, m := range e.messages {
		w.index = append(w.index, indexed{w.insert(session, place, e.time, m), session, m.grams})
		w.size += len(m.text) + len(m.grams)
		w.messages++
		count(m.model, Cost{Messages: 1})
	}
	for model, usage := range e.usage {
		count(model, Cost{Usage: usage})
	}
	for _, a := range e.actions {
		w.size += len(a.text)
		w.exec("INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?)", session, e.call, e.time, place, a.kind, a.text)
	}
	if e.failed && e.call != "" { // Some providers use a call's id again.
		w.exec(`DELETE FROM actions WHERE session = ?1 AND call = ?2
			AND time = (SELECT max(time) FROM actions WHERE session = ?1 AND call = ?2)`, session, e.call)
	}
}

// adopt takes from a log's entry the messages that an import has brought already, and tells those who spoke.
func (w *writer) adopt(session string, e entry) entry {
	twins, known := w.imported[session]
	if !known && w.err == nil {
		twins = map[int64][]int64{}
		w.imported[session] = twins
		w.err = each(w.ctx, w.tx, func(row *sql.Rows) error {
			var id int64
			var text string
			err := row.Scan(&id, &text)
			twins[textDigest(text)] = append(twins[textDigest(text)], id)
			return err
		}, "SELECT id, text FROM messages INDEXED BY messages_imported WHERE session = ? AND origin <> '' ORDER BY id", w.session(session))
	}
	if len(twins) > 0 {
		e.messages = slices.DeleteFunc(e.messages, func(m said) bool {
			digest := textDigest(m.text)
			ids := twins[digest]
			if len(ids) > 0 {
				twins[digest] = ids[1:]
				w.exec("UPDATE messages SET origin = '', speaker = ?, thread = ?, subagent = ? WHERE id = ?", m.speaker, m.thread, m.subagent, ids[0])
			}
			return len(ids) > 0
		})
	}
	return e
}

func (w *writer) insert(session, place, stamp int64, m said) int64 {
	id := max(stamp, w.nextFree[stamp])
	if !w.exec(insertMessage, id, stamp, session, place, m.speaker, m.origin, m.model, m.thread, m.subagent, m.text) {
		id = w.id(`SELECT id + 1 FROM messages m WHERE id >= ? AND NOT EXISTS (SELECT 1 FROM messages WHERE id = m.id + 1) ORDER BY id LIMIT 1`, id)
		w.exec(insertMessage, id, stamp, session, place, m.speaker, m.origin, m.model, m.thread, m.subagent, m.text)
	}
	if id != stamp {
		w.nextFree[stamp] = id + 1
	}
	return id
}

const insertMessage = "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING"

func (w *writer) finish() {
	type added struct{ first, last, count int64 }
	sessions := map[int64]added{}
	slices.SortFunc(w.index, func(a, b indexed) int { return cmp.Compare(a.id, b.id) })
	for _, m := range w.index {
		w.exec("INSERT INTO grams (rowid, text) VALUES (?, ?)", m.id, m.grams)
		sessions[m.session] = added{cmp.Or(sessions[m.session].first, m.id), m.id, sessions[m.session].count + 1}
	}
	for session, a := range sessions {
		w.exec(`UPDATE sessions SET first = min(coalesce(first, ?2), ?2), last = max(coalesce(last, ?3), ?3), messages = messages + ?4
			WHERE id = ?1`, session, a.first, a.last, a.count)
	}
	for key, u := range w.usage {
		w.exec(`INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
			messages = messages + excluded.messages, requests = requests + excluded.requests,
			input = input + excluded.input, output = output + excluded.output,
			cache_read = cache_read + excluded.cache_read, cache_write = cache_write + excluded.cache_write,
			nano_aiu = nano_aiu + excluded.nano_aiu, premium = premium + excluded.premium`,
			key.session, key.time, key.place, key.model, u.Messages,
			u.Requests, u.InputTokens, u.OutputTokens, u.CacheReadTokens, u.CacheWriteTokens, u.NanoAIU, u.PremiumRequests)
	}
}
