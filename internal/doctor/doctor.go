// Package doctor finds out whether the user is protected. A guard that never
// loaded looks just like one that allows, so it tries each one as Copilot would.
package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	conversationcapture "github.com/gustlock/gustlock/extensions/conversation-capture"
	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/install"
	"github.com/gustlock/gustlock/policy"
)

// Report is what doctor found.
type Report struct {
	Protected bool `json:"protected"`
	// InteractiveOnly is set if all rests on a repository's hook file that copilot -p skips.
	InteractiveOnly bool `json:"interactiveOnly,omitempty"`

	Routes      []Route           `json:"routes"`
	Policies    []Policy          `json:"policies"`
	Diagnostics []diag.Diagnostic `json:"diagnostics"`
}

// Route is one installed way in.
type Route struct {
	Kind     string   `json:"kind"`  // "hook file", "extension" or "plugin"
	Scope    string   `json:"scope"` // "user" or "repository"
	Path     string   `json:"path"`
	Working  bool     `json:"working"`
	Policies []string `json:"policies"` // that answered the probe
}

// Policy is how one policy stands.
type Policy struct {
	Name    string `json:"name"`
	Enabled bool   `json:"enabled"` // by the config
	Running bool   `json:"running"` // on a working route
}

const (
	hookRoute, extensionRoute, pluginRoute = "hook file", "extension", "plugin"
	userScope, repoScope                   = "user", "repository"
)

type doctor struct {
	Report
	install.Source
	env      *policy.Env
	settings copilot.Settings
}

// Examine reports on sessions started in dir. It changes nothing.
func Examine(ctx context.Context, source install.Source, dir string) Report {
	d := &doctor{Source: source, env: source.Set.Env(dir), Report: Report{Routes: []Route{}}}
	d.checkHost()
	d.checkHooks(ctx)
	d.checkExtensions(ctx)
	d.checkOriginals()
	d.checkFiles()
	if _, err := capture.FindProgram(); err != nil && d.env.Enabled(conversationcapture.Policy) {
		d.add(diag.Warning, "no-history", "", "no history is kept: "+err.Error(), "make install")
	}
	d.Diagnostics = append(d.Diagnostics, d.env.Problems...)
	if len(d.env.Disposable) > 0 {
		d.add(diag.Note, "disposable-paths", "", "the config lets these paths be deleted freely: "+strings.Join(d.env.Disposable, ", "), "")
	}
	d.checkPolicies()
	d.InteractiveOnly = d.Protected && !d.env.Trusted() && !slices.ContainsFunc(d.Routes, func(route Route) bool { return route.Working && route.Scope == userScope })
	return d.Report
}

func (d *doctor) add(severity diag.Severity, rule, file, message, fix string) {
	d.Diagnostics = append(d.Diagnostics, diag.Diagnostic{Severity: severity, Rule: rule, File: filepath.FromSlash(file), Message: message, Fix: fix})
}

func (d *doctor) checkHost() {
	if _, err := exec.LookPath("copilot"); err != nil {
		d.add(diag.Note, "no-copilot", "", "copilot is not on PATH", "npm install -g @github/copilot")
	}
	if !d.env.Trusted() {
		d.add(diag.Note, "untrusted-folder", d.env.Root,
			"Copilot does not trust this folder, so its .github/gustlock.yaml can only tighten, and copilot -p skips its hook files",
			`start copilot here and choose "Yes, and remember this folder"`)
	}
	var err error
	if d.settings, err = copilot.ReadSettings(d.Home.SettingsFile()); err == nil {
		err = d.settings.CheckTypes()
	}
	if err != nil {
		d.settings = copilot.Settings{}
		d.add(diag.Warning, "broken-settings", d.Home.SettingsFile(), "Copilot ignores all of these settings: "+err.Error(), "correct the file")
	}
}

func (d *doctor) checkFiles() {
	manifest, err := install.ReadManifest(d.Home)
	if err != nil {
		d.add(diag.Warning, "broken-manifest", "", err.Error(), "gustlock install --force")
	}
	routes, ours := manifest.Routes(), manifest.Routes()
	for _, route := range d.Routes {
		if route.Kind == extensionRoute && route.Scope == userScope && !slices.Contains(routes.Extensions, filepath.Base(route.Path)) {
			routes.Extensions = append(routes.Extensions, filepath.Base(route.Path))
		}
		if route.Path == install.RepoHookPath(d.env.Root) {
			routes.Repo = d.env.Root
		}
	}
	for _, file := range d.Files(routes) {
		fix := "gustlock install"
		if folder := filepath.Dir(file.Path); filepath.Dir(folder) == d.Home.Path("extensions") {
			fix += extensionFlags(filepath.Base(folder))
		} else if file.Path == install.RepoHookPath(d.env.Root) {
			fix += " --repo"
		} else if !ours.Hooks && len(ours.Extensions) == 0 {
			continue // No route of the user's needs the program at its stable path.
		}
		switch state, err := manifest.State(file); {
		case err != nil:
			d.add(diag.Warning, "unreadable-file", file.Path, err.Error(), "make it readable")
		case state == install.Missing:
			d.add(diag.Warning, "missing-file", file.Path, "was installed, and is gone", fix)
		case state == install.Stale:
			d.add(diag.Warning, "stale-file", file.Path, "is stale: it is not what this version of gustlock installs", fix)
		case state == install.Edited:
			d.add(diag.Warning, "edited-file", file.Path, "was edited after it was installed", fix+" --force")
		case state == install.Foreign:
			d.add(diag.Warning, "edited-file", file.Path, "was edited, or comes from another version of gustlock", fix+" --force")
		}
	}
}

func extensionFlags(name string) string {
	if name == install.AllInOne {
		return " --extension"
	}
	return " --extension " + name
}

func (d *doctor) checkPolicies() {
	for _, p := range d.Set.Policies {
		serving := slices.DeleteFunc(slices.Clone(d.Routes), func(route Route) bool { return !route.Working || !slices.Contains(route.Policies, p.Name) })
		needsExtension := len(p.On) == 0 // A policy that hears no event is only its tools.
		if needsExtension {
			serving = slices.DeleteFunc(serving, func(route Route) bool { return route.Kind != extensionRoute })
		}
		status := Policy{Name: p.Name, Enabled: d.env.Enabled(p), Running: len(serving) > 0}
		d.Policies = append(d.Policies, status)
		severity := diag.Note
		if p == d.Set.Policies[0] { // The others keep things tidy; the first protects.
			d.Protected, severity = status.Running, diag.Error
		}
		switch {
		case status.Running:
			d.add(diag.OK, "policy", "", p.Name+" is on: it "+p.Summary, "")
			d.checkRules(p)
		case p.OffWith != "" && os.Getenv(p.OffWith) == "1":
			d.add(severity, "policy-off", "", p.Name+" is switched off by "+p.OffWith, "unset "+p.OffWith)
		case !status.Enabled && p.OptIn:
			d.add(severity, "policy-off", "", p.Name+" is off until a config switches it on", "")
		case !status.Enabled:
			d.add(severity, "policy-off", "", p.Name+" is switched off by the config", fmt.Sprintf("remove %q from under policies: in config.yaml or .github/gustlock.yaml", p.Name))
		case needsExtension:
			d.add(severity, "policy-not-running", "", p.Name+" is a tool, which only an extension can offer", "if you want it, gustlock install --extension "+p.Name)
		case len(d.Routes) == 0:
			d.add(severity, "not-installed", "", p.Name+" is not installed", "gustlock install")
		default:
			d.add(severity, "policy-not-running", "", p.Name+" runs on no working route", "mend the route above, or run gustlock install")
		}
		if len(serving) > 1 {
			d.reportDouble(p, serving)
		}
	}
}

func (d *doctor) checkRules(p *policy.Policy) {
	var off []string
	for _, rule := range p.Rules {
		if rule.Verdict != policy.Pass && d.env.Verdict(rule) == policy.Pass {
			off = append(off, rule.ID)
		}
	}
	if len(off) > 0 {
		d.add(diag.Note, "rules-off", "", "the config lets these rules pass: "+strings.Join(off, ", "), "")
	}
}

func (d *doctor) reportDouble(p *policy.Policy, routes []Route) {
	paths := make([]string, len(routes))
	for i, route := range routes {
		paths[i] = route.Path
	}
	severity, fix := diag.Warning, "remove "+paths[len(paths)-1]
	switch last := routes[len(routes)-1]; {
	case last.Scope == repoScope && len(routes) == 2:
		severity, fix = diag.Note, "keep both if teammates rely on the repository's; otherwise gustlock uninstall --repo"
	case last.Kind == pluginRoute:
		fix = "copilot plugin uninstall " + install.PluginName
	case last.Kind == extensionRoute && last.Scope == userScope:
		fix = "gustlock uninstall" + extensionFlags(filepath.Base(last.Path))
	}
	d.add(severity, "double-install", "", fmt.Sprintf("%s is installed more than once, so it may ask twice: %s", p.Name, strings.Join(paths, ", ")), fix)
}

// probePayload is what Copilot sends before a shell call.
func (d *doctor) probePayload() json.RawMessage {
	type arguments struct {
		Command string `json:"command"`
	}
	payload, _ := json.Marshal(struct { // Strings and numbers always encode.
		SessionID string    `json:"sessionId"`
		Timestamp int64     `json:"timestamp"`
		Cwd       string    `json:"cwd"`
		ToolName  string    `json:"toolName"`
		ToolArgs  arguments `json:"toolArgs"`
	}{probeSession, time.Now().UnixMilli(), d.env.Dir, "bash", arguments{policy.Probe}})
	return payload
}

const probeSession = "gustlock-doctor"

// record adds a route with the outcome of its probe. blocked is set if Copilot would not load it.
func (d *doctor) record(route Route, answer policy.Output, err error, blocked bool, fix string) {
	names, ours := policy.ProbedPolicies(answer.PermissionDecisionReason)
	route.Policies = append([]string{}, names...)
	switch {
	case err != nil:
		d.add(diag.Error, "route-broken", route.Path, fmt.Sprintf("this %s does not work: %v", route.Kind, err), fix)
	case answer.PermissionDecision == "":
		d.add(diag.Error, "route-silent", route.Path, fmt.Sprintf("this %s let the probe pass, so it guards nothing", route.Kind), fix)
	case !ours:
		d.add(diag.Error, "route-broken", route.Path, fmt.Sprintf("this %s gave a wrong answer to the probe: %s", route.Kind, answer.PermissionDecisionReason), fix)
	case !blocked:
		route.Working = true
		d.add(diag.OK, "route", route.Path, fmt.Sprintf("this %s answered the probe", route.Kind), "")
	}
	d.Routes = append(d.Routes, route)
}
