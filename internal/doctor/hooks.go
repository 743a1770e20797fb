package doctor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gustlock/gustlock/hooks"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// entry is a hook entry with the fields that only a user would add.
type entry struct {
	hooks.Entry
	Command string            `json:"command"`
	Linux   string            `json:"linux"`
	Matcher *string           `json:"matcher"`
	Cwd     string            `json:"cwd"`
	Env     map[string]string `json:"env"`
	Timeout *float64          `json:"timeout"`
	Seconds *float64          `json:"timeoutSec"`
}

func (d *doctor) checkHooks(ctx context.Context) {
	found := map[string][]string{
		userScope: ourHookFiles(d.Home.Path("hooks")),
		repoScope: ourHookFiles(filepath.Join(d.env.Root, ".github", "hooks")),
	}
	plugins := d.findPlugins()
	disabled := d.checkDisableAllHooks(len(found[userScope])+len(found[repoScope])+len(plugins) > 0)
	for _, scope := range []string{userScope, repoScope} {
		for _, path := range found[scope] {
			d.checkHookFile(ctx, Route{Kind: hookRoute, Scope: scope, Path: path}, disabled || d.checkDisabledHook(ctx, path))
		}
	}
	for _, plugin := range plugins {
		d.checkPlugin(ctx, plugin, disabled)
	}
}

func ourHookFiles(dir string) []string {
	names, _ := doublestar.Glob(os.DirFS(dir), "**/*.json", doublestar.WithNoFollow()) // No folder, no files.
	var paths []string
	for _, name := range names {
		path := filepath.Join(dir, name)
		if content, _ := smallfile.Read(path); filepath.Base(path) == hooks.FileName || startsGustlock(content) {
			paths = append(paths, path)
		}
	}
	return paths
}

func startsGustlock(entryText string) bool {
	return regexp.MustCompile(`(?s)gustlock.*[" ]hook[" ]|[" ]hook[" ].*gustlock`).MatchString(entryText)
}

// checkDisableAllHooks follows the setting from the user's file to the repository's.
func (d *doctor) checkDisableAllHooks(matters bool) (disabled bool) {
	const fix = `remove "disableAllHooks", or use gustlock install --extension, which it does not stop`
	decider := ""
	// 1.0.102 ignores the user's own setting, against its manual. Nobody should rely on that.
	if d.settings.Get("disableAllHooks").Raw == "true" {
		decider = d.Home.SettingsFile()
	}
	for _, path := range copilot.RepoSettingsFiles(d.env.Root) {
		content, _ := smallfile.Read(path)
		settings, _ := jsontext.Parse(content) // Copilot too ignores a file that is not strict JSON.
		switch value := settings.Get("disableAllHooks").Raw; {
		case value == "true" && d.env.Trusted():
			decider = path
		case value == "true" && matters:
			d.add(diag.Warning, "hooks-disabled", path, "disableAllHooks will switch off all hook files, your own too, once you trust this folder", fix)
		case value == "false" && d.env.Trusted():
			decider = ""
		}
	}
	if decider != "" && matters {
		d.add(diag.Error, "hooks-disabled", decider, "disableAllHooks tells Copilot to run no hook file", fix)
	}
	return decider != ""
}

func (d *doctor) checkHookFile(ctx context.Context, route Route, disabled bool) {
	fix := "gustlock install --force"
	if route.Scope == repoScope {
		fix = "gustlock install --repo --force"
	}
	content, _ := smallfile.Read(route.Path) // probeFile reports the error.
	stock := strings.ReplaceAll(content, "\r\n", "\n") == string(hooks.RepoFile(d.Set))
	if route.Scope == repoScope && !stock && !d.env.Trusted() {
		d.add(diag.Warning, "route-untried", route.Path, "this hook file was not tried: it is not gustlock's own, and the folder is not trusted", fix)
		d.Routes = append(d.Routes, route)
		return
	}
	d.probeFile(ctx, route, route.Path, disabled, fix)
}

// probeFile tries each of our entries in the hook file at path.
func (d *doctor) probeFile(ctx context.Context, route Route, path string, disabled bool, fix string) {
	var entries []entry
	content, err := smallfile.Read(path)
	if err == nil {
		entries, err = guardEntries(content)
	}
	if err != nil {
		d.record(route, policy.Output{}, err, disabled, fix)
	}
	for _, e := range entries {
		if route.Kind == pluginRoute {
			e = e.inPlugin(route.Path)
		}
		answer, err := d.probeEntry(ctx, e)
		d.record(route, answer, err, disabled, fix)
	}
}

// guardEntries returns our entries that Copilot would run before a shell call.
func guardEntries(content string) ([]entry, error) {
	if strings.HasPrefix(content, jsontext.BOM) {
		return nil, errors.New("Copilot ignores a hook file that starts with a byte order mark")
	}
	file, err := jsontext.Parse(content)
	if err != nil {
		return nil, fmt.Errorf("Copilot ignores it, because %w", err)
	}
	if version := file.Get("version"); version.Exists() && version.Raw != "1" {
		return nil, errors.New(`Copilot ignores it, because "version" is not 1`)
	}
	if file.Get("disableAllHooks").Raw == "true" {
		return nil, errors.New("it sets disableAllHooks")
	}
	var entries []entry
	for _, key := range []string{string(policy.PreToolUse), policy.PreToolUse.PascalCase()} {
		list := jsontext.Members(file.Get("hooks")).Get(key)
		for _, item := range list.Array() {
			var e entry
			if list.IsArray() && strings.Contains(item.Raw, "gustlock") && json.Unmarshal([]byte(item.Raw), &e) == nil && e.loads(key) {
				entries = append(entries, e)
			}
		}
	}
	if len(entries) == 0 {
		return nil, errors.New("it has no valid preToolUse entry that starts gustlock for shell calls")
	}
	return entries, nil
}

func (e entry) timeout() time.Duration {
	return time.Duration(*cmp.Or(e.Seconds, e.Timeout, new(30.0)) * float64(time.Second))
}

func (e entry) loads(key string) bool {
	if e.Type != "" && e.Type != "command" || e.timeout() <= 0 || e.Exec != "" && e.Bash+e.PowerShell+e.Command+e.Linux != "" {
		return false
	}
	pascal := key != string(policy.PreToolUse)
	if e.Matcher == nil || pascal && *e.Matcher == "*" {
		return true
	}
	tool := "bash"
	if runtime.GOOS == "windows" {
		tool = "powershell"
	}
	matcher, err := regexp.Compile("^(?:" + *e.Matcher + ")$")
	return err == nil && (matcher.MatchString(tool) || pascal && matcher.MatchString("Bash"))
}

func (e entry) commandLine() []string {
	switch {
	case e.Exec != "":
		return append([]string{e.Exec}, e.Args...)
	case runtime.GOOS == "windows" || e.Bash+e.Command+e.Linux == "":
		return []string{"pwsh", "-NoProfile", "-Command", cmp.Or(e.PowerShell, e.Command)}
	}
	return []string{"bash", "--norc", "--noprofile", "-c", cmp.Or(e.Bash, e.Linux, e.Command)}
}

func (d *doctor) probeEntry(ctx context.Context, e entry) (policy.Output, error) {
	ctx, cancel := context.WithTimeout(ctx, min(e.timeout(), policy.Deadline))
	defer cancel()
	line := e.commandLine()
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = fspath.Join(d.env.Root, e.Cwd), bytes.NewReader(d.probePayload()), time.Second
	cmd.Env = append(cmd.Environ(), "COPILOT_CLI=1", "COPILOT_PROJECT_DIR="+d.env.Root)
	for name, value := range e.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return policy.Output{}, errors.New("it ran out of time, and Copilot then lets the call run")
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, text.Clip(strings.TrimSpace(string(exit.Stderr)), 200))
	}
	if err != nil {
		return policy.Output{}, fmt.Errorf("%w; Copilot will refuse every tool call", err)
	}
	var answer policy.Output
	_ = json.Unmarshal(out, &answer) // To Copilot, junk is no answer.
	return answer, nil
}
