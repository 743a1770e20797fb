package lint

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/report"
)

func readCases[T any](t *testing.T, name string) []T {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var cases []T
	for line := range strings.Lines(string(content)) {
		cases = append(cases, *new(T))
		if err := json.Unmarshal([]byte(line), &cases[len(cases)-1]); err != nil {
			t.Fatal(err)
		}
	}
	return cases
}

// Each of these made-up skills is labelled with what the real CLI did with it.
func TestSkillCases(t *testing.T) {
	for _, c := range readCases[struct{ ID, CLI, Path, Text, Hex string }](t, "skill-cases.jsonl") {
		raw, _ := hex.DecodeString(c.Hex)
		found := Run(Target{Root: files{c.Path: c.Text + string(raw)}.write(t).App}).Findings
		if c.CLI == "loads" && len(found) > 0 || c.CLI != "loads" && report.Count(found, diag.Error) == 0 ||
			c.CLI == "dropped" != strings.Contains(words(found), skillDropped) {
			t.Errorf("%s, which the CLI %s, gave:\n%s", c.ID, c.CLI, words(found))
		}
	}
}

// These are reworded from public reports, which each case names.
func TestReportedCases(t *testing.T) {
	for _, c := range readCases[struct {
		ID, Want string
		Files    files
	}](t, "reports.jsonl") {
		if found := Run(Target{Root: c.Files.write(t).App}).Findings; c.Want == "error" != (report.Count(found, diag.Error) > 0) {
			t.Errorf("%s should be %s, and gave:\n%s", c.ID, c.Want, words(found))
		}
	}
}
