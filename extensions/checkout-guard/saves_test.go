package checkoutguard_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gustlock/gustlock/extensions"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/policytest"
	"github.com/gustlock/gustlock/policy"
)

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
	a.Says(a.Finish(policy.Call{}, func(*policy.Call) {}), `to "README.md" are gone`, "newer ones", "!git restore")
	a.Says(a.Call(delegation(false), func(*policy.Call) { h.Git("commit", "-qam", "kept") }))

	old := fmt.Sprint("refs/gustlock/saved/", time.Now().Add(-15*24*time.Hour).UnixMicro())
	h.Git("update-ref", old, "HEAD")
	count := refs()
	if policytest.Start(t, h, set, "b"); refs() != count-1 {
		t.Error("want only the old ref pruned")
	}
}

func TestWhatCountsAsGone(t *testing.T) {
	const base = "func one() error {\n\treturn nil\n}\nobsolete()\n"
	const work = base + "func mine(limit int) error {\n\treturn nil\n}\n"
	for _, c := range []struct{ before, subagent, want string }{
		{work, "sed -i 's/limit/most/; $a more()' a.go", ""},
		{work, "sed -i 's/(limit int)/(\\n\\tlimit int,\\n)/' a.go", ""},
		{work, "git mv a.go b.go", ""},
		{work, "mv a.go b.go", ""},
		{work, "git checkout -q a.go; echo 'func other() error { return nil }' >> a.go", "newer ones"},
		{work, "rm a.go", "git restore"},
		{strings.TrimSuffix(base, "obsolete()\n"), "git checkout -q a.go; echo 'more()' >> a.go", "newer ones"},
		{strings.TrimSuffix(base, "obsolete()\n"), "echo 'more()' >> a.go", ""},
	} {
		a, h := start(t)
		h.Write("a.go", base)
		h.Git("add", "a.go")
		h.Git("commit", "-qm", "base")
		h.Write("a.go", c.before)
		told := a.Call(delegation(false), func(*policy.Call) { a.Shell(new(policytest.Bash(c.subagent))) })
		if strings.Contains(told, "are gone") != (c.want != "") || !strings.Contains(told, c.want) {
			t.Errorf("%s: want %q, got %q", c.subagent, c.want, told)
		}
	}
}

func TestRestoreTouchesOnlyWhatIsGone(t *testing.T) {
	a, h := start(t)
	a.Set = extensions.All()
	for i := range 50 {
		h.Write(fmt.Sprint("many/", i), "new work")
	}
	h.Git("add", "many")
	readme := h.Read("README.md")
	h.Write("README.md", "only staged")
	h.Git("add", "README.md")
	h.Write("README.md", readme)
	told := a.Call(delegation(false), func(*policy.Call) {
		h.Git("stash", "-q")
		h.Write("src/util.js", "the subagent's")
	})
	a.Run(policytest.Offers(told)[0])
	a.Says(h.Read("many/49")+h.Read("README.md")+h.Read("src/util.js"), "new workonly stagedthe subagent's")
}

func TestRunsNoProgramOfTheRepository(t *testing.T) {
	a, h := start(t)
	a.Set = extensions.All()
	h.Git("clone", "-q", ".", "../lib")
	h.Git("-c", "protocol.file.allow=always", "submodule", "-q", "add", h.Path("~/lib"), "lib")
	h.Write("README.md", "work")
	h.Git("-C", "lib", "config", "filter.own.clean", "touch ~/ran; cat")
	h.Write("lib/.gitattributes", "* filter=own")
	h.Write(".git/hooks/post-index-change", "#!/bin/sh\ntouch ~/ran")
	earlier := time.Now().Add(-time.Hour)
	if err := errors.Join(os.Chmod(h.Path(".git/hooks/post-index-change"), 0o700),
		os.Chtimes(h.Path("src/util.js"), earlier, earlier), os.Chtimes(h.Path("lib/README.md"), earlier, earlier)); err != nil {
		t.Fatal(err)
	}
	index := h.Read(".git/index")
	a.Ask("git commit -am a")
	a.Says(a.Call(delegation(false), func(*policy.Call) {}))
	if fspath.Exists(h.Path("~/ran")) || h.Read(".git/index") != index {
		t.Error("a hook or a filter ran, or the index changed")
	}
}
