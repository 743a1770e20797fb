package main

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/fspath"
)

func TestAnExistingBoard(t *testing.T) {
	u := newUser(t, nil)
	u.Write("tasks/board/README.md", "About.\n")
	u.Write("tasks/board/008-login.md", "---\ntitle: Fix: login\nstatus: blocked # by legal\nowner: TBD\n---\n")
	u.Write("tasks/board/009-logout.md", "---\ntitle: Log out\nstatus: review\nowner: ana\n---\n")
	u.Write("tasks/todo.md", "# Task Plan\n\n- [ ] My own step\n")
	u.Git("add", "tasks")
	u.want(0, words("board"), "## blocked\n  - 008-login — Fix: login [owner: TBD]\n## review\n  - 009-logout")
	u.want(1, words("board", "assign", "log", "bo"), "could be any of")
	wantEqual(t, "what reading has changed", u.Git("diff", "tasks")+u.Git("ls-files", "-o", "tasks"), "")

	u.want(0, words("board", "assign", "8", "bo"))
	paths := make([]string, 10)
	var adding sync.WaitGroup
	for i := range paths {
		adding.Go(func() { paths[i] = u.try("board", "new", "Same", "title").out })
	}
	adding.Wait()
	slices.Sort(paths)
	wantEqual(t, "the last card", slices.Compact(paths)[9], u.Path("tasks/board/019-same-title.md"))
	u.want(0, words("board", "status"), "board: total=12 done=0 running=1 blocked=0 pending=10 assignees=bo other=1")
	wantEqual(t, "the owner in JSON", gjson.Get(u.want(0, words("board", "--json")), "0.owner").Str, "bo")
	u.want(0, words("board", "rollup"))
	wantText(t, u.Read("tasks/todo.md"), "My own step", "## in_progress (1)\n\n- [ ] **008-login** — Fix: login")
	wantEqual(t, "a runner", fspath.Exists(u.Path(".git/crew/runner.lock")), false)
}

func TestInATerminal(t *testing.T) {
	u := newUser(t, copilottest.Models{"Tidy": script(tool("ask_user", "question", "How far?"))})
	u.Write("tasks/board/001-tidy.md", "---\ntitle: Tidy\ncheck: test -d src\n---\n")
	table := copilottest.StartTerminal(t, u.crew("list", "--watch"))
	table.Await("There are no tasks")
	approval := copilottest.StartTerminal(t, u.crew("approve", "1", "--json"))
	approval.Await("test -d src")
	approval.Enter("y")
	table.Await("How far?")
	u.want(0, words("send", "1", "All the way."))
	table.Await("001-tidy done")
}

func TestBadInput(t *testing.T) {
	u := newUser(t, nil)
	u.want(1, words("add", " "), "the prompt is empty")
	u.want(2, words("add", "x", "--budget", "NaN"), "AI credits above 0")
	u.want(2, words("add", "x", "--timeout", "5"), "such as 90s")
	u.want(1, words("add", "x", "--allow", "make | sh"), "cannot be allowed")
	u.want(1, words("add", "x", "--check", "if then ("), "not a shell command")
	u.want(1, words("add", "x", "--file", "src"), `cannot read "src"`)
	u.want(2, words("-C", u.Dir, "list"), "not a folder of a git repository")
	u.want(2, words("finish", "1", "--merge", "--pr"))
	long := u.crew("add", "-")
	long.Stdin = strings.NewReader(strings.Repeat("word ", 1<<20))
	out, _ := long.CombinedOutput()
	wantText(t, string(out), "over the limit of 768 KB")
	u.Write("~/.copilot/gustlock/config.yaml", "crew:\n  budgit: 5\n")
	u.want(1, words("add", "x"), "config.yaml:2:3", `did you mean "budget"`)
	u.Write("~/.copilot/gustlock/config.yaml", "crew: {worktrees: inside}")
	u.want(1, words("add", "x"), "git does not ignore it")
	u.Write("~/.copilot/gustlock/config.yaml", "")
	u.Git("config", "user.name", "")
	u.want(1, words("add", "x"), "set user.name")
	u.Git("config", "user.name", "dev")
	u.want(0, words("board"), "The board is empty")

	u.Write(".git/crew/tasks/001-torn.json", `{"format":1,"id":"001-t`)
	u.Write(".git/crew/tasks/002-new.json", `{"format":2,"id":"002-new","state":"queued"}`)
	u.wait(0, u.add("unharmed"))
	u.want(1, words("wait", "1"), "is damaged")
	u.want(1, words("cancel", "2"), "newer crew")
}
