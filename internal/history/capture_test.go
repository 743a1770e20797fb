package history

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

func TestSpeakers(t *testing.T) {
	f := newFixture(t)
	prompt := func(log *logtest.Log, source, content string) {
		log.Event("user.message", data{"source": source, "content": content})
	}
	log := logtest.Start("s", "/work/app", may20).Event("system.message", data{"content": "You are Copilot"}).Prompt("fix it").Reply("").
		Event("hook.start", data{"input": data{"prompt": "fix it"}}).Subagent("explore", "look around", "found it").Reply("fixed")
	prompt(log, "autopilot", "")
	prompt(log, "skill-pdf", "a skill's text")
	prompt(log, "agent-7", "from a background agent")
	log.Prompt("<system_reminder>read AGENTS.md</system_reminder>").Prompt("what is <system_reminder>?").
		Event("system.notification", data{"content": "shell 3 is done"}).
		Event("assistant.message", data{"content": "as older versions mark a subagent", "parentToolCallId": "call_1"}).
		Event("human_response.recorded", data{"response": data{"message": "Which port?", "content": data{"port": 8080}}}).
		Event("human_response.recorded", data{"actor": "host_automation", "response": data{"question": "Go on?", "answer": "yes"}}).
		Event("session.task_complete", data{"summary": "all done"})
	f.equal(Report{Messages: 15}, f.take(log))
	f.holds("human: fix it", "agent: look around", "subagent: found it", "agent: fixed", "system: a skill's text",
		"subagent: from a background agent", "system: <system_reminder>read AGENTS.md</system_reminder>", "human: what is <system_reminder>?",
		"system: shell 3 is done", "subagent: as older versions mark a subagent",
		"agent: Which port?", "human: port: 8080", "agent: Go on?", "system: yes", "agent: all done")
	told := f.find(Query{Terms: ParseTerms("around")})[0]
	f.equal([]any{"explore", true, "s", may20.Add(6 * time.Second)}, []any{told.Subagent, told.Thread != "", told.Session, told.Time})
}

func TestFilesAndCommands(t *testing.T) {
	f := newFixture(t)
	log := logtest.Start("s", "/work/app", may20).Prompt("go").
		Tool("bash", data{"command": "make test"}, true).
		Tool("bash", data{"command": "denied"}, false).
		Event("tool.execution_start", data{"toolCallId": "c", "toolName": "bash", "arguments": data{"command": "false"}}).
		Event("tool.execution_complete", data{"toolCallId": "c", "success": false, "shellExecution": data{"exitCode": 1}}).
		Event("tool.user_requested", data{"arguments": data{"command": "ls"}}).
		Tool("view", data{"path": "only-read"}, true).Tool("edit", data{"path": "missing"}, false).Tool("create", data{"path": "a"}, true).
		Tool("apply_patch", "*** Begin Patch\n*** Update File: b\n*** Move to: c\n@@\n+x\n*** End Patch\n", true).
		Event("session.shutdown", data{"codeChanges": data{"filesModified": []string{"/work/app/a", "/work/app/d"}}}).
		Event("tool.execution_start", data{"toolCallId": "c", "toolName": "bash", "arguments": data{"command": "denied later"}})
	f.take(log)
	f.take(log.Event("tool.execution_complete", data{"toolCallId": "c", "success": false}))
	details := f.details("s")
	f.equal([]string{"make test", "false", "ls"}, details.Commands)
	f.equal([]string{"/work/app/a", "/work/app/b", "/work/app/c", "/work/app/d"}, details.Files)
	f.equal("copilot --resume=s", details.Resume)
}

func TestPlaces(t *testing.T) {
	f := newFixture(t)
	h := testrepo.New(t, t.TempDir())
	h.Git("worktree", "add", "-q", h.Path("~/elsewhere"), "-b", "side")
	move := func(log *logtest.Log, dir, root, branch string) {
		log.Event("session.context_changed", data{"cwd": dir, "gitRoot": root, "branch": branch}).Prompt("here")
	}
	log := logtest.Start("s", h.App, may20).Prompt("here")
	move(log, h.Path("~/elsewhere/src"), h.Path("~/elsewhere"), "side")
	move(log, h.App+".worktrees/gone", h.App+".worktrees/gone", "gone")
	move(log, h.Path("~/Documents"), "", "")
	move(log, h.Path("~/.worktrees/client"), "", "")
	move(log, `C:\work\app\src`, `C:\work\app`, "main")
	headless := (&logtest.Log{Session: "headless", Time: may20.Add(time.Hour)}).Raw("{\"type\":\"session.st\n").Prompt("here").Save(t, f.home)
	f.must(os.WriteFile(filepath.Join(filepath.Dir(headless.Path(f.home)), "workspace.yaml"), []byte("cwd: /work/x/y\ngit_root: /work/x\nbranch: b\n"), 0o600))
	f.take(log)
	var got []Place
	for _, m := range f.find(Query{OldestFirst: true}) {
		got = append(got, m.Place)
	}
	f.equal([]Place{
		{h.App, h.App, "main"}, {h.App, h.Path("~/elsewhere/src"), "side"}, {h.App, h.App + ".worktrees/gone", "gone"},
		{h.Path("~/Documents"), h.Path("~/Documents"), ""}, {h.Path("~/.worktrees/client"), h.Path("~/.worktrees/client"), ""},
		{"C:/work/app", "C:/work/app/src", "main"}, {"/work/x", "/work/x/y", "b"},
	}, got)
	for _, name := range []string{"APP", h.Path("src"), h.Path("~/elsewhere")} {
		if found, err := f.FindProjects(t.Context(), name); err != nil || found[0] != h.App {
			t.Errorf("%s gave %q, %v", name, found, err)
		}
	}
}

func TestSecretsReachNoFile(t *testing.T) {
	f := newFixture(t)
	token := madeUpToken()
	f.take(logtest.Start("s", "/work/app", may20).Event("session.resume", data{"context": data{"cwd": "/work/" + token, "branch": token}}).
		Prompt("use "+token+" please").Subagent(token, "\x1b[32m"+token+"\x1b[0m", "\x1b[01;31m\x1b[K"+token[:4]+"\x1b[m\x1b[K"+token[4:]).Reply(token).Usage(token, 1, 1, 0).
		Tool("bash", data{"command": strings.Repeat("x", 4080) + " " + token}, true).Tool("create", data{"path": token}, true))
	f.holds("human: use [redacted] please", "agent: [redacted]", "subagent: [redacted]", "agent: [redacted]")
	if f.filesHold(token[4:8]) || !f.filesHold("please") {
		t.Error("a piece of the token is in a file, or the files were not searched")
	}
	for _, name := range []string{"", "history.db", "history.db-wal", "history.db-shm"} {
		if info, err := os.Stat(filepath.Join(capture.Folder(f.home), name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%q is not the owner's alone: %v %v", name, info, err)
		}
	}
}

func TestNothingIsTakenTwiceOrLost(t *testing.T) {
	f := newFixture(t)
	log := logtest.Start("s", "/work/app", may20).Prompt("yes").Usage("m", 10, 1, 1).Reply("one")
	early := log.String()
	f.take(log)
	f.equal(Report{}, f.take())
	f.equal(Report{Messages: 2}, f.take(log.Prompt("yes").Usage("m", 10, 1, 1).Reply("two")))

	rewound := logtest.Start("other ids", "/work/app", may20.Add(time.Hour)).Prompt(strings.Repeat("long ", 200))
	f.must(os.WriteFile(log.Path(f.home), []byte(early+rewound.String()), 0o600))
	f.equal(Report{Messages: 1}, f.take())
	f.must(os.RemoveAll(f.home.Sessions()))
	f.take()
	f.holds("human: yes", "agent: one", "human: yes", "agent: two", "human: "+strings.Repeat("long ", 200))
	f.equal([]any{int64(20), false}, []any{f.details("s").Usage.InputTokens, f.details("s").Resumable})
}

func TestShortIDsAndEqualTimesDoNotCollide(t *testing.T) {
	f := newFixture(t)
	var logs []*logtest.Log
	for i := range 30 {
		log := &logtest.Log{Session: fmt.Sprint("s", i)}
		for n := range 10 {
			log.Raw(fmt.Sprintf(`{"type":"user.message","data":{"content":"%d"},"id":"e%d","timestamp":"2026-05-20T09:00:00.00%dZ"}`+"\n", n, n, n/4))
		}
		logs = append(logs, log.Raw(strings.Repeat(`{"type":"user.message","data":{"content":"x"}}`+"\n", 2)))
	}
	f.take(logs[:15]...)
	f.take(logs...)
	for _, log := range logs {
		got := ""
		for _, m := range f.find(Query{Filter: Filter{Session: log.Session}, OldestFirst: true}) {
			got += m.Text
		}
		f.equal("0123456789xx", got)
	}
}

// fork copies a log as /fork does, with only the time of its first event changed.
func fork(parent *logtest.Log, session string, start time.Time) *logtest.Log {
	const layout = "2006-01-02T15:04:05.000Z"
	return (&logtest.Log{Session: session, Time: parent.Time}).Raw(strings.Replace(parent.String(), start.Format(layout), parent.Time.Format(layout), 1))
}

func shutdown(log *logtest.Log, started, input int, credits float64) *logtest.Log {
	return log.Event("session.shutdown", data{"sessionStartTime": started, "totalNanoAiu": credits * 1e9, "modelMetrics": data{"m": data{"usage": data{"inputTokens": input}}}})
}

func TestAForkHasOnlyWhatIsItsOwn(t *testing.T) {
	f := newFixture(t)
	parent := logtest.Start("z-parent", "/work/app", may20).Prompt("shared").Usage("m", 10, 0, 1)
	child := shutdown(fork(parent, "a-child", may20).Prompt("own").Usage("m", 5, 0, 2), 2, 15, 3)
	f.take(child, parent)
	f.holds("human: shared", "human: own")
	f.equal([]any{"shared", 1.0, "own", 2.0}, []any{f.details("z-parent").Title, f.details("z-parent").Usage.Credits(), f.details("a-child").Title, f.details("a-child").Usage.Credits()})
}

func TestCostsAreCountedOnce(t *testing.T) {
	f := newFixture(t)
	start := func(name string) *logtest.Log { return logtest.Start(name, "/work/"+name, may20).Prompt("go") }
	f.take(
		shutdown(shutdown(start("itemised").Usage("m", 10, 0, 1), 1, 10, 1).Usage("m", 20, 0, 2), 1, 30, 3),
		shutdown(start("crashed").Usage("m", 10, 0, 1), 1, 10, 1).Usage("m", 20, 0, 2),
		shutdown(start("a call was lost").Usage("m", 10, 0, 1), 1, 30, 3),
		shutdown(shutdown(start("totals that run on"), 1, 10, 1), 1, 30, 3),
		shutdown(shutdown(start("totals of each run"), 1, 10, 1), 2, 20, 2),
		shutdown(shutdown(start("totals that fall"), 1, 20, 2), 1, 10, 1))
	costs, err := f.Costs(t.Context(), Filter{}, ByProject, time.UTC)
	f.must(err)
	f.equal(6, len(costs))
	for _, cost := range costs {
		if cost.InputTokens != 30 || cost.Credits() != 3 {
			t.Errorf("want 30 tokens for 3 credits, got %+v", cost)
		}
	}
}

func TestCostsByDayAndModel(t *testing.T) {
	f := newFixture(t)
	log := logtest.Start("s", "/work/app", time.Date(2026, 5, 20, 18, 14, 0, 0, time.UTC)).Prompt("go").Usage("cheap", 1, 2, 1)
	log.Time = log.Time.Add(time.Minute) // Past midnight in Nepal.
	f.take(log.Usage("dear", 10, 20, 5).Event("session.usage_record", data{"usage": data{"model": "dear", "cost": 1, "initiator": "agent"}}))
	cheap, dear := Usage{1, 1, 2, 0, 0, 1e9, 1}, Usage{2, 10, 20, 0, 0, 5e9, 1}
	costs, err := f.Costs(t.Context(), Filter{}, ByDay, time.FixedZone("", (5*60+45)*60))
	f.must(err)
	f.equal([]Cost{{"2026-05-20", 1, cheap}, {"2026-05-21", 0, dear}}, costs)
	costs, err = f.Costs(t.Context(), Filter{}, ByModel, time.UTC)
	f.must(err)
	f.equal([]Cost{{"dear", 0, dear}, {"cheap", 0, cheap}}, costs)
	f.equal([]string{"cheap", "dear"}, f.details("s").Models)
}

func TestDamageAndSilenceAreReported(t *testing.T) {
	f := newFixture(t)
	start := func(name string) *logtest.Log { return logtest.Start(name, "/work/app", may20) }
	damaged := start("damaged").Raw(`{"type":"x","da`).Prompt("kept").Raw(`{"type":"user.mess`).Save(t, f.home)
	f.must(os.Chtimes(damaged.Path(f.home), may20, may20))
	f.equal(Report{Messages: 1, Damaged: 2, Silent: 2}, f.take(
		start("opened and left").Event("session.shutdown", nil),
		start("new format").Event("user.message", data{"text": "moved"}),
		(&logtest.Log{Session: "garbage"}).Raw("\n").Event("chat", nil)))
	f.equal(2, f.details("damaged").Damaged)
}

func TestSessionsAreKeptOut(t *testing.T) {
	f := newFixture(t)
	admissions := map[string]Admission{"/work/private": Excluded, "/work/paused": Paused}
	f.Admit = func(place Place) Admission { return admissions[place.Dir] }
	start := func(name, dir string) *logtest.Log { return logtest.Start(name, dir, may20).Prompt(name) }
	marked := start("marked", "/work/app")
	f.must(capture.KeepOut(f.home, "marked"))
	f.equal(Report{Messages: 1, Paused: 1}, f.take(
		start("open", "/work/app"), marked, fork(marked, "its fork", may20), start("private", "/work/private"), start("paused", "/work/paused"),
		start("moved", "/work/app").Event("session.context_changed", data{"cwd": "/work/private"}).Prompt("secret")))
	clear(admissions)
	f.take()
	f.holds("human: open", "human: paused")
	f.must(os.Remove(filepath.Join(capture.KeptOutFolder(f.home), "private")))
	f.equal(Report{Messages: 1}, f.take())

	f.must(os.RemoveAll(f.home.Sessions()))
	f.equal(Report{}, f.take(fork(marked, "a fork that outlives it", may20)))
	parent := start("parent", "/work/app")
	f.must(capture.KeepOut(f.home, "private fork"))
	f.equal(Report{Messages: 1}, f.take(parent, fork(parent, "private fork", may20).Prompt("secret")))
}

func TestARewindLosesNoCost(t *testing.T) {
	f := newFixture(t)
	start := func() *logtest.Log { return logtest.Start("s", "/work/app", may20).Prompt("go").Usage("m", 10, 0, 2) }
	f.take(start().Prompt("undone").Usage("m", 10, 0, 3))
	rewound := start()
	rewound.Time = may20.Add(time.Hour)
	f.take(shutdown(rewound, 1, 20, 8))
	f.equal(8.0, f.details("s").Usage.Credits())
}

func TestAFullDiskLosesNothing(t *testing.T) {
	f := newFixture(t)
	f.db.SetMaxOpenConns(1)
	log := logtest.Start("s", "/work/app", may20)
	for i := range 600 {
		log.Prompt(fmt.Sprint(i, strings.Repeat(" word", 4000))).Usage("m", 1, 0, 0)
	}
	log.Save(t, f.home)
	_, err := f.db.Exec("PRAGMA max_page_count = 2000") // SQLite fails as it does on a full disk.
	f.must(err)
	report, err := f.CatchUp(t.Context(), nil)
	if err == nil || !strings.Contains(err.Error(), "disk is full") || report.Messages == 0 {
		t.Fatalf("want some messages and then a full disk, got %+v, %v", report, err)
	}
	_, err = f.db.Exec("PRAGMA max_page_count = 1000000")
	f.must(err)
	f.equal(600-report.Messages, f.take().Messages)
	f.equal([]any{600, 600, int64(600)}, []any{f.details("s").Messages, len(f.find(Query{Terms: ParseTerms("word")})), f.details("s").Usage.Requests})
}
