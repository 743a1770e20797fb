package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gustlock/gustlock/hooks"
	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/policy"
)

// stepKinds are taken in turn. Each works in the scratch project alone.
var stepKinds = []string{"view", "shell call", "edit"}

// steps times tool steps in the real CLI, from the model's answer to the next request.
func (b *bench) steps() {
	program, err := copilottest.Copilot()
	if err != nil {
		fmt.Println("\nsteps in the real CLI are not timed:", err)
		return
	}
	install := func(args ...string) func() {
		return func() { b.must(b.Command(b.gustlock, append([]string{"install"}, args...)...).Run()) }
	}
	routes := []struct {
		name    string
		install func()
		guards  bool
		took    map[string][]time.Duration
	}{
		{"nothing installed", func() {}, false, nil}, {"the floor as a hook before and after", b.installFloor, false, nil},
		{"the hook file", install(), true, nil}, {"the repository's hook file", install("--repo"), true, nil},
		{"the plugin", b.pluginInstaller(program), true, nil}, {"the extension", install("--extension"), true, nil},
	}
	const sessions, rounds = 7, 15
	for range sessions {
		for i := range routes {
			route := &routes[i]
			if route.took == nil {
				route.took = map[string][]time.Duration{}
			}
			b.inProject(func() {
				route.install()
				for step, took := range b.timeSteps(program, rounds, route.guards) {
					kind := stepKinds[step%len(stepKinds)]
					route.took[kind] = append(route.took[kind], took)
				}
			})
		}
	}
	floor := &row{name: "the same again, for its wall time", start: func(int) *exec.Cmd { return b.Command(b.floor) }}
	b.table("beside the real CLI", 200, floor)
	for _, kind := range stepKinds {
		bare := median(routes[0].took[kind])
		fmt.Printf("  %-56s %8.1f ms of wall time (median of %d)\n", kind+", with "+routes[0].name, bare, sessions*rounds)
		for _, route := range routes[1:] {
			added := median(route.took[kind]) - bare
			ratio := added / median(floor.wall)
			fmt.Printf("    %-54s %+8.1f ms %5.1f× floor%s\n", route.name, added, ratio, against(ratio, map[bool]float64{true: 10}[route.guards]))
		}
	}
}

func (b *bench) pluginInstaller(copilot string) func() {
	marketplace := filepath.Join(b.scratch, "plugin")
	b.must(exec.Command("go", "run", "./internal/install/makeplugin", "bin", marketplace).Run())
	return func() {
		for _, args := range [][]string{{"plugin", "marketplace", "add", marketplace}, {"plugin", "install", "gustlock@gustlock"}} {
			cmd := copilottest.Session{Home: b.Home}.Command(copilot, "")
			cmd.Args = append(cmd.Args[:1], args...)
			b.must(cmd.Run())
		}
	}
}

func (b *bench) installFloor() {
	entry := []hooks.Entry{{Type: "command", Exec: b.floor}}
	file, err := json.Marshal(map[string]any{"version": 1, "hooks": map[policy.Kind][]hooks.Entry{policy.PreToolUse: entry, policy.PostToolUse: entry}})
	b.must(err)
	b.Write("~/.copilot/hooks/floor.json", string(file))
}

// timeSteps ends with an edit that breaks a file, which shows whether gustlock was listening.
func (b *bench) timeSteps(program string, rounds int, guarded bool) (took []time.Duration) {
	const name = "src/count.json"
	b.Write(name, "[0]\n")
	edit := func(from int, to string) copilottest.Step {
		return copilottest.Tool("edit", "path", b.Path(name), "old_str", fmt.Sprintf("[%d]", from), "new_str", to)
	}
	var steps []copilottest.Step
	for i := range rounds + 1 {
		steps = append(steps, copilottest.Tool("view", "path", b.Path("README.md")), copilottest.Bash(fmt.Sprintf("echo %d > dist/count", i)), edit(i, fmt.Sprintf("[%d]", i+1)))
	}
	model := copilottest.NewModel(append(steps, edit(rounds+1, "[,"))...)
	var answered time.Time
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		took = append(took, time.Since(answered))
		model.ServeHTTP(w, r)
		answered = time.Now()
	}))
	b.must(copilottest.Session{Home: b.Home, Env: []string{"COPILOT_ALLOW_ALL=true"}}.Command(program, server.URL, "-p", "go").Run())
	server.Close()
	if len(took) <= len(steps) || strings.Contains(model.Result(len(steps)-2), "enied") || model.Heard("This edit introduced") != guarded {
		b.Fatal(fmt.Sprintf("the session went wrong after %d requests: %.500s", len(took), model.Result(len(steps))))
	}
	return took[1+len(stepKinds) : 1+len(steps)] // The first round starts the shell.
}
