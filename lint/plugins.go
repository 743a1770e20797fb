package lint

import "github.com/gustlock/gustlock/internal/report"

var pluginRules []*report.Rule

func checkPlugins(*project) {}

// findPlugins returns each folder that has a manifest, with the one that Copilot reads.
func findPlugins(*project) []plugin { return nil }

// folders returns where the plugin keeps its "skills", "agents" or "commands".
func (plugin) folders(string) []string { return nil }
