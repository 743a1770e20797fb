package lint

import "github.com/gustlock/gustlock/internal/report"

var mcpRules []*report.Rule

func checkMCP(*project) {}
