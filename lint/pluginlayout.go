package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/parallel"
	"github.com/gustlock/gustlock/internal/text"
)

// portableFolder holds what is Copilot's own in a plugin that follows agent-plugins.org.
const portableFolder = "com.github.copilot"

const portableMCPSchema = "https://agent-plugins.org/schemas/1.0.0/mcp.schema.json"

// The places where a plugin of either kind may have such a file.
var (
	hookPlaces = []string{"hooks.json", "hooks/hooks.json", portableFolder + "/hooks/hooks.json"}
	mcpPlaces  = []string{".mcp.json", ".github/mcp.json", "mcp.json"}
)

// manifestRoot returns the folder that a plugin.json or marketplace.json speaks for, and whether it lies directly in it.
func manifestRoot(file string) (root string, isBare bool) {
	dir := path.Dir(file)
	for _, folder := range manifestFolders {
		if root, ok := strings.CutSuffix(dir, "/"+folder); ok {
			return root, false
		}
	}
	return dir, true
}

// findPlugins returns each folder that has a manifest, with the one that Copilot reads, and those that a marketplace lists without one.
func findPlugins(p *project) []plugin {
	var plugins []plugin
	seen := map[string]bool{}
	for _, file := range p.named(func(name string) bool { return name == "plugin.json" }) {
		root, isBare := manifestRoot(file)
		// A dot folder such as .cursor-plugin is another agent's.
		if !seen[root] && (!isBare || root == p.Root || !strings.HasPrefix(path.Base(root), ".")) {
			seen[root], plugins = true, append(plugins, plugin{root: root})
		}
	}
	parallel.Each(len(plugins), func(i int) {
		pl := &plugins[i]
		for _, folder := range manifestFolders {
			if rel := path.Join(folder, "plugin.json"); p.has(pl.root, rel) {
				if pl.fields = peekJSON(pl.root + "/" + rel); folder != "" || p.isAgentPlugin(*pl) {
					pl.manifest = pl.root + "/" + rel
					return
				}
			}
		}
	})
	plugins = slices.DeleteFunc(plugins, func(pl plugin) bool { return pl.manifest == "" })
	for _, listed := range listedPlugins(p) {
		if !slices.ContainsFunc(plugins, func(pl plugin) bool { return pl.root == listed.root && pl.manifest != "" }) {
			plugins = append(plugins, listed)
		}
	}
	return plugins
}

// isAgentPlugin tells a bare plugin.json from those of the many other products that use the name.
func (p *project) isAgentPlugin(pl plugin) bool {
	sets := func(keys text.Words) bool {
		return slices.ContainsFunc(pl.fields.Members(), func(m document.Member) bool { return keys.Has(m.Key.Text()) })
	}
	if schema := pl.fields.Get("$schema").Str(); schema != "" {
		return pl.isPortable() || strings.Contains(schema, "claude") || strings.Contains(schema, "copilot") || strings.HasSuffix(schema, "spec/plugin.schema.json")
	}
	if sets("id main entry type api info") {
		return false
	}
	hasMarkdown := func(dir string) bool {
		return slices.ContainsFunc(p.list(pl.root+"/"+dir), func(e entry) bool { return strings.HasSuffix(e.name, ".md") })
	}
	if sets("skills agents mcpServers lspServers") || len(p.skillsBelow(pl.root+"/skills")) > 0 || hasMarkdown("agents") || hasMarkdown("commands") || p.has(pl.root, ".mcp.json") {
		return true
	}
	hooks := pl.fields.Get("hooks")
	if hasEvents(hooks) || hasHooks(hooks) || strings.HasSuffix(hooks.Str(), ".json") || slices.ContainsFunc(hookPlaces, func(place string) bool { return hasHooks(peekJSON(pl.root + "/" + place)) }) {
		return true
	}
	isForeign := func(m document.Member) bool { return !slices.Contains(pluginSchema.Keys(), m.Key.Text()) }
	return pl.root == p.Root && pl.fields.Get("name") != nil && !slices.ContainsFunc(pl.fields.Members(), isForeign)
}

// isPortable reports a plugin whose layout is fixed by agent-plugins.org.
func (pl plugin) isPortable() bool {
	return strings.HasPrefix(pl.fields.Get("$schema").Str(), "https://agent-plugins.org/")
}

func (pl plugin) isForClaude() bool { return fspath.IsDir(pl.root + "/.claude-plugin") }

// pluginAround returns the innermost plugin that holds a file, or nil.
func (p *project) pluginAround(file string) (found *plugin) {
	for i, pl := range p.plugins {
		if strings.HasPrefix(file, pl.root+"/") && (found == nil || len(pl.root) > len(found.root)) {
			found = &p.plugins[i]
		}
	}
	return found
}

// places lists where the plugin's part is looked for if the manifest does not say, in order.
func (pl plugin) places(key string) []string {
	switch isPortable := pl.isPortable(); {
	case key == "hooks" && isPortable:
		return hookPlaces[2:]
	case key == "hooks":
		return hookPlaces[:2]
	case key == "mcpServers" && isPortable:
		return mcpPlaces[2:]
	case key == "mcpServers":
		return mcpPlaces[:2]
	case key != "skills" && isPortable:
		return []string{portableFolder + "/" + key}
	}
	return []string{key}
}

// pathsIn returns the strings of a value that is a path, a list of them, or {"paths": […]}.
func pathsIn(value *document.Node) []*document.Node {
	candidates := slices.Concat([]*document.Node{value}, value.Items(), value.Get("paths").Items())
	return slices.DeleteFunc(candidates, func(n *document.Node) bool { return n.Kind() != document.String })
}

// folders returns where the plugin keeps its "skills", "agents" or "commands".
func (pl plugin) folders(key string) []string {
	named := pathsIn(pl.fields.Get(key))
	if len(named) == 0 || pl.isPortable() {
		return []string{pl.root + "/" + pl.places(key)[0]}
	}
	var dirs []string
	for _, node := range named {
		dir := fspath.Join(pl.root, node.Str())
		if strings.HasSuffix(dir, ".md") && fspath.Dir(dir) != pl.root {
			dir = fspath.Dir(dir)
		}
		if fspath.Within(dir, pl.root) && fspath.IsDir(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// pluginFile returns the one file from which a plugin's "hooks" or "mcpServers" are read, or "".
func (p *project) pluginFile(pl plugin, key string) string {
	places, value := pl.places(key), pl.fields.Get(key)
	switch kind := value.Kind(); {
	case pl.isPortable() || kind != document.String && kind != document.Object:
	case key == "hooks":
		places = []string{value.Str()}
	default: // For servers, a file in the usual place beats the manifest.
		places = append(slices.Clone(places), value.Str())
	}
	for _, place := range places {
		if file := fspath.Join(pl.root, place); place != "" && p.has(pl.root, place) && !fspath.IsDir(file) {
			return file
		}
	}
	return ""
}

// reportUnreadInPlugin is for a file that a plugin of the other kind would read, or that another file beats.
func (p *project) reportUnreadInPlugin(pl plugin, file, key string) {
	switch read := p.pluginFile(pl, key); {
	case read == "" && (pl.isPortable() || pl.fields.Get(key) == nil):
		found := p.reportMisplaced(file, p.rel(pl.root+"/"+pl.places(key)[0]))
		if pl.isPortable() && key == "mcpServers" {
			found.Hint(`beside the $schema of agent-plugins.org, call it mcp.json and give it "$schema": %q`, portableMCPSchema)
		}
	case read != "" && !pl.isPortable() && !pl.isForClaude():
		p.about(file).Report(shadowed, "the plugin has %s too", p.rel(read)).So("Copilot reads only that one.").Hint("merge the two")
	}
}
