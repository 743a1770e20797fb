package doctor

import (
	"context"
	"strings"

	"github.com/gustlock/gustlock/hooks"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/install"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/shell"
)

type plugin struct {
	id      string // as "copilot plugin" takes it
	folder  string
	enabled bool
}

// findPlugins looks in both of Copilot's records: a plugin of a local
// marketplace is only in the settings, and one that was copied is in config.json.
func (d *doctor) findPlugins() []plugin {
	var found []plugin
	switches, marketplaces := d.settings.Get("enabledPlugins"), jsontext.Members(d.settings.Get("extraKnownMarketplaces"))
	for id, enabled := range switches.ForEach {
		marketplace, ours := strings.CutPrefix(id.Str, install.PluginName+"@")
		if source := marketplaces.Get(marketplace).Get("source"); ours && source.Get("source").Str == "directory" {
			found = append(found, plugin{id.Str, install.PluginPath(source.Get("path").Str), enabled.Bool()})
		}
	}
	state, _ := copilot.ReadSettings(d.Home.Path("config.json")) // Copilot finds no plugin in a broken file either.
	for _, copied := range state.Get("installedPlugins").Array() {
		if copied.Get("name").Str == install.PluginName {
			id := strings.TrimSuffix(install.PluginName+"@"+copied.Get("marketplace").Str, "@")
			enabled := copied.Get("enabled").Bool() && jsontext.Members(switches).Get(id).Raw != "false"
			found = append(found, plugin{id, copied.Get("cache_path").Str, enabled})
		}
	}
	return found
}

func (d *doctor) checkPlugin(ctx context.Context, p plugin, hooksDisabled bool) {
	rebuild := "make plugin, in gustlock's checkout, and install the plugin again"
	if at := strings.LastIndex(fspath.Slashed(p.folder), "/dist/plugin"); at > 0 {
		rebuild = shell.Suggest("make", "plugin", "OUT="+fspath.Slashed(p.folder)[:at]) + ", in gustlock's checkout"
	}
	route, hookFile := Route{Kind: pluginRoute, Scope: userScope, Path: p.folder, Policies: []string{}}, install.PluginHookPath(p.folder)
	switch {
	case !p.enabled:
		d.add(diag.Note, "plugin-off", p.folder, "this plugin is disabled", "copilot plugin enable "+p.id)
	case !fspath.Exists(hookFile):
		d.add(diag.Error, "route-broken", p.folder, "this plugin is enabled, but its files are gone, and Copilot goes on without it", rebuild)
		d.Routes = append(d.Routes, route)
	default:
		d.probeFile(ctx, route, hookFile, hooksDisabled || d.checkDisabledHook(ctx, hookFile), rebuild)
	}
}

// inPlugin is the entry as Copilot starts it for the plugin in the folder.
func (e entry) inPlugin(folder string) entry {
	e.Exec, e.Cwd = strings.ReplaceAll(e.Exec, hooks.PluginRoot, folder), fspath.Resolve(fspath.Slashed(folder), e.Cwd)
	if e.Env == nil {
		e.Env = map[string]string{}
	}
	e.Env["PLUGIN_ROOT"] = folder
	return e
}
