package lint

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/parallel"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

var (
	agentFile = &report.Rule{
		ID: "agent-file", Severity: diag.Error, Summary: "an agent's file name does not end in .md",
		Help: "Copilot takes every file below an agents folder whose name ends in .md, in lower case, and no other. An agent cannot be written in YAML or JSON alone.",
	}

	agentRules = []*report.Rule{agentFile, agentTool, agentUnrestricted}
)

const builtInAgents text.Words = "explore task general-purpose code-review research security-review"

// agent is a file that Copilot takes for one.
type agent struct {
	gathered

	// Of one that loads.
	file   *report.File
	name   string
	nameAt int
}

// id is the name that the file's own gives it.
func (a agent) id() string {
	inside := path.Base(a.path)
	if a.path != a.dir {
		inside = strings.TrimPrefix(a.path, a.dir+"/")
	}
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(inside, ".md"), ".agent"), "/", "--")
}

func checkAgents(p *project) {
	g := &gathering{project: p, kind: "agents", suffix: ".agent.md"}
	var found []gathered
	for _, at := range agentShelves(p) {
		found = append(found, g.filesOn(at)...)
	}
	found = append(found, g.collection()...)
	reportUnreadAgentFolders(g)
	found = append(found, g.strays(found)...)

	agents, servers := make([]agent, len(found)), configuredServerNames(p)
	parallel.Each(len(found), func(i int) {
		agents[i].gathered = found[i]
		if !strings.HasSuffix(found[i].path, ".md") {
			checkAgentFileName(p, found[i].path)
		} else if file, ok := p.open(found[i].path); ok {
			agents[i].check(file, servers)
		}
	})
	reportAgentsOfOneName(p, slices.DeleteFunc(agents, func(a agent) bool { return a.file == nil }))
}

// agentShelves lists those that Copilot reads, in the order in which their agents win.
func agentShelves(p *project) []shelf {
	var shelves []shelf
	if p.User {
		shelves = []shelf{{p.Root + "/agents", "personal", p.Root}}
	}
	for _, base := range p.bases {
		shelves = append(shelves, shelf{base + "/.github/agents", "project", base}, shelf{base + "/.claude/agents", "project", base})
	}
	for _, dir := range p.configured("agentDirectories") {
		shelves = append(shelves, shelf{dir, "custom", p.Root})
	}
	for _, plugin := range p.plugins {
		for _, dir := range plugin.folders("agents") {
			shelves = append(shelves, shelf{dir, "plugin", "plugin " + plugin.root})
		}
	}
	return shelves
}

// reportUnreadAgentFolders takes the folders whose name alone says that they hold agents.
func reportUnreadAgentFolders(g *gathering) {
	var dirs []string
	if g.User {
		dirs = []string{g.Root + "/agent", fspath.Home() + "/.claude/agents"}
	}
	for _, base := range g.bases {
		dirs = append(dirs, base+"/.github/chatmodes", base+"/.github/agent", base+"/.agents/agents", base+"/.copilot/agents")
	}
	for _, dir := range dirs {
		if g.holdsMarkdown(dir) && !g.wasSearched(fspath.Real(dir)) {
			g.searched = append(g.searched, dir)
			g.reportMisplaced(dir, g.rightPlace())
		}
	}
}

func checkAgentFileName(p *project, abs string) {
	name := path.Base(abs)
	extension := strings.ToLower(path.Ext(name))
	stem := name[:len(name)-len(extension)]
	isMarked := hasSuffixInAnyCase(stem, ".agent")
	if isMarked {
		stem = stem[:len(stem)-len(".agent")]
	}
	isMarkdown := text.Words(".md .markdown .mdx .agent").Has(extension) && (isMarked || hasSkillHead(abs))
	if !isMarkdown && (!isMarked || !text.Words(".yaml .yml .json .txt").Has(extension)) {
		return
	}
	found := p.about(abs).Report(agentFile, "the file is called %s", text.Quote(name)).So("Copilot never sees this agent, and says nothing.")
	if found.Hint("make it %s.agent.md, with its keys in the frontmatter", stem); isMarkdown {
		found.Hint("rename it to %s.agent.md", stem).Move(path.Dir(abs) + "/" + stem + ".agent.md")
	}
}

func reportAgentsOfOneName(p *project, agents []agent) {
	type slot struct{ scope, name string }
	byID, byName := map[slot]agent{}, map[slot]agent{}
	for _, a := range agents {
		if first, isTaken := byID[slot{a.scope, a.id()}]; isTaken {
			if first.file.Content != a.file.Content { // A copy for another program loses nothing.
				a.file.At(0, shadowed, "%s has the same file name", p.rel(first.path)).So("Copilot loads only that one, and says nothing.").Hint("rename or remove one")
			}
			continue
		}
		byID[slot{a.scope, a.id()}] = a
		name := cmp.Or(a.name, a.id())
		if first, isTaken := byName[slot{a.scope, name}]; isTaken {
			a.file.At(a.nameAt, shadowed, "%s is also the name of %s", text.Quote(name), p.rel(first.path)).So(agentsAlike).Hint("rename or remove one")
			continue
		}
		if byName[slot{a.scope, name}] = a; builtInAgents.Has(name) && a.source != "plugin" {
			a.file.At(a.nameAt, shadowed, "%s is also the name of a built-in agent", text.Quote(name)).So(agentsAlike).Hint("rename it")
		}
	}
}

const agentsAlike = "Copilot lists both, and the model cannot tell them apart."
