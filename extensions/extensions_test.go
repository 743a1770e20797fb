package extensions

import (
	"os"
	"strings"
	"testing"
)

func TestEveryPolicyAndRuleIsDocumented(t *testing.T) {
	seen := map[string]bool{}
	for _, p := range All().Policies {
		if _, err := os.Stat(p.Name); err != nil {
			t.Errorf("make build finds a policy by its folder: %v", err)
		}
		page, err := os.ReadFile("../docs/" + p.Name + ".md")
		if err != nil {
			t.Error(err)
		}
		for _, rule := range p.Rules {
			if row := "| `" + rule.ID + "` | " + rule.Verdict.String() + " | " + rule.Summary + " |"; seen[rule.ID] || !strings.Contains(string(page), row) {
				t.Errorf("want the id used once, and this row in docs/%s.md:\n%s", p.Name, row)
			}
			seen[rule.ID] = true
		}
	}
}
