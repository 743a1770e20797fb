package policy_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gustlock/gustlock/policy"
)

func TestWindowsPathsInPayloads(t *testing.T) {
	const session = `{"cwd":"C:\\Users\\Zoë\\app\\","transcriptPath":"C:\\logs\\events.jsonl",`
	for fields, want := range map[string]policy.Call{
		`"toolName":"view","toolArgs":{"path":".env"}`:                                           {Reads: []string{"C:/Users/Zoë/app/.env"}},
		`"toolName":"view","toolArgs":{"path":"/Windows/win.ini"}`:                               {Reads: []string{"C:/Windows/win.ini"}},
		`"tool_name":"read_file","tool_input":{"filePath":"d:\\a\\..\\b"}`:                       {Reads: []string{"d:/b"}},
		`"toolName":"grep","toolArgs":{"paths":["D:\\a","../../../.."]}`:                         {Search: &policy.Search{Paths: []string{"D:/a", "C:/"}}},
		`"toolName":"apply_patch","toolArgs":"*** Begin Patch\r\n*** Delete File: C:\\a\\b\r\n"`: writes(policy.Write{Op: policy.Delete, Path: "C:/a/b"}),
	} {
		e := decode(t, policy.PreToolUse, session+fields+"}")
		if diff := cmp.Diff(want, e.Call); diff != "" || e.Dir != "C:/Users/Zoë/app" || e.Transcript != "C:/logs/events.jsonl" {
			t.Errorf("%s in %s, with the log %s (-want +got):\n%s", fields, e.Dir, e.Transcript, diff)
		}
	}
}
