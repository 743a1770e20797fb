package policy

import (
	"fmt"
	"slices"
	"time"

	"github.com/gustlock/gustlock/internal/text"
)

// Deadline is how long an event may take. It must stay below the host's
// time-out, which lets the call run.
const Deadline = 10 * time.Second

// Set is the policies that a transport serves.
type Set struct {
	Policies []*Policy
	Deadline time.Duration

	known []*Policy // the config may name those that are not served, too
}

// NewSet serves all of the policies.
func NewSet(policies ...*Policy) Set {
	return Set{Policies: policies, Deadline: Deadline, known: policies}
}

// Limit is how long an event of this kind may take.
func (s Set) Limit(kind Kind) time.Duration {
	if kind == AgentStop { // Linters of whole packages run then, and no call is waiting.
		return s.Deadline * 5 / 2
	}
	return s.Deadline
}

// Only narrows the set to the named policies.
func (s Set) Only(names ...string) (Set, error) {
	known := s.names().Policies
	for _, name := range names {
		if !slices.Contains(known, name) {
			return Set{}, fmt.Errorf("unknown policy %s; %s", text.Quote(name), text.Suggest(name, known))
		}
	}
	s.Policies = slices.DeleteFunc(slices.Clone(s.known), func(p *Policy) bool { return !slices.Contains(names, p.Name) })
	return s, nil
}

// Known lists every policy that there is, served or not.
func (s Set) Known() []*Policy { return s.known }

// ForExtension is what an extension of this name serves: its namesake, or else every policy.
func (s Set) ForExtension(name string) Set {
	if namesake, err := s.Only(name); err == nil {
		return namesake
	}
	s.Policies = s.known
	return s
}

// Kinds lists the events that the set needs to hear of. SessionStart is always
// among them, since that is when the user is told of a broken set-up.
func (s Set) Kinds() []Kind {
	return slices.DeleteFunc(slices.Clone(Kinds), func(kind Kind) bool {
		return kind != SessionStart && !slices.ContainsFunc(s.Policies, func(p *Policy) bool { return p.hears(kind) })
	})
}

func (p *Policy) hears(kind Kind) bool {
	return slices.Contains(p.On, kind)
}

func (p *Policy) guards(kind Kind) bool {
	return p.Guard && kind == PreToolUse && p.hears(kind)
}
