package lint

import "github.com/gustlock/gustlock/internal/report"

var settingsRules []*report.Rule

func checkSettings(*project) {}
