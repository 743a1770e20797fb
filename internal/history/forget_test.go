package history

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
)

func TestForget(t *testing.T) {
	for name, test := range map[string]struct {
		scope Scope
		later []string // what is captured of the session when it goes on
	}{
		"session": {Scope{Session: "doomed"}, nil},
		"project": {Scope{Project: "/work/zqproject"}, []string{"human: later"}},
		"before":  {Scope{Before: may20.Add(time.Hour)}, []string{"human: later"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			doomed := logtest.Start("doomed", "/work/zqproject", may20).Prompt("zqprompt").Reply(strings.Repeat("zqreply ", 5000)).
				Subagent("zqagent", "zqtask").Usage("zqmodel", 1, 1, 1).Tool("bash", data{"command": "zqcommand"}, true)
			f.take(doomed)
			f.take(logtest.Start("other", "/work/app", may20.AddDate(0, 0, 1)).Prompt("stays"))
			reader := openFixture(t, f.home) // As a viewer would, it keeps the write-ahead log from being removed.
			reader.find(Query{})
			messages, sessions, err := f.Count(t.Context(), test.scope)
			f.must(err)
			f.equal([]any{3, 1, true}, []any{messages, sessions, f.filesHold("zqpr")})

			f.must(f.Forget(t.Context(), test.scope))
			for _, trace := range []string{"zqpr", "qrep", "zqag", "zqta", "zqmo", "zqco"} {
				if f.filesHold(trace) {
					t.Errorf("%q is still in a file", trace)
				}
			}
			f.take(doomed, fork(doomed, "its fork", may20))
			f.holds("human: stays")
			f.equal(1, len(f.find(Query{Terms: ParseTerms("stays")})))
			costs, err := f.Costs(t.Context(), Filter{}, ByModel, time.UTC)
			f.must(err)
			f.equal([]Cost{}, costs)

			doomed.Time = time.Now().Add(time.Second)
			f.take(doomed.Prompt("later"))
			f.holds(append([]string{"human: stays"}, test.later...)...)
			if test.later != nil {
				f.equal("/work/zqproject", f.details("doomed").Project)
			}
		})
	}
}

func TestForgettingCutsASessionAndCoversLogsThatComeLater(t *testing.T) {
	f := newFixture(t)
	log := logtest.Start("s", "/work/app", may20).Prompt("old")
	log.Time = may20.Add(10 * time.Minute)
	f.take(log.Prompt("new").Usage("m", 1, 1, 2))
	f.must(f.Forget(t.Context(), Scope{Before: may20.Add(5 * time.Minute)}))
	f.take(logtest.Start("restored from a backup", "/work/app", may20).Prompt("old too"))
	f.holds("human: new")
	f.equal([]any{"new", 1, 2.0}, []any{f.details("s").Title, f.details("s").Messages, f.details("s").Usage.Credits()})
}

func TestAPurgeThatWasCutShortIsFinished(t *testing.T) {
	f := newFixture(t)
	f.take(logtest.Start("s", "/work/app", may20).Prompt("zqprompt"))
	f.must(os.RemoveAll(f.home.Sessions()))
	f.must(f.remove(t.Context(), Scope{Session: "s"}))
	before := f.filesHold("zqprompt")
	reader, err := f.db.Query("SELECT * FROM marks") // As "export | less" is, for as long as the user likes.
	f.must(err)
	reader.Next()
	report := f.take(logtest.Start("later", "/work/app", may20).Prompt("goes on"))
	f.must(reader.Close())
	f.equal([]any{1, true, Report{}}, []any{report.Messages, report.Unpurged != nil, f.take()})
	f.equal([]bool{true, false}, []bool{before, f.filesHold("zqprompt")})
}
