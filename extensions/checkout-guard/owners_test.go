package checkoutguard_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/policytest"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/policy"
)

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

func TestOfferIsWhole(t *testing.T) {
	a, h := start(t)
	h.Write("users.txt", "x")
	a.Run("mv src/util.js src/tools.js; sed -i 1d README.md")
	for i := range 45 {
		a.Write(fmt.Sprint("new/", i), "x")
	}
	reason := a.Ask("git add -A").Reason()
	a.Says(reason, `someone else: "README.md".`)
	a.Says(a.Run(policytest.Offers(reason)[0]))
	if got := h.Git("status", "--short"); strings.Count(got, "A  new/") != 45 || !strings.Contains(got, "R  src/util.js") || !strings.Contains(got, "?? users.txt") {
		t.Errorf("after the offer:\n%s", got)
	}
}

func TestUsersFileStaysTheirs(t *testing.T) {
	const name = "mine.local"
	create := func(h *testrepo.Home) policy.Call {
		return policy.Call{Writes: []policy.Write{{Op: policy.Create, Path: h.Path(name)}}}
	}
	for how, happen := range map[string]func(*policytest.Agent, *testrepo.Home){
		"stashed": func(a *policytest.Agent, h *testrepo.Home) {
			h.Write(name, "x")
			a.Says(a.Run("git stash push -qu -- "+name) + a.Run("git stash pop"))
		},
		"uncovered": func(a *policytest.Agent, h *testrepo.Home) {
			rules := h.Read(".gitignore")
			h.Write(".gitignore", rules+"*.local\n")
			h.Write(name, "x")
			a.Says(a.Ask("echo dist > .gitignore && git add -A && git commit -m a").Reason(), "not yours", name)
			a.Expect("pass echo dist >> .gitignore && git add -A && git commit -m a")
			a.Says(a.Run("git checkout -q .gitignore"))
		},
		"renamed": func(a *policytest.Agent, h *testrepo.Home) {
			h.Write("first", "x")
			a.Says(a.Run("mv first " + name))
		},
		"its ignore file removed": func(a *policytest.Agent, h *testrepo.Home) {
			h.Write("sub/.gitignore", "*.local")
			h.Write("sub/"+name, "x")
			a.Says(a.Run("rm sub/.gitignore") + a.Run("mv sub/"+name+" ."))
		},
		"overwritten by a patch": func(a *policytest.Agent, h *testrepo.Home) {
			h.Write(name, "x")
			a.Call(create(h), func(*policy.Call) { h.Write(name, "y") })
		},
		"made after a refused create": func(a *policytest.Agent, h *testrepo.Home) {
			a.Send(policy.Event{Kind: policy.PreToolUse, Call: create(h)})
			h.Write(name, "x")
		},
	} {
		t.Run(how, func(t *testing.T) {
			a, h := start(t)
			happen(a, h)
			a.Write(name, "edited")
			a.Says(a.Ask("git add -A").Reason(), `agent's: "`+name, "!git add --")
		})
	}
}

func TestTrackedAMomentAgo(t *testing.T) {
	a, _ := start(t)
	a.Says(a.Run("git rm -rq --cached ."))
	a.Says(a.Run("git add ."))
	a.Run("echo x > k.py && git add k.py && git commit -qm k")
	a.Says(a.Run("git reset -q HEAD~1"))
}
