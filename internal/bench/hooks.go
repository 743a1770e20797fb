package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"

	"github.com/gustlock/gustlock/hooks"
	"github.com/gustlock/gustlock/internal/install"
	"github.com/gustlock/gustlock/policy"
)

const passing = "go build ./... && go test -run TestParse ./internal/... 2>&1 | tail -20"

func (b *bench) payload(tool string, args any) string {
	var payload strings.Builder
	encoder := json.NewEncoder(&payload)
	encoder.SetEscapeHTML(false) // As Copilot writes it.
	b.must(encoder.Encode(map[string]any{"sessionId": "bench", "timestamp": 1, "cwd": b.App, "toolName": tool, "toolArgs": args}))
	return payload.String()
}

func (b *bench) shell(command string) string {
	return b.payload("bash", map[string]string{"command": command, "description": "run"})
}

func (b *bench) fed(payload, name string, args ...string) *exec.Cmd {
	cmd := b.Command(name, args...)
	cmd.Stdin = strings.NewReader(payload)
	return cmd
}

func (b *bench) hook(name, payload string, stops bool, target float64) *row {
	return &row{name: name, stops: &stops, target: target, start: func(int) *exec.Cmd { return b.fed(payload, b.gustlock, "hook", "preToolUse") }}
}

func (b *bench) event(name, event, payload string, target float64) *row {
	return &row{name: name, stops: new(false), target: target, start: func(int) *exec.Cmd { return b.fed(payload, b.gustlock, "hook", event) }}
}

func (b *bench) hooks() {
	b.must(b.Command(b.gustlock, "install", "--repo").Run())
	var file struct{ Hooks map[policy.Kind][]hooks.Entry }
	b.must(json.Unmarshal([]byte(b.Read(strings.TrimPrefix(install.RepoHookPath(b.App), b.App))), &file))
	b.Write("~/configured/gustlock/config.yaml", "rules:\n  git-discard: ask\npaths:\n  protected: [\"migrations/**\"]\n")
	configured := b.hook("passing shell call, with a config", b.shell(passing), false, 3)
	plain := configured.start
	configured.start = func(round int) *exec.Cmd {
		cmd := plain(round)
		cmd.Env = append(cmd.Env, "COPILOT_HOME="+b.Path("~/configured"))
		return cmd
	}
	b.table("gustlock hook", 300,
		b.hook("passing shell call", b.shell(passing), false, 3),
		b.event("the same call's postToolUse", "postToolUse", b.shell(passing), 3),
		configured,
		&row{name: "passing shell call, by the repository's bash entry", stops: new(false), start: func(int) *exec.Cmd {
			return b.fed(b.shell(passing), "bash", "--norc", "--noprofile", "-c", file.Hooks[policy.PreToolUse][0].Bash)
		}},
		b.hook("view", b.payload("view", map[string]string{"path": "README.md"}), false, 3),
		b.hook("create, 4 KB", b.create(4<<10), false, 3),
		b.hook("rm -rf .git: denied", b.shell("rm -rf .git"), true, 3),
		b.hook("rm -rf dist: passes after asking git", b.shell("rm -rf dist"), false, 0),
		b.hook("git reset --hard: denied after asking git", b.shell("git reset --hard"), true, 0),
		b.hook("git commit -a: passes after searching the diff", b.shell("git commit -am wip"), false, 0),
		b.hook("PowerShell, passing", b.payload("powershell", map[string]string{"command": "Get-ChildItem src -Recurse | Where-Object { $_.Length -gt 1kb } | Select-Object Name"}), false, 3),
		b.hook("python -c, passing", b.shell(`python3 -c "import json; print(json.load(open('package.json'))['name'])"`), false, 3))
}

func (b *bench) create(size int) string {
	return b.payload("create", map[string]string{"path": "src/generated.go", "file_text": b.source(size)})
}

func (b *bench) largeInputs() {
	script := func(lines int) string {
		var s strings.Builder
		for i := range lines {
			fmt.Fprintf(&s, "name=part%d; [ -d \"dist/$name\" ] || mkdir -p \"dist/$name\" && cp src/*.js \"dist/$name/\"\n", i)
		}
		return b.shell(s.String())
	}
	b.table("gustlock hook, large input", 31,
		b.hook("script of 100 lines", script(100), false, 0),
		b.hook("script of 1,000 lines", script(1000), false, 0),
		b.hook("heredoc of 100 KB", b.shell("cat > src/generated.go <<'END-OF-FILE'\n"+b.source(100<<10)+"\nEND-OF-FILE"), false, 0),
		b.hook("create, 1 MB, searched for secrets", b.create(1<<20), false, 10),
		b.hook("create, 10 MB", b.create(10<<20), false, 0),
		b.hook("a million (: refused", b.shell(strings.Repeat("(", 1_000_000)), true, 0))
}
