package lint

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/testrepo"
)

const (
	hookPath  = ".github/hooks/a.json"
	goodHooks = `{"version": 1, "hooks": {"preToolUse": [{"bash": "true"}]}}`
)

func hookFile(content string) files { return files{hookPath: content} }

func hookOn(event, entry string) files {
	return hookFile(fmt.Sprintf(`{"hooks": {%q: [%s]}}`, event, entry))
}

// hookWith is a project that has scripts/ok.sh, without a run bit.
func hookWith(entry string) files {
	project := hookOn("preToolUse", entry)
	project["scripts/ok.sh"] = "true\n"
	return project
}

func madeUpToken() string { return "ghp" + "_" + "Zk3vQ9xT7mB2nR8cW5yL" + "4hD6jF1sA0pGuE7i" }

func TestHookFiles(t *testing.T) {
	check(t, []example{
		{name: "good", files: hookFile(goodHooks)},
		{name: "no version, unknown fields, CRLF", files: hookFile("{\"note\": 1,\r\n\"hooks\": {\"Stop\": [{\"command\": \"true\", \"comment\": 1}]}}\r\n")},
		{name: "BOM", files: hookFile(jsontext.BOM + goodHooks), want: "error json-syntax", fixed: hookFile(goodHooks)},
		{name: "comments stay", files: hookFile("// a\n// b\n" + goodHooks), want: "error json-syntax", fixed: hookFile("// a\n// b\n" + goodHooks)},
		{name: "trailing comma", files: hookFile(strings.Replace(goodHooks, "}]", "},]", 1)), want: "error json-syntax", fixed: hookFile(goodHooks)},
		{name: "broken", files: hookFile(`{"hooks": `), want: "error json-syntax"},
		{name: "UTF-16", files: hookFile("\xff\xfe{\x00}\x00"), want: "error encoding"},
		{name: "version as text", files: hookFile(strings.Replace(goodHooks, "1", `"1"`, 1)), want: "error bad-value", fixed: hookFile(goodHooks)},
		{name: "version 2", files: hookFile(strings.Replace(goodHooks, "1", "2", 1)), want: "error bad-value", says: "every hook"},
		{name: "no hooks", files: hookFile(`{"preToolUse": [{"bash": "true"}]}`), want: "error bad-value"},
		{name: "hooks as a list", files: hookFile(`{"hooks": []}`), want: "error bad-value"},
		{name: "hook for hooks", files: hookFile(strings.Replace(goodHooks, "hooks", "hook", 1)), want: "error misspelt-key", fixed: hookFile(goodHooks)},
		{name: "other JSON", files: hookFile(`{"words": ["a"]}`), want: "warning bad-value"},
		{name: "event is no list", files: hookFile(strings.NewReplacer("[", "", "]", "").Replace(goodHooks)), want: "error bad-value", fixed: hookFile(goodHooks)},
		{name: "event twice", files: hookFile(`{"hooks": {"Stop": [{"bash": "a"}], "Stop": []}}`), want: "error no-effect"},
		{name: "preTooluse", files: hookOn("preTooluse", ""), want: "error hook-event", fixed: hookOn("preToolUse", "")},
		{name: "stop", files: hookOn("stop", ""), want: "error hook-event", fixed: hookOn("agentStop", "")},
		{name: "AgentStop", files: hookOn("AgentStop", ""), want: "error hook-event", fixed: hookOn("agentStop", "")},
		{name: "userPromptSubmit", files: hookOn("userPromptSubmit", ""), want: "error hook-event", fixed: hookOn("userPromptSubmitted", "")},
		{name: "no fix onto another", files: hookFile(`{"hooks": {"stop": [], "agentStop": []}}`), want: "error hook-event", fixed: hookFile(`{"hooks": {"stop": [], "agentStop": []}}`)},
		{name: "no such event", files: hookOn("onSave", ""), want: "error hook-event"},
		{name: "misspelt script key", files: hookOn("Stop", `{"comand": "true"}`), want: "error misspelt-key", fixed: hookOn("Stop", `{"command": "true"}`)},
		{name: "time-out as text", files: hookOn("Stop", `{"bash": "a", "timeoutSec": "5"}`), want: "error bad-value", fixed: hookOn("Stop", `{"bash": "a", "timeoutSec": 5}`)},
		{name: "empty entry", files: hookOn("Stop", `{}`), want: "error bad-value", says: "this entry has no"},
		{name: "star", files: hookOn("preToolUse", `{"bash": "a", "matcher": "*"}`), want: "error hook-matcher", fixed: hookOn("preToolUse", `{"bash": "a", "matcher": ".*"}`)},
		{name: "ignored matcher", files: hookOn("postToolUseFailure", `{"bash": "a", "matcher": "bash"}`), want: "warning hook-matcher"},
		{name: "MCP tool", files: hookOn("preToolUse", `{"bash": "a", "matcher": "Jira-search"}`)},
		{name: "secret", files: hookOn("Stop", `{"bash": "a", "env": {"T": "`+madeUpToken()+`"}}`), want: "error secret"},
	})
}

func TestHookPlaces(t *testing.T) {
	const missing = `{"hooks": {"Stop": [{"bash": "./gone.sh"}]}}`
	check(t, []example{
		{name: "deep", files: files{".github/hooks/x/y.json": missing}, want: "error hook-script"},
		{name: "by setting", files: files{".github/copilot/settings.json": `{"hookDirectories": ["ci"]}`, "ci/a.json": missing}, want: "error hook-script"},
		{name: "beside the folder", files: files{".github/hooks.json": goodHooks}, want: "warning misplaced", says: ".github/hooks/"},
		{name: "below the root", files: files{"web/.github/hooks/a.json": goodHooks}, want: "warning misplaced"},
		{name: "dot folder", files: files{".github/hooks/.old/a.json": goodHooks}, want: "warning misplaced"},
		{name: "jsonc", files: files{".github/hooks/a.jsonc": goodHooks}, want: "warning misplaced"},
		{name: "other tools'", files: files{".cursor/hooks.json": goodHooks, "hooks.json": `[{"id": "deploy"}]`, "hooks/package.json": `{}`}},
		{name: "catalogue", files: files{"hooks/a/hooks.json": missing}},
		{name: "broken catalogue", files: files{"hooks/a/hooks.json": `{"hooks": {"stop": []}}`}, want: "error hook-event"},
		{name: "unparsable catalogue", files: files{"hooks/a/hooks.json": `{"hooks": {`}, want: "error json-syntax"},
		{name: "user's, for any project", files: files{"~/.copilot/hooks/a.json": missing}},
		{name: "user's", files: files{"~/.copilot/hooks/a.json": `{"hooks": {"Stop": [{"bash": "~/bin/gone.sh"}]}}`}, want: "error hook-script"},
		{name: "user's, misplaced", files: files{"~/.copilot/hooks.json": goodHooks}, want: "warning misplaced"},
	})
}

func TestHookScripts(t *testing.T) {
	var examples []example
	for want, entries := range map[string][]string{
		"": {
			`{"bash": "./scripts/ok.sh"}`, `{"bash": "./ok.sh", "cwd": "scripts"}`, `{"bash": "cd scripts && ./ok.sh"}`, `{"exec": "sh", "args": ["scripts/ok.sh"]}`,
			`{"bash": "[ -x ./gone.sh ] && ./gone.sh"}`, `{"bash": "test -f gone.sh || exit 0; ./gone.sh"}`, `{"bash": "if [ -f a ]; then ./gone.sh; fi"}`,
			`{"bash": "tool scripts/gone.sh"}`, `{"bash": "$TOOLS/gone.sh"}`, `{"bash": "/opt/gone.sh"}`, `{"bash": "~/gone.sh"}`, `{"bash": "../gone.sh"}`,
			`{"bash": "make && ./bin/gone"}`, `{"bash": "./node_modules/.bin/gone"}`, `{"bash": "python -m a.py"}`, `{"bash": "true", "command": "./gone.sh"}`,
			`{"bash": "cd $ELSEWHERE; ./gone.sh"}`, `{"exec": "sh", "args": ["-c", "ls $HOME/a"]}`, `{"exec": "tool"}`, `{"bash": "a", "env": {"PRICE": "5$"}}`,
			`{"bash": "a", "powershell": "if (Test-Path ./gone.ps1) { ./gone.ps1 }"}`, `{"bash": "a", "powershell": "& .\\Scripts\\OK.sh"}`,
		},
		"error hook-script": {
			`{"bash": "./gone.sh"}`, `{"command": "node scripts/gone.js --fast"}`, `{"bash": "scripts/OK.sh"}`, `{"bash": "scripts/ok.sh", "cwd": "scripts"}`,
			`{"bash": "\"$COPILOT_PROJECT_DIR\"/gone.sh $X"}`, `{"bash": "$(git rev-parse --show-toplevel)/gone.sh"}`, `{"bash": "set -e; A=1 exec ./gone.sh || true"}`,
			`{"bash": "cat | python3 gone.py"}`, `{"bash": "true", "cwd": "gone"}`, `{"exec": "./gone"}`, `{"exec": "scripts/ok.sh"}`, `{"exec": "node a.js"}`,
			`{"exec": "node", "args": ["gone.js"]}`, `{"bash": "a", "powershell": ".\\gone.ps1"}`, `{"bash": "a", "powershell": "pwsh -NoProfile -File scripts/gone.ps1"}`,
			`{"hooks": [{"command": "$CLAUDE_PROJECT_DIR/gone.sh"}]}`,
		},
		"error unexpanded": {
			`{"exec": "~/bin/a"}`, `{"exec": "$HOME/bin/a"}`, `{"exec": "node", "args": ["${COPILOT_PROJECT_DIR}/a.js"]}`,
			`{"bash": "a", "cwd": "${workspaceFolder}"}`, `{"bash": "a", "env": {"T": "$TOKEN"}}`,
		},
		"error no-effect":     {`{"command": "tool", "args": ["a"]}`},
		"warning hook-script": {`{"powershell": "tool"}`},
	} {
		for _, entry := range entries {
			examples = append(examples, example{name: entry, files: hookWith(entry), want: want})
		}
	}
	check(t, examples)
}

func TestOurOwnHooksPass(t *testing.T) {
	ours, err := os.ReadFile("../hooks/gustlock.json")
	if err != nil {
		t.Fatal(err)
	}
	check(t, []example{
		{name: "repository", files: hookFile(string(ours))},
		{name: "user", files: files{"~/.copilot/hooks/gustlock.json": string(ours)}},
	})
}

// errorsByLine lints a project, and returns the lines of a file that have an error.
func errorsByLine(h *testrepo.Home, name string) map[int]*report.Finding {
	lines := map[int]*report.Finding{}
	for _, f := range Run(Target{Root: h.App, Paths: []string{h.Path(name)}}).Findings {
		if f.Severity == diag.Error {
			lines[f.Line] = f
		}
	}
	return lines
}

func TestHookErrorsAreWhatCopilotDoesNotRun(t *testing.T) {
	var contents []string
	for _, more := range []string{
		`"type": "command"`, `"type": "script"`, `"timeoutSec": 0`, `"timeout": 9.5`, `"timeoutSec": "5"`, `"env": {"A": 1}`, `"env": {"A": "b"}`, `"exec": "true"`,
		`"cwd": "gone"`, `"cwd": "."`, `"matcher": ""`, `"matcher": "*"`, `"matcher": "("`, `"matcher": null`, `"matcher": "Read"`, `"matcher": "View"`,
		`"matcher": "bash|view"`, `"matcher": "bash,view"`, `"matcher": ".*"`, `"matcher": "^view$"`, `"matcher": "^(Read|Edit)$"`,
	} {
		for _, event := range []string{"sessionStart", "postToolUse", "PostToolUse"} {
			contents = append(contents, fmt.Sprintf(`{"hooks": {%q: [{"bash": "MARK", %s}]}}`, event, more))
		}
	}
	for _, event := range []string{"Stop", "stop", "AgentStop", "userPromptSubmit", "UserPromptSubmit", "UserPromptTransformed"} {
		contents = append(contents, fmt.Sprintf(`{"hooks": {%q: [{"hooks": [{"command": "MARK"}]}]}}`, event))
	}
	for _, start := range []string{`{"version": 2,`, `{"version": "1",`, `{"other": 1,`, "{/**/", jsontext.BOM + "{", `{"disableAllHooks": "no",`} {
		contents = append(contents, start+`"hooks": {"sessionStart": [{"bash": "MARK"}]}}`)
	}
	h := testrepo.New(t, t.TempDir())
	name := func(i int) string { return fmt.Sprintf(".github/hooks/%d.json", i) }
	for i, content := range contents {
		h.Write(name(i), strings.Replace(content, "MARK", fmt.Sprint("touch ran-", i), 1))
	}
	copilottest.Session{Home: h, Env: []string{"COPILOT_ALLOW_ALL=true"}}.Prompt(t, copilottest.Tool("view", "path", h.Path(name(0))))
	for i, content := range contents {
		if ran, found := fspath.Exists(h.Path(fmt.Sprint("ran-", i))), errorsByLine(h, name(i)); ran != (len(found) == 0) {
			t.Errorf("%s\nran: %v, but has %d errors", content, ran, len(found))
		}
	}
}
