package crew

import (
	"context"

	"github.com/gustlock/gustlock/extensions"
	"github.com/gustlock/gustlock/policy"
)

// Guards is the policies that apply to workers, whether or not gustlock is installed.
func Guards() policy.Set {
	set, _ := extensions.All().Only("security-shield", "checkout-guard", "test-enforcer", "architecture-enforcer", "lint-on-edit")
	return set
}

// Judge gives the verdict of the named guards on a call that crew itself would make in dir.
func Judge(ctx context.Context, dir string, call policy.Call, guards ...string) policy.Decision {
	set, _ := Guards().Only(guards...)
	return set.Run(ctx, &policy.Event{Kind: policy.PreToolUse, Dir: dir, Session: "crew " + dir, Call: call})
}
