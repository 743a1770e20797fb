package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/fspath"
)

func TestCopilotCommitsOnlyItsOwnWork(t *testing.T) {
	for name, test := range map[string]struct {
		routes []string
		env    []string
		write  copilottest.Step
	}{
		"create, by both routes at once": {[]string{"hook file", "extension"}, nil, copilottest.Tool("create", "path", "mine.js", "file_text", "export {}\n")},
		"apply_patch, by hook file":      {[]string{"hook file"}, []string{"COPILOT_MODEL=gpt-5.4"}, copilottest.Patch("*** Begin Patch\n*** Add File: mine.js\n+export {}\n*** End Patch\n")},
		"create, by extension":           {[]string{"extension"}, nil, copilottest.Tool("create", "path", "mine.js", "file_text", "export {}\n")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			for _, route := range test.routes {
				routes[route](t, h)
			}
			test.write.Calls = slices.Clone(test.write.Calls)
			test.write.Calls[0].Args = strings.Replace(test.write.Calls[0].Args, `"mine.js"`, fmt.Sprintf("%q", h.Path("mine.js")), 1)
			model, _ := copilottest.Session{Home: h, Env: test.env}.Prompt(t,
				test.write,
				copilottest.Bash("touch probe.py"),
				copilottest.Bash("git add -A"),
				copilottest.Bash("git add -- mine.js && git commit -qm mine"),
				copilottest.Bash("git stash -q && git switch -q main && git commit --allow-empty -m no"))
			wantText(t, model.Result(2), `agent's: "src/new-feature.js"`, `edits: "probe.py"`, "`git add -- mine.js`")
			wantText(t, model.Result(4), "default-branch")
			for _, text := range []string{"Put throwaway files", `during this call: "probe.py".`} {
				if times := model.Count(text); times != 1 {
					t.Errorf("the model was told %d times: %s", times, text)
				}
			}
			if got := h.Git("show", "--name-only", "--format="); got != "mine.js\n" {
				t.Errorf("the commit has:\n%s", got)
			}
		})
	}
}

func TestCopilotIsToldWhatASubagentLost(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	gustlock(t, h, "install")
	model, _ := copilottest.Session{Home: h}.Prompt(t, copilottest.Subagent(copilottest.Bash("git stash -q"))...)
	if !model.Heard(`"README.md", "src/index.js" are gone`) || model.Count("Put throwaway files") != 2 {
		t.Errorf("want the loss reported, and both agents told of the scratch folder; the result was %q", model.Result(0))
	}
}

func TestCopilotRemembersAcrossClear(t *testing.T) {
	for _, route := range []string{"hook file", "extension"} {
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			routes[route](t, h)
			trust(h, h.App)
			model, screen := copilottest.Session{Home: h}.Interactive(t,
				copilottest.Tool("create", "path", h.Path("mine.js"), "file_text", "export {}\n"), copilottest.Bash("touch probe.py"), copilottest.Step{Reply: "FIRST-TURN"},
				copilottest.Bash("git add -A"))
			screen.Await("? help")
			screen.Enter("go")
			screen.Await("FIRST-TURN")
			screen.Enter("/clear")
			time.Sleep(2 * time.Second) // Nothing that is drawn says when the new session is ready.
			screen.Enter("go on")
			screen.Await(copilottest.Done)
			wantText(t, model.Result(3), `edits: "probe.py"`, "`git add -- mine.js`")
		})
	}
}

func TestCopilotIsSentBackToTheTests(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	gustlock(t, h, "install")
	h.Write("~/.copilot/gustlock/config.yaml", "policies: {test-enforcer: on}\ntests: {command: sh scripts/build.sh}")
	edit := func(from, to string) copilottest.Step {
		return copilottest.Tool("edit", "path", h.Path("src/index.js"), "old_str", from, "new_str", to)
	}
	session := copilottest.Session{Home: h}
	model, _ := session.Prompt(t, edit("2", "3"), copilottest.Bash("git commit -am a"), copilottest.Step{Reply: "finished"})
	if wantText(t, model.Result(1), "untested-commit"); model.Count("tests-not-run") != 1 {
		t.Error("want the agent sent back once")
	}
	if model, _ = session.Prompt(t, edit("3", "4"), copilottest.Bash("sh scripts/build.sh")); model.Heard("tests-not-run") {
		t.Error("the agent was sent back although the tests had passed")
	}
}

func TestManyHooksAtOnceAndSomeKilled(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Git("add", "-A")
	h.Git("commit", "-qm", "all")
	runHook(t, h.Command(program, "hook", "sessionStart"), fmt.Sprintf(`{"sessionId":"s","cwd":%q}`, h.App))
	created := func(name string) string {
		return fmt.Sprintf(`{"sessionId":"s","cwd":%q,"toolName":"create","toolArgs":{"path":%q}}`, h.App, name)
	}
	const hooks = 20
	var running sync.WaitGroup
	told := make([]string, hooks)
	for i := range hooks {
		running.Go(func() {
			mine := fmt.Sprintf("mine%02d", i)
			runHook(t, h.Command(program, "hook", "preToolUse"), created(mine))
			h.Write(mine, "x")
			h.Write(fmt.Sprintf("junk%02d", i), "x")
			runHook(t, h.Command(program, "hook", "postToolUse"), created(mine))
			// Over the twenty, the kill falls at every stage of a hook's life.
			doomed := h.Command(program, "hook", "preToolUse")
			doomed.Stdin = strings.NewReader(strings.Replace(shellPayload(h.App, "make"), `"s"`, `"other"`, 1))
			if doomed.Start() == nil {
				time.Sleep(time.Duration(i) * 2 * time.Millisecond)
				_, _ = doomed.Process.Kill(), doomed.Wait()
			}
			told[i] = runHook(t, h.Command(program, "hook", "postToolUse"), shellPayload(h.App, "make"))
			if out, err := h.Command("git", "--no-optional-locks", "status").CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	running.Wait()
	reason := runHook(t, h.Command(program, "hook", "preToolUse"), shellPayload(h.App, "git add -A"))
	for i := range hooks {
		wantText(t, reason, fmt.Sprintf(" mine%02d", i))
		if times := strings.Count(strings.Join(told, ""), fmt.Sprintf("junk%02d", i)); times > 1 {
			t.Errorf("junk%02d was named %d times", i, times)
		}
	}
	wantText(t, reason, `edits: \"junk00\"`, "and 10 more")
	if strings.Contains(reason, "not yours") || strings.Contains(strings.Join(told, ""), "mine") || fspath.Exists(filepath.Join(h.App, ".git", "index.lock")) {
		t.Errorf("state was lost, or a lock is left: %s", reason)
	}
}
