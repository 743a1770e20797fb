package lint

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

var agentTool = &report.Rule{
	ID: "agent-tool", Severity: diag.Error, Summary: "a name among an agent's tools grants nothing",
	Help: "Copilot skips a name that it does not know, and says nothing. It knows read, edit, search, execute, agent, web and todo, their aliases, and server/tool for MCP. " +
		"Part names with commas. A name cannot be narrowed, as in Bash(git:*). A name that may be VS Code's or an MCP server's gets only a warning.",
}

const (
	shellToolNames = "execute shell bash runCommands runInTerminal"
	grantsNothing  = "Copilot grants nothing for it, and says nothing."
)

// vsCodeToolSets come before a slash, as an MCP server's name does. The CLI has some tools of each, but none of editorToolSets.
const (
	vsCodeToolSets text.Words = "read edit search execute agent web runCommands"
	editorToolSets text.Words = "vscode browser runTasks"
)

// grantingNames count in any letter case. Some are there only online, or for some models.
var grantingNames = strings.Fields(shellToolNames + ` * read view readFile read_file NotebookRead
	edit write create editFiles createFile MultiEdit NotebookEdit apply_patch str_replace_editor
	search codebase grep rg glob fileSearch textSearch
	agent task custom-agent runSubagent read_agent list_agents write_agent todo todos TodoWrite update_todo
	web fetch WebFetch WebSearch web_fetch web_search skill sql session_store_sql lsp ask_user fetch_copilot_cli_documentation
	read_bash stop_bash list_bash powershell read_powershell stop_powershell list_powershell`)

func isGranting(name string) bool {
	return slices.ContainsFunc(grantingNames, func(known string) bool { return strings.EqualFold(name, known) })
}

// configuredServerNames lists the MCP servers that every agent can name.
func configuredServerNames(p *project) []string {
	names := []string{"github", "github-mcp-server", "playwright"}
	var configs []string
	if p.User {
		configs = []string{p.Root + "/mcp-config.json"}
	}
	for _, base := range p.bases {
		configs = append(configs, base+"/.mcp.json", base+"/.github/mcp.json")
	}
	for _, plugin := range p.plugins {
		configs = append(configs, plugin.root+"/.mcp.json", plugin.manifest)
	}
	for _, config := range configs {
		root := peekJSON(config)
		if wrapped := root.Get("mcpServers"); wrapped != nil {
			root = wrapped
		}
		names = append(names, serverNamesIn(root)...)
	}
	return names
}

func serverNamesIn(servers *document.Node) (names []string) {
	for _, server := range servers.Members() {
		if server.Value.Kind() == document.Object {
			names = append(names, server.Key.Text())
		}
	}
	return names
}

func checkAgentTools(file *report.File, head document.Frontmatter, servers []string) {
	tools := valueItems(file, head, head.Root.Get("tools"))
	servers = append(serverNamesIn(head.Root.Get("mcp-servers")), servers...)
	hasShell := slices.ContainsFunc(tools, func(tool written) bool {
		return text.Words(strings.ToLower(shellToolNames) + " *").Has(strings.ToLower(tool.text[strings.LastIndexByte(tool.text, '/')+1:]))
	})
	var unknown []string
	var firstUnknown int
	for _, tool := range tools {
		set, name, isInSet := strings.Cut(tool.text, "/")
		if !isInSet {
			name = set
		}
		isServers := slices.ContainsFunc(servers, func(server string) bool { return set == server || strings.HasPrefix(set, server+"-") })
		switch {
		case strings.EqualFold(name, "powershell") && !hasShell:
			file.At(tool.at, agentTool, "%s is a tool only on Windows", text.Quote(tool.text)).Milder(diag.Warning).
				So("Elsewhere, the agent has no shell.").Hint(`did you mean "execute"?`)
		case isGranting(name) || isServers || reportMalformedTool(file, tool, head.Root.Get("tools")):
		case isInSet && !vsCodeToolSets.Has(set) && !editorToolSets.Has(set): // An MCP server that is configured elsewhere.
		default:
			if meant, ok := misspeltTool(name); ok && !editorToolSets.Has(set) {
				// No fix: what an agent may do is not for a guess to widen.
				file.At(tool.at, agentTool, "there is no tool %s", text.Quote(tool.text)).So(grantsNothing).Hint("did you mean %q?", strings.TrimSuffix(tool.text, name)+meant)
			} else if unknown = append(unknown, tool.text); len(unknown) == 1 {
				firstUnknown = tool.at
			}
		}
	}
	if len(unknown) > 0 {
		file.At(firstUnknown, agentTool, "Copilot CLI has no tool of its own called %s", text.List(unknown)).Milder(diag.Warning).
			So("It grants nothing for such a name, unless an MCP server has it.").Hint("that is fine for VS Code's tools; write an MCP server's as server/tool")
	}
}

// reportMalformedTool reports whether the name is a known tool with something added.
func reportMalformedTool(file *report.File, tool written, tools *document.Node) bool {
	names := strings.FieldsFunc(tool.text, func(r rune) bool { return strings.ContainsRune(" \t\n,;|", r) })
	switch narrowed, _, isNarrowed := strings.Cut(tool.text, "("); {
	case isNarrowed && isGranting(narrowed):
		file.At(tool.at, agentTool, "a tool cannot be narrowed, as in %s", text.Quote(tool.text)).So(grantsNothing).
			Hint("grant all of %q, and limit it with --allow-tool or a hook", narrowed)
	case len(names) > 0 && isGranting(names[0]):
		found := file.At(tool.at, agentTool, "%s is taken for one name", text.Quote(tool.text)).So(grantsNothing).Hint("make each name an item of its own")
		if tools.Kind() == document.String {
			tool.suggest(found, strings.Join(names, ", "))
		}
	default:
		return false
	}
	return true
}

func misspeltTool(name string) (string, bool) {
	if meant, ok := misspelling(nil, name, grantingNames); ok {
		return meant, true
	}
	// A short name with another letter may be another word, but hardly one that lacks a letter or starts and ends alike.
	i := slices.IndexFunc(grantingNames, func(known string) bool {
		return len(known) == 4 && (len(name) == 3 || len(name) == 4 && name[0] == known[0] && name[3] == known[3]) && text.Distance(strings.ToLower(name), known) == 1
	})
	return grantingNames[max(i, 0)], i >= 0
}
