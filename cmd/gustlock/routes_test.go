package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/policy"
	"github.com/gustlock/gustlock/shim"
)

func startExtension(t *testing.T, h *testrepo.Home) *shim.Peer {
	t.Helper()
	cmd := h.Command(program, "extension", "gustlock")
	cmd.Env = append(cmd.Env, "SESSION_ID=s")
	host, err := shim.Start(t.Context(), cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := host.Close(); err != nil {
			t.Errorf("the extension did not end well: %v", err)
		}
	})
	return host
}

// byBothRoutes returns the decision that the two routes agree on.
func byBothRoutes(t *testing.T, h *testrepo.Home, host *shim.Peer, event, payload string) policy.Output {
	t.Helper()
	var byHook policy.Output
	if out := runHook(t, h.Command(program, "hook", event), payload); out != "" {
		if err := json.Unmarshal([]byte(out), &byHook); err != nil || byHook == (policy.Output{}) {
			t.Fatalf("stray output %.200q: %v", out, err)
		}
	}
	if !json.Valid([]byte(payload)) {
		return byHook // JSON-RPC cannot carry it.
	}
	byExtension, err := host.Invoke(t.Context(), policy.Kind(event), json.RawMessage(payload))
	if diff := cmp.Diff(byHook, byExtension); err != nil || diff != "" {
		t.Errorf("%.200s: %v (-hook +extension):\n%s", payload, err, diff)
	}
	return byHook
}

func TestRecordedPayloadsByBothRoutes(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Write(".github/gustlock.yaml", "paths: {protected: docs}")
	h.Write("~/.copilot/gustlock/config.yaml", "rules: {scratch-folder: off}") // Only the first route to bring an event gets that.
	host := startExtension(t, h)
	files, _ := filepath.Glob(root + "/policy/testdata/payloads/*.json")
	harmless := strings.NewReplacer("/home/dev/app", h.App, "docs/README.md", "notes.md")
	harmful := strings.NewReplacer("/home/dev/app", h.App, "echo hi", "git reset --hard", "echo insub", "rm -rf .git", "/a.txt", "/docs/a.txt")
	stopped := 0
	for _, file := range files {
		content, _ := os.ReadFile(file)
		event, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(filepath.Base(file), "pascal-"), ".json"), "-")
		if got := byBothRoutes(t, h, host, event, harmless.Replace(string(content))); got != (policy.Output{}) {
			t.Errorf("%s gives %+v", file, got)
		}
		if byBothRoutes(t, h, host, event, harmless.Replace(harmful.Replace(strings.ReplaceAll(string(content), "old.txt", "docs/faq.md")))).PermissionDecision == "deny" {
			stopped++
		}
	}
	// bash, bash in a subagent, create, edit and apply_patch, in both spellings.
	if stopped != 10 {
		t.Errorf("%d of the harmful payloads were denied, want 10", stopped)
	}
}

func TestAnswerIsNestedOnlyForSnakeCase(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	camel := runHook(t, h.Command(program, "hook", "preToolUse"), shellPayload(h.App, "rm -rf .git"))
	snake := runHook(t, h.Command(program, "hook", "preToolUse"), `{"tool_name":"run_in_terminal","tool_input":{"command":"rm -rf .git"}}`)
	const fields = "[permissionDecision,hookSpecificOutput.permissionDecision,hookSpecificOutput.hookEventName]"
	if gjson.Get(camel, fields).Raw != `["deny"]` || gjson.Get(snake, fields).Raw != `["deny","deny","PreToolUse"]` {
		t.Errorf("got %s and %s", camel, snake)
	}
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	host := startExtension(t, h)
	create := func(size int) string {
		return fmt.Sprintf(`{"toolName":"create","toolArgs":{"path":"big.txt","file_text":"%s"}}`, strings.Repeat("some words\\n", size/12))
	}
	nested := func(open string) string { return shellPayload(h.App, strings.Repeat(open, 1_000_000/len(open))) }
	for name, test := range map[string]struct{ event, payload, cause string }{
		"empty":           {"preToolUse", "", "it is empty"},
		"truncated":       {"preToolUse", shellPayload(h.App, "ls")[:40], "not valid JSON"},
		"junk":            {"preToolUse", "\x00\xff{", "not valid JSON"},
		"not an object":   {"preToolUse", "[1]", "not a JSON object"},
		"no fields":       {"preToolUse", "{}", "names no tool"},
		"no arguments":    {"preToolUse", `{"toolName":"bash"}`, "arguments of bash"},
		"junk arguments":  {"preToolUse", `{"toolName":"bash","toolArgs":"rm -rf"}`, "not valid JSON"},
		"wrong type":      {"preToolUse", `{"toolName":"bash","toolArgs":{"command":["ls"]}}`, `"command" is not a string`},
		"deep JSON":       {"preToolUse", strings.Repeat("[", 5_000_000), "1000 levels"},
		"too large":       {"preToolUse", create(33 << 20), "32 MiB"},
		"20 MB command":   {"preToolUse", shellPayload(h.App, strings.Repeat("ls;", 7<<20)), "1 MiB"},
		"a million (":     {"preToolUse", nested("("), "100 levels"},
		"a million $(":    {"preToolUse", nested("$("), "100 levels"},
		"a million {":     {"preToolUse", nested("{ "), "100 levels"},
		"a million if":    {"preToolUse", nested("if "), "100 levels"},
		"a million sudo":  {"preToolUse", nested("sudo "), "100 levels"},
		"doubling":        {"preToolUse", shellPayload(h.App, "a=x;"+strings.Repeat("a=$a$a;", 60)), "64 MiB"},
		"long sum":        {"preToolUse", shellPayload(h.App, "echo $((1"+strings.Repeat("+1", 400_000)+"))"), "100 levels"},
		"many appends":    {"preToolUse", shellPayload(h.App, strings.Repeat("echo a line of some length >> out.txt\n", 10_000)), ""},
		"20 MB file":      {"preToolUse", create(20 << 20), ""},
		"long list":       {"preToolUse", shellPayload(h.App, strings.Repeat("ls && ", 50_000)+"ls"), ""},
		"unknown tool":    {"preToolUse", `{"toolName":"nosuch","toolArgs":7}`, ""},
		"unknown event":   {"noSuchEvent", "junk", ""},
		"junk afterwards": {"postToolUse", "junk", ""},
		"junk at start":   {"sessionStart", "junk", ""},
	} {
		got := byBothRoutes(t, h, host, test.event, test.payload)
		if asks := got.PermissionDecision == "ask"; asks != (test.cause != "") || !strings.Contains(got.PermissionDecisionReason, test.cause) {
			t.Errorf("%s: got %.300v, want an ask only for the cause %q", name, got, test.cause)
		}
	}
}

func TestExtensionSurvivesJunkFrames(t *testing.T) {
	t.Parallel()
	cmd := newHome(t).Command(program, "extension", "gustlock")
	cmd.Env = append(cmd.Env, "SESSION_ID=s")
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	deep := `{"id":7,"method":"hooks.invoke","params":{"hookType":"preToolUse","input":` + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000) + "}}"
	for _, body := range []string{"junk", "{}", `{"id":99,"result":{}}`, `{"method":"x","id":{}}`, deep} {
		fmt.Fprintf(stdin, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	reader := bufio.NewReader(stdout)
	if answer, err := reader.ReadString(']'); err != nil || !strings.Contains(answer, `"permissionDecision":"ask"`) {
		t.Errorf("got %q, %v", answer, err)
	}
	_ = stdin.Close()
	_, _ = io.Copy(io.Discard, reader)
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestPoorSurroundings(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Write("~/blocked/gustlock", "A file where the folder should be cannot be written into, even by root.")
	for name, test := range map[string]struct {
		env  []string
		want string
	}{
		"no HOME":          {[]string{"PATH=" + os.Getenv("PATH")}, "git-discard"},
		"no git":           {[]string{"HOME=" + h.Dir, "PATH=" + h.Dir}, "cannot run git"},
		"unwritable state": {append(h.Env(), "COPILOT_HOME="+h.Path("~/blocked")), "git-discard"},
	} {
		run := func(command string) string {
			cmd := h.Command(program, "hook", "preToolUse")
			cmd.Env = test.env
			return runHook(t, cmd, shellPayload(h.App, command))
		}
		wantText(t, run("git reset --hard"), test.want)
		wantText(t, run("rm -rf .git"), "delete-git")
		if out := run("rm -rf node_modules && npm ci"); out != "" {
			t.Errorf("%s: an ordinary command gives %s", name, out)
		}
	}
}

func TestRepositoryEntriesUnderPowerShell(t *testing.T) {
	t.Parallel()
	pwsh, h := copilottest.PowerShell(t), newHome(t)
	file, _ := os.ReadFile(root + "/hooks/gustlock.json")
	run := func(event string) string {
		return runPowerShellEntry(t, h, pwsh, string(file), event)
	}
	if out := run("preToolUse"); out != "" {
		t.Errorf("without the program the entry prints %q", out)
	}
	wantText(t, run("sessionStart"), `"type":"progress"`)
	gustlock(t, h, "install", "--repo")
	wantText(t, run("preToolUse"), "git-discard")
}
