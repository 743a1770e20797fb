package main

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

// Each script starts in the project of testrepo.New, with its own files in $WORK.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			h := testrepo.New(t, env.WorkDir)
			env.Vars, env.Cd = append(env.Vars, h.Env()...), h.App
			env.Setenv("PATH", filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"))
			env.Setenv("BUILT", built)
			return nil
		},
	})
}

func TestInstallAsksInATerminal(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	gustlock(t, h, "install")
	for _, answer := range []struct{ typed, outcome string }{{"", "kept"}, {"y", "updated"}} {
		h.Write("~/.copilot/hooks/gustlock.json", "{}")
		terminal := copilottest.StartTerminal(t, h.Command(program, "install"))
		terminal.Await("Replace it? [y/N]")
		terminal.Enter(answer.typed)
		terminal.Await(answer.outcome)
		terminal.Await("needs /clear")
		if kept := h.Read("~/.copilot/hooks/gustlock.json") == "{}"; kept != (answer.outcome == "kept") {
			t.Errorf("after %q the edited file was kept: %v", answer.typed, kept)
		}
	}
}

func TestInstallsAtOnce(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	var running sync.WaitGroup
	for _, flag := range []string{"--hooks", "--extension", "--hooks", "--extension", "--repo"} {
		running.Go(func() {
			if out, err := h.Command(program, "install", flag).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	running.Wait()
	wantText(t, h.Read("~/.copilot/gustlock/manifest.json"), `"hooks/gustlock.json"`, "extensions/gustlock/extension.mjs", ".github/hooks/gustlock.json")
}
