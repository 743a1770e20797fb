package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/parallel"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/spec"
)

var (
	pluginPath = &report.Rule{
		ID: "plugin-path", Severity: diag.Error, Summary: "a path in a plugin.json or marketplace.json leads to nothing that Copilot can use",
		Help: `Paths start from the plugin's root, not from the manifest's folder, stay inside it, and have no wildcards. "skills" names folders, and replaces skills/. ` +
			`For most such mistakes Copilot says "installed successfully", and loads nothing.`,
	}

	pluginRules = []*report.Rule{pluginPath}

	pluginSchema = spec.Named("plugin.schema.json")
)

const (
	pluginRefused            = "Copilot refuses to install the plugin."
	partKeys      text.Words = "skills agents commands hooks mcpServers lspServers"
)

func checkPlugins(p *project) {
	parallel.Each(len(p.plugins), func(i int) { p.checkPlugin(p.plugins[i]) })
	checkMarketplaces(p)
	if rel := ".github/plugin.json"; p.has(p.Root, rel) && peekJSON(p.Root+"/"+rel).Get("name") != nil {
		p.reportMisplaced(p.Root+"/"+rel, ".github/plugin/plugin.json")
	}
}

func (p *project) checkPlugin(pl plugin) {
	if pl.manifest == "" || !p.wants(pl.manifest) {
		return
	}
	file, ok := p.openJSON(pl.manifest, strictJSON, pluginRefused)
	if !ok {
		return
	}
	meant := checkSpelling(file.File, file.root, strings.Fields("name description "+string(partKeys)))
	for _, v := range pluginSchema.Check(file.root) {
		switch {
		case file.root.Kind() != document.Object, len(v.Path) > 0 && v.Path[0] == "skills" && v.Keyword == "required" && !pl.isPortable():
			file.reportViolation(v, pluginRefused)
		case len(v.Path) > 0 && partKeys.Has(v.Path[0]):
			if found := file.reportViolation(v, "Copilot ignores the value, and says nothing."); pl.isForClaude() {
				found.Milder(diag.Warning)
			}
		case len(v.Path) > 0 || !slices.Contains(meant, "name"):
			file.reportViolation(v, "Copilot installs the plugin all the same, but a marketplace refuses such an entry.").Milder(diag.Warning)
		}
	}
	for _, member := range file.root.Members() {
		switch {
		case !partKeys.Has(member.Key.Text()):
		case pl.isPortable():
			checkPortablePart(pl, file, member)
		default:
			p.checkPart(pl, file, member)
		}
	}
}

func checkPortablePart(pl plugin, file jsonFile, part document.Member) {
	place, named := pl.places(part.Key.Text())[0], pathsIn(part.Value)
	isElsewhere := func(n *document.Node) bool { return !fspath.Within(fspath.Join(pl.root, n.Str()), pl.root+"/"+place) }
	if len(part.Value.Members()) > 0 && len(named) == 0 || slices.ContainsFunc(named, isElsewhere) {
		file.At(part.Key.Offset, noEffect, "%s is ignored beside the $schema of agent-plugins.org", text.Quote(part.Key.Text())).
			So("Copilot looks only in %s.", place).Hint(`move the files there, or remove "$schema"`)
	}
}

func (p *project) checkPart(pl plugin, file jsonFile, part document.Member) {
	key, value, before := part.Key.Text(), part.Value, len(file.Findings)
	for _, node := range pathsIn(value) {
		p.checkPartPath(pl, file, key, node)
	}
	switch {
	case key == "skills" && len(file.Findings) == before:
		p.checkReplacedSkills(pl, file, part.Key)
	case key == "hooks" && hasHooks(value):
		file.At(value.Member("hooks").Key.Offset, hookEvent, `here the events stand directly under "hooks"`).So("These hooks never run, and nothing says so.").Hint("remove the inner level")
	case key == "hooks":
		p.checkHookEvents(file, value, pl.hookSource())
	case key == "mcpServers":
		if read := p.pluginFile(pl, key); read != "" && read != fspath.Join(pl.root, value.Str()) && len(file.Findings) == before {
			file.At(part.Key.Offset, noEffect, "%s wins over this key", p.rel(read)).So("Copilot starts only the servers of that file.").Hint("keep all servers in one place")
		}
		checkServers(file, serversIn(value), false)
	}
}

func (p *project) checkPartPath(pl plugin, file jsonFile, key string, node *document.Node) {
	const nothing = `Copilot says "installed successfully", and loads nothing from it.`
	written := node.Str()
	abs := fspath.Join(pl.root, written)
	switch {
	case strings.Contains(written, "${") || abs == pl.root:
	case !fspath.Within(abs, pl.root):
		found := file.At(node.Offset, pluginPath, "%s is outside the plugin", text.Quote(written)).So(nothing).Hint("give a path within the plugin, from its root")
		if key == "skills" {
			found.So(pluginRefused)
		}
	case !p.has(pl.root, strings.TrimPrefix(abs, pl.root+"/")):
		found := file.At(node.Offset, pluginPath, "the plugin has no %s", text.Quote(written)).So(nothing).Hint("give the path from the plugin's root")
		if strings.Contains(written, "*") {
			found.Hint("name the folder, as wildcards are not expanded")
		} else if near, ok := p.nearestName(abs); ok {
			found.Hint("did you mean %q?", near)
		}
	case key == "skills" && !fspath.IsDir(abs):
		file.At(node.Offset, pluginPath, "%s is a file", text.Quote(written)).So(pluginRefused).Hint("name its folder, %q", path.Dir(written))
	}
}

func (p *project) checkReplacedSkills(pl plugin, file jsonFile, key *document.Node) {
	folders := pl.folders("skills")
	lost := slices.DeleteFunc(p.skillsBelow(pl.root+"/skills"), func(skill string) bool {
		return slices.ContainsFunc(folders, func(dir string) bool { return fspath.Within(skill, dir) })
	})
	// Whoever lists folders within skills/ has chosen among them.
	if len(lost) > 0 && !slices.ContainsFunc(folders, func(dir string) bool { return fspath.Within(dir, pl.root+"/skills") }) {
		file.At(key.Offset, pluginPath, `"skills" replaces the folder skills/`).Milder(diag.Warning).
			So("Copilot leaves out the %s there.", text.Count(len(lost), "skill")).Hint(`list "skills" too`)
	}
}
