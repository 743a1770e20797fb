package policy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gustlock/gustlock/policy"
)

const app = "/home/dev/app"

func recorded(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", "payloads", name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func decode(t *testing.T, kind policy.Kind, payload string) *policy.Event {
	t.Helper()
	e, err := policy.Decode(kind, payload)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func bash(text string) policy.Call {
	return policy.Call{Script: &policy.Script{Dialect: policy.Bash, Text: text}}
}

func writes(list ...policy.Write) policy.Call { return policy.Call{Writes: list} }

func TestRecordedCalls(t *testing.T) {
	for names, want := range map[string]policy.Call{
		"preToolUse-bash pascal-PreToolUse-Bash":    bash("echo hi"),
		"preToolUse-view pascal-PreToolUse-Read":    {Reads: []string{app + "/a.txt"}},
		"preToolUse-create pascal-PreToolUse-Write": writes(policy.Write{Op: policy.Create, Path: app + "/a.txt", Added: "one\n"}),
		"preToolUse-edit pascal-PreToolUse-Edit":    writes(policy.Write{Op: policy.Edit, Path: app + "/a.txt", Added: "two", Removed: "one"}),
		"preToolUse-task pascal-PreToolUse-Agent":   {Delegation: &policy.Delegation{AgentType: "general-purpose", Prompt: "sub prompt"}},
		"preToolUse-grep preToolUse-rg":             {Search: &policy.Search{Paths: []string{app}}},
		"preToolUse-apply_patch pascal-PreToolUse-Edit-from-apply_patch": writes(
			policy.Write{Op: policy.Create, Path: app + "/new.txt", Added: "hello\n"},
			policy.Write{Op: policy.Edit, Path: app + "/README.md", MoveTo: app + "/docs/README.md", Added: "the app\n", Removed: "app\n"},
			policy.Write{Op: policy.Delete, Path: app + "/old.txt"}),
		"preToolUse-unknown-tool preToolUse-mcp-tool preToolUse-skill preToolUse-glob preToolUse-bash-invalid-args": {},
	} {
		for name := range strings.FieldsSeq(names) {
			if diff := cmp.Diff(want, decode(t, policy.PreToolUse, recorded(t, name)).Call); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
		}
	}
}

func TestBothSpellingsGiveOneEvent(t *testing.T) {
	for camel, pascal := range map[string]string{
		"preToolUse-bash-in-subagent": "PreToolUse-Bash-in-subagent",
		"postToolUse-bash":            "PostToolUse-Bash",
		"postToolUse-apply_patch":     "PostToolUse-Edit-from-apply_patch",
		"postToolUseFailure-view":     "PostToolUseFailure-Read",
		"sessionStart":                "SessionStart",
		"userPromptSubmitted":         "UserPromptSubmit",
		"subagentStart":               "SubagentStart",
		"subagentStop":                "SubagentStop",
		"agentStop-in-subagent":       "Stop-in-subagent",
		"sessionEnd":                  "SessionEnd",
	} {
		event := func(name, file string) *policy.Event {
			name, _, _ = strings.Cut(name, "-")
			kind, _ := policy.ParseKind(name)
			return decode(t, kind, recorded(t, file))
		}
		want := event(camel, camel)
		if diff := cmp.Diff(want, event(pascal, "pascal-"+pascal)); diff != "" || want.Kind == "" || want.Session == "" {
			t.Errorf("%s: %+v (-camelCase +PascalCase):\n%s", camel, want, diff)
		}
	}
}

func TestSubagentKeepsTheRootSession(t *testing.T) {
	want := &policy.Event{
		Kind: policy.PostToolUse, Time: time.UnixMilli(1798881391690), Dir: app, Call: bash("echo insub"),
		Session: "10e55a51-fa56-40af-899e-c803510c8bfa", Agent: "6b47bbc6-2323-4d08-a71d-8dfcd7052085",
	}
	want.Result = "insub\n<shellId: 2 completed with exit code 0>"
	want.Shell = policy.ShellStatus{ID: "2", Ended: true}
	if diff := cmp.Diff(want, decode(t, policy.PostToolUse, recorded(t, "postToolUse-bash-in-subagent"))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOtherShapes(t *testing.T) {
	edited := policy.Write{Op: policy.Edit, Path: app + "/a", Added: "new", Removed: "old"}
	for fields, want := range map[string]policy.Call{
		`"toolName":"bash","toolArgs":"{\"command\":\"ls\"}"`:                       bash("ls"),
		`"toolName":"bash","toolArgs":{"command":"first","command":"last"}`:         bash("last"),
		`"toolName":"bash","toolArgs":{"command":"ls","Command":"other"}`:           bash("ls"),
		`"toolName":"powershell","toolArgs":{"command":"dir"}`:                      {Script: &policy.Script{Dialect: policy.PowerShell, Text: "dir"}},
		`"toolName":"view","toolArgs":{"path":"src/../a"}`:                          {Reads: []string{app + "/a"}},
		`"toolName":"grep","toolArgs":{"paths":"a","output_mode":"content"}`:        {Search: &policy.Search{Paths: []string{app + "/a"}, ShowsLines: true}},
		`"toolName":"str_replace_editor","toolArgs":{"command":"view","path":"a"}`:  {Reads: []string{app + "/a"}},
		`"toolName":"apply_patch","toolArgs":"{\"input\":\"*** Delete File: a\"}"`:  writes(policy.Write{Op: policy.Delete, Path: app + "/a"}),
		`"tool_name":"apply_patch","tool_input":{"input":"*** Delete File: a"}`:     writes(policy.Write{Op: policy.Delete, Path: app + "/a"}),
		`"tool_name":"run_in_terminal","tool_input":{"command":"ls"}`:               bash("ls"),
		`"tool_name":"read_file","tool_input":{"filePath":"/b"}`:                    {Reads: []string{"/b"}},
		`"tool_name":"editFiles","tool_input":{"files":["a"]}`:                      writes(policy.Write{Op: policy.Edit, Path: app + "/a"}),
		`"tool_name":"create_file","tool_input":{"filePath":"a","content":"hello"}`: writes(policy.Write{Op: policy.Create, Path: app + "/a", Added: "hello"}),

		`"tool_name":"replace_string_in_file","tool_input":{"filePath":"a","oldString":"old","newString":"new"}`:                          writes(edited),
		`"tool_name":"multi_replace_string_in_file","tool_input":{"replacements":[{"filePath":"a","oldString":"old","newString":"new"}]}`: writes(edited),
	} {
		got := decode(t, policy.PreToolUse, "\uFEFF"+`{"cwd":"/home/dev/app",`+fields+"}\r\n").Call
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", fields, diff)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, name := range []string{"preToolUse-bash", "preToolUse-apply_patch", "pascal-PreToolUse-Edit", "preToolUse-rg"} {
		f.Add(recorded(f, name))
	}
	f.Fuzz(func(t *testing.T, payload string) {
		e, err := policy.Decode(policy.PreToolUse, payload)
		if err != nil {
			return
		}
		for _, write := range e.Writes {
			if !strings.Contains(write.Path, "/") {
				t.Errorf("%q is not absolute", write.Path)
			}
		}
	})
}

func TestShellStatus(t *testing.T) {
	for name, want := range map[string]policy.ShellStatus{
		"bash-nonzero-exit": {ID: "1", Ended: true, ExitCode: 3},
		"bash-large-output": {ID: "0", Ended: true, ExitCode: 4},
		"bash-async":        {ID: "bg2"},
		"read_bash":         {ID: "bg", Ended: true},
		"view":              {},
	} {
		if got := decode(t, policy.PostToolUse, recorded(t, "postToolUse-"+name)).Shell; got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	if got := decode(t, policy.PostToolUse, strings.Replace(recorded(t, "postToolUse-bash"), `"hi\n`, `"\n`, 1)).Shell; !got.Ended {
		t.Errorf("with no output: got %+v", got)
	}
}

func TestTheToolsNameDecidesWhatIsAPatch(t *testing.T) {
	e, err := policy.Decode(policy.PostToolUse, `{"cwd": "/app", "toolName": "create", "toolArgs": {"path": "/app/notes.md", "file_text": "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch\n"}}`)
	if err != nil || len(e.Writes) != 1 || e.Writes[0].Path != "/app/notes.md" {
		t.Errorf("got %+v, %v", e, err)
	}
}
