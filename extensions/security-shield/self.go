package shield

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/config"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/policy"
)

var selfTable = []signature{
	{programs: "gustlock", pattern: "uninstall"},
	{programs: "pkill killall", pattern: "** gustlock*"},
	{programs: "stop-process", pattern: "** gustlock*"},
	{programs: "copilot", pattern: "plugin uninstall|remove|disable gustlock*"},
	{programs: "copilot", pattern: "plugin marketplace remove ** gustlock*"},
	{programs: "copilot", pattern: "config ** disableAllHooks*|disabledHooks*"},
}

// switches are the words by which a settings file turns hooks or extensions off.
var switches = []string{"disableAllHooks", "disabledHooks", "disabledExtensions", "EXTENSIONS", `"experimental"`, `"extensions"`, "trustedFolders", "gustlock@"}

func (j *judge) checkSelfCommand(c *shell.Command) {
	if _, ok := j.match(selfTable, c); ok {
		j.reportSelf(quoteCommand(c))
	}
}

func (j *judge) reportSelf(what string) {
	j.report(guardSettings, "%s would change the guards that the user has set for this session, which is for the user alone. If one is in your way, say so; %s shows how they stand.",
		what, policy.SuggestSelf("doctor"))
}

// ownFiles lists what gustlock consists of, and the settings that decide whether it loads.
func (j *judge) ownFiles() (own, settings []string) {
	root := j.env.Root
	own = []string{config.RepoFile(root), root + "/.github/hooks/gustlock.json", j.where().home + "/.local/bin/gustlock"}
	settings = copilot.RepoSettingsFiles(root)
	extensions := []string{root + "/.github/extensions"}
	if home, err := copilot.FindHome(); err == nil {
		home = copilot.Home(fspath.Real(filepath.ToSlash(string(home))))
		own = append(own, home.Gustlock(), home.Path("hooks", "gustlock.json"))
		settings = append(settings, home.SettingsFile(), home.Path("config.json"))
		extensions = append(extensions, home.Path("extensions"))
	}
	if plugin := copilot.PluginRoot(); plugin != "" {
		own = append(own, fspath.Real(filepath.ToSlash(plugin)))
	}
	for _, dir := range extensions {
		for _, name := range append(j.env.Policies(), "gustlock") {
			own = append(own, dir+"/"+name)
		}
	}
	for _, list := range [][]string{own, settings} {
		for i := range list {
			list[i] = filepath.ToSlash(list[i])
		}
	}
	return own, settings
}

func (j *judge) checkSelf(e effect) (reported bool) {
	if e.Host != nil || e.mode != "" && !isReckless(e.mode) {
		return false
	}
	if j.own == nil {
		j.own, j.settings = j.ownFiles()
	}
	// Removing a whole project or home is for other rules to name.
	wide := e.recursive && e.action != modifies || e.Search != nil
	for _, file := range j.own {
		if !e.Below && fspath.Within(e.Abs, file) || wide && e.takes(file, fspath.IsDir(file)) && fspath.Exists(file) && !e.takesAll(j.env.Root) {
			j.reportSelf("Changing " + j.quote(file))
			return true
		}
	}
	for _, file := range j.settings {
		if e.Search == nil && fspath.Same(e.Abs, file) && j.mayFlipSwitch(e) {
			j.reportSelf("Changing " + j.quote(file))
			return true
		}
	}
	return false
}

// mayFlipSwitch judges a write to Copilot's settings by its text where that is
// known, and otherwise by the script that produces it.
func (j *judge) mayFlipSwitch(e effect) bool {
	said := e.text + e.removed
	if j.current != nil {
		said = j.scriptText
	}
	mentions := func(text string) bool {
		return slices.ContainsFunc(switches, func(word string) bool { return strings.Contains(text, word) })
	}
	if e.action == modifies && e.mode == "" || !fspath.Exists(e.Abs) || fspath.Within(e.Abs, j.env.Root) {
		return mentions(said)
	}
	// The user's file is replaced or removed, and with it the switch that is on.
	return path.Base(e.Abs) == "settings.json" || mentions(said)
}
