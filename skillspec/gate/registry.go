package gate

import (
	"cmp"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
	"github.com/gustlock/gustlock/spec"
)

const registryFile = "mcp/registry.yaml"

// registry is the MCP servers that skills may name.
type registry struct {
	file     *report.File
	servers  []*document.Node
	ids      map[string]bool
	isBroken bool // and has been reported, so no skill is blamed
}

func (reg registry) has(id string) bool { return reg.isBroken || reg.ids[id] }

func (r *run) readRegistry() registry {
	if !r.has(registryFile) {
		return registry{}
	}
	const effect = "Whoever sets the server up has to guess."
	file, root, ok := r.openYAML(registryFile)
	if !ok {
		return registry{isBroken: true}
	}
	if root == nil {
		root, _ = document.ParseYAML("{}")
	}
	for _, v := range spec.Named("mcp-registry.schema.json").Check(root) {
		file.At(v.Node.Offset, registryRule, "%s", v.Message).So(effect).Hint("%s", cmp.Or(v.Hint, "see spec/mcp-registry.schema.json"))
	}
	reg := registry{file: file, servers: root.Get("servers").Items(), ids: map[string]bool{}}
	for _, server := range reg.servers {
		if id := server.Get("id"); id != nil {
			if reg.ids[id.Text()] {
				file.At(id.Offset, registryRule, "the server %s is listed twice", text.Quote(id.Text())).So(effect).Hint("rename or remove one")
			}
			reg.ids[id.Text()] = true
		}
	}
	return reg
}

// checkLinks accepts a skill that the curator has archived.
func (reg registry) checkLinks(root skillspec.Root, skills map[string]*skillspec.Shelved) {
	for _, server := range reg.servers {
		for _, link := range server.Get("skill_links").Items() {
			if name := link.Str(); name != "" && skills[name] == nil && !fspath.IsDir(root.Path(skillspec.SkillsDir+"/.archive/"+name)) {
				reg.file.At(link.Offset, registryRule, "there is no skill %s", text.Quote(name)).Milder(diag.Warning).So("The link leads nowhere.").Hint("correct or remove it")
			}
		}
	}
}
