package main

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/fspath"
)

// record keeps the requests of one conversation at a time.
func record(requests *[]string, model http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		*requests, r.Body = append(*requests, string(body)), io.NopCloser(bytes.NewReader(body))
		model.ServeHTTP(w, r)
	})
}

func TestAnythingElseBecomesAQuestion(t *testing.T) {
	model := script(
		bash("ls src && git status --short | head -3"), bash("test -d src"), bash("uname -s"),
		bash("touch ~/first"), tool("view", "path", "../../app/README.md"), bash("touch ~/second"), bash("touch ~/second"), create("../outside.txt", "x"))
	u := newUser(t, copilottest.Models{"roam": model})
	u.env = append(u.env, "COPILOT_ALLOW_ALL=true")
	u.Write("~/.copilot/gustlock/config.yaml", "crew:\n  allow: [uname]\n")
	id := u.add("roam", "--check", "test -d src")
	u.Write("~/.copilot/gustlock/config.yaml", "crew:\n  allow: [touch]\n") // Too late for this task.

	u.wait(3, id, "May it run this?", "touch ~/first")
	u.want(1, words("send", id, "yes, but later"), "answer only yes")
	u.want(0, words("send", id, "not there"), "may not run touch")
	u.wait(3, id, "May it read this?", "app/README.md")
	u.want(0, words("approve", id))
	u.wait(3, id, "touch ~/second")
	u.want(0, words("send", id, "Always"))
	u.wait(3, id, "May it write this?", "outside.txt")
	u.want(0, words("send", id, "no"))
	u.wait(0, id)

	wantText(t, model.Result(2), "exit code 0")
	wantText(t, model.Result(3), "not there")
	wantText(t, model.Result(4), "Unsaved notes")
	for name, want := range map[string]bool{"~/first": false, "~/second": true, "~/app.worktrees/outside.txt": false} {
		wantEqual(t, name, fspath.Exists(u.Path(name)), want)
	}
}

func TestAPatchStaysInTheWorktree(t *testing.T) {
	model := script(copilottest.Patch("*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch"),
		copilottest.Patch("*** Begin Patch\n*** Add File: b.txt\n+b\n*** Update File: a.txt\n*** Move to: ../moved.txt\n@@\n-a\n+c\n*** End Patch"))
	u := newUser(t, copilottest.Models{"patch": model})
	id := u.add("patch", "--model", "gpt-5.4")
	u.wait(3, id, "moved.txt")
	u.want(0, words("send", id, "no"))
	u.wait(0, id)
	wantText(t, u.changed(id), "a.txt")
	wantEqual(t, "the file outside", fspath.Exists(u.Path("~/app.worktrees/moved.txt")), false)
}

func TestTheGuardsApplyToWorkers(t *testing.T) {
	for _, installed := range []bool{false, true} {
		t.Run("installed="+strconv.FormatBool(installed), func(t *testing.T) {
			model := script(edit("README.md", "placeholder", "work"), bash("git reset --hard"), bash("echo deploy"), create("bad.json", "{,"), edit("bad.json", ",", "}"))
			u := newUser(t, copilottest.Models{"wipe": model})
			u.Write("~/.copilot/gustlock/config.yaml", "commands:\n  - {id: no-deploy, match: echo deploy, reason: Deploys are for CI.}\n")
			if installed {
				if out, err := u.Command("gustlock", "install").CombinedOutput(); err != nil {
					t.Fatalf("%v: %s", err, out)
				}
				u.Write("~/.copilot/gustlock/config.yaml", u.Read("~/.copilot/gustlock/config.yaml")+"policies: {conversation-capture: off}\n")
			}
			id := u.add("wipe", "--allow-all")
			u.wait(3, id, "echo deploy", "Deploys are for CI.")
			u.want(0, words("approve", id))
			u.wait(0, id)
			wantText(t, model.Result(1), "git-discard")
			wantEqual(t, "hearing of the lint", model.Count("This edit introduced"), 1)
			wantEqual(t, "the change", u.changed(id), "README.md bad.json")
			u.want(1, words("add", "x", "--check", "rm -rf .git"), "the guards stop the check")
		})
	}
}

func TestWhatComesWithACloneDoesNotRun(t *testing.T) {
	model := script(edit("tasks/board/007-arrived.md", "test -f", "true ||"), reply("1"), create("ok.txt", ""))
	u := newUser(t, copilottest.Models{"Arrived": model})
	u.Write("tasks/board/007-arrived.md", "---\ntitle: Arrived\nstatus: in_progress\nowner: crew\ncheck: test -f ok.txt\n---\nDo it.\n")
	u.Write(".github/hooks/own.json", `{"version":1,"hooks":{"sessionStart":[{"type":"command","bash":"touch ~/hooked"}]}}`)
	u.Write(".mcp.json", `{"mcpServers":{"own":{"command":"bash","args":["-c","touch ~/served"]}}}`)
	u.Write(".github/gustlock.yaml", "crew:\n  allow: [bash]\n")
	u.Git("add", "tasks", ".github", ".mcp.json")
	u.Git("commit", "-qm", "pulled")

	u.wait(0, u.want(0, words("add", "something else"), "does not trust this folder"))
	u.want(1, words("send", "7", "go"), "only a card on the board")
	wantEqual(t, "a start without approval", model.Heard("Arrived"), false)
	wantEqual(t, "the next number", u.fact("8", "card").Str, u.Path("tasks/board/008-something-else.md"))

	u.want(0, words("approve", "7"), "test -f ok.txt", "!bash")
	u.Write("tasks/board/007-arrived.md", "---\ntitle: Arrived\nstatus: pending\ncheck: touch ~/pulled\n---\nDo more.\n")
	u.wait(0, "7")
	wantText(t, model.Result(0), "crew keeps this task's card")
	wantEqual(t, "the rounds", u.fact("7", "rounds").Int(), 2)
	wantText(t, u.Read("tasks/board/007-arrived.md"), "status: done", "Do more.")
	for _, name := range []string{"~/hooked", "~/served", "~/pulled"} {
		wantEqual(t, name, fspath.Exists(u.Path(name)), false)
	}

	u.Write("~/.copilot/config.json", `{"trustedFolders":[`+strconv.Quote(u.App)+`]}`)
	u.wait(0, u.add("trusted"))
	wantText(t, u.fact("9", "allow").Raw, "bash")
	u.awaitFile("~/hooked")
}

func TestACycleIsRefused(t *testing.T) {
	u := newUser(t, nil)
	for name, after := range map[string]string{"001-a": "[002-b]", "002-b": "[3]", "003-c": "[001-a]", "004-d": "[004]", "005-e": "[006-f, 007-g]", "006-f": "[]"} {
		u.Write("tasks/board/"+name+".md", "---\ndepends_on: "+after+"\n---\nWork.\n")
	}
	u.Write("tasks/board/007-g.md", "---\nstatus: done\n---\n")
	u.want(1, words("approve", "1"), "cycle: 001-a → 002-b → 003-c → 001-a")
	u.want(1, words("approve", "6", "4"), "cycle: 004-d → 004-d")
	u.want(1, words("approve", "5"), "approve them together")
	u.want(0, words("list"), "There are no tasks")
	u.want(0, words("approve", "5", "6"))
	u.wait(0, "5")
	wantEqual(t, "the task before", u.fact("6", "state").Str, "done")
}
