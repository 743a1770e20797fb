package lint

import "github.com/gustlock/gustlock/internal/report"

var hookRules []*report.Rule

func checkHooks(*project) {}
