package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

func copilotHome(h *testrepo.Home) copilot.Home { return copilot.Home(h.Path("~/.copilot")) }

func historyJSON(t *testing.T, h *testrepo.Home, args ...string) gjson.Result {
	t.Helper()
	out, err := h.Command(program, append(append([]string{"history"}, args...), "--json")...).Output()
	if err != nil {
		t.Fatalf("history %q: %v\n%s", args, err, out)
	}
	return gjson.ParseBytes(out)
}

// awaitStored watches the store without catching up, so that only the hook's own catch-up can end the wait.
func awaitStored(t *testing.T, h *testrepo.Home, words string) {
	t.Helper()
	store, err := history.Open(t.Context(), copilotHome(h))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = store.Close() }()
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(50 * time.Millisecond) {
		if found, _, _ := store.Search(t.Context(), history.Query{Terms: history.Phrase(words)}); len(found) > 0 {
			return
		}
	}
	t.Fatalf("%q was never captured", words)
}

func TestCopilotSessionIsCaptured(t *testing.T) {
	for _, route := range []string{"hook file", "extension"} {
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			routes[route](t, h)
			token := "gh" + "p_" + "Zq7Xw2Lk9Vb4Nc6Rt1Yh8Jm3Pd5Sf0Ga2Ue4"
			steps := append(copilottest.Subagent(copilottest.Bash("echo inside")), copilottest.Tool("create", "path", h.Path("src/a.txt"), "file_text", "a"),
				copilottest.Step{Reply: "The zeppelin flies. " + copilottest.Done})
			copilottest.Session{Home: h, Says: "mend the zeppelin with " + token}.Prompt(t, steps...)
			awaitStored(t, h, "zeppelin flies")
			if err := os.RemoveAll(copilotHome(h).Sessions()); err != nil {
				t.Fatal(err)
			}

			wantText(t, historyJSON(t, h, "search", "zeppelin").Get("[#.speaker,#.text]|@ugly").Raw,
				`[["agent","human"],["The zeppelin flies. SCRIPT-DONE","mend the zeppelin with [redacted]"]]`)
			wantText(t, historyJSON(t, h, "search", "help").Get("[#.speaker,#.subagent]|@ugly").Raw, `[["subagent","agent"],["general-purpose","general-purpose"]]`)
			id := historyJSON(t, h, "list").Get("0.id").Str
			wantText(t, gustlock(t, h, "history", "show", id[:8]), "Branch   feature", "scripted", "1.25 AI credits", "[2 messages with subagents", "src/a.txt", "echo inside", "copilot --resume="+id)
			_ = filepath.WalkDir(h.Path("~/.copilot/gustlock"), func(path string, _ fs.DirEntry, _ error) error {
				if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(token[4:])) {
					t.Errorf("the token is in %s", path)
				}
				return nil
			})
		})
	}
}

func TestCopilotTurnIsCapturedWhileTheSessionGoesOn(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	routes["hook file"](t, h)
	trust(h, h.App)
	_, terminal := copilottest.Session{Home: h}.Interactive(t, copilottest.Step{Reply: "the first answer"})
	terminal.Await("feature")
	terminal.Enter("a question")
	awaitStored(t, h, "the first answer")
}

func TestCopilotSessionIsKeptOut(t *testing.T) {
	for _, route := range []string{"hook file", "extension"} {
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			routes[route](t, h)
			copilottest.Session{Home: h, Says: "by variable", Env: []string{"COPILOT_CONVERSATION_CAPTURE_DISABLE=1"}}.Prompt(t)
			h.Write("~/.copilot/gustlock/config.yaml", "history:\n  exclude: [\"~/Documents\"]\n")
			copilottest.Session{Home: h, Says: "by config", Dir: h.Path("~/Documents")}.Prompt(t)
			h.Write("~/.copilot/gustlock/config.yaml", "")
			copilottest.Session{Home: h, Says: "by default"}.Prompt(t)
			wantText(t, historyJSON(t, h, "list").Get("#.title|@ugly").Raw, `["by default"]`)
		})
	}
}

func TestCopilotRecallsOnlyThisProject(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	copyByHand(t, h, "conversation-capture")
	then := time.Now().Add(-time.Hour).Truncate(time.Second)
	logtest.Start("here", h.App, then).Prompt("why a zeppelin?").Reply("Because it floats.").
		Event("session.context_changed", logtest.Data{"cwd": h.Path("~/other-project")}).Prompt("moved zeppelin").Save(t, copilotHome(h))
	logtest.Start("there", h.Path("~/other-project"), then.Add(time.Minute)).Prompt("foreign zeppelin").Save(t, copilotHome(h))
	read := func(after time.Duration) copilottest.Step {
		return copilottest.Step{Calls: []copilottest.Call{{Tool: "search_history", Args: fmt.Sprintf(`{"message":%d}`, then.Add(after).UnixMilli())}}}
	}
	model, _ := copilottest.Session{Home: h, Dir: h.Path("src")}.Prompt(t,
		copilottest.Tool("search_history", "query", "zeppelin", "project", "other-project"), read(time.Second), read(time.Minute+time.Second))
	wantText(t, model.Result(0), "> why a zeppelin?", fmt.Sprint("Message ", then.Add(time.Second).UnixMilli()))
	wantText(t, model.Result(1), "> Because it floats.")
	wantText(t, model.Result(2), "has no message")
	if model.Heard("foreign") || model.Heard("moved zeppelin") {
		t.Error("another project's history reached the model")
	}
}

const manyMessages = 6000

// manyLogs takes several transactions to import.
func manyLogs(t *testing.T) *testrepo.Home {
	h := testrepo.Empty(t, t.TempDir())
	for i := range manyMessages / 100 {
		log := logtest.Start(logtest.ID(i), h.App, time.Now().Add(-time.Hour))
		for n := range 100 {
			log.Prompt(fmt.Sprint("message ", i, " ", n, strings.Repeat(" filler", 500))).Usage("m", 1, 0, 0)
		}
		log.Save(t, copilotHome(h))
	}
	return h
}

func wantEachOnce(t *testing.T, h *testrepo.Home) {
	t.Helper()
	var texts []string
	for _, text := range historyJSON(t, h, "search", "message", "-n", "0").Get("#.text").Array() {
		texts = append(texts, text.Str)
	}
	slices.Sort(texts)
	found, calls := len(texts), historyJSON(t, h, "cost", "--by", "model").Get("0.requests").Int()
	if distinct := len(slices.Compact(texts)); found != manyMessages || distinct != manyMessages || calls != manyMessages {
		t.Errorf("%d messages, %d distinct, %d calls; want %d of each", found, distinct, calls, manyMessages)
	}
}

func TestHistorySurvivesBeingKilled(t *testing.T) {
	t.Parallel()
	h := manyLogs(t)
	killed := 0
	for wait := 5 * time.Millisecond; ; wait += wait / 2 {
		cmd := h.Command(program, "history", "status")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		timer := time.AfterFunc(wait, func() { _ = cmd.Process.Kill() })
		if _ = cmd.Wait(); cmd.ProcessState.Exited() {
			timer.Stop()
			break
		}
		killed++
	}
	if wantEachOnce(t, h); killed < 3 {
		t.Errorf("it was killed only %d times", killed)
	}
}

func TestTenImportersAtOnce(t *testing.T) {
	t.Parallel()
	h := manyLogs(t)
	var running sync.WaitGroup
	for range 10 {
		running.Go(func() {
			if out, err := h.Command(program, "history", "status").CombinedOutput(); err != nil || !strings.Contains(string(out), fmt.Sprint(manyMessages, " messages")) {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	running.Wait()
	wantEachOnce(t, h)
}

func TestHistorySurvivesWritesThatFail(t *testing.T) {
	t.Parallel()
	h := manyLogs(t)
	for _, kilobytes := range []int{0, 20, 200, 12_000} {
		out, err := h.Command("bash", "-c", fmt.Sprintf(`ulimit -f %d; exec "$0" history status`, kilobytes), program).CombinedOutput()
		if wantText(t, string(out), "gustlock history: cannot", "history.db"); err == nil {
			t.Errorf("with files of %d KB it succeeded", kilobytes)
		}
	}
	wantEachOnce(t, h)
}

func TestHistoryInATerminal(t *testing.T) {
	t.Parallel()
	h := manyLogs(t)
	terminal := copilottest.StartTerminal(t, h.Command(program, "history", "forget", "--project", "."))
	terminal.Await(fmt.Sprint("Forget ", manyMessages, " messages"))
	terminal.Enter("")
	terminal.Await("nothing was forgotten")
	wantEachOnce(t, h)
}
