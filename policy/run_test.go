package policy_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/policy"
)

var (
	advises = &policy.Rule{ID: "advises"}
	asks    = &policy.Rule{ID: "asks", Verdict: policy.Ask}
	denies  = &policy.Rule{ID: "denies", Verdict: policy.Deny}
)

func doing(guard bool, work func() error, rules ...*policy.Rule) *policy.Policy {
	return &policy.Policy{
		Name: "test", On: policy.Kinds, Guard: guard, Rules: rules,
		Run: func(context.Context, *policy.Event, *policy.Env) ([]policy.Finding, error) {
			var findings []policy.Finding
			for _, rule := range rules {
				findings = append(findings, rule.Findingf("It %s.", rule.ID))
			}
			return findings, work()
		},
	}
}

func finding(rules ...*policy.Rule) *policy.Policy {
	return doing(true, func() error { return nil }, rules...)
}

func handle(t *testing.T, h *testrepo.Home, kind policy.Kind, policies ...*policy.Policy) policy.Decision {
	t.Helper()
	set := policy.NewSet(policies...)
	set.Deadline = 500 * time.Millisecond
	return set.Handle(t.Context(), kind, strings.ReplaceAll(recorded(t, "preToolUse-bash"), app, h.App))
}

func TestStrictestWins(t *testing.T) {
	h := testrepo.Empty(t, t.TempDir()).Enter(t)
	const both, advice = "It denies. [gustlock: denies]\nIt asks. [gustlock: asks]", "It advises. [gustlock: advises]"
	for kind, want := range map[policy.Kind]policy.Output{
		policy.PreToolUse:  {PermissionDecision: "deny", PermissionDecisionReason: both, AdditionalContext: advice},
		policy.AgentStop:   {Decision: "block", Reason: both, AdditionalContext: advice},
		policy.PostToolUse: {AdditionalContext: both + "\n" + advice},
	} {
		got := handle(t, h, kind, finding(asks), finding(denies), finding(advises), finding()).Output(kind)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", kind, diff)
		}
	}
}

func TestFailingPolicy(t *testing.T) {
	for cause, work := range map[string]func() error{
		"disk on fire":          func() error { return errors.New("disk on fire") },
		"internal error: oops":  func() error { panic("oops") },
		"longer than the limit": func() error { <-t.Context().Done(); return nil },
	} {
		h := testrepo.Empty(t, t.TempDir()).Enter(t)
		if got := handle(t, h, policy.PreToolUse, doing(true, work)); got.Verdict != policy.Ask || !strings.Contains(got.Reason(), cause) {
			t.Errorf("a guard that fails with %q gives %+v", cause, got)
		}
		got := handle(t, h, policy.PreToolUse, finding(asks), doing(false, work))
		if got.Reason() != "It asks. [gustlock: asks]" || !strings.Contains(h.Read("~/.copilot/gustlock/log.jsonl"), cause) {
			t.Errorf("a helper that fails with %q gives %+v, and must be logged", cause, got)
		}
	}
}

func TestConfig(t *testing.T) {
	const off, lax, strict = "policies: {test: off}", "rules: {asks: pass}", "rules: {asks: deny}"
	for _, test := range []struct {
		user, repo string
		trusted    bool
		want       policy.Verdict
	}{
		{want: policy.Ask},
		{user: off, want: policy.Pass},
		{user: lax, want: policy.Pass},
		{user: strict, want: policy.Deny},
		{repo: off, want: policy.Ask},
		{repo: lax, want: policy.Ask},
		{repo: strict, want: policy.Deny},
		{repo: off, trusted: true, want: policy.Pass},
		{user: strict, repo: lax, trusted: true, want: policy.Pass},
		{user: strict, repo: "rules: {asks: ask}", want: policy.Deny},
		{user: off, repo: "policies: {test: on}", want: policy.Ask},
		{user: off + "\nrules: [", want: policy.Ask},
		{user: off + "\nrulez: {}", want: policy.Ask},
		{user: strict + "\nrulez: {}", want: policy.Deny},
	} {
		h := testrepo.Empty(t, t.TempDir()).Enter(t)
		h.Write("~/.copilot/gustlock/config.yaml", test.user)
		h.Write(".github/gustlock.yaml", test.repo)
		if test.trusted {
			t.Setenv("COPILOT_ALLOW_ALL", "true")
		}
		got := handle(t, h, policy.PreToolUse, finding(asks))
		if got.Verdict != test.want || (got.Output(policy.PreToolUse) == policy.Output{}) != (test.want == policy.Pass) {
			t.Errorf("%+v gives %+v", test, got)
		}
	}
}

func TestTagFollowsASentenceOrAList(t *testing.T) {
	for reason, want := range map[string]string{"No.": "No. [gustlock: r]", "Found:\na\n": "Found:\na\n[gustlock: r]"} {
		if got := (policy.Ruling{Rule: "r", Reason: reason}).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
