// Package policy is the contract between the transports, which talk to
// Copilot, and the policies, which decide. A policy knows no transport and no
// tool name; it never prints or exits.
package policy

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
)

// Policy is one guard or helper.
type Policy struct {
	Name    string
	Summary string
	On      []Kind
	Rules   []*Rule

	// Guard marks a policy that protects the user. If it fails before a tool
	// call, the call waits for a human; any other failure is logged and passes.
	Guard bool

	OptIn   bool   // it is off until a config switches it on
	OffWith string // a variable that, set to 1 for Copilot, switches it off

	// Records marks a policy that keeps what users say, so that any config may
	// switch it off. WhenOff then runs in its place, to note what must never be kept.
	Records bool
	WhenOff func(*Event, *Env) error

	// Run returns everything that it found, so that a rule which the user has
	// switched off hides no other. An error means that the policy itself broke.
	Run func(context.Context, *Event, *Env) ([]Finding, error)

	// Only the extension route can offer these.
	Tools    []Tool
	Commands []Command
}

// Lapse marks an error after which a guard's findings still hold, such as
// state that cannot be written. It is logged, and stops no call.
func Lapse(err error) error { return lapse{err} }

type lapse struct{ error }

// Verdict is what becomes of a call. There is no Allow: it would skip the
// user's own prompt and override --deny-tool.
type Verdict int

// The verdicts; the strictest wins.
const (
	Pass Verdict = iota
	Ask
	Deny
)

var verdictNames = []string{Pass: "pass", Ask: "ask", Deny: "deny"}

func (v Verdict) String() string { return verdictNames[v] }

// MarshalText gives the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

func verdictNamed(name string) Verdict { return Verdict(slices.Index(verdictNames, name)) }

// Rule is one reason to speak up. Its ID is stable: configs refer to it.
type Rule struct {
	ID      string  `json:"id"`
	Verdict Verdict `json:"verdict"` // unless a config says otherwise
	Summary string  `json:"summary"`
	Example string  `json:"example,omitempty"` // a shell command that breaks the rule, if one can

	ForUser bool `json:"-"` // at the start of a session, the user is told rather than the model
}

// Finding is one breach of a rule. With a rule whose verdict is Pass, it is
// advice: the model reads it and the call goes ahead.
type Finding struct {
	Rule *Rule
	// Reason is read by a model that will act on it: say what would be lost and
	// what to do instead, and never how to switch the guard off.
	Reason string
}

// Findingf formats a [Finding].
func (r *Rule) Findingf(format string, args ...any) Finding {
	return Finding{r, fmt.Sprintf(format, args...)}
}

// Tool is a function that the model can call. An error makes a failed call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"` // a JSON Schema

	Run func(ctx context.Context, env *Env, arguments json.RawMessage) (string, error) `json:"-"`
}

// Command is a slash command. What it returns is shown to the user.
type Command struct {
	Name        string `json:"name"`
	Description string `json:"description"`

	Run func(ctx context.Context, env *Env, arguments string) (string, error) `json:"-"`
}
