package history

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"
	"time"
	"unique"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/sessionlog"
)

// importedPrefix starts the id of a session that is made up for messages which had none.
const importedPrefix = "operator-"

// ImportReport counts the rows and lines of an import.
type ImportReport struct {
	Imported   int `json:"imported"`
	Duplicates int `json:"duplicates"` // here already, or forgotten
	Paused     int `json:"paused"`     // by the config, so that a later import takes them
	Excluded   int `json:"excluded"`   // by the config or the variable
	Unreadable int `json:"unreadable"`
}

// Import takes over the operator's conversations.db and spool from their folder.
// Catch up first: where Copilot's log has the same message, it knows better who spoke.
func (s *Store) Import(ctx context.Context, path string) (ImportReport, error) {
	files, err := openOperator(path)
	if err != nil {
		return ImportReport{}, err
	}
	if files.db != nil {
		defer func() { _ = files.db.Close() }() // It is only read.
	}
	i := &importer{Store: s, files: files, admissions: s.admissions(), real: map[string]bool{}, private: map[int64]bool{}, places: map[string]Place{}, prompts: map[string][]prompt{}, copies: map[int64][]*known{}}
	err = s.locked(ctx, nil, func() error {
		if err := i.survey(ctx); err != nil {
			return err
		}
		if err := i.pass(ctx, false); err != nil {
			return err
		}
		return i.pass(ctx, true) // The spool's replies name no session. They come last, when their twins are in.
	})
	if err != nil {
		err = fmt.Errorf("cannot import %s: %w", path, err)
	}
	return i.report, err
}

type importer struct {
	*Store
	files      operatorFiles
	report     ImportReport
	keptOut    map[string]bool
	admissions func(Place) Admission
	real       map[string]bool     // sessions that Copilot's own store had, which are no subagents'
	private    map[int64]bool      // digests of what was said in sessions that are kept out
	places     map[string]Place    // by folder
	prompts    map[string][]prompt // by folder, in order
	copies     map[int64][]*known  // by the digest of their text
}

type prompt struct {
	time    int64
	session string
	unknown bool // its session is kept out, and its log is not there to say what belongs to it
}

// known is a stored message.
type known struct {
	time     int64
	session  unique.Handle[string]
	inThread bool
	origins  []string // that have had their copy of it: the same words from there again were said again
}

func (i *importer) remember(session string, stamp int64, m said) {
	digest := textDigest(m.text)
	i.copies[digest] = append(i.copies[digest], &known{stamp, unique.Make(session), m.thread != "", []string{m.origin}})
}

func textDigest(text string) int64 { return sessionlog.Digest(strings.Join(strings.Fields(text), " ")) }

// survey learns which session was at work where and when, and which of the operator's texts are stored.
func (i *importer) survey(ctx context.Context) (err error) {
	if i.keptOut, err = capture.KeptOut(i.home); err != nil {
		return err
	}
	hasLog := map[string]bool{}
	for session := range i.keptOut {
		hasLog[session] = i.notePrivate(session)
	}
	err = i.files.rows(ctx, func(row operatorRow) error {
		i.copies[textDigest(stored(row.body))] = nil
		session := stored(row.session)
		if row.source == operatorStore {
			i.real[session] = true
		}
		if sent, ok := row.time(); ok && session != "" && row.direction != "outbound" {
			dir := strings.Clone(row.dir)
			i.prompts[dir] = append(i.prompts[dir], prompt{sent.UnixMilli(), session, i.keptOut[session] && !hasLog[session]})
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, prompts := range i.prompts {
		slices.SortStableFunc(prompts, func(a, b prompt) int { return cmp.Compare(a.time, b.time) })
	}
	return each(ctx, i.db, func(row *sql.Rows) error {
		var session string
		var stamp int64
		var m said
		err := row.Scan(&session, &stamp, &m.origin, &m.thread, &m.text)
		if _, wanted := i.copies[textDigest(m.text)]; wanted {
			i.remember(session, stamp, m)
		}
		return err
	}, "SELECT name, time, origin, thread, text FROM messages m CROSS JOIN sessions s ON s.id = m.session")
}

// notePrivate learns from a session's log what the spool may have filed elsewhere. It reports whether it could.
func (i *importer) notePrivate(session string) bool {
	log, ok := sessionlog.Stat(i.home, session)
	if !ok {
		return false
	}
	reader, err := sessionlog.Open(log.Path(), sessionlog.Cursor{})
	if err != nil {
		return false
	}
	var t transcript
	for event, ok := reader.Next(); ok; event, ok = reader.Next() {
		e, _ := t.read(event)
		for _, m := range e.messages {
			if m.speaker != Human {
				i.private[textDigest(m.text)] = true
			}
		}
	}
	return reader.Close() == nil
}

func (i *importer) pass(ctx context.Context, sessionless bool) error {
	var readErr error
	next, stop := iter.Pull(func(yield func(operatorRow) bool) {
		readErr = i.files.rows(ctx, func(row operatorRow) error {
			if (row.session == "") == sessionless && !yield(row) {
				return context.Canceled
			}
			return nil
		})
	})
	defer stop()
	for more := true; more; {
		added, err := i.write(ctx, func(w *writer) {
			for more && !w.isFull() {
				var row operatorRow
				if row, more = next(); more {
					i.take(w, row)
				}
			}
		})
		if i.report.Imported += added; err != nil {
			return err
		}
	}
	return readErr
}

func (i *importer) take(w *writer, row operatorRow) {
	sent, ok := row.time()
	if !ok {
		i.report.Unreadable++
		return
	}
	if _, known := i.places[row.dir]; !known {
		i.places[strings.Clone(row.dir)] = PlaceOf(row.dir)
	}
	// The database has whole seconds, where the spool has milliseconds.
	e := entry{time: sent.UnixMilli(), keyTime: sent.Truncate(time.Second).UnixMilli(), place: i.places[row.dir]}
	e.key, e.place.Branch = sessionlog.Digest("operator "+row.source+" "+cmp.Or(row.id, row.session+row.direction)), stored(row.branch)
	if e.say(said{speaker: row.speaker(), origin: cmp.Or(stored(row.source), "operator")}, row.body); len(e.messages) == 0 {
		return
	}
	session, withheld := i.sessionOf(row, e)
	switch {
	case withheld || i.keptOut[session] || i.admissions(e.place) == Excluded:
		i.report.Excluded++
	case i.admissions(e.place) == Paused:
		i.report.Paused++
	case !w.isNew(session, e) || w.forgotten.coversAbove(e) || i.claimTwin(row, session, e):
		i.report.Duplicates++
	default:
		w.add(session, e)
		i.remember(session, e.time, e.messages[0])
	}
}

// sessionOf gives a reply from the spool to the last session that was prompted in
// its folder. As that is a guess, it is withheld if it may be of a session that is kept out.
func (i *importer) sessionOf(row operatorRow, e entry) (session string, withheld bool) {
	session = cmp.Or(stored(row.session), importedPrefix+strings.TrimPrefix(e.messages[0].origin, importedPrefix))
	if row.source != operatorHook {
		return session, false
	}
	prompts := i.prompts[row.dir]
	prompts = prompts[:sort.Search(len(prompts), func(n int) bool { return prompts[n].time > e.time+999 })]
	if row.session == "" && len(prompts) > 0 {
		session = prompts[len(prompts)-1].session
	} else if _, hasLog := sessionlog.Stat(i.home, row.session); hasLog || i.real[session] { // A subagent's prompts have an id of their own.
		return session, false
	}
	withheld = i.private[textDigest(e.messages[0].text)]
	for _, earlier := range slices.Backward(prompts) {
		if e.time-earlier.time > time.Hour.Milliseconds() {
			break
		}
		withheld = withheld || earlier.unknown
	}
	return session, withheld
}

// claimTwin looks for the same message from another source.
func (i *importer) claimTwin(row operatorRow, session string, e entry) bool {
	m := e.messages[0]
	for _, twin := range i.copies[textDigest(m.text)] {
		// The spool has a reply under no session, and a prompt to a subagent under a wrong one.
		misfiled := row.source == operatorHook && (row.session == "" || twin.inThread) && max(twin.time-e.time, e.time-twin.time) < 10*time.Minute.Milliseconds()
		if (misfiled || twin.session.Value() == session) && !slices.Contains(twin.origins, m.origin) {
			twin.origins = append(twin.origins, m.origin)
			return true
		}
	}
	return false
}
