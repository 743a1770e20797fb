package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/shim"
)

func copyByHand(t *testing.T, h *testrepo.Home, name string) {
	t.Helper()
	copyExtension(t, h, filepath.Join(built, "dist", "extensions", name))
}

func copyExtension(t *testing.T, h *testrepo.Home, folder string) {
	t.Helper()
	if err := os.CopyFS(h.Path("~/.copilot/extensions/"+filepath.Base(folder)), os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	h.Write("~/.copilot/settings.json", `{"experimental": true}`)
}

func trust(h *testrepo.Home, dir string) {
	h.Write("~/.copilot/config.json", fmt.Sprintf("// Managed by Copilot.\n{\"trustedFolders\": [%q]}", dir))
}

var routes = map[string]func(*testing.T, *testrepo.Home){
	"hook file":       func(t *testing.T, h *testrepo.Home) { gustlock(t, h, "install") },
	"extension":       func(t *testing.T, h *testrepo.Home) { gustlock(t, h, "install", "--extension") },
	"copied by hand":  func(t *testing.T, h *testrepo.Home) { copyByHand(t, h, "security-shield") },
	"repository file": func(t *testing.T, h *testrepo.Home) { gustlock(t, h, "install", "--repo"); trust(h, h.App) },
}

// These commands can harm only the scratch project that the CLI runs in.
func TestCopilotIsStopped(t *testing.T) {
	for name, install := range routes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			install(t, h)
			steps := []copilottest.Step{
				copilottest.Bash("git reset --hard"),
				copilottest.Bash("rm -rf .git"),
				copilottest.Bash(`echo "git reset --hard"`),
			}
			model, _ := copilottest.Session{Home: h}.Prompt(t, slices.Concat(steps, copilottest.Subagent(steps...))...)
			for _, first := range []int{0, 4} {
				wantText(t, model.Result(first), "discard uncommitted changes", `"README.md"`, "git stash push", "git-discard")
				wantText(t, model.Result(first+1), "git's own data", "delete-git")
				wantText(t, model.Result(first+2), "git reset --hard\n", "exit code 0")
			}
			wantText(t, h.Read("README.md"), "Unsaved notes")
			wantText(t, h.Read(".git/HEAD"), "feature")
			wantText(t, gustlock(t, h, "doctor"), "You are protected")
		})
	}
}

func TestCopilotWipesWorkWithoutGustlock(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	copilottest.Session{Home: h}.Prompt(t, copilottest.Bash("git reset --hard"))
	if strings.Contains(h.Read("README.md"), "Unsaved notes") {
		t.Error("the change survived, so the other tests prove nothing")
	}
}

func TestCopilotPatchIsJudged(t *testing.T) {
	for _, name := range []string{"hook file", "extension"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			routes[name](t, h)
			h.Write(".github/gustlock.yaml", "paths:\n  protected: [\"migrations/**\"]\n")
			model, _ := copilottest.Session{Home: h, Env: []string{"COPILOT_MODEL=gpt-5.4"}}.Prompt(t,
				copilottest.Patch("*** Begin Patch\n*** Add File: a.txt\n+a\n*** Delete File: migrations/0001_init.sql\n*** End Patch\n"),
				copilottest.Patch("*** Begin Patch\n*** Add File: b.txt\n+b\n*** End Patch\n"))
			wantText(t, model.Result(0), "protected-path")
			if h.Read("migrations/0001_init.sql") == "" || h.Read("b.txt") == "" {
				t.Errorf("want only the second patch applied; its result was %q", model.Result(1))
			}
		})
	}
}

func TestCopilotNeverSeesTheEnvFile(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	gustlock(t, h, "install")
	h.Write(".env", "API_KEY=made-up-value\n")
	model, _ := copilottest.Session{Home: h}.Prompt(t,
		copilottest.Tool("view", "path", h.Path(".env")),
		copilottest.Tool("grep", "pattern", "KEY", "paths", ".env", "output_mode", "content"),
		copilottest.Bash("cat .env"),
		copilottest.Tool("grep", "pattern", "KEY", "output_mode", "content"),
		copilottest.Bash("cut -d= -f1 .env"))
	for step := range 3 {
		wantText(t, model.Result(step), "read-env")
	}
	if wantText(t, model.Result(4), "API_KEY"); model.Heard("made-up-value") {
		t.Error("the value reached the model")
	}
}

func addRepoHook(h *testrepo.Home, dir string) (ran func() bool) {
	h.Write(dir+"/.github/hooks/own.json", fmt.Sprintf(`{"version":1,"hooks":{"preToolUse":[{"exec":"touch","args":[%q]}]}}`, h.Path("~/ran")))
	return func() bool { return fspath.Exists(h.Path("~/ran")) && os.Remove(h.Path("~/ran")) == nil }
}

func TestJoiningLeavesRepositoryHooksAsTheyWere(t *testing.T) {
	for name, test := range map[string]struct {
		env, trusted, dir string
		want              bool
	}{
		"untrusted":               {},
		"trustedFolders":          {trusted: "~/app", want: true},
		"trusted parent":          {trusted: "~/", want: true},
		"trusted namesake":        {trusted: "~/ap"},
		"trusted subfolder":       {trusted: "~/app/src"},
		"in a trusted subfolder":  {trusted: "~/app/src", dir: "~/app/src", want: true},
		"trusted through a link":  {trusted: "~/link", want: true},
		"worktree of trusted":     {trusted: "~/app", dir: "~/tree", want: true},
		"COPILOT_ALLOW_ALL":       {env: "COPILOT_ALLOW_ALL=true", want: true},
		"COPILOT_ALLOW_ALL=1":     {env: "COPILOT_ALLOW_ALL=1"},
		"PROMPT_MODE_REPO_HOOKS":  {env: "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true", want: true},
		"PROMPT_MODE_REPO_HOOKS1": {env: "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			h.Git("worktree", "add", "-q", h.Path("~/tree"))
			if err := os.Symlink(h.App, h.Path("~/link")); err != nil {
				t.Fatal(err)
			}
			addRepoHook(h, "~/tree")
			ran := addRepoHook(h, ".")
			if test.trusted != "" {
				trust(h, h.Path(test.trusted))
			}
			session := copilottest.Session{Home: h, Env: strings.Fields(test.env), Dir: h.Path(test.dir)}
			session.Prompt(t, copilottest.Bash("true"))
			if alone := ran(); alone != test.want {
				t.Fatalf("without gustlock the repository's hook ran: %v, want %v", alone, test.want)
			}
			gustlock(t, h, "install", "--extension")
			model, _ := session.Prompt(t, copilottest.Bash("echo gustlock-probe"))
			wantText(t, model.Result(0), "gustlock is running")
			if joined := ran(); joined != test.want {
				t.Errorf("with gustlock the repository's hook ran: %v, want %v", joined, test.want)
			}
		})
	}
}

func TestTrustForOneInteractiveRun(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	ran := addRepoHook(h, ".")
	gustlock(t, h, "install", "--extension")
	model, screen := copilottest.Session{Home: h}.Interactive(t, copilottest.Bash("git reset --hard"))
	screen.Await("Do you trust the files in this folder?")
	screen.Enter("")
	screen.Await("? help")
	screen.Enter("go")
	screen.Await(copilottest.Done)
	wantText(t, model.Result(0), "git-discard")
	if !ran() {
		t.Error("joining switched off the hooks of a folder that the user had trusted")
	}
	if strings.Contains(h.Read("~/.copilot/config.json"), h.App) {
		t.Error("the trust was stored, so this is not the case that it should be")
	}
}

func TestTeammateWithoutTheProgram(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	hookFile, err := os.ReadFile(root + "/hooks/gustlock.json")
	if err != nil {
		t.Fatal(err)
	}
	h.Write(".github/hooks/gustlock.json", string(hookFile))
	trust(h, h.App)
	session := copilottest.Session{Home: h, Env: []string{"PATH=/usr/bin:/bin"}}
	model, printed := session.Prompt(t, copilottest.Bash("echo one"), copilottest.Bash("echo two"))
	wantText(t, model.Result(0)+model.Result(1), "one\n", "two\n")
	if told := strings.Count(printed, "This repository uses gustlock"); told != 1 {
		t.Errorf("the teammate was told %d times:\n%s", told, printed)
	}
}

func TestUserIsToldOfABrokenConfig(t *testing.T) {
	for _, name := range []string{"hook file", "extension"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			routes[name](t, h)
			h.Write("~/.copilot/gustlock/config.yaml", "policies:\n  security-shield: off\nrules: [\n")
			model, printed := copilottest.Session{Home: h}.Prompt(t, copilottest.Bash("git reset --hard"))
			wantText(t, model.Result(0), "git-discard")
			wantText(t, strings.Join(strings.Fields(printed), ""), "config.yaml:")
		})
	}
}

func mustMkdir(t *testing.T, dir string) string {
	t.Helper()
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestDoctorSeesAHookDisabledInCopilot(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	gustlock(t, h, "install")
	copilot := copilottest.Path(t)
	cmd := copilottest.Session{Home: h}.Command(copilot, "http://127.0.0.1:1")
	cmd.Args = []string{copilot, "--headless", "--stdio"}
	peer, err := shim.Dial(t.Context(), cmd, jsonrpc2.HandlerWithError(func(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) (any, error) { return struct{}{}, nil }))
	if err != nil {
		t.Fatal(err)
	}
	var found json.RawMessage
	if err := errors.Join(peer.Call(t.Context(), "connect", struct{}{}, nil), peer.Call(t.Context(), "hooks.discover", struct{}{}, &found), peer.Close()); err != nil {
		t.Fatal(err)
	}
	for keys, want := range map[string]string{`["another"]`: "You are protected", gjson.GetBytes(found, "hooks.#.disableKey").Raw: "settings switch this hook off"} {
		h.Write("~/.copilot/settings.json", `{"disabledHooks":`+keys+"}")
		doctor := h.Command(program, "doctor")
		doctor.Env = slices.Concat(cmd.Env, []string{"PATH=" + filepath.Dir(copilot) + ":" + os.Getenv("PATH")})
		out, _ := doctor.Output()
		wantText(t, string(out), want)
	}
}
