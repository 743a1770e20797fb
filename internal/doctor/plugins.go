package doctor

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gustlock/gustlock/hooks"
	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/install"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

type plugin struct {
	id      string // as "copilot plugin" takes it
	folder  string
	origin  string // the folder of which it is a copy, if Copilot has recorded one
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
			found = append(found, plugin{id.Str, install.PluginPath(source.Get("path").Str), "", enabled.Bool()})
		}
	}
	state, _ := copilot.ReadSettings(d.Home.Path("config.json")) // Copilot finds no plugin in a broken file either.
	for _, copied := range state.Get("installedPlugins").Array() {
		if copied.Get("name").Str == install.PluginName {
			id := strings.TrimSuffix(install.PluginName+"@"+copied.Get("marketplace").Str, "@")
			enabled := copied.Get("enabled").Bool() && jsontext.Members(switches).Get(id).Raw != "false"
			found = append(found, plugin{id, copied.Get("cache_path").Str, copied.Get("source.path").Str, enabled})
		}
	}
	return found
}

// rebuild says how to bring the plugin up to date.
func (p plugin) rebuild() string {
	built := fspath.Slashed(cmp.Or(p.origin, p.folder))
	out, ok := strings.CutSuffix(built, "/dist/plugin/"+install.PluginName)
	if !ok {
		return "make plugin, in gustlock's checkout, and install the plugin again"
	}
	fix := shell.Suggest("make", "plugin", "OUT="+out) + ", in gustlock's checkout"
	if p.origin != "" {
		fix += ", and then " + shell.Suggest("copilot", "plugin", "install", built)
	}
	return fix
}

func (d *doctor) checkPlugin(ctx context.Context, p plugin, hooksDisabled bool) {
	rebuild := p.rebuild()
	route, hookFile := Route{Kind: pluginRoute, Scope: userScope, Path: p.folder, Policies: []string{}}, install.PluginHookPath(p.folder)
	switch {
	case !p.enabled:
		d.add(diag.Note, "plugin-off", p.folder, "this plugin is disabled", "copilot plugin enable "+p.id)
	case !fspath.Exists(hookFile):
		d.add(diag.Error, "route-broken", p.folder, "this plugin is enabled, but its files are gone, and Copilot goes on without it", rebuild)
		d.Routes = append(d.Routes, route)
	default:
		d.probeFile(ctx, route, hookFile, hooksDisabled || d.checkDisabledHook(ctx, hookFile), rebuild)
		d.checkPluginProgram(ctx, install.PluginProgramPath(p.folder), rebuild)
	}
}

// checkPluginProgram gives both versions, since either may be the newer, and those of git describe have no order.
func (d *doctor) checkPluginProgram(ctx context.Context, path, rebuild string) {
	content, err := os.ReadFile(path)
	if err != nil || bytes.Equal(content, d.Program) { // The probe has reported a program that is gone.
		return
	}
	ctx, cancel := context.WithTimeout(ctx, policy.Deadline)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output() // And one that does not start.
	message := "the plugin has another build than this gustlock, " + command.Version()
	if version, ok := strings.CutPrefix(strings.TrimSpace(string(out)), "gustlock "); ok && version != command.Version() {
		message = fmt.Sprintf("the plugin has version %s, and this gustlock is %s", text.Clip(version, 60), command.Version())
	}
	d.add(diag.Warning, "stale-plugin", path, message, rebuild+"; if the plugin's is the newer, run its doctor instead")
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
