package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/spec"
)

// Each kind of file has the keys of those before it too.
var (
	sharedSettings     = spec.Named("settings.schema.json#/definitions/shared")
	repositorySettings = spec.Named("settings.schema.json#/definitions/repository")
	userSettings       = spec.Named("settings.schema.json#/definitions/user")
)

const settingsDropped = "Copilot ignores this whole file, with its other settings and hooks."

func checkSettings(p *project) {
	if p.User {
		p.checkSettingsFile(p.Root+"/settings.json", sharedSettings, repositorySettings, userSettings)
		p.checkStateFile()
		return
	}
	for _, file := range p.settingsFiles() {
		p.checkSettingsFile(file, sharedSettings, repositorySettings)
	}
	for _, file := range []string{"settings.json", "settings.local.json"} {
		p.checkSettingsFile(p.Root+"/.claude/"+file, sharedSettings)
	}
	const strays = ".copilot/settings.json .copilot/settings.local.json .copilot/config.json .github/settings.json .github/copilot-settings.json " +
		".github/copilot/config.json .github/copilot/settings.jsonc"
	for stray := range strings.FieldsSeq(strays) {
		if file := p.Root + "/" + stray; p.has(p.Root, stray) && len(settingsIn(peekJSON(file))) > 0 {
			p.reportMisplaced(file, ".github/copilot/settings.json")
		}
	}
}

func keysOf(schemas ...spec.Schema) (keys []string) {
	for _, schema := range schemas {
		keys = append(keys, schema.Keys()...)
	}
	return keys
}

// settingsIn returns the keys of a mapping that are settings of any kind.
func settingsIn(root *document.Node) (keys []*document.Node) {
	for _, name := range keysOf(sharedSettings, repositorySettings, userSettings) {
		if key := root.Member(name).Key; key != nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// checkStateFile looks for no secrets, as this is where Copilot itself keeps its login.
func (p *project) checkStateFile() {
	abs := p.Root + "/config.json"
	if !p.has(p.Root, "config.json") {
		return
	}
	for _, key := range settingsIn(peekJSON(abs)) {
		file, _ := p.open(abs)
		file.At(key.Offset, noEffect, "%s is a setting, and this file is for Copilot's own state", text.Quote(key.Text())).So("It is ignored.").Hint("move it to settings.json")
	}
}

func (p *project) checkSettingsFile(abs string, schemas ...spec.Schema) {
	if _, ok := p.child(path.Dir(abs), path.Base(abs)); !ok {
		return
	}
	file, ok := p.openJSON(abs, dialect(p.User), settingsDropped)
	if !ok {
		return
	}
	for _, schema := range schemas {
		file.checkSchema(nil, file.root, schema, settingsDropped)
	}
	source := p.ownHooks()
	source.inSettings, source.forClaude = true, path.Base(path.Dir(abs)) == ".claude"
	p.checkHookEvents(file, file.root.Get("hooks"), source)
	if source.forClaude {
		checkSpelling(file.File, file.root, []string{"hooks"})
		return
	}
	p.checkSettingKeys(file, keysOf(schemas...))
	p.checkSettingFolders(file)
	if skills := file.root.Member("disabledSkills"); !p.User && len(skills.Value.Items()) > 0 {
		file.At(skills.Key.Offset, noEffect, `a repository's "disabledSkills" does not hold under "copilot -p"`).Milder(diag.Warning).
			So("The skills are listed as disabled, but such a run still loads them.").Hint("set it in ~/.copilot/settings.json, or move the skills to .archive")
	}
}

func (p *project) checkSettingKeys(file jsonFile, known []string) {
	for _, member := range file.root.Members() {
		key, name := member.Key, member.Key.Text()
		meant, isMisspelt := misspelling(file.root, name, known)
		switch {
		case slices.Contains(known, name) || strings.IndexAny(name, "$_/") == 0:
		case isMisspelt:
			reportMisspelt(file.File, key, meant)
		case name == "mcpServers":
			file.At(key.Offset, noEffect, "MCP servers are not a setting").So("They are never started.").Hint("move them to .mcp.json, or to ~/.copilot/mcp-config.json")
		case p.User: // A user has more settings than the schema lists.
		case slices.Contains(userSettings.Keys(), name) || name == "trustedFolders":
			file.At(key.Offset, noEffect, "a repository cannot set %s", text.Quote(name)).So("It is ignored.").Hint("each user has to set it, in ~/.copilot")
		default:
			file.At(key.Offset, noEffect, "%s is not a setting for a repository", text.Quote(name)).Milder(diag.Warning).So("It is ignored.").Hint("%s", text.Suggest(name, known))
		}
	}
}

func (p *project) checkSettingFolders(file jsonFile) {
	for _, key := range []string{"skillDirectories", "agentDirectories", "instructionDirectories", "hookDirectories"} {
		for _, item := range file.root.Get(key).Items() {
			dir := fspath.Join(p.Root, item.Str())
			if p.User || strings.HasPrefix(item.Str(), "~") || !fspath.Within(dir, p.Root) || fspath.Exists(dir) {
				continue
			}
			found := file.At(item.Offset, noEffect, "there is no folder %s", text.Quote(item.Str())).Milder(diag.Warning).So("Nothing is loaded from it.").Hint("give the path from the git root, without wildcards")
			if near, ok := p.nearestName(dir); ok {
				found.Hint("did you mean %q?", near)
			}
		}
	}
}
