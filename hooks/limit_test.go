package hooks_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/gustlock/gustlock/hooks"
	"github.com/gustlock/gustlock/policy"
)

func TestTheEndOfATurnGetsItsLongerLimit(t *testing.T) {
	var deadline time.Time
	set := policy.NewSet(&policy.Policy{On: []policy.Kind{policy.AgentStop}, Run: func(ctx context.Context, _ *policy.Event, _ *policy.Env) ([]policy.Finding, error) {
		deadline, _ = ctx.Deadline()
		return nil, nil
	}})
	t.Setenv("COPILOT_HOME", t.TempDir())
	began := time.Now()
	if err := hooks.Serve(t.Context(), set, "agentStop", strings.NewReader(`{"cwd": "/app"}`), io.Discard, io.Discard); err != nil {
		t.Fatal(err)
	}
	if given := deadline.Sub(began); given < 25*time.Second {
		t.Errorf("the policy was given %v", given)
	}
}
