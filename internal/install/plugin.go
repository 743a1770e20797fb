package install

import (
	"fmt"
	"path/filepath"

	"github.com/gustlock/gustlock/hooks"
	"github.com/gustlock/gustlock/internal/capture"
)

// PluginName is the name of the plugin, and of its marketplace.
const PluginName = "gustlock"

const pluginDescription = "Guards against lost work, leaked keys and stray files, with skills for careful agents."

const pluginManifest = `{
  "name": %q,
  "description": %q,
  "license": "MIT"
}
`

const marketplaceManifest = `{
  "name": %[1]q,
  "owner": {"name": %[1]q},
  "plugins": [{"name": %[1]q, "description": %[2]q, "source": "./%[1]s"}]
}
`

// PluginPath is the plugin's folder in its marketplace.
func PluginPath(marketplace string) string { return filepath.Join(marketplace, PluginName) }

// PluginHookPath is the hook file of the plugin in the folder.
func PluginHookPath(plugin string) string { return filepath.Join(plugin, "hooks", "hooks.json") }

// PluginProgramPath is the gustlock program of the plugin in the folder.
func PluginProgramPath(plugin string) string { return filepath.Join(plugin, "bin", ProgramName()) }

// MarketplaceFiles lists a marketplace with our plugin in it, all but the skills.
func (s Source) MarketplaceFiles(marketplace string) []File {
	plugin := PluginPath(marketplace)
	return []File{
		{PluginProgramPath(plugin), s.Program, 0o755},
		{filepath.Join(plugin, "bin", capture.ProgramName()), s.History, 0o755},
		{PluginHookPath(plugin), hooks.PluginFile(s.Set, "bin/"+ProgramName()), 0o644},
		{filepath.Join(plugin, "plugin.json"), fmt.Appendf(nil, pluginManifest, PluginName, pluginDescription), 0o644},
		{filepath.Join(marketplace, ".github", "plugin", "marketplace.json"), fmt.Appendf(nil, marketplaceManifest, PluginName, pluginDescription), 0o644},
	}
}
