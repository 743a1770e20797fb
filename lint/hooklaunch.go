package lint

import (
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

var hookScript = &report.Rule{
	ID: "hook-script", Severity: diag.Error, Summary: "a hook's script or folder is missing, or cannot be run",
	Help: "A preToolUse hook that cannot start denies every tool call; any other fails unseen. Paths start from the git root, or from the plugin, not from the hook file. " +
		`If the script may be absent, guard it: [ -x FILE ] || exit 0; exec FILE.`,
}

// scriptKeys say what an entry runs.
var scriptKeys = []string{"exec", "bash", "linux", "osx", "command", "powershell", "windows"}

var hookVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^~(?:/|$)|\$\{[A-Za-z_][^}]*\}|\$[A-Z_][A-Z0-9_]+`) })

// failure words what follows when a hook cannot start.
func (c *hookCheck) failure() string {
	if c.event.camel == "preToolUse" {
		return "The hook fails, so Copilot denies every tool call that it matches."
	}
	return "The hook fails, and only the log says so."
}

// checkLaunch looks at how a well-formed entry would start.
func (c *hookCheck) checkLaunch(entry *document.Node) {
	for _, variable := range entry.Get("env").Members() {
		if strings.Contains(variable.Value.Str(), "$") {
			c.checkLiteral(variable.Value, "The hook gets this very text.", "the hook inherits Copilot's environment, so use the variable in the script")
		}
	}
	dir := c.startingFolder(entry.Get("cwd"))
	if entry.Get("exec") != nil {
		c.checkExec(entry, dir)
		return
	}
	if args := entry.Member("args"); len(args.Value.Items()) > 0 && !c.forClaude {
		c.file.At(args.Key.Offset, noEffect, `"args" counts only beside "exec"`).So("The script runs without these arguments.").Hint(`put them into the script, or use "exec"`)
	}
	var set []string
	for _, key := range scriptKeys {
		script := entry.Get(key)
		if script == nil || key == "command" && entry.Get("bash") != nil {
			continue
		}
		set = append(set, key)
		isWindows, read := key == "powershell" || key == "windows", bashLaunches
		if isWindows {
			read = powerShellLaunches
		}
		if c.bounds == "" {
			continue
		}
		for _, l := range read(script.Str(), dir, c.variables()) {
			if c.checkPresent(script, l, isWindows) && !isWindows {
				c.checkLineEnds(script, l)
			}
		}
	}
	if slices.Equal(set, []string{"powershell"}) && !c.User && entry.Get("bash") == nil {
		c.file.At(entry.Member("powershell").Key.Offset, hookScript, "this hook has a script for PowerShell only").Milder(diag.Warning).
			So("On Linux and macOS Copilot starts pwsh, and the hook fails where that is not installed.").Hint(`add a "bash" script, if only "true"`)
	}
}

// variables are those whose values are known here.
func (c *hookCheck) variables() map[string]string {
	known := map[string]string{}
	set := func(value string, names ...string) {
		for _, name := range names {
			if value != "" {
				known[name] = value
			}
		}
	}
	set(c.projectDir, "COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR")
	set(c.pluginRoot, "PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT")
	if !c.inSettings && c.pluginRoot == "" {
		set(fspath.Dir(c.file.Path), "COPILOT_HOOK_DIR")
	}
	if c.User {
		set(c.bounds, "HOME")
	}
	return known
}

// withPluginRoot expands the one variable that needs no shell. Hooks that are yet to be installed may end up in a plugin.
func (c *hookCheck) withPluginRoot(s string) string {
	if c.pluginRoot == "" && c.bounds != "" {
		return s
	}
	return strings.NewReplacer("${PLUGIN_ROOT}", c.pluginRoot, "${CLAUDE_PLUGIN_ROOT}", c.pluginRoot).Replace(s)
}

// checkLiteral reports whether a value that no shell reads does without one.
func (c *hookCheck) checkLiteral(node *document.Node, effect, hint string) bool {
	variable := hookVariable().FindString(c.withPluginRoot(node.Str()))
	if variable == "" {
		return true
	}
	if c.pluginRoot != "" && strings.Contains(variable, "PLUGIN_ROOT") {
		hint = "write ${PLUGIN_ROOT}"
	}
	c.file.At(node.Offset, unexpanded, "%s is not expanded here", text.Quote(strings.TrimSuffix(variable, "/"))).So("%s", effect).Hint("%s", hint)
	return false
}

// startingFolder returns "" for one that is not known, or not there.
func (c *hookCheck) startingFolder(cwd *document.Node) string {
	if cwd.Str() == "" {
		return c.dir
	}
	l := launch{c.dir, c.withPluginRoot(cwd.Str())}
	if !c.checkLiteral(cwd, c.failure(), "give the path from the git root") || !c.checkPresent(cwd, l, false) {
		return ""
	}
	return l.abs()
}

func (c *hookCheck) checkExec(entry *document.Node, dir string) {
	const useShell = `use "bash" in place of "exec", or a relative path`
	exec := entry.Get("exec")
	if !c.checkLiteral(exec, c.failure(), useShell) {
		return
	}
	words := []string{c.withPluginRoot(exec.Str())}
	for _, arg := range entry.Get("args").Items() {
		// Any other argument may be code for a shell to expand.
		if isPath := strings.Contains(arg.Str(), "/") && !strings.Contains(arg.Str(), " "); isPath && !c.checkLiteral(arg, "The program gets this very text.", useShell) {
			return
		}
		words = append(words, c.withPluginRoot(arg.Str()))
	}
	if holdsArguments(words[0], dir) {
		c.file.At(exec.Offset, hookScript, `"exec" is taken whole for the program's name`).So("%s", c.failure()).Hint(`move the arguments into "args"`)
		return
	}
	l := launch{dir, startedFile(words)}
	if l.path == "" || !c.checkPresent(exec, l, false) || l.path != words[0] || !fspath.Within(l.abs(), c.bounds) || runtime.GOOS == "windows" {
		return
	}
	c.checkLineEnds(exec, l)
	if info, err := os.Stat(l.abs()); err == nil && (info.IsDir() || info.Mode()&0o111 == 0) {
		c.file.At(exec.Offset, hookScript, "%s is not executable", text.Quote(c.rel(l.abs()))).So("%s", c.failure()).Hint("run %s", shell.Suggest("chmod", "+x", c.rel(l.abs())))
	}
}

// checkLineEnds finds a shell script that was saved on Windows, where git may also have made it so.
func (c *hookCheck) checkLineEnds(at *document.Node, l launch) {
	content, _ := smallfile.Read(l.abs()) // A folder, or a large program, is no such script.
	if first, _, _ := strings.Cut(content, "\n"); strings.HasPrefix(first, "#!") && strings.HasSuffix(first, "sh\r") && runtime.GOOS != "windows" {
		c.file.At(at.Offset, hookScript, "the lines of %s end with CRLF", text.Quote(c.rel(l.abs()))).So("%s", c.failure()).Hint("end them with LF")
	}
}

// checkPresent reports whether a path is known to be there. What lies out of bounds, or comes with a build, is not judged.
func (c *hookCheck) checkPresent(at *document.Node, l launch, ignoreCase bool) bool {
	abs := l.abs()
	if c.bounds == "" || abs == "" {
		return false
	}
	rel, isInside := fspath.Rel(abs, c.bounds)
	if abs == c.bounds || !isInside || slices.ContainsFunc(strings.Split(rel, "/"), notOurs.Has) {
		return abs == c.bounds
	}
	spelled := c.spelling(c.bounds, rel)
	if spelled == rel || spelled != "" && ignoreCase {
		return true
	}
	found := c.file.At(at.Offset, hookScript, "there is no %s", text.Quote(c.rel(abs))).So("%s", c.failure())
	if beside := fspath.Join(fspath.Dir(c.file.Path), l.path); spelled == "" && fspath.Exists(beside) {
		spelled, _ = fspath.Rel(beside, c.bounds)
	}
	if spelled != "" {
		found.Hint("did you mean %q?", spelled)
	} else if near, ok := c.nearestName(abs); ok {
		found.Hint("did you mean %q?", near)
	} else {
		found.Hint("add it, or correct the path")
	}
	return false
}
