package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/spec"
)

var (
	agentUnrestricted = &report.Rule{
		ID: "agent-unrestricted", Severity: diag.Error, Summary: "an agent's tools are limited by a key that Copilot ignores",
		Help: `Only "tools" limits an agent, and without it the agent has every tool. A skill's allowed-tools and Claude Code's disallowedTools count for nothing. List what the agent may use.`,
	}

	agentSchema = spec.Named("agent.schema.json")
)

const (
	agentDropped = "Copilot drops this agent."
	everyTool    = "It is ignored, so the agent gets every tool."
)

// foreignAgentKeys are meant for VS Code or OpenCode, however near they are to a key of Copilot's.
const foreignAgentKeys text.Words = "target handoffs argument-hint agents metadata mode"

// check fills in the agent if Copilot loads it. servers are the names of the configured MCP servers.
func (a *agent) check(file *report.File, servers []string) {
	head := document.ParseFrontmatter(file.Content)
	if a.isProse(file, head) {
		file.At(0, noFrontmatter, "this file is among the agents, but has no frontmatter").Milder(diag.Warning).
			So("Copilot tries to load it as an agent, and logs an error.").Hint("move it out of the folder, unless it is meant to be an agent")
		return
	}
	if !checkFrontmatter(file, head, agentDropped) {
		return
	}
	isDescriptionMisspelt := slices.Contains(checkAgentKeys(file, head.Root), "description")
	checkToolLimits(file, head.Root)
	checkAgentTools(file, head, servers)
	checkCut(file, head, "name")
	checkCut(file, head, "description")
	if isDescriptionMisspelt || !checkFields(file, head, agentSchema, agentDropped) {
		return
	}
	if description := head.Root.Get("description"); strings.TrimSpace(description.Text()) == "" {
		file.At(description.Offset, badValue, "the description is empty").Milder(diag.Warning).
			So("The model has nothing by which to choose this agent.").Hint("say what it does, and when to use it")
	}
	a.file = file
	if name := head.Root.Get("name"); name != nil {
		a.name, a.nameAt = name.Text(), name.Offset
	}
}

// isProse reports a README, or a page in a subfolder, that was never meant to be an agent.
func (a *agent) isProse(file *report.File, head document.Frontmatter) bool {
	isPage := strings.EqualFold(path.Base(a.path), "README.md") || len(path.Dir(a.path)) > len(a.dir) && !strings.HasSuffix(a.path, ".agent.md")
	return isPage && head.Fence == document.Unopened && !strings.Contains(file.Content, "\ndescription:")
}

// checkAgentKeys is checkSpelling, with what each loss means for an agent.
func checkAgentKeys(file *report.File, root *document.Node) (meantKeys []string) {
	known := agentSchema.Keys()
	for _, member := range root.Members() {
		meant, ok := misspelling(root, member.Key.Text(), known)
		if !ok || slices.Contains(meantKeys, meant) || foreignAgentKeys.Has(member.Key.Text()) {
			continue
		}
		meantKeys = append(meantKeys, meant)
		var found *report.Finding
		if fitsAgentKey(meant, member.Value) {
			found = reportMisspelt(file, member.Key, meant)
		} else { // With the key alone mended, the value would have the agent dropped.
			found = file.At(member.Key.Offset, misspeltKey, "Copilot does not know the key %s", text.Quote(member.Key.Text())).
				So("It is ignored.").Hint("did you mean %q? Its value needs mending too", meant)
		}
		switch meant {
		case "description":
			found.So(agentDropped)
		case "tools":
			found.So(everyTool)
		}
	}
	return meantKeys
}

func fitsAgentKey(key string, value *document.Node) bool {
	return len(spec.Named("agent.schema.json#/properties/"+key).Check(value)) == 0
}

// checkToolLimits reports the keys by which skills and other programs limit tools.
func checkToolLimits(file *report.File, root *document.Node) {
	tools := root.Get("tools")
	isLimited := tools != nil && tools.Text() != "*" && !slices.ContainsFunc(tools.Items(), func(tool *document.Node) bool { return tool.Text() == "*" })
	for _, member := range root.Members() {
		key := member.Key.Text()
		meant, isNear := misspelling(nil, key, toolLimitKeys)
		if !isNear {
			meant = key
		}
		if !slices.Contains(toolLimitKeys, meant) {
			continue
		}
		found := file.At(member.Key.Offset, agentUnrestricted, "Copilot does not know the key %s in an agent", text.Quote(key)).
			So(everyTool).Hint(`list what the agent may use under "tools"`)
		if isLimited {
			found.Milder(diag.Warning).So(`It is ignored, and "tools" alone counts.`)
		} else if tools == nil && meant == "allowed-tools" && fitsAgentKey("tools", member.Value) {
			written{key, member.Key.Offset, strings.HasPrefix(file.Content[member.Key.Offset:], key)}.suggest(found, "tools")
		}
	}
}

var toolLimitKeys = []string{"allowed-tools", "disallowed-tools", "denied-tools", "excluded-tools", "available-tools"}
