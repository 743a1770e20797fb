package lint

import "github.com/gustlock/gustlock/internal/report"

var extensionRules []*report.Rule

func checkExtensions(*project) {}
