package lint

import (
	"maps"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/spec"
)

var marketplaceSchema = spec.Named("marketplace.schema.json")

const marketplaceRefused = "Copilot refuses the whole marketplace."

func checkMarketplaces(p *project) {
	for file, root := range marketplaces(p) {
		p.checkMarketplace(file, root)
	}
}

// listedPlugins takes a marketplace's entries for the manifests of their folders.
func listedPlugins(p *project) (plugins []plugin) {
	roots := marketplaces(p)
	for _, file := range slices.Sorted(maps.Keys(roots)) {
		marketplace := peekJSON(file)
		base := fspath.Join(roots[file], marketplace.Get("metadata").Get("pluginRoot").Str())
		for _, entry := range marketplace.Get("plugins").Items() {
			source := entry.Get("source").Str()
			if dir := fspath.Join(base, source); source != "" && fspath.Within(dir, roots[file]) && fspath.IsDir(dir) {
				listed := plugin{root: dir, fields: entry}
				if p.has(dir, "plugin.json") { // Being listed, it is no other product's.
					listed.manifest, listed.fields = dir+"/plugin.json", peekJSON(dir+"/plugin.json")
				}
				plugins = append(plugins, listed)
			}
		}
	}
	return plugins
}

// marketplaces returns the root that each speaks for, by its file.
func marketplaces(p *project) map[string]string {
	roots := map[string]string{}
	for _, file := range p.named(func(name string) bool { return name == "marketplace.json" }) {
		root, isBare := manifestRoot(file)
		if isBare && (root != p.Root || !isMarketplace(peekJSON(file))) {
			continue
		}
		// Copilot reads the first alone; a later one is for another agent.
		for _, folder := range []string{"", ".plugin/", ".github/plugin/", ".claude-plugin/"} {
			if rel := folder + "marketplace.json"; p.has(root, rel) {
				if file == root+"/"+rel {
					roots[file] = root
				}
				break
			}
		}
	}
	return roots
}

// isMarketplace tells ours from other products' files of that name.
func isMarketplace(root *document.Node) bool {
	plugins := root.Get("plugins")
	return plugins != nil && root.Get("owner") != nil || slices.ContainsFunc(plugins.Items(), func(entry *document.Node) bool { return entry.Get("source") != nil })
}

func (p *project) checkMarketplace(abs, root string) {
	file, ok := p.openJSON(abs, strictJSON, marketplaceRefused)
	if !ok {
		return
	}
	file.checkSchema(nil, file.root, marketplaceSchema, marketplaceRefused, checkSpelling(file.File, file.root, marketplaceSchema.Keys())...)
	base := fspath.Join(root, file.root.Get("metadata").Get("pluginRoot").Str())
	taken := map[string]bool{}
	for _, entry := range file.root.Get("plugins").Items() {
		name := entry.Get("name")
		if name.Str() != "" && taken[name.Str()] {
			file.At(name.Offset, badValue, "an earlier plugin is called %s too", text.Quote(name.Str())).So(marketplaceRefused).Hint("rename or remove one")
		}
		taken[name.Str()] = true
		if source := entry.Get("source"); source.Str() != "" && !strings.Contains(source.Str(), ":") {
			p.checkSource(file, entry, base, root)
		}
	}
}

// checkSource looks at an entry whose plugin is in the marketplace's own folder.
func (p *project) checkSource(file jsonFile, entry *document.Node, base, root string) {
	name, source := entry.Get("name"), entry.Get("source")
	dir := fspath.Join(base, source.Str())
	if !fspath.IsDir(dir) && !fspath.IsDir(fspath.Join(root, source.Str())) {
		found := file.At(source.Offset, pluginPath, "there is no folder %s", text.Quote(p.rel(dir))).So("Copilot lists the plugin, and fails to install it.").Hint("give the path from the marketplace's root")
		if near, ok := p.nearestName(dir); ok {
			found.Hint("did you mean %q?", near)
		}
		return
	}
	i := slices.IndexFunc(p.plugins, func(pl plugin) bool { return pl.root == dir && pl.manifest != "" })
	if i < 0 || name.Str() == "" {
		return
	}
	if own := p.plugins[i].fields.Get("name").Str(); own != "" && own != name.Str() {
		file.At(name.Offset, noEffect, "the plugin calls itself %s", text.Quote(own)).Milder(diag.Warning).So("Copilot installs it as %s.", text.Quote(name.Str())).Hint("use one name in both files")
	}
}
