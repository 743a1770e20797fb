package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/testrepo"
)

// The tests here use what "make build" makes, as a user would.
var built, program string

const root = "../.."

func TestMain(m *testing.M) {
	os.Exit(buildAndRun(m))
}

func buildAndRun(m *testing.M) int {
	var err error
	if built, err = os.MkdirTemp("", "gustlock-build"); err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(built)
	if out, err := exec.Command("make", "-C", root, "build", "OUT="+built).CombinedOutput(); err != nil {
		fmt.Printf("make build: %v\n%s", err, out)
		return 1
	}
	program = filepath.Join(built, "bin", "gustlock")
	return m.Run()
}

func newHome(t *testing.T) *testrepo.Home {
	t.Helper()
	return testrepo.New(t, t.TempDir())
}

func gustlock(t *testing.T, h *testrepo.Home, args ...string) string {
	t.Helper()
	out, err := h.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("gustlock %q: %v\n%s", args, err, out)
	}
	return string(out)
}

func shellPayload(dir, command string) string {
	payload, _ := json.Marshal(map[string]any{"sessionId": "s", "cwd": dir, "toolName": "bash", "toolArgs": map[string]string{"command": command}})
	return string(payload)
}

// runHook fails the test unless the hook exits with 0.
func runHook(t *testing.T, cmd *exec.Cmd, payload string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(payload), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, stderr.String())
	}
	return string(out)
}

func wantText(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%.2000s", want, got)
		}
	}
}

func TestStartUpLoadsNothingHeavy(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for dependency := range strings.FieldsSeq(string(out)) {
		heavy := slices.Contains([]string{"net", "net/http", "database/sql", "testing"}, dependency)
		if heavy || strings.Contains(dependency, "jsonschema") || strings.Contains(dependency, "go-cmp") {
			t.Errorf("gustlock links %s", dependency)
		}
	}

	// Unlike times, the bytes that package initialisers allocate repeat exactly.
	cmd := exec.Command(program, "hook", "noSuchEvent")
	cmd.Env = []string{"GODEBUG=inittrace=1"}
	trace, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatal(err)
	}
	total := 0
	for line := range strings.Lines(string(trace)) {
		var size int
		if _, allocated, ok := strings.Cut(line, "clock, "); ok {
			_, _ = fmt.Sscan(allocated, &size)
		}
		total += size
	}
	if total == 0 || total > 150<<10 {
		t.Errorf("package initialisers allocate %d bytes, want at most 150 KiB:\n%s", total, trace)
	}
}

func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/gustlock/gustlock/"
	out, err := exec.Command("go", "list", "-f", "{{.ImportPath}} {{join .Imports \" \"}}", root+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	layer := func(path string) int {
		switch top, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, module), "internal/"), "/"); top {
		case "cmd", "cli", "install", "doctor", "bench", "noise", "policytest", "history", "skillspeccli", "curatorcli", "crew", "crewcli":
			return 3
		case "hooks", "shim", "extensions":
			return 2
		case "policy":
			return 1
		}
		return 0
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			sideways := layer(paths[0]) == 2 && layer(imported) == 2 && paths[0] != module+"extensions"
			if strings.HasPrefix(imported, module) && (layer(imported) > layer(paths[0]) || sideways) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
