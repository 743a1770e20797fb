// Package extensions lists the policies. Each has a folder here, under the
// name by which users know it.
package extensions

import (
	shield "github.com/gustlock/gustlock/extensions/security-shield"
	"github.com/gustlock/gustlock/policy"
)

// All returns every policy, guards first.
func All() policy.Set {
	return policy.NewSet(shield.Policy)
}
