package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

var mcpRules = []*report.Rule{mcpTools}

const mcpFileDropped = "Copilot skips every server in this file."

func checkMCP(p *project) {
	read := map[string]bool{}
	check := func(file string, reader dialect) {
		if target := fspath.Real(file); !read[target] {
			read[target] = true
			p.checkMCPFile(file, reader)
		}
	}
	for _, pl := range p.plugins {
		if file := p.pluginFile(pl, "mcpServers"); file != "" {
			check(file, strictJSON)
		}
	}
	var strays []string
	for _, file := range p.named(func(name string) bool {
		return strings.Contains(strings.ToLower(name), "mcp") && strings.Contains(name, ".json")
	}) {
		isInGitHub := strings.HasSuffix(file, "/.github/mcp.json")
		pl := p.pluginAround(file)
		switch {
		case p.User && file == p.Root+"/mcp-config.json":
			check(file, lenientJSON)
		case p.User:
			strays = append(strays, file)
		case isInGitHub && p.has(path.Dir(path.Dir(file)), ".mcp.json"):
			p.reportOverridden(file, path.Dir(path.Dir(file))+"/.mcp.json")
		case pl != nil && pl.root != p.Root && !read[fspath.Real(file)] && slices.Contains(mcpPlaces, strings.TrimPrefix(file, pl.root+"/")):
			p.reportUnreadInPlugin(*pl, file, "mcpServers")
		case isInGitHub || path.Base(file) == ".mcp.json" && !configFolders.Has(path.Base(path.Dir(file))):
			check(file, strictJSON)
		default:
			strays = append(strays, file)
		}
	}
	for _, file := range strays {
		if !read[fspath.Real(file)] {
			p.reportStrayServers(file)
		}
	}
}

// serversIn finds the servers of a file in any tool's form.
func serversIn(root *document.Node) *document.Node {
	for _, key := range []string{"mcpServers", "servers"} {
		if servers := root.Get(key); servers != nil && !isServer(servers) {
			return servers
		}
	}
	return root
}

func isServer(n *document.Node) bool { return n.Get("command").Str() != "" || n.Get("url").Str() != "" }

// serversOnlyIn names the servers of a file that none of the others has.
func serversOnlyIn(file string, others ...string) (names []string) {
	var elsewhere []*document.Node
	for _, other := range others {
		elsewhere = append(elsewhere, serversIn(peekJSON(other)))
	}
	for _, server := range serversIn(peekJSON(file)).Members() {
		name := server.Key.Text()
		if isServer(server.Value) && !slices.ContainsFunc(elsewhere, func(servers *document.Node) bool { return servers.Get(name) != nil }) {
			names = append(names, name)
		}
	}
	return names
}

func (p *project) reportOverridden(file, winner string) {
	if fspath.Real(file) == fspath.Real(winner) {
		return
	}
	opened, _ := p.open(file)
	checkSecrets(opened, len(opened.Content))
	if lost := serversOnlyIn(file, winner); len(lost) > 0 {
		opened.Report(noEffect, "this file is not read, as there is a .mcp.json").So("Copilot never starts %s, and says nothing.", text.List(lost)).Hint("move the servers into .mcp.json")
	} else {
		opened.Report(shadowed, "this file is not read, as there is a .mcp.json").So("A change to it has no effect.").Hint("remove it")
	}
}

// reportStrayServers passes over a file whose servers Copilot gets from elsewhere, which is another tool's copy.
func (p *project) reportStrayServers(file string) {
	const names text.Words = "mcp.json .mcp.json mcp.jsonc .mcp.jsonc mcp-config.json mcp_config.json .mcp-config.json mcp-servers.json"
	if !names.Has(strings.ToLower(path.Base(file))) || !p.isNearMiss(file) && p.rel(file) != ".vscode/mcp.json" || strings.Count(p.rel(file), "/") > 2 {
		return
	}
	right, others := ".mcp.json, under \"mcpServers\"", []string{p.Root + "/.mcp.json", p.Root + "/.github/mcp.json"}
	if p.User {
		right, others = "~/.copilot/mcp-config.json", []string{p.Root + "/mcp-config.json"}
	}
	if lost := serversOnlyIn(file, others...); len(lost) > 0 {
		p.reportMisplaced(file, right).So("Copilot CLI never starts %s.", text.List(lost)).Hint("to use them there, put the servers into %s", right)
	}
}

func (p *project) checkMCPFile(abs string, reader dialect) {
	file, ok := p.openJSON(abs, reader, mcpFileDropped)
	if !ok {
		return
	}
	servers, isBare := file.root.Get("mcpServers"), false
	if servers == nil {
		servers, isBare = findUnwrapped(file)
	}
	if pl := p.pluginAround(abs); pl != nil && pl.isPortable() && abs == pl.root+"/mcp.json" && file.root.Get("$schema") == nil {
		file.At(file.root.Offset, badValue, `the file has no "$schema"`).So(mcpFileDropped).Hint(`add "$schema": %q`, portableMCPSchema)
	}
	switch {
	case servers.Kind() != document.Object:
		file.At(servers.Offset, badValue, "the servers must be a mapping by name, but this is %s", servers.Kind()).So(mcpFileDropped).Hint(`write {"mcpServers": {"NAME": {…}}}`)
		return
	case isBare && p.User:
		file.At(servers.Offset, badValue, `the file has no "mcpServers"`).So(mcpFileDropped).Hint(`write {"mcpServers": {"NAME": {…}}}`)
		return
	}
	checkServers(file, servers, isBare)
}

// findUnwrapped looks for the servers of a file without "mcpServers". They may be its very keys.
func findUnwrapped(file jsonFile) (servers *document.Node, isBare bool) {
	for _, member := range file.root.Members() {
		key := member.Key.Text()
		if (key == "servers" || isMisspeltAs(key, "mcpServers")) && !isServer(member.Value) {
			reportMisspelt(file.File, member.Key, "mcpServers").So(mcpFileDropped)
			return member.Value, false
		}
	}
	return file.root, true
}
