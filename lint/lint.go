// Package lint finds what Copilot CLI would silently drop or misread in its
// configuration. An error means just that; what works is at most a warning.
// The behaviour that it relies on was seen in version 1.0.102.
package lint

import (
	"slices"
	"sync"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/report"
)

// area is one kind of configuration. It finds its own files, well placed or not, and checks them.
type area struct {
	check func(*project)
	rules []*report.Rule
}

func areas() []area {
	return []area{
		{checkSkills, skillRules},
		{checkAgents, agentRules},
		{checkInstructions, instructionRules},
		{checkHooks, hookRules},
		{checkMCP, mcpRules},
		{checkSettings, nil},
		{checkPlugins, pluginRules},
		{checkExtensions, extensionRules},
	}
}

// Rules lists every rule.
func Rules() []*report.Rule {
	rules := slices.Clone(commonRules)
	for _, a := range areas() {
		rules = append(rules, a.rules...)
	}
	return rules
}

// Result is what a run found.
type Result struct {
	Findings []*report.Finding
	Checked  int // how many files
}

// Run checks a target.
func Run(target Target) Result {
	p := newProject(target)
	var running sync.WaitGroup
	for _, a := range areas() {
		running.Go(func() { a.check(p) })
	}
	running.Wait()
	p.dropIgnored()
	p.reports = slices.DeleteFunc(p.reports, func(file *report.File) bool { return !p.wants(file.Path) })
	checked := map[string]bool{}
	for _, file := range p.reports {
		if file.Content != "" || len(file.Findings) > 0 && !fspath.IsDir(file.Path) {
			checked[file.Path] = true
		}
	}
	return Result{report.Collect(p.reports), len(checked)}
}
