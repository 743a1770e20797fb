package history

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
)

// operator writes a home as the original does.
type operator struct {
	*fixture
	dir   string
	db    *sql.DB
	spool strings.Builder
	rows  int
}

func (f *fixture) newOperator() *operator {
	o := &operator{fixture: f, dir: f.t.TempDir()}
	var err error
	o.db, err = sql.Open("sqlite", filepath.Join(o.dir, "conversations.db"))
	f.must(err)
	f.t.Cleanup(func() { _ = o.db.Close() })
	_, err = o.db.Exec(`PRAGMA journal_mode = WAL; CREATE TABLE messages (id INTEGER PRIMARY KEY, source TEXT, source_id TEXT, cwd TEXT,
		branch TEXT, session_id TEXT, direction TEXT, actor TEXT, body TEXT, category TEXT, sent_at TEXT, captured_at TEXT)`)
	f.must(err)
	return o
}

// row adds to the database, unless the source is "spool". A "hook" row is in the spool too.
func (o *operator) row(source, session, direction string, second int, body string) {
	o.rows++
	id, sent := fmt.Sprint("id", o.rows), may20.Add(time.Duration(second)*time.Second+250*time.Millisecond)
	if source == "hook" || source == "spool" {
		line, _ := json.Marshal(map[string]string{"id": id, "direction": direction, "body": body, "cwd": "/work/app", "session_id": session, "sent_at": sent.Format(time.RFC3339Nano)})
		o.spool.WriteString(strings.ReplaceAll(string(line), `\u2028`, "\u2028") + "\r\n")
	}
	if source != "spool" {
		_, err := o.db.Exec("INSERT INTO messages VALUES (NULL, ?, ?, '/work/app', NULL, ?, ?, ?, ?, NULL, ?, NULL)",
			source, id, session, direction, map[string]string{"inbound": "human", "outbound": "agent"}[direction], body, sent.Format(time.RFC3339))
		o.must(err)
	}
}

func (o *operator) run() ImportReport {
	o.must(os.MkdirAll(filepath.Join(o.dir, "conversation-spool"), 0o700))
	o.must(os.WriteFile(filepath.Join(o.dir, "conversation-spool", "2026-05-20.jsonl"), []byte("\uFEFF"+o.spool.String()), 0o600))
	report, err := o.Import(o.t.Context(), o.dir)
	o.must(err)
	return report
}

func TestImportDropsTheOriginalsDuplicates(t *testing.T) {
	f := newFixture(t)
	f.take(logtest.Start("logged", "/work/app", may20).Prompt("in the log").Subagent("explore", "look around", "found it").Reply("logged  reply"))
	o := f.newOperator()
	o.row("hook", "logged", "inbound", 1, "in the log")
	o.row("hook", "the subagent's own id", "inbound", 3, "look around")
	o.row("hook", "", "outbound", 4, "found it")
	o.row("hook", "", "outbound", 6, "logged reply")
	o.row("session-store", "logged", "outbound", 7, "logged reply")
	o.row("hook", "old", "inbound", 100, "yes")
	o.row("hook", "", "outbound", 101, "only in the spool")
	o.row("hook", "", "outbound", 102, "done")
	o.row("session-store", "old", "outbound", 103, "done")
	o.row("hook", "old", "inbound", 104, "yes")
	o.row("spool", "old", "inbound", 105, "a\u2028b "+madeUpToken())
	o.row("spool", "old", "inbound", 106, "You have not yet marked the task as complete using the task_complete tool. Go on.")
	o.row("handoff", "", "outbound", 107, "next steps")
	o.spool.WriteString(`{"id":"cut o`)
	f.equal(ImportReport{Imported: 7, Duplicates: 14, Unreadable: 1}, o.run())
	f.equal(0, o.run().Imported)
	f.holds("human: in the log", "agent: look around", "subagent: found it", "agent: logged  reply", "human: yes", "agent: only in the spool", "agent: done",
		"human: yes", "human: a\u2028b [redacted]", "system: You have not yet marked the task as complete using the task_complete tool. Go on.", "agent: next steps")
	f.equal([]any{6, "", false}, []any{f.details("old").Messages, f.details("operator-handoff").Resume, f.filesHold(madeUpToken()[4:12])})
}

func TestImportBringsNothingBack(t *testing.T) {
	f := newFixture(t)
	f.take(logtest.Start("forgotten", "/work/app", may20).Prompt("prompt").Subagent("explore", "task of forgotten", "reply of forgotten"))
	f.must(f.Forget(t.Context(), Scope{Session: "forgotten"}))
	f.must(capture.KeepOut(f.home, "no log"))
	o := f.newOperator()
	for i, session := range []string{"forgotten", "open", "no log"} {
		o.row("hook", session, "inbound", i*100, "prompt")
		o.row("hook", "subagent of "+session, "inbound", i*100+1, "task of "+session)
		o.row("hook", "", "outbound", i*100+2, "reply of "+session)
	}
	o.run()
	f.holds("human: prompt", "human: task of open", "agent: reply of open")

	f.must(f.Forget(t.Context(), Scope{Project: "/work/app"}))
	_, err := o.db.Exec("UPDATE messages SET cwd = '/work/app/gone/src', source_id = 'new' || id")
	f.must(err)
	f.equal(0, o.run().Imported)
}

func TestALogThatComesAfterTheImportDoublesNothing(t *testing.T) {
	f := newFixture(t)
	o := f.newOperator()
	o.row("hook", "s", "inbound", 1, "yes")
	o.row("hook", "", "outbound", 4, "found it")
	o.run()
	f.take(logtest.Start("s", "/work/app", may20).Prompt("yes").Subagent("explore", "look", "found it").Prompt("yes"))
	f.holds("human: yes", "agent: look", "subagent: found it", "human: yes")
}

func TestImportNamesWhatIsWrong(t *testing.T) {
	f := newFixture(t)
	dir := t.TempDir()
	for _, want := range []string{"holds neither conversations.db", "not a database"} {
		if _, err := f.Import(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
		f.must(os.WriteFile(filepath.Join(dir, "conversations.db"), []byte(strings.Repeat("text ", 100)), 0o600))
	}
}
