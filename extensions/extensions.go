// Package extensions lists the policies. Each has a folder here, under the
// name by which users know it.
package extensions

import (
	architecture "github.com/gustlock/gustlock/extensions/architecture-enforcer"
	checkoutguard "github.com/gustlock/gustlock/extensions/checkout-guard"
	"github.com/gustlock/gustlock/extensions/clipboard"
	conversationcapture "github.com/gustlock/gustlock/extensions/conversation-capture"
	lintonedit "github.com/gustlock/gustlock/extensions/lint-on-edit"
	openineditor "github.com/gustlock/gustlock/extensions/open-in-editor"
	shield "github.com/gustlock/gustlock/extensions/security-shield"
	testenforcer "github.com/gustlock/gustlock/extensions/test-enforcer"
	"github.com/gustlock/gustlock/policy"
)

// All returns every policy, guards first. doctor calls a user protected if the very first runs.
func All() policy.Set {
	return policy.NewSet(shield.Policy, checkoutguard.Policy, testenforcer.Policy, architecture.Policy, lintonedit.Policy, openineditor.Policy, clipboard.Policy, conversationcapture.Policy)
}
