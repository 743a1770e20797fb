package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

var skillBudget = &report.Rule{
	ID: "skill-budget", Severity: diag.Warning, Summary: "the model is shown only the names of some skills",
	Help: "Copilot lists skills for the model by source and then by name, up to 15,000 characters with its markup. Of the rest the model gets only the name, " +
		"and seldom picks them. Shorten descriptions, set disable-model-invocation on skills that you call by hand, or raise SKILL_CHAR_BUDGET.",
}

const skillListBudget = 15_000

// listedSize is what a skill takes of the budget.
func (s shelved) listedSize() int {
	const markup = len("<skill>\n  <name></name>\n  <description></description>\n  <location></location>\n</skill>\n")
	escapes := 4*strings.Count(s.description, "&") + 3*(strings.Count(s.description, "<")+strings.Count(s.description, ">")) +
		5*(strings.Count(s.description, `"`)+strings.Count(s.description, "'"))
	return markup + len(s.name) + len(s.source) + utf16Length(s.description) + escapes
}

// checkBudget looks at what a session at the project's root would list.
func checkBudget(p *project, skills []shelved) {
	skills = slices.DeleteFunc(skills, func(s shelved) bool { return !s.isListed || s.source == "" || s.scope != p.Root })
	slices.SortFunc(skills, func(a, b shelved) int { return cmp.Compare(a.name, b.name) })
	used := 0
	for i, skill := range skills {
		if used += skill.listedSize(); used <= skillListBudget {
			continue
		}
		var names []string
		for _, late := range skills[i:] {
			names = append(names, late.name)
		}
		skill.file.At(skill.nameAt, skillBudget, "%d of %d skills fall past the budget of 15,000 characters: %s", len(names), len(skills), text.ListUpTo(names, 40)).
			So("The model is shown only their names.").Hint("shorten the descriptions, or set disable-model-invocation on skills that you call by hand")
		return
	}
}
