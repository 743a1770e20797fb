package shim_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/policy"
	"github.com/gustlock/gustlock/shim"
)

var greeter = &policy.Policy{
	Name: "greeter",
	Tools: []policy.Tool{{
		Name: "greet", Description: "Greets.", Parameters: json.RawMessage(`{"type":"object","properties":{"who":{"type":"string"}}}`),
		Run: func(_ context.Context, _ *policy.Env, arguments json.RawMessage) (string, error) {
			var args struct{ Who string }
			if err := json.Unmarshal(arguments, &args); err != nil || args.Who == "" {
				return "", errors.New("nobody to greet")
			}
			return "hello " + args.Who, nil
		},
	}},
	Commands: []policy.Command{{
		Name: "wave", Description: "Waves.",
		Run: func(_ context.Context, _ *policy.Env, arguments string) (string, error) {
			return "waving at " + arguments, nil
		},
	}},
}

// Started by the real script, the test program is an extension.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "extension" {
		dir, _ := os.Getwd()
		set, _ := policy.NewSet(greeter, waiter()).Only(os.Args[2])
		if err := shim.Serve(context.Background(), set, shim.Session{ID: os.Getenv("SESSION_ID"), Dir: dir}, os.Stdin, os.Stdout); err != nil {
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func sessionWithGreeter(t *testing.T, script string) copilottest.Session {
	t.Helper()
	h := testrepo.Empty(t, t.TempDir())
	h.Write("~/.copilot/settings.json", `{"enabledFeatureFlags":{"EXTENSIONS":true}}`)
	h.Write("~/.copilot/config.json", fmt.Sprintf(`{"trustedFolders":[%q]}`, h.App))
	h.Write("~/.copilot/extensions/greeter/"+shim.ScriptName, script)
	self, err := os.Executable()
	if err = errors.Join(err, os.Symlink(self, h.Path("~/.copilot/extensions/greeter/gustlock"))); err != nil {
		t.Fatal(err)
	}
	return copilottest.Session{Home: h}
}

func TestToolInCopilot(t *testing.T) {
	for name, script := range map[string]string{"execve": shim.Script, "spawn": "process.execve = undefined;\n" + shim.Script} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model, _ := sessionWithGreeter(t, script).Prompt(t, copilottest.Tool("greet", "who", "Ada"), copilottest.Tool("greet"))
			if model.Result(0) != "hello Ada" || !strings.Contains(model.Result(1), "nobody to greet") {
				t.Errorf("the model got %q and %q", model.Result(0), model.Result(1))
			}
		})
	}
}

func TestSlashCommandInCopilot(t *testing.T) {
	t.Parallel()
	_, screen := sessionWithGreeter(t, shim.Script).Interactive(t)
	screen.Await("? help")
	screen.Enter("go") // A turn waits for extensions to join.
	screen.Await(copilottest.Done)
	screen.Enter("/wave the sea")
	screen.Await("waving at the sea")
}

const calls = 8

// waiter answers only once all the calls have arrived.
func waiter() *policy.Policy {
	var arrived sync.WaitGroup
	arrived.Add(calls)
	rule := &policy.Rule{ID: "met", Verdict: policy.Deny}
	return &policy.Policy{
		Name: "waiter", On: []policy.Kind{policy.PreToolUse}, Guard: true,
		Run: func(_ context.Context, e *policy.Event, _ *policy.Env) ([]policy.Finding, error) {
			arrived.Done()
			arrived.Wait()
			return []policy.Finding{rule.Findingf("%s", e.Session)}, nil
		},
	}
}

func TestAnswersConcurrentlyAndEndsWithStdin(t *testing.T) {
	self, _ := os.Executable()
	host, err := shim.Start(t.Context(), testrepo.Empty(t, t.TempDir()).Command(self, "extension", "waiter"))
	if err != nil {
		t.Fatal(err)
	}
	var answered sync.WaitGroup
	for i := range calls {
		answered.Go(func() {
			_ = host.Notify(t.Context(), "session.event", json.RawMessage(`{"event":{"type":"assistant.message"}}`))
			got, err := host.Invoke(t.Context(), policy.PreToolUse, fmt.Appendf(nil, `{"sessionId":"call %d","toolName":"x"}`, i))
			if want := fmt.Sprintf("call %d [gustlock: met]", i); err != nil || got.PermissionDecisionReason != want {
				t.Errorf("got %+v, %v; want %q", got, err, want)
			}
		})
	}
	answered.Wait()
	if err := host.Close(); err != nil {
		t.Error(err)
	}
}
