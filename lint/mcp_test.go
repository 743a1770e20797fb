package lint

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/testrepo"
)

const (
	userMCP     = "~/.copilot/mcp-config.json"
	goodServers = `{"mcpServers": {"a": {"command": "a"}}}`
	bareServers = `{"a": {"command": "a"}}`
)

func mcpServer(fields string) files {
	return files{".mcp.json": `{"mcpServers": {"a": {` + fields + `}}}`}
}

func TestMCPFiles(t *testing.T) {
	lax := jsontext.BOM + "// note\n" + `{"mcpServers": {"a": {"command": "a"},}}`
	forEditor := strings.Replace(goodServers, "mcpServers", "servers", 1)
	check(t, []example{
		{name: "good", files: files{".mcp.json": goodServers}},
		{name: "lax", files: files{".github/mcp.json": lax}, want: "error json-syntax, error json-syntax, error json-syntax"},
		{name: "lax user", files: files{userMCP: lax}},
		{name: "empty", files: files{".mcp.json": ""}, want: "error json-syntax"},
		{name: "servers", files: files{".mcp.json": forEditor}, want: "error misspelt-key", fixed: files{".mcp.json": goodServers}},
		{name: "bare", files: files{".mcp.json": bareServers}},
		{name: "bare user", files: files{userMCP: bareServers}, want: "error bad-value"},
		{name: "a list", files: files{".mcp.json": `{"mcpServers": []}`}, want: "error bad-value"},
		{name: "both", files: files{".mcp.json": `{}`, ".github/mcp.json": goodServers}, want: "error no-effect", says: `"a"`},
		{name: "a copy", files: files{".mcp.json": bareServers, ".github/mcp.json": goodServers}, want: "warning shadowed"},
		{name: "editor's", files: files{".vscode/mcp.json": "// note\n" + forEditor}, want: "warning misplaced"},
		{name: "editor's copy", files: files{".vscode/mcp.json": forEditor, ".mcp.json": goodServers, ".cursor/mcp.json": lax}},
		{name: "no dot", files: files{"mcp.json": goodServers}, want: "warning misplaced"},
		{name: "user's, misnamed", files: files{"~/.copilot/mcp.json": goodServers}, want: "warning misplaced", says: "mcp-config.json"},
	})
}

func TestMCPServers(t *testing.T) {
	check(t, []example{
		{name: "variables", files: mcpServer(`"command": "a", "args": ["${X}"], "env": {"A": "$X", "B": "${X:-d}", "C": "${env:-d}"}`)},
		{name: "no command", files: mcpServer(`"args": []`), want: "error bad-value", says: `"a" has no "command" or "url"`},
		{name: "type", files: mcpServer(`"type": "htttp", "url": "https://a.test"`), want: "error bad-value", says: `did you mean "http"`},
		{name: "number in env", files: mcpServer(`"command": "a", "env": {"A": 1}`), want: "error bad-value", fixed: mcpServer(`"command": "a", "env": {"A": "1"}`)},
		{name: "tools as text", files: mcpServer(`"command": "a", "tools": "*"`), want: "error bad-value", fixed: mcpServer(`"command": "a", "tools": ["*"]`)},
		{name: "environment", files: mcpServer(`"command": "a", "environment": {}`), want: "error misspelt-key", fixed: mcpServer(`"command": "a", "env": {}`)},
		{name: "enabled", files: mcpServer(`"command": "a", "enabled": true`)},
		{name: "not enabled", files: mcpServer(`"command": "a", "enabled": false`), want: "error no-effect", fixed: mcpServer(`"command": "a", "disabled": true`)},
		{name: "no tools", files: mcpServer(`"command": "a", "tools": []`), want: "warning mcp-tools"},
		{name: "joined tools", files: mcpServer(`"command": "a", "tools": ["b, c"]`), want: "error mcp-tools", fixed: mcpServer(`"command": "a", "tools": ["b", "c"]`)},
		{name: "arguments", files: mcpServer(`"command": "npx server"`), want: "error mcp-tools"},
		{name: "space in a path", files: mcpServer(`"command": "C:\\Program Files\\a.exe"`)},
		{name: "input", files: mcpServer(`"url": "https://a.test", "headers": {"A": "Bearer ${input:key}"}`), want: "error unexpanded"},
		{name: "workspace", files: mcpServer(`"command": "a", "args": ["${workspaceFolder}/b"]`), want: "error unexpanded"},
		{name: "env:", files: mcpServer(`"command": "a", "args": ["${env:X}"]`), want: "error unexpanded", fixed: mcpServer(`"command": "a", "args": ["${X}"]`)},
		{name: "secret", files: mcpServer(`"command": "a", "env": {"T": "` + madeUpToken() + `"}`), want: "error secret"},
	})
}

func TestMCPErrorsAreWhatCopilotSkips(t *testing.T) {
	servers := []string{`{}`, `"a"`, `{"type": "http", "command": "true"}`, `{"type": "stdio", "url": "http://127.0.0.1:9"}`, `{"url": "http://127.0.0.1:9", "headers": {"a": 1}}`}
	for _, address := range []string{"http://127.0.0.1:9/${X}", "x", "127.0.0.1:9/x", "${U}/x", "http://127.0.0.1:${P}/x", "http://${H}/x", "http://", ""} {
		servers = append(servers, fmt.Sprintf(`{"url": %q}`, address))
	}
	for _, more := range []string{
		`"type": "local"`, `"type": "STDIO"`, `"tools": "*"`, `"tools": null`, `"tools": ["*"]`, `"args": [1]`, `"args": "a"`, `"env": {"a": 1}`, `"env": []`,
		`"timeout": 0`, `"timeout": 1.5`, `"timeout": 5000`, `"disabled": "no"`, `"cwd": 1`, `"headers": 1`, `"description": 1`,
	} {
		servers = append(servers, `{"command": "true", `+more+`}`)
	}
	var lines []string
	for i, server := range servers {
		lines = append(lines, fmt.Sprintf(`"line%d": %s`, i+1, server))
	}
	h := testrepo.New(t, t.TempDir())
	h.Write(".mcp.json", `{"mcpServers": {`+strings.Join(lines, ",\n")+"}}")
	session := copilottest.Session{Home: h, Env: []string{"COPILOT_ALLOW_ALL=true"}}
	out, err := session.Command(copilottest.Path(t), "http://127.0.0.1:9", "mcp", "list", "--json").Output()
	var listed struct{ MCPServers map[string]any }
	if err != nil || json.Unmarshal(out, &listed) != nil {
		t.Fatalf("copilot mcp list: %v\n%s", err, out)
	}
	found := errorsByLine(h, ".mcp.json")
	for i, server := range servers {
		if _, loads := listed.MCPServers[fmt.Sprint("line", i+1)]; loads != (found[i+1] == nil) {
			t.Errorf("%s\nloads: %v, but the error is %v", server, loads, found[i+1])
		}
	}
}
