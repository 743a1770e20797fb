package lint

import "github.com/gustlock/gustlock/internal/report"

var instructionRules []*report.Rule

func checkInstructions(*project) {}
