package policy

import (
	"context"
	"strings"
)

// Probe is a harmless command that gustlock always denies, naming the policies
// that are on. It tells a guard that lets a call pass from one that never loaded.
const Probe = "echo gustlock-probe"

const probeReply = "gustlock is running here. Policies on: "

var probed = &Rule{ID: "probe", Verdict: Deny}

func isProbe(e *Event) bool {
	return e.Kind == PreToolUse && e.Script != nil && strings.TrimSpace(e.Script.Text) == Probe
}

func (s Set) answerProbe(ctx context.Context, e *Event, env *Env) Decision {
	decision := s.run(ctx, e, env)
	if decision.Verdict != Pass {
		return decision // A guard that stops an echo is broken, and this says how.
	}
	var names []string
	for _, p := range s.Policies {
		if env.Enabled(p) {
			names = append(names, p.Name)
		}
	}
	decision.add("", probed.Findingf("%s(%s).", probeReply, strings.Join(names, " ")), Deny)
	return decision
}

// ProbedPolicies reads the policies' names from the reason given for [Probe].
func ProbedPolicies(reason string) (names []string, ok bool) {
	_, list, ok := strings.Cut(reason, probeReply+"(")
	list, _, _ = strings.Cut(list, ")")
	return strings.Fields(list), ok
}
