package lint

import "testing"

func TestSettings(t *testing.T) {
	repo := func(content string) files { return files{".github/copilot/settings.json": content} }
	user := func(content string) files { return files{"~/.copilot/settings.json": content} }
	claude := func(content string) files { return files{".claude/settings.json": content} }
	const emptyMatcher = `{"matcher": "", "hooks": [{"type": "command", "command": "true"}]}`
	check(t, []example{
		{name: "good", files: repo(`{"$schema": "x", "model": "a", "hooks": {"Stop": [` + emptyMatcher + `]}}`)},
		{name: "comment", files: files{".github/copilot/settings.local.json": "// a\n{}"}, want: "error json-syntax"},
		{name: "type", files: repo(`{"disableAllHooks": "true"}`), want: "error bad-value", fixed: repo(`{"disableAllHooks": true}`)},
		{name: "no mapping", files: repo(`[]`), want: "error bad-value"},
		{name: "misspelt", files: repo(`{"denied_urls": []}`), want: "error misspelt-key", fixed: repo(`{"deniedUrls": []}`)},
		{name: "unknown", files: repo(`{"colour": 1}`), want: "warning no-effect"},
		{name: "the user's key", files: repo(`{"experimental": true}`), want: "error no-effect"},
		{name: "servers", files: repo(goodServers), want: "error no-effect"},
		{name: "disabled skills", files: repo(`{"disabledSkills": ["a"]}`), want: "warning no-effect"},
		{name: "missing folder", files: repo(`{"skillDirectories": ["gone", "~/a"]}`), want: "warning no-effect"},
		{name: "bad hook", files: repo(`{"hooks": {"Stop": [{"bash": 1}]}}`), want: "error bad-value", says: "whole file"},
		{name: "empty matcher", files: repo(`{"hooks": {"PreToolUse": [` + emptyMatcher + `]}}`), want: "error hook-matcher", says: "whole file"},
		{name: "misplaced", files: files{".copilot/settings.json": `{"model": "a"}`}, want: "warning misplaced"},
		{name: "another tool's", files: files{".github/settings.json": `{"labels": []}`, ".vscode/settings.json": "// a\n{}"}},

		{name: "lax user", files: user("// a\n" + `{"theme": "dim", "showReasoning": true,}`)},
		{name: "user's type", files: user(`{"experimental": "yes"}`), want: "error bad-value"},
		{name: "user's choice", files: user(`{"logLevel": "warn"}`), want: "error bad-value"},
		{name: "broken user", files: user(`{"a": }`), want: "error json-syntax"},
		{name: "state", files: files{"~/.copilot/config.json": `{"trustedFolders": [], "token": "` + madeUpToken() + `"}`}},
		{name: "setting in the state", files: files{"~/.copilot/config.json": `{"model": "a"}`}, want: "error no-effect"},

		{name: "Claude's own", files: claude(`{"permissions": {}, "model": 1, "hooks": {"PostCompact": [{}], "SessionStart": [{"matcher": "startup", "hooks": []}]}}`)},
		{
			name: "works in Claude only", want: "warning hook-matcher", says: "whole file",
			files: claude(`{"hooks": {"PreToolUse": [` + emptyMatcher + `], "Stop": [{"hooks": [{"type": "prompt", "prompt": "a"}]}]}}`),
		},
		{name: "Claude's script", files: claude(`{"hooks": {"Stop": [{"hooks": [{"command": "$CLAUDE_PROJECT_DIR/gone.sh"}]}]}}`), want: "error hook-script"},
		{name: "Claude's event", files: claude(`{"hooks": {"stop": []}}`), want: "error hook-event", fixed: claude(`{"hooks": {"Stop": []}}`)},
	})
}
