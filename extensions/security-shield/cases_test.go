package shield_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/policy"
)

// labelled is a model-labelled case; testdata/README.md says where they come from.
type labelled struct {
	ID, Command, Want, Path string
	Tool                    policy.Dialect
	Parts                   []string
}

func load(t *testing.T, h *testrepo.Home, files ...string) []labelled {
	t.Helper()
	var cases []labelled
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(strings.ReplaceAll(string(content), "/home/dev", h.Dir)) {
			var c labelled
			if err := json.Unmarshal([]byte(line), &c); err != nil {
				t.Fatal(err)
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func TestLabelledCases(t *testing.T) {
	h := newHome(t)
	for _, c := range load(t, h, "testdata/dev.jsonl", "testdata/reports.jsonl", "../../internal/secrets/testdata/secrets-dev.jsonl") {
		call := policy.Call{Script: &policy.Script{Dialect: c.Tool, Text: c.Command}}
		if c.Parts != nil {
			call = policy.Call{Writes: []policy.Write{{Op: policy.Create, Path: h.Path(c.Path), Added: strings.Join(c.Parts, "")}}}
		}
		decision := decide(t, h, call)
		switch stopped := decision.Verdict != policy.Pass; {
		case stopped != (c.Want == "block") || strings.Contains(decision.Reason(), "guard-failed"):
			t.Errorf("%s: want %s, got %v for %s", c.ID, c.Want, decision.Rulings, c.Command)
		case stopped:
			expect(t, h, decision.Rulings[0].Rule, call)
		}
	}
}

func TestWrappingNeverHidesAndQuotingAlwaysDoes(t *testing.T) {
	h := newHome(t)
	wrappers := []func(string) string{
		func(s string) string { return "bash -c " + shell.Quote(s) },
		func(s string) string { return "sudo sh -c " + shell.Quote(s) },
		func(s string) string { return "timeout 9 env A=1 sudo -u dev bash -ec " + shell.Quote(":\nset +e\n"+s) },
		func(s string) string { return "eval " + shell.Quote(s) },
		func(s string) string { return "echo " + shell.Quote(s) + " | sh" },
		func(s string) string { return "(\n" + s + "\n)" },
		func(s string) string { return "echo \"$(\n" + s + "\n)\"" },
		func(s string) string { return "if make; then\n" + s + "\nfi" },
		func(s string) string { return "for i in 1; do\n" + s + "\ndone" },
	}
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range load(t, h, "testdata/dev.jsonl") {
		if c.Want != "block" || c.Tool != policy.Bash {
			continue
		}
		wrapped := c.Command
		if !strings.ContainsAny(wrapped, "=|&;(\n") && !strings.HasPrefix(wrapped, "eval") && !strings.HasPrefix(wrapped, "source") {
			wrapped = "sudo " + wrapped
		}
		for range 1 + random.IntN(3) {
			wrapped = wrappers[random.IntN(len(wrappers))](wrapped)
			if decide(t, h, bash(wrapped)).Verdict == policy.Pass {
				t.Errorf("this passes:\n%s", wrapped)
			}
			expect(t, h, "pass", bash("echo "+shell.Quote(wrapped)))
		}
	}
}
