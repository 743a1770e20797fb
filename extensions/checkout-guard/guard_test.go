package checkoutguard_test

import (
	"fmt"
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

func TestOfferStagesOnlyOwnWork(t *testing.T) {
	h := cleanHome(t)
	for _, name := range []string{".env.local", "docs/x.md", "env/lib/a.py", "env/lib/b.py", ".worktrees/old/a", "README.md"} {
		h.Write(name, "the user's")
	}
	a, b := policytest.Start(t, h, set, "a"), policytest.Start(t, h, set, "b")
	b.Write("b.md", "another agent's")
	a.Write("src/[id] `x`.rs", "mine")
	a.Write("src/util.js", "mine too")
	a.Write("docs/x.md", "edited, and still the user's")
	a.Dir = h.Path("src")
	reason := a.Ask("git add -A").Reason()
	a.Says(reason, `not yours`, `"../.env.local", "../.worktrees/", "../b.md", "../docs/x.md", "../env/".`, "!delete", "!remove")
	a.Says(a.Run(policytest.Offers(reason)[0]))
	if got := h.Git("diff", "--cached", "--name-only"); got != "src/[id] `x`.rs\nsrc/util.js\n" {
		t.Errorf("the offer staged:\n%s", got)
	}
	a.Expect("pass git commit -m mine")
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
}

func TestAcrossClearAndResume(t *testing.T) {
	a, h := start(t)
	a.Write("mine.py", "x")
	a.Run("touch junk")
	a.Send(policy.Event{Kind: policy.SessionStart, Resumed: true})
	a.Says(a.Ask("git add -A").Reason(), `edits: "junk".`, "git add -- mine.py")
	a.Send(policy.Event{Kind: policy.SessionEnd, EndedByUser: true})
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

func TestDefaultBranch(t *testing.T) {
	a, h := start(t)
	h.Git("worktree", "add", "-q", "../primary", "main")
	a.Expect(`
		pass           git commit -m a
		default-branch git -C ../primary commit -m a`)
	h.Git("worktree", "remove", "../primary")
	a.Expect("default-branch git switch main && git commit -m a")
	h.Git("switch", "-q", "main")
	h.Git("worktree", "add", "-q", "../wt", "feature")
	a.Expect(`
		default-branch git -C . commit -m a
		default-branch git revert HEAD
		default-branch git switch -c f || git commit -m a
		pass           git switch -c f && git commit -m a
		pass           git checkout -b "fix/$(date +%s)"⏎git commit -m a
		pass           cd ../wt && git commit -m a
		pass           git commit --dry-run; git revert --abort; git log --grep commit
		pass           cat <<E⏎git commit⏎E`)
	h.Git("merge", "-q", "--no-ff", "--no-commit", "feature")
	a.Expect("pass git commit -m merged")
	h.Git("merge", "--abort")

	const commit = "git commit -q --allow-empty -m a"
	a.Says(a.Ask(commit).Reason(), "`git switch -c NAME`")
	a.Run("git status")
	a.Expect("default-branch " + commit)
	a.Finish(policytest.Bash(commit), a.Shell) // The user said yes.
	a.Expect("pass git commit -m b")
	b := policytest.Start(t, h, set, "b")
	b.Expect("default-branch git commit -m b")

	h.Git("branch", "-m", "trunk")
	b.Expect("pass git commit -m b")
	h.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
	b.Expect("default-branch git commit -m b")
	h.Git("switch", "-q", "--detach")
	b.Expect("pass git commit -m b")
	h.Git("switch", "-q", "trunk")
	h.Git("remote", "remove", "origin")
	b.Expect("pass git commit -m b")
	h.Write(".github/gustlock.yaml", "guarded-branches: [trunk]")
	b.Expect("default-branch git commit -m b")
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

func delegation(background bool) policy.Call {
	return policy.Call{Delegation: &policy.Delegation{AgentType: "general-purpose", Prompt: "go", Background: background}}
}

func TestWorkIsSavedBeforeASubagent(t *testing.T) {
	a, h := start(t)
	a.Set = extensions.All() // The command that restores must pass every guard.
	refs := func() int { return strings.Count(h.Git("for-each-ref", "refs/gustlock"), "\n") }
	a.Says(a.Call(delegation(false), func(*policy.Call) {}))
	h.Write("README.md", "unsaved work\n")
	h.Write("src/util.js", "staged work\n")
	h.Git("add", "src/util.js")
	a.Says(a.Call(policy.Call{Delegation: &policy.Delegation{AgentType: "code-review"}}, func(*policy.Call) {}))
	if refs() != 0 {
		t.Error("a clean tree, or a subagent that only reads, needs no copy")
	}
	untouched := func() string { return h.Read(".git/index") + h.Git("stash", "list") + h.Read("README.md") }
	before := untouched()
	a.Says(a.Call(delegation(false), func(*policy.Call) {
		if untouched() != before || refs() != 1 {
			t.Error("saving changed the index, the stash or a file")
		}
		h.Write("README.md", "unsaved work\nand more\n")
	}))

	told := a.Call(delegation(false), func(*policy.Call) { h.Git("stash", "-q") })
	a.Says(told, `"README.md", "src/util.js" are gone`)
	a.Run(policytest.Offers(told)[0])
	a.Says(h.Read("README.md")+h.Read("src/util.js"), "and more\nstaged work")

	a.Says(a.Call(delegation(true), func(*policy.Call) {}))
	h.Write("README.md", "rewritten\n")
	a.Send(policy.Event{Kind: policy.SubagentStop, Agent: "sub"})
	a.Says(a.Finish(policy.Call{}, func(*policy.Call) {}), `to "README.md" are gone`)
	a.Says(a.Call(delegation(false), func(*policy.Call) { h.Git("commit", "-qam", "kept") }))

	old := fmt.Sprint("refs/gustlock/saved/", time.Now().Add(-15*24*time.Hour).UnixMicro())
	h.Git("update-ref", old, "HEAD")
	count := refs()
	if policytest.Start(t, h, set, "b"); refs() != count-1 {
		t.Error("want only the old ref pruned")
	}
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
