package main

import (
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
)

func TestOnlyTheWorkIsCheckedAndCommitted(t *testing.T) {
	key := "ghp_" + strings.Repeat("aB3dE9", 3) + "Zq81LmXw02PkRt57Vc"
	model := script(bash("echo 1 > made.txt; echo 2 > scratch.txt; mv src/util.js src/tools.js"), reply("1"), bash("ls && git add made.txt"), reply("2"))
	leaker := script(bash("echo 'token = \"'$(cat ~/key)'\"' >> src/index.js"), reply("1"), bash("git restore --staged --worktree src/index.js"))
	u := newUser(t, copilottest.Models{"generate": model, "leak": leaker})
	u.Write("~/key", key)
	id := u.add("generate", "--allow-all", "--check", "test -f made.txt")
	u.wait(0, id, `not in the commit`, "scratch.txt")
	wantEqual(t, "hearing why the check failed", model.Heard(`set aside during the check`), true)
	wantText(t, u.Git("ls-tree", "-r", "--name-only", "crew/"+id), "made.txt", "src/tools.js", "!src/util.js", "!scratch.txt")
	u.want(0, words("finish", id), "scratch.txt")
	wantEqual(t, "the file that was left out", u.Read("~/app.worktrees/crew-"+id+".left-out/scratch.txt"), "2\n")

	id = u.add("leak", "--allow-all")
	u.try("wait", id)
	u.want(0, words("show", id), "The commit was stopped")
	wantText(t, u.Git("log", "--all", "-p")+u.fact(id, "log").Raw, "!"+key)
}

func TestFinishDropsNothing(t *testing.T) {
	u := newUser(t, copilottest.Models{"readme": script(edit("README.md", "placeholder", "theirs")), "faq": script(edit("docs/faq.md", "placeholder", "theirs"))})
	readme, faq := u.add("readme"), u.add("faq")
	u.want(0, words("wait", "--all"))
	u.want(1, words("finish", readme, "--merge"), "your checkout is as it was", "README.md")
	wantText(t, u.Read("README.md"), "Unsaved notes")

	u.Write("docs/faq.md", "mine\n")
	u.Git("commit", "-qm", "mine", "docs")
	before := u.Git("status", "--porcelain") + u.Git("diff")
	u.want(1, words("finish", faq, "--merge"), "CONFLICT")
	wantEqual(t, "the checkout", u.Git("status", "--porcelain")+u.Git("diff"), before)

	worktree := u.fact(faq, "worktree").Str
	u.Git("-C", worktree, "switch", "-q", "--detach")
	u.want(1, words("finish", faq), "no longer on the branch")
	u.Git("-C", worktree, "switch", "-q", "-")
	u.want(1, words("-C", worktree, "finish", faq), "own worktree")
	u.want(0, words("list"), readme, faq)
}

func TestWhatThePassingCheckNeedsIsOnTheBranch(t *testing.T) {
	u := newUser(t, copilottest.Models{
		"snapshot": script(reply("1"), bash("echo right > want.txt"), reply("2"), bash("git add want.txt")),
		"ignored":  script(bash("mkdir build"), create("build/own.js", "x"), reply("1"), bash("git add -f build/own.js")),
		"rename":   script(create("draft.txt", "x"), bash("mv draft.txt final.txt")),
		"spoil":    script(create("a.txt", "good\n")),
	})
	for prompt, want := range map[string][2]string{
		"snapshot": {"touch want.txt; grep -q right want.txt", "want.txt"}, "ignored": {"test -f build/own.js", "build/own.js"}, "rename": {"", "final.txt"},
	} {
		id := u.add(prompt, "--check", want[0])
		u.wait(0, id)
		wantEqual(t, "the change of "+id, u.changed(id), want[1])
	}
	u.wait(1, u.add("spoil", "--check", "grep -q good a.txt && echo bad > a.txt"), "stuck")
}

func TestACommandThatTheWorkerWaitsForIsNotCutShort(t *testing.T) {
	slow := tool("bash", "command", "echo half > README.md; until [ -f ~/go ]; do sleep 0.1; done; echo whole > README.md", "description", "x", "mode", "async")
	model := script(slow, tool("handoff", "note", "too soon"), reply("Waiting."))
	u := newUser(t, copilottest.Models{"build": model})
	id := u.add("build", "--allow-all", "--check", "test -s README.md")
	u.await("the end of the turn", func() bool { return strings.Contains(u.fact(id, "log").Raw, "Waiting.") })
	u.want(4, words("wait", id, "--timeout", "3s"))
	u.Write("~/go", "")
	u.wait(0, id)
	wantText(t, model.Result(1), "first wait for your background commands")
	wantEqual(t, "the file", u.Git("show", "crew/"+id+":README.md"), "whole\n")
}

func TestAnOutdatedDependencyIsNotDelivered(t *testing.T) {
	u := newUser(t, copilottest.Models{"alpha": script(create("a.txt", "bad"), reply("1"), edit("a.txt", "bad", "good")), "beta": script(create("b.txt", "b"))})
	first := u.add("alpha")
	second := u.add("beta", "--after", first)
	u.wait(0, second)
	u.want(0, words("send", first, "mend it"))
	u.wait(0, first)
	u.want(1, words("finish", second, "--merge"), "outdated result of "+first)
	u.want(0, words("send", second, "continue"))
	u.wait(0, second)
	u.want(0, words("finish", second, "--merge"))
	wantEqual(t, "what is merged", u.Read("a.txt")+u.Read("b.txt"), "goodb")
}

func TestAScoutLeavesItsWholeReportAndNoChange(t *testing.T) {
	u := newUser(t, copilottest.Models{"look": script(bash("sed -i s/place/x/ README.md"), reply("The report."), reply("Noted."))})
	id := u.add("look", "--scout", "--allow", "sed")
	u.wait(0, id, "README.md")
	u.want(0, words("send", id, "Thanks."))
	u.wait(0, id, "The report.", "Noted.")
	u.want(0, words("finish", id), "!stays")
}

func TestSubmodules(t *testing.T) {
	const update = "git -c protocol.file.allow=always submodule update --init"
	u := newUser(t, copilottest.Models{"inside": script(bash(update), create("s/new.txt", "x")), "beside": script(bash(update), create("new.txt", "x"))})
	u.Git("init", "-q", u.Path("~/s"))
	u.Git("-C", u.Path("~/s"), "commit", "-q", "--allow-empty", "-m", "s")
	u.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", u.Path("~/s"), "s")
	u.Git("commit", "-qm", "s")
	inside, beside := u.add("inside", "--allow-all"), u.add("beside", "--allow-all")
	u.wait(1, inside, "stuck")
	u.want(1, words("finish", inside), "uncommitted work")
	u.wait(0, beside)
	u.want(0, words("finish", beside, "--merge"))
}

func TestOnlyTheTaskIsDelivered(t *testing.T) {
	u := newUser(t, copilottest.Models{"note": script(create("a.txt", "a"), reply("1"), create("b.txt", "b"))})
	u.Git("stash", "-q")
	u.Git("commit", "-qm", "private", "--allow-empty")
	id := u.add("note")
	u.wait(0, id)
	u.Git("switch", "-q", "main")
	u.want(1, words("finish", id, "--merge"), "started from feature")
	worktree := u.fact(id, "worktree").Str
	u.Git("-C", worktree, "rebase", "-q", "--onto", "main", "feature")

	u.Git("worktree", "remove", worktree)
	u.Git("switch", "-q", "crew/"+id)
	u.want(0, words("send", id, "more"))
	u.wait(1, id, "cannot make the worktree")
	u.Git("switch", "-q", "main")
	u.want(0, words("send", id, "go on"))
	u.wait(0, id)
	u.want(0, words("finish", id, "--merge"))
	wantText(t, u.Git("log", "--stat"), "a.txt", "b.txt", "!private")
}
