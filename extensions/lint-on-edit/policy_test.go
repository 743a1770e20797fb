package lintonedit

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/detach/desktoptest"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/policytest"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/policy"
)

type agent struct{ *policytest.Agent }

// start commits files, given as names and contents, and begins a turn in the trusted project.
func start(t *testing.T, files ...string) agent {
	t.Helper()
	goCache, _ := exec.Command("go", "env", "GOCACHE").Output() // A cold one would take a minute to fill.
	h := testrepo.Empty(t, t.TempDir()).Enter(t)
	t.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
	t.Setenv("COPILOT_ALLOW_ALL", "true")
	h.Write("~/.config/go/telemetry/mode", "off")
	for pair := range slices.Chunk(files, 2) {
		h.Write(pair[0], pair[1])
	}
	h.Git("add", "-A")
	h.Git("commit", "-qm", "first", "--allow-empty")
	a := agent{policytest.Start(t, h, policy.NewSet(Policy), "a")}
	a.Set.Deadline = time.Minute
	a.Send(policy.Event{Kind: policy.PromptSubmitted})
	return a
}

func python(t *testing.T, files ...string) agent {
	t.Helper()
	t.Setenv("PATH", copilottest.Linter(t, "ruff")+string(os.PathListSeparator)+os.Getenv("PATH"))
	return start(t, append(files, "ruff.toml", "exclude = ['gen']\n[lint]\nselect = ['F', 'E501']\n")...)
}

func (a agent) edit(name, content string) string {
	a.T.Helper()
	return a.Call(policy.Call{Writes: []policy.Write{{Op: policy.Edit, Path: a.Home.Path(name)}}}, func(*policy.Call) { a.Home.Write(name, content) })
}

func (a agent) stop() string {
	a.T.Helper()
	return a.Send(policy.Event{Kind: policy.AgentStop}).Output(policy.AgentStop).Reason
}

func TestOnlyWhatIsNew(t *testing.T) {
	const base = "def a():\n    foo()\n\ndef b():\n    pass\n\nb()\n"
	a := python(t, "a.py", base)
	a.Says(a.edit("a.py", "# moved\n"+base))
	a.Says(a.edit("a.py", strings.ReplaceAll(base, "\n", "\r\n")))
	a.Says(a.edit("a.py", strings.Replace(base, "foo()", "foo(1, 2)", 1)))
	a.Says(a.edit("a.py", "def b():\n    pass\n\nb()\n\ndef a():\n    foo(1, 2)\n"))
	a.edit("a.py", base)
	a.Says(a.edit("a.py", strings.Replace(base, "pass", "foo()", 1)), "a.py:5:5: Undefined name `foo` [F821]", "!a.py:2")
	a.Says(a.edit("a.py", strings.Replace(base, "def b", "def c", 1)), "a.py:7:1: Undefined name `b`", "!foo")
	a.Says(a.edit("a.py", base+"def (\n"), "[syntax]")
	a.Says(a.edit("a.py", base)) // The old finding is back in view.
	a.Says(a.edit("gen/x.py", "print(excluded)\n"))
	a.Says(a.stop())

	told := a.edit("new.py", strings.Repeat("print(missing)\n", 500))
	if a.Says(told, "new.py:1:7:", " more."); len(told) > 8000 {
		t.Errorf("%d bytes", len(told))
	}
}

func TestPatch(t *testing.T) {
	a := python(t, "old.py", "print(old)\n", "b.py", "x = 1\n", "gone.py", "x = 1\n")
	h := a.Home
	a.Says(a.Call(policy.Call{Writes: []policy.Write{
		{Op: policy.Edit, Path: h.Path("old.py"), MoveTo: h.Path("lib/moved.py")}, {Op: policy.Edit, Path: h.Path("b.py")},
		{Op: policy.Create, Path: h.Path("c.json")}, {Op: policy.Delete, Path: h.Path("gone.py")},
	}}, func(*policy.Call) {
		h.Git("rm", "-q", "old.py", "gone.py")
		h.Write("lib/moved.py", "print(old)\nprint(one)\n")
		h.Write("b.py", "x = two\n")
		h.Write("c.json", "{")
	}), "lib/moved.py:2:7", "b.py:1:5", "c.json:1:1", "!`old`")
	a.Says(a.stop(), "`one`", "`two`", "c.json", "!`old`")
}

func TestTurnEnd(t *testing.T) {
	a := python(t, "a.py", "print(old)\n", "b.py", "print(old)\n", "c.py", "print(old, 3)\n")
	a.Says(a.edit("a.py", "import os\nprint(old)\n"))
	a.Says(a.Send(policy.Event{Kind: policy.AgentStop, Continued: true}).Reason())
	a.Says(a.stop(), "`os` imported but unused", "!`old`")
	a.Says(a.stop())

	for command, want := range map[string]string{
		"sed -i 's/$/; print(fresh)/' b.py":                                                     "b.py:1:",
		"sed -i 's/$/; print(more)/' c.py && git commit -qam a":                                 "`more`",
		"echo 'print(kept)' > k.py && git add k.py && git commit -qm a && git switch -qc topic": "`kept`",
		"mv a.py renamed.py && mv renamed.py z.py":                                              "",
		"git stash -qu && git switch -qc other && echo 'print(theirs)' > t.py && git add t.py && git commit -qm a && git switch -q - && git merge -q other && git stash pop -q": "",
	} {
		a.Home.Write("users.py", "print(users)\n")
		a.Send(policy.Event{Kind: policy.PromptSubmitted})
		a.Run(command)
		if got := a.stop(); !strings.Contains(got, want) || (got == "") != (want == "") || strings.Contains(got, "`old`") || strings.Contains(got, "users") {
			t.Errorf("%s: want %q, got %q", command, want, got)
		}
	}
}

func TestWhatGitBringsIsNotTheTurns(t *testing.T) {
	for _, command := range []string{"git reset -q --soft HEAD~1", "git stash pop -q", "git reset -q --keep other", "echo 'x = 2' > a.py && git commit -qam a && git switch -q other"} {
		a := python(t, "a.py", "x = 1\n")
		a.Run("git switch -qc other && echo 'print(theirs)' > a.py && git commit -qam a && git switch -q - && echo 'print(last)' > b.py && git add b.py && git commit -qm b")
		a.Run("echo 'print(stashed)' > a.py && git stash -q")
		a.Send(policy.Event{Kind: policy.PromptSubmitted})
		a.edit("a.py", "x = 1\n")
		a.Run(command)
		a.Says(a.stop())
	}
}

func TestMovedToAnotherFile(t *testing.T) {
	a := python(t, "a.py", "import os\nx = 1\ndef f():\n    return old\ndef g():\n    return os.sep\n")
	a.edit("a.py", "x = 1\n")
	a.edit("b.py", "def f():\n    return old\ndef g():\n    return os.sep\n")
	a.Says(a.stop(), "`os`", "!`old`")
}

func TestGoPackages(t *testing.T) {
	const old = "package p\n\nimport \"fmt\"\n\nfunc A() { fmt.Printf(\"%d\", \"s\") }\n"
	for command, want := range map[string]string{
		"git mv p q":                "",
		"echo 'package q' > p/b.go": "found packages",
		"mkdir e2e; printf '//go:build e2e\\n\\npackage e\\n' > e2e/e.go; echo 'var C = Nope' >> p/b.go": "undefined: Nope [compile]",
	} {
		a := start(t, "go.mod", "module m\n\ngo 1.24\n", "p/a.go", old, "p/b.go", "package p\n\nvar B = A\n")
		a.Run(command)
		if got := a.stop(); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: want %q, got %q", command, want, got)
		}
	}
}

func TestShellScripts(t *testing.T) {
	t.Setenv("PATH", copilottest.Linter(t, "shellcheck")+string(os.PathListSeparator)+os.Getenv("PATH"))
	a := start(t, ".gitattributes", "*.sh text eol=crlf\n", "a.sh", "#!/bin/sh\r\necho b\r\n", "tool", "#!/usr/bin/env bash\n")
	a.Run("sed -i s/b.$/c\\\\r/ a.sh")
	a.Says(a.stop())
	a.Says(a.edit("tool", "#!/usr/bin/env bash\nif true; then\n"), "tool:")
}

func TestMeasuresStayOld(t *testing.T) {
	was := []finding{{Line: 1, Rule: "complexity", Message: "Function 'f' has a complexity of 2"}, {Line: 3, Rule: "max-lines", Message: "too many lines (3)"}}
	now := []finding{{Line: 2, Rule: "complexity", Message: "Function 'g' has a complexity of 3"}, {Line: 3, Rule: "max-lines", Message: "too many lines (4)"}}
	if got := introduced("f()\na\nb\n", "// c\ng()\na\nb\n", was, now, false); len(got) > 0 {
		t.Errorf("taken for new: %v", got)
	}
}

func TestOverlappingEdits(t *testing.T) {
	a := python(t, "a.py", "x = 1\n")
	call := policy.Call{Writes: []policy.Write{{Op: policy.Edit, Path: a.Home.Path("a.py")}}}
	a.Says(a.Call(call, func(*policy.Call) {
		a.Home.Write("a.py", "x = one\n")
		a.Send(policy.Event{Kind: policy.PreToolUse, Call: call})
	}), "`one`")
	a.Says(a.Finish(call, func(*policy.Call) { a.Home.Write("a.py", "x = one\ny = two\n") }), "`two`", "!`one`")
}

func TestRuffWithoutAConfig(t *testing.T) {
	a := python(t)
	a.Home.Git("rm", "-q", "ruff.toml")
	a.Says(a.edit("p/__init__.py", "from os import *\nfrom sys import argv\nprint(f'a', ExceptionGroup)\n") + a.stop())
	a.Says(a.edit("a.py", "print(fresh)\n"), "`fresh`")
}

func TestSyntax(t *testing.T) {
	a := start(t, "commented.json", "// ours\n{}", "broken.yaml", "a: [\n")
	for _, c := range [][3]string{
		{"a.json", "{\n  \"a\": 1,\n}", "a.json:3:1:"}, {"b.JSON", "// no\n{}", "b.JSON:1:1:"}, {"bom.json", "\ufeff{}\r\n", ""},
		{"tsconfig.app.json", "// yes\n{\"a\": 1,}", ""}, {".vscode/launch.json", "{\n\"a\" 1}", "launch.json:2:5:"},
		{"commented.json", "// ours\n{\"a\": 1}", ""}, {"commented.json", "// ours\n{\"a\"}", "commented.json:2:"},
		{"a.yml", "a: 1\n---\nb: !Ref c\n", ""}, {"a.yml", "a: 1\n b: 2\n", "a.yml:2:"}, {"broken.yaml", "b: 1\na: [\n", ""},
		{"chart/templates/a.yaml", "{{- if .a }}\na: 1\n{{- end }}\n", ""}, {"testdata/bad.json", "{", ""},
		{"a.go", "package a\n\nfunc {\n", "a.go:3:6:"}, {"~/outside.json", "{", ""},
	} {
		if got := a.edit(c[0], c[1]); !strings.Contains(got, c[2]) || (got == "") != (c[2] == "") {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestUntrustedFolderRunsNothingOfItsOwn(t *testing.T) {
	a := start(t, "eslint.config.js", "", "ruff.toml", "", ".github/gustlock.yaml", "linters: [{name: own, files: '*.txt', command: ./node_modules/.bin/eslint}]")
	t.Setenv("COPILOT_ALLOW_ALL", "")
	t.Setenv("PATH", a.Home.Path(".venv/bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	desktoptest.Script(t, a.Home, "node_modules/.bin/eslint", "touch ~/ran; echo []")
	desktoptest.Script(t, a.Home, ".venv/bin/ruff", "touch ~/ran; echo []")
	notice := func() string { return a.Send(policy.Event{Kind: policy.SessionStart}).Notice(policy.SessionStart) }
	a.Says(notice(), "eslint", "does not trust")
	a.Says(notice() + a.edit("a.js", "x") + a.edit("a.py", "x") + a.edit("a.txt", "x") + a.stop())
	if fspath.Exists(a.Home.Path("~/ran")) {
		t.Fatal("the repository's program ran")
	}
	t.Setenv("COPILOT_ALLOW_ALL", "true")
	if a.Says(a.edit("a.js", "y")); !fspath.Exists(a.Home.Path("~/ran")) {
		t.Error("once trusted, the project's own copy should run")
	}
}

func TestOwnLinters(t *testing.T) {
	a := start(t, "a.txt", "TODO old\n", "~/.copilot/gustlock/config.yaml", `linters:
- {name: todo, files: "*.txt", command: [sh, -c, 'echo >> ~/runs; grep -Hn TODO "$@"; true', sh]}
- {name: absent, files: "*.md", command: no-such-linter}
- {name: hangs, files: "*.ini", command: [sh, -c, '(sleep 1; touch ~/survived) & sleep 30']}
- {name: syntax, enabled: off}`)
	a.Says(a.edit("a.txt", "TODO new\nTODO old\n"), "a.txt:1:1: TODO new\n", "!old")
	runs := a.Home.Read("~/runs")
	if a.Says(a.edit("a.txt", "fine\nTODO new\nTODO old\n")); a.Home.Read("~/runs") != runs+"\n" {
		t.Error("a later edit should take one run")
	}
	a.Says(a.edit("a.md", "x"), `"no-such-linter" is not installed`)
	a.Says(a.edit("a.md", "y") + a.edit("a.json", "{"))
	a.Set.Deadline = 800 * time.Millisecond
	a.Says(a.edit("a.ini", "x"), "ran out of time")
	a.Says(a.edit("a.ini", "y"))
	if time.Sleep(time.Second); fspath.Exists(a.Home.Path("~/survived")) {
		t.Error("the linter's child lives on")
	}
}

// Whatever is inserted and deleted around them, the findings on inserted lines are the new ones.
func TestIntroducedProperty(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 500 {
		var before, after []string
		var was, found, want []finding
		for i := range random.IntN(60) {
			line, bad, fate := fmt.Sprint("line ", i), random.IntN(3) == 0, random.IntN(8)
			if fate != 0 {
				if before = append(before, line); bad {
					was = append(was, finding{Line: len(before), Message: "same"})
				}
			}
			if fate == 1 && !bad {
				continue
			}
			if after = append(after, line); bad {
				if found = append(found, finding{Line: len(after), Message: "same"}); fate == 0 {
					want = append(want, found[len(found)-1])
				}
			}
		}
		if got := introduced(strings.Join(before, "\n"), strings.Join(after, "\n"), was, found, false); !slices.Equal(got, want) {
			t.Fatalf("%q to %q: want %v, got %v", before, after, want, got)
		}
	}
}

func FuzzAlignAndRead(f *testing.F) {
	f.Add("a\nb\n@@\n", "a.go:1:2: b\n-c\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		old, now := align(before, after)
		if len(old.place) != len(old.lines) || len(now.place) != len(now.lines) {
			t.Fatal("not every line has a place")
		}
		for i, place := range old.place {
			if j := slices.Index(now.place, place); place > 0 && now.lines[j] != old.lines[i] {
				t.Fatalf("line %d is taken for line %d", i, j)
			}
		}
		for _, l := range builtIn() {
			found, _ := l.read(output{after, before, true})
			if slices.ContainsFunc(found, func(f finding) bool { return f.Line < 1 }) {
				t.Fatalf("%s gives no line", l.name)
			}
		}
	})
}

func TestATurnWithoutCommandsAnswersOnlyForItsEdits(t *testing.T) {
	a := start(t, "a.json", "{}\n", "b.json", "{}\n")
	a.Home.Write("a.json", "{,\n") // The user's, in an editor.
	a.Home.Write("b.json", "{ }\n")
	a.edit("b.json", "[,\n")
	a.Says(a.stop(), "b.json", "!a.json")

	a.Home.Write("b.json", "{}\n")
	a.Send(policy.Event{Kind: policy.PromptSubmitted})
	a.Call(policy.Call{}, func(*policy.Call) { a.Home.Write("b.json", "[,\n") }) // A tool of an MCP server.
	a.Says(a.stop(), "b.json")
}

func TestTheUsersFaultsAreNotTheTurnsHoweverSoonItActs(t *testing.T) {
	for _, thinking := range []time.Duration{0, 500 * time.Millisecond} {
		a := start(t, "a b.json", "{}\n", "c.json", "{}\n")
		a.Home.Write("a b.json", "{,\n")
		a.Home.Write("new.json", "{,\n")
		a.Send(policy.Event{Kind: policy.PromptSubmitted})
		time.Sleep(thinking)
		a.Run("echo '[,' > c.json")
		a.Says(a.stop(), "c.json", "!a b.json", "!new.json")
	}
}

func TestCommandsThatOnlyReadAnswerForNothing(t *testing.T) {
	a := start(t, "a.json", "{}\n")
	a.Run("git status && cat a.json")
	a.Home.Write("a.json", "{,\n") // The user's, in an editor.
	if said := a.stop(); said != "" {
		t.Error(said)
	}
}
