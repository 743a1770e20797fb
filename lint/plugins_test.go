package lint

import (
	"maps"
	"slices"
	"testing"
)

const (
	portableSchema = `"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"`
	pluginSkill    = "---\nname: a\ndescription: Sorts invoices.\n---\n"
)

// pluginWith is a plugin in the folder kit, with more fields and files.
func pluginWith(fields string, more files) files {
	project := files{"kit/.plugin/plugin.json": `{"name": "kit"` + fields + `}`}
	for name, content := range more {
		project["kit/"+name] = content
	}
	return project
}

func TestPlugins(t *testing.T) {
	skills := files{"skills/a/SKILL.md": pluginSkill}
	hooks := func(entry string) files {
		return files{"hooks/hooks.json": `{"hooks": {"Stop": [` + entry + `]}}`, "run.sh": "true"}
	}
	check(t, []example{
		{name: "good", files: pluginWith(`, "skills": {"paths": ["./skills/"]}, "other": 1`, skills)},
		{name: "trailing comma", files: pluginWith(",", nil), want: "error json-syntax", fixed: pluginWith("", nil)},
		{name: "name", files: files{"plugin.json": `{"name": "My_P"}`}, want: "warning bad-value"},
		{name: "no name", files: files{".github/plugin/plugin.json": `{}`}, want: "warning bad-value"},
		{name: "types", files: pluginWith(`, "author": "me"`, nil), want: "warning bad-value"},
		{name: "outside", files: pluginWith(`, "skills": "../a"`, nil), want: "error plugin-path", says: "refuses"},
		{name: "a file", files: pluginWith(`, "skills": ["skills/a/SKILL.md"]`, skills), want: "error plugin-path", says: "refuses"},
		{name: "an object", files: pluginWith(`, "skills": {"a": "b"}`, nil), want: "error bad-value"},
		{name: "missing", files: pluginWith(`, "agents": "gone"`, nil), want: "error plugin-path"},
		{name: "glob", files: pluginWith(`, "skills": "more/*"`, nil), want: "error plugin-path", says: "wildcards"},
		{name: "replaced", files: pluginWith(`, "skills": "more"`, files{"more/README.md": "a", "skills/a/SKILL.md": pluginSkill}), want: "warning plugin-path, warning misplaced"},
		{name: "portable", files: pluginWith(`, "skills": "./skills/", `+portableSchema, skills)},
		{name: "portable path", files: pluginWith(`, "skills": "more", `+portableSchema, nil), want: "error no-effect"},
		{name: "portable hooks", files: pluginWith(", "+portableSchema, hooks(`{"bash": "a"}`)), want: "warning misplaced", says: "com.github.copilot/hooks"},
		{name: "portable servers", files: pluginWith(", "+portableSchema, files{".mcp.json": goodServers}), want: "warning misplaced"},
		{name: "portable servers' schema", files: pluginWith(", "+portableSchema, files{"mcp.json": goodServers}), want: "error bad-value"},
		{name: "script", files: pluginWith("", hooks(`{"bash": "${PLUGIN_ROOT}/run.sh"}, {"exec": "sh", "args": ["${PLUGIN_ROOT}/run.sh"]}, {"bash": "$COPILOT_PROJECT_DIR/a"}`))},
		{name: "missing script", files: pluginWith("", hooks(`{"bash": "${CLAUDE_PLUGIN_ROOT}/gone.sh"}`)), want: "error hook-script"},
		{name: "no braces", files: pluginWith("", hooks(`{"exec": "$PLUGIN_ROOT/run.sh"}`)), want: "error unexpanded"},
		{name: "inline hooks", files: pluginWith(`, "hooks": {"Stop": [{"bash": "./gone.sh"}]}`, nil), want: "error hook-script"},
		{name: "wrapped hooks", files: pluginWith(`, "hooks": `+goodHooks, nil), want: "error hook-event"},
		{name: "inline servers", files: pluginWith(`, "mcpServers": {"a": {}}`, nil), want: "error bad-value"},
		{name: "beaten servers", files: pluginWith(`, "mcpServers": `+bareServers, files{".mcp.json": goodServers}), want: "error no-effect"},
		{name: "other products'", files: files{
			"plugin.json":                `{"id": "a-panel", "type": "panel", "name": "A Panel",}`,
			"figma/plugin.json":          `{"name": "My Plugin", "api": "1.0.0", "main": "code.js"}`,
			"plugins/shop/plugin.json":   `{"name": "My Shop", "version": 1, "hooks": {"onLoad": "a"}}`,
			".cursor-plugin/plugin.json": `{"name": "a", "skills": "./gone"}`,
		}},
	})
}

func TestPluginFolders(t *testing.T) {
	project := pluginWith(`, "skills": ["./more/", "../out", "gone"]`, files{"more/a/SKILL.md": pluginSkill, ".claude-plugin/plugin.json": `{}`})
	project["port/plugin.json"] = `{"skills": "more", ` + portableSchema + `}`
	p := newProject(Target{Root: project.write(t).App})
	var got []string
	for _, pl := range p.plugins {
		for _, path := range slices.Concat([]string{pl.manifest}, pl.folders("skills"), pl.folders("agents")) {
			got = append(got, p.rel(path))
		}
	}
	want := []string{"kit/.plugin/plugin.json", "kit/more", "kit/agents", "port/plugin.json", "port/skills", "port/com.github.copilot/agents"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMarketplaces(t *testing.T) {
	const kit = `{"name": "kit", "source": "./kit"}`
	market := func(head, entries string) files {
		project := files{".github/plugin/marketplace.json": `{"name": "m", ` + head + `"plugins": [` + entries + `]}`}
		maps.Copy(project, pluginWith("", nil))
		return project
	}
	const owner = `"owner": {"name": "me"}, `
	check(t, []example{
		{name: "good", files: market(owner, kit+`, {"name": "B.c", "source": {"source": "github", "repo": "a/b"}}`)},
		{name: "plugin root", files: market(owner+`"metadata": {"pluginRoot": "kit"}, `, `{"name": "kit", "source": ".plugin"}`)},
		{name: "comment", files: market(owner+"/**/", kit), want: "error json-syntax"},
		{name: "no owner", files: market("", kit), want: "error bad-value", says: "whole marketplace"},
		{name: "owner as text", files: market(`"owner": "me", `, kit), want: "error bad-value"},
		{name: "twice", files: market(owner, kit+", "+kit), want: "error bad-value"},
		{name: "no source", files: market(owner, `{"name": "a"}`), want: "error bad-value"},
		{name: "npm", files: market(owner, `{"name": "a", "source": {"source": "npm", "package": "a"}}`), want: "error bad-value"},
		{name: "missing folder", files: market(owner, `{"name": "kit", "source": "./kits"}`), want: "error plugin-path", says: `did you mean "kit"`},
		{name: "renamed", files: market(owner, `{"name": "other", "source": "kit"}`), want: "warning no-effect"},
		{name: "other products'", files: files{"marketplace.json": `{"items": []}`, ".agents/plugins/marketplace.json": `{"plugins": [{"source": 1}]}`}},
	})
}
