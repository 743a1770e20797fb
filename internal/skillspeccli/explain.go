package skillspeccli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

type explainCommand struct {
	Rule string `arg:"" optional:"" help:"The id in brackets after a finding."`
}

func (*explainCommand) Help() string {
	return `Example:

	skillspec explain cut-value`
}

func findRule(id string) (*report.Rule, error) {
	var ids []string
	for _, rule := range allRules() {
		if ids = append(ids, rule.ID); strings.EqualFold(rule.ID, id) {
			return rule, nil
		}
	}
	if near, ok := text.Nearest(id, ids); ok {
		return nil, fmt.Errorf("unknown rule %s; did you mean %q?", text.Quote(id), near)
	}
	return nil, fmt.Errorf("unknown rule %s; skillspec explain lists them", text.Quote(id))
}

func (c *explainCommand) Run(a *app) error {
	if c.Rule == "" {
		table := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
		for _, rule := range allRules() {
			fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Severity, rule.Summary)
		}
		return table.Flush()
	}
	rule, err := findRule(strings.Trim(c.Rule, "[]"))
	if err != nil {
		return command.Misuse(err)
	}
	fmt.Fprintf(a.Stdout, "%s (%s): %s\n\n%s\n\nTo silence it for a path, put this into %s:\n\n  ignore:\n    %s: [\"some/path/**\"]\n",
		rule.ID, rule.Severity, rule.Summary, wrap(rule.Help), configFile, rule.ID)
	return nil
}

func wrap(paragraph string) string {
	var lines []string
	for word := range strings.FieldsSeq(paragraph) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < 80 {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
