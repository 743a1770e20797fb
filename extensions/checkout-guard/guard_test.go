package checkoutguard_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gustlock/gustlock/extensions"
	checkoutguard "github.com/gustlock/gustlock/extensions/checkout-guard"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/policytest"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/policy"
)

var set = policy.NewSet(checkoutguard.Policy)

// cleanHome has no untracked file.
func cleanHome(t *testing.T) *testrepo.Home {
	t.Helper()
	h := testrepo.New(t, t.TempDir()).Enter(t)
	h.Git("add", "-A")
	h.Git("commit", "-qm", "all")
	return h
}

func start(t *testing.T) (*policytest.Agent, *testrepo.Home) {
	t.Helper()
	h := cleanHome(t)
	return policytest.Start(t, h, set, "a"), h
}

func TestScratchFolder(t *testing.T) {
	a, h := start(t)
	told := func(e policy.Event) string {
		return strings.Trim(regexp.MustCompile(`"[^"]+"`).FindString(a.Send(e).Output(e.Kind).AdditionalContext), `"`)
	}
	dir := told(policy.Event{Kind: policy.SessionStart, Resumed: true})
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 || fspath.Within(dir, h.App) {
		t.Fatalf("%q is no private folder outside the checkout: %v", dir, err)
	}
	again := policy.Event{Kind: policy.SubagentStart, Agent: "sub", Time: time.Now()}
	if first, second := told(again), told(again); first != dir || second != "" {
		t.Errorf("a subagent is told %q, and by a second route %q", first, second)
	}

	old := time.Now().Add(-40 * 24 * time.Hour)
	marker := h.Path("~/.copilot/gustlock/state/v1/pruned")
	h.Write("~/.copilot/gustlock/state/v1/session-old", "")
	stale := h.Path("~/.copilot/gustlock/state/v1/session-old")
	for _, path := range []string{dir, marker, stale} {
		if err := os.Chtimes(path, old, old); err != nil {
			t.Fatal(err)
		}
	}
	a.Session = "b"
	if other := told(policy.Event{Kind: policy.SessionStart}); other == dir || !fspath.Exists(other) || fspath.Exists(dir) || fspath.Exists(stale) {
		t.Errorf("want a new folder, and the old one and old state pruned; got %q", other)
	}
}

func TestStraysAreNamedOnce(t *testing.T) {
	a, h := start(t)
	a.Says(a.Run("touch 'a b.txt' src/é.py; mkdir -p out2/x/y docs/empty; touch out2/x/1 out2/2; false"), `"a b.txt", "docs/empty/", "out2/", "src/é.py".`, "!delete")
	a.Says(a.Run("make"))
	a.Says(a.Run("touch out2/3"), `"out2/3"`, "!a b.txt")
	a.Says(a.Run("touch a.log dist/new; mkdir logs; touch logs/b.log go.sum"))
	a.Says(a.Run("touch logs/kept.txt"), "logs/kept.txt")
	a.Says(a.Run(`touch $'evil\n- "forged"'`), `"evil\n- \"forged\""`, "!\n")

	a.Says(a.Run("mv src/util.js src/tools.js && echo more >> src/tools.js; mv public site"))
	a.Says(a.Call(policytest.Bash("./refactor"), func(*policy.Call) { _ = os.Rename(h.Path("src/index.js"), h.Path("main.js")) }))
	a.Write("new.js", "mine")
	a.Says(a.Run("mv new.js newer.js"))

	h.Write("users.txt", "added between calls")
	a.Says(a.Run("make"))
	a.Says(a.Run("git worktree add -q .trees/one"))
}

func TestAdviceOnANewFolderCanBeFollowed(t *testing.T) {
	a, h := start(t)
	a.Write("elsewhere.js", "mine")
	h.Write("README.md", "the user's change")
	a.Says(a.Run("mkdir guide; touch guide/a.md"), `"guide/"`, "naming each file")
	a.Says(a.Ask("git add guide").Reason(), "Name each file", "!elsewhere.js", "!README.md")
	a.Says(a.Ask("cd guide && git add -A").Reason(), "git add -- elsewhere.js", `"README.md"`)
	a.Expect("pass git add guide/a.md")
}

func TestParallelCallsInAnyOrder(t *testing.T) {
	a, h := start(t)
	create := policy.Call{Writes: []policy.Write{{Op: policy.Create, Path: h.Path("lib/mine.js")}}}
	a.Send(policy.Event{Kind: policy.PreToolUse, Call: create})
	a.Says(a.Call(policytest.Bash("mkdir lib; touch lib/junk"), func(call *policy.Call) { a.Shell(call); h.Write("lib/mine.js", "x") }), `"lib/junk".`)

	// Another agent's look at the checkout does not hide a stray, nor repeat it.
	b := policytest.Start(t, h, set, "b")
	a.Says(a.Call(policytest.Bash("touch late"), func(call *policy.Call) { a.Shell(call); b.Says(b.Run("make")) }), `"late"`)
	a.Says(a.Call(policy.Call{Delegation: &policy.Delegation{AgentType: "explore"}}, func(*policy.Call) { h.Write("by-subagent", "x") }), `"by-subagent"`)
}

func TestSweeps(t *testing.T) {
	a, h := start(t)
	a.Expect("pass git add -A")
	h.Git("config", "alias.all", "add -A")
	h.Git("init", "-q", "../elsewhere")
	h.Write("~/elsewhere/new.txt", "x")
	a.Run("touch src/p.py; mkdir empty")
	a.Expect(`
		sweeping-add git add -A
		sweeping-add git -C . add .
		sweeping-add git add src
		sweeping-add git add "$PWD"
		sweeping-add git add src/*.py
		pass         ls src/*.py && git add src/p.py
		pass         cd src; git add "p.py"; ls
		sweeping-add cd src; ls | xargs git add
		sweeping-add cd src; echo p.py; git add $(ls)
		sweeping-add git add '*.py'
		sweeping-add git add :/
		sweeping-add cd docs && git add ..
		sweeping-add cd docs && git add --all
		sweeping-add git stage -A
		sweeping-add git all
		sweeping-add bash -lc 'git add -A'
		sweeping-add if make; then git add -A; fi
		sweeping-add timeout 5 git add -A
		sweeping-add git \⏎add -A
		sweeping-add git add README.md .
		sweeping-add git stash -u
		sweeping-add git stash push --all -m wip
		sweeping-add mv src/p.py docs/ && git add -A
		sweeping-add git status --porcelain | cut -c4- | xargs git add
		sweeping-add git ls-files -o | xargs git add
		sweeping-add git ls-files -o | git add --pathspec-from-file=-
		sweeping-add git ls-files -o | git update-index --add --stdin
		pass         git diff --name-only | xargs git add; git add $(git diff --name-only); git ls-files -m | xargs git add
		pass         echo p.py >> .git/info/exclude && git add -A
		sweeping-add git add -A && git commit -m a && git reset src/p.py
		pass         git add -A && git reset -q src/p.py && git commit -m a
		pass         git add src/p.py
		pass         git add src/p.py && git add -A
		pass         git add -A README.md docs empty
		pass         cd docs && git add .
		pass         git add -u .
		pass         git add . ':!src/p.py'
		pass         git add -n .; git add --dry-run -A
		pass         rm src/p.py && git add -A
		pass         mv src/p.py /tmp/ && git add -A
		pass         echo '*.py' >> .gitignore && git add -A
		pass         git -C ../elsewhere add -A
		pass         cat <<E⏎git add -A⏎E
		pass         git stash; git stash pop; git stash create; git stash push -m 'no -u'; git stash push -u -- src/p.py
		pass         for p in x; do git -C "$p" log; done`)
	a.Run("rm src/p.py")
	a.Expect("pass git add -A")

	a.Run("for i in $(seq 250); do touch s$i; done")
	a.Run("rm s{51..250}")
	a.Says(a.Ask("git add -A").Reason(), "and 40 more")
}

func TestCaughtAfterwards(t *testing.T) {
	for _, command := range []string{
		"echo x > p.py && git add -A", "touch p.py; echo p.py | tr a b | xargs git add", "sh ../stage.sh", "git switch -qc topic && touch p.py && git add .",
	} {
		a, h := start(t)
		h.Write("~/stage.sh", "touch p.py; git add -A")
		h.Write("users.txt", "staged by the user")
		h.Git("add", "users.txt")
		a.Write("mine.py", "x")
		told := a.Run(command)
		a.Says(told, `staged files`, `: "p.py".`)
		a.Expect(`
			swept-commit git commit -m a
			pass         git commit -m a mine.py
			pass         git reset -q p.py && git commit -m a`)
		a.Says(a.Run(policytest.Offers(told)[0]))
		a.Expect(`
			pass         git commit -m a
			sweeping-add git add -A`)
	}
	a, _ := start(t)
	a.Run("touch p.py && git add .")
	a.Run("git add p.py")
	a.Expect(`
		pass         git commit -m a
		sweeping-add echo x > q.py && git add -A && git commit -m a
		pass         echo x > q.log && git add -A && git commit -m a`)
	a.Says(a.Run("sed 's/a/b/w r.txt' README.md; git add -A && git commit -qm a"), `The commit took`, `: "r.txt".`)
	a.Says(a.Run("git reset -q --soft HEAD~1; git mv README.md READ.md"))
	a.Run("touch s.txt")
	a.Says(a.Run("echo s.txt > ~/list; git add --pathspec-from-file ~/list && git commit -qm a"), `The commit took`, `: "s.txt".`)
}

func TestCommandThatOutlastsItsCall(t *testing.T) {
	a, h := start(t)
	a.Says(a.Call(policytest.Bash("make; git add out.txt '*.md'"), func(call *policy.Call) { call.Shell = policy.ShellStatus{ID: "bg"} }))
	h.Write("late.txt", "x")
	h.Write("late.md", "x")
	h.Git("add", "late.md")
	a.Says(a.Run("true; make"))
	a.Says(a.Finish(policy.Call{}, func(call *policy.Call) { call.Shell = policy.ShellStatus{ID: "bg", Ended: true} }), `call: "late.txt".`, `tool: "late.md".`)
	a.Expect("swept-commit git commit -m a")
}

func TestAcrossClearAndResume(t *testing.T) {
	a, h := start(t)
	a.Write("mine.py", "x")
	a.Run("touch junk")
	a.Send(policy.Event{Kind: policy.SessionStart, Resumed: true})
	a.Says(a.Ask("git add -A").Reason(), `edits: "junk".`, "git add -- mine.py")
	t.Setenv("COPILOT_EXTENSION_PARENT_PID", "1")
	a.Send(policy.Event{Kind: policy.SessionEnd, EndedByUser: true})
	t.Setenv("COPILOT_EXTENSION_PARENT_PID", "2")
	policytest.Start(t, h, set, "b").Send(policy.Event{Kind: policy.SessionEnd, EndedByUser: true})
	t.Setenv("COPILOT_EXTENSION_PARENT_PID", "1")
	cleared := policytest.Start(t, h, set, "after clear")
	a.Says(cleared.Ask("git add -A").Reason(), `edits: "junk".`, "git add -- mine.py")
	a.Says(policytest.Start(t, h, set, "unrelated").Ask("git add -A").Reason(), `agent's: "junk", "mine.py".`)
}

func TestOtherCheckouts(t *testing.T) {
	a, h := start(t)
	h.Git("worktree", "add", "-q", "../theirs")
	a.Run("git worktree add -q ../ours")
	edit := func(name string) policy.Verdict {
		return a.Send(policy.Event{Kind: policy.PreToolUse, Call: policy.Call{Writes: []policy.Write{{Op: policy.Edit, Path: h.Path(name)}}}}).Verdict
	}
	if edit("~/theirs/README.md") != policy.Deny || edit("~/ours/README.md") != policy.Pass || edit("~/other-project/main.go") != policy.Pass {
		t.Error("want only the edit in someone else's worktree denied")
	}
	a.Says(a.Run("cd ../ours && echo x > junk"), `"../ours/junk"`)
	a.Dir = h.Path("~/theirs") // As after /worktree.
	if edit("README.md") != policy.Deny || edit("~/theirs/README.md") != policy.Pass {
		t.Error("want the rule to follow the session's folder")
	}
	a.Says(a.Run("touch junk"), `"junk"`)
	a.Expect("sweeping-add git add .")
}

func TestSubmodule(t *testing.T) {
	a, h := start(t)
	h.Git("clone", "-q", ".", "../lib")
	a.Says(a.Run("git -c protocol.file.allow=always submodule -q add ~/lib lib"))
	a.Says(a.Run("touch lib/junk"), `"lib/junk"`)
	a.Expect(`
		sweeping-add cd lib && git add -A
		pass         git add -A`)
}

func TestUnbornBranch(t *testing.T) {
	h := testrepo.Empty(t, t.TempDir()).Enter(t)
	h.Git("remote", "add", "origin", "https://git.example.com/a.git")
	a := policytest.Start(t, h, set, "a")
	a.Write("a.go", "package a")
	a.Says(a.Run("touch junk"), `"junk"`)
	a.Expect("sweeping-add git add .")
	a.Says(a.Run("git add a.go .gitignore"))
	a.Says(a.Call(delegation(false), func(*policy.Call) { _ = os.Remove(h.Path("a.go")) }), `"a.go" are gone`)
	a.Says(a.Run("git commit -qm first"))
}

func TestFailedScanIsNotClean(t *testing.T) {
	a, h := start(t)
	index := h.Read(".git/index")
	h.Write(".git/index", "broken")
	h.Write("junk", "x")
	post := &policy.Event{Kind: policy.PostToolUse, Session: "a", Dir: h.App, Call: policytest.Bash("make")}
	a.Says(set.Run(t.Context(), post).Output(post.Kind).AdditionalContext, "could not be looked for")
	a.Says(set.Run(t.Context(), post).Output(post.Kind).AdditionalContext)
	post.Kind = policy.PreToolUse
	a.Says(set.Run(t.Context(), post).Reason())
	post.Call = policytest.Bash("git add -A")
	a.Says(set.Run(t.Context(), post).Reason(), "could not be checked")
	h.Write(".git/index", index)
	a.Says(a.Finish(policytest.Bash("make"), func(*policy.Call) {}), `"junk"`)
	h.Write(".git/index", "broken again")
	post.Kind = policy.PostToolUse
	a.Says(set.Run(t.Context(), post).Output(post.Kind).AdditionalContext, "could not be looked for")
}

func TestSilentOutsideARepositoryOrWhenSwitchedOff(t *testing.T) {
	a, h := start(t)
	a.Run("touch junk")
	a.Expect("sweeping-add COPILOT_CHECKOUT_GUARD_DISABLE=1 git add -A")
	a.Says(a.Ask("git add -A").Reason(), "!DISABLE")
	a.Dir = h.Path("~/Documents")
	a.Says(a.Send(policy.Event{Kind: policy.SessionStart}).Output(policy.SessionStart).AdditionalContext + a.Run("touch junk"))
	t.Setenv("COPILOT_CHECKOUT_GUARD_DISABLE", "1")
	a.Dir = h.App
	a.Expect("pass git add -A")
}

func TestExamples(t *testing.T) {
	a, _ := start(t)
	for _, rule := range checkoutguard.Policy.Rules {
		switch {
		case rule.Example == "":
		case rule.Verdict == policy.Pass:
			a.Says(a.Run("rm -f notes.txt")+a.Run(rule.Example), rule.ID)
		default:
			a.Expect(rule.ID + " " + strings.Replace(rule.Example, "git switch", "git reset && git switch", 1))
		}
	}
}

func TestShieldsAdvicePassesToo(t *testing.T) {
	a := policytest.Start(t, testrepo.New(t, t.TempDir()).Enter(t), extensions.All(), "a")
	for _, command := range []string{"git clean -fd", "rm -rf src", "rm -rf ../app", "git reset --hard"} {
		a.Expect("pass " + policytest.Offers(a.Ask(command).Reason())[0])
	}
}
