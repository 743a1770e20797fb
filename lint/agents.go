package lint

import "github.com/gustlock/gustlock/internal/report"

var agentRules []*report.Rule

func checkAgents(*project) {}
