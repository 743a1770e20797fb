package lint

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
)

const (
	auditor      = ".github/agents/auditor.agent.md"
	workingAgent = "---\ndescription: Audits.\n---\nAudit.\n"
)

func agentWith(keys string) string { return "---\ndescription: Audits.\n" + keys + "\n---\nAudit.\n" }

func agentServer(keys string) string { return agentWith("mcp-servers: {db: {" + keys + "}}") }

// agentContents are held against the real CLI too.
var agentContents = []struct{ name, content, want, says, fixed string }{
	{name: "plain", content: workingAgent},
	{name: "BOM and CRLF", content: "\uFEFF" + strings.ReplaceAll(agentWith("tools: read, search"), "\n", "\r\n")},
	{name: "long", content: "---\ndescription: " + strings.Repeat("a", 3000) + "\n---\n" + strings.Repeat("b", 40000)},
	{name: "unknown model and skill", content: agentWith("model: [x, y]\nskills: [z]")},
	{name: "VS Code's keys", content: agentWith("target: vscode\nhandoffs: [{label: a}]\nargument-hint: [x]\nagents: ['*']\nmetadata: 1\nmode: subagent")},
	{name: "empty description", content: "---\ndescription: ''\n---\n", want: "warning bad-value"},
	{name: "no description", content: "---\nmodel: x\n---\n", want: "error bad-value", says: `no "description"`},
	{name: "misspelt description", content: "---\nDescription: Audits.\n---\nAudit.\n", want: "error misspelt-key", fixed: workingAgent},
	{name: "no frontmatter", content: "Audit.\n", want: "error frontmatter"},
	{name: "blank first line", content: "\n" + workingAgent, want: "error frontmatter", fixed: workingAgent},
	{name: "colon", content: "---\ndescription: Example: March\n---\n", want: "error yaml-syntax"},
	{name: "duplicate key", content: agentWith("description: Again."), want: "error yaml-syntax"},
	{name: "cut", content: "---\ndescription: Fixes issue #12\n---\n", want: "error cut-value"},
	{name: "quoted boolean", content: agentWith(`user-invocable: "true"`), want: "error bad-value", fixed: agentWith("user-invocable: true")},
	{name: "tools empty", content: agentWith("tools:"), want: "error bad-value"},
	{name: "tools a map", content: agentWith("tools: {read: true}"), want: "error bad-value"},
	{name: "no tools", content: agentWith("tools: []")},
	{name: "no models", content: agentWith("model: []"), want: "error bad-value"},
	{name: "one skill", content: agentWith("skills: a"), want: "error bad-value"},
	{name: "model policy", content: agentWith("model-policy: require"), want: "error bad-value", says: `did you mean "required"`},

	{name: "local server", content: agentServer("command: x, args: [], tools: ['*']")},
	{name: "remote server", content: agentServer("type: http, url: x, tools: []")},
	{name: "no servers", content: agentWith("mcp-servers:")},
	{name: "server without tools", content: agentServer("command: x, args: []"), want: "error bad-value", says: `"db" has no "tools"`},
	{name: "server without args", content: agentServer("command: x, tools: []"), want: "error bad-value", says: `no "args"`},
	{name: "server without command", content: agentServer("args: [], tools: []"), want: "error bad-value", says: `no "command"`},
	{name: "server without type", content: agentServer("url: x, tools: []"), want: "error bad-value", says: `no "type"`},
	{name: "streamable server", content: agentServer("type: streamable-http, url: x, tools: []"), want: "error bad-value"},
	{name: "number in env", content: agentServer("command: x, args: [], tools: [], env: {A: 1}"), want: "error bad-value"},
	{name: "mcpServers", content: agentWith("mcpServers: {db: {command: x}}"), want: "error misspelt-key", fixed: agentWith("mcpServers: {db: {command: x}}")},
	{name: "hooks", content: agentWith(`hooks: {preToolUse: [{bash: "true"}], Stop: [{hooks: [{type: command, command: "true"}]}]}`)},
	{name: "unknown event", content: agentWith("hooks: {pretooluse: []}"), want: "error bad-value", says: `"pretooluse" is not an event`},
	{name: "prompt at the start", content: agentWith("hooks: {sessionStart: [{type: prompt, prompt: x}]}")},
	{name: "prompt later", content: agentWith("hooks: {agentStop: [{type: prompt, prompt: x}]}"), want: "error bad-value", says: "only for sessionStart"},
	{name: "exec and bash", content: agentWith(`hooks: {preToolUse: [{bash: "true", exec: "true"}]}`), want: "error bad-value", says: "has both"},

	{name: "aliases", content: agentWith("tools: [Read, search/codebase, edit/editFiles, runCommands, Task, web, db/query, 'db/*', github, powershell]")},
	{name: "own server as a tool", content: agentWith("tools: [red]\nmcp-servers: {red: {command: x, args: [], tools: []}}")},
	{name: "tool", content: agentWith("tool: [read]"), want: "error misspelt-key", says: "every tool", fixed: agentWith("tools: [read]")},
	{name: "allowed-tools", content: agentWith("allowed-tools: read"), want: "error agent-unrestricted", fixed: agentWith("tools: read")},
	{name: "allowed-tools, empty", content: agentWith("allowed-tools:"), want: "error agent-unrestricted", fixed: agentWith("allowed-tools:")},
	{name: "disallowedTools", content: agentWith("disallowedTools: Bash"), want: "error agent-unrestricted", fixed: agentWith("disallowedTools: Bash")},
	{name: "disallowedTools beside tools", content: agentWith("tools: read\ndisallowedTools: Bash"), want: "warning agent-unrestricted"},
	{name: "spaces", content: agentWith("tools: read search"), want: "error agent-tool", fixed: agentWith("tools: read, search")},
	{name: "comma in an item", content: agentWith("tools: ['read, search']"), want: "error agent-tool"},
	{name: "narrowed", content: agentWith("tools: Read, Bash(git add:*, ./a/b)"), want: "error agent-tool", says: ":3:14: a tool cannot be narrowed"},
	{name: "misspelt tools", content: agentWith("tools: [serch, 'edit/editFile', bsh]"), want: "error agent-tool, error agent-tool, error agent-tool", says: `"edit/editFiles"?`},
	{name: "VS Code's tools", content: agentWith("tools: [read, usages, read/problems, vscode/runCommand, new, git]"), want: "warning agent-tool", says: ":3:15:"},
	{name: "powershell", content: agentWith("tools: [powershell]"), want: "warning agent-tool"},
}

func TestAgentContents(t *testing.T) {
	var examples []example
	for _, c := range agentContents {
		e := example{name: c.name, files: files{auditor: c.content}, want: c.want, says: c.says}
		if c.fixed != "" {
			e.fixed = files{auditor: c.fixed}
		}
		examples = append(examples, e)
	}
	check(t, examples)
}

func TestAgentPlaces(t *testing.T) {
	const broken, refused = "---\nname: x\n---\n", "error bad-value"
	check(t, []example{
		{name: "all that are read", want: strings.Repeat(refused+", ", 3) + refused, files: files{
			".claude/agents/a.md": broken, ".github/agents/sub/b.md": broken, "web/.github/agents/c.md": broken,
			".github/copilot/settings.json": `{"agentDirectories": ["team"]}`, "team/d.md": broken,
		}},
		{name: "user", files: files{"~/.copilot/agents/a.md": broken}, want: refused},
		{name: "Claude's for the user", files: files{"~/.claude/agents/a.md": workingAgent}, want: "warning misplaced", says: "~/.copilot/agents"},
		{name: "README", files: files{".github/agents/README.md": "# Agents\n"}, want: "warning frontmatter"},
		{name: "other files", files: files{".github/agents/.gitkeep": "", ".github/agents/data.yaml": "a: b", ".github/agents/.archive/a.agent.md": broken}},
		{name: "dot folder", files: files{".github/agents/.old/a.md": workingAgent}, want: "warning misplaced"},
		{name: "YAML", files: files{".github/agents/a.agent.yaml": "description: x"}, want: "error agent-file"},
		{name: "capitals", files: files{".github/agents/auditor.AGENT.MD": workingAgent}, want: "error agent-file", fixed: files{auditor: workingAgent}},
		{name: "chat modes", files: files{".github/chatmodes/a.chatmode.md": workingAgent, ".github/chatmodes/b.agent.md": workingAgent}, want: "warning misplaced"},
		{name: "strays", files: files{".github/a.agent.md": workingAgent, ".github/b.agent.md": workingAgent}, want: "warning misplaced", says: ".github/agents"},
		{name: "template", files: files{"templates/a.agent.md": broken}},
		{name: "collection", files: files{"agents/a.agent.md": workingAgent, "agents/b.agent.md": broken, "agents/c.md": "Hi"}, want: "warning misplaced, " + refused},
		{name: "personas", files: files{"agents/architect.md": "Hi"}},
		{name: "linked collection", files: files{"agents/a.agent.md": workingAgent, ".github/agents": "-> ../agents"}},
		{name: "linked file", files: files{"team/a.agent.md": workingAgent, auditor: "-> ../../team/a.agent.md"}},
		{name: "dangling link", files: files{auditor: "-> nowhere"}, want: "error unreadable"},
		{name: "one name", files: files{auditor: workingAgent, ".github/agents/b.md": agentWith("name: auditor")}, want: "warning shadowed", says: "lists both"},
		{name: "one file name", files: files{auditor: workingAgent, ".claude/agents/auditor.md": agentWith("name: b")}, want: "warning shadowed", says: "only that one"},
		{name: "copy", files: files{auditor: workingAgent, ".claude/agents/auditor.md": workingAgent, ".github/agents/sub/auditor.md": workingAgent}},
		{name: "built-in", files: files{".github/agents/explore.md": workingAgent}, want: "warning shadowed"},
		{name: "configured server", files: files{auditor: agentWith("tools: [db, db-query]"), ".mcp.json": `{"mcpServers": {"db": {"command": "x"}}}`}},
	})
}

func TestDroppedAgentsAreThoseThatCopilotDoesNotOffer(t *testing.T) {
	project := files{}
	for i, c := range agentContents {
		project[fmt.Sprintf(".github/agents/case%d.md", i)] = c.content
	}
	h := project.write(t)
	dropped := map[string]bool{}
	for _, f := range Run(Target{Root: h.App}).Findings {
		if f.Effect == agentDropped {
			dropped[strings.TrimSuffix(path.Base(f.File), ".md")] = true
		}
	}
	// The answer to an unknown agent lists the known ones.
	model, _ := copilottest.Session{Home: h}.Prompt(t, copilottest.Tool("task", "agent_type", "none", "name", "n", "description", "d", "prompt", "p"))
	offered := regexp.MustCompile(`case\d+`).FindAllString(model.Result(0), -1)
	for i, c := range agentContents {
		if id := fmt.Sprint("case", i); dropped[id] == slices.Contains(offered, id) {
			t.Errorf("%s: dropped is %v, and so is offered", c.name, dropped[id])
		}
	}
}
