package curator

import (
	"context"
	"slices"
	"time"
)

// lastActive is the time from which a skill ages.
func (r *run) lastActive(s *skill) time.Time {
	e := r.entry(s)
	if e.LastUsed.IsZero() && e.ActiveSince.IsZero() { // It is seen for the first time.
		return r.now
	}
	return latest(e.LastUsed, e.ActiveSince, s.survey().edited)
}

func (r *run) stateAtAge(age time.Duration) State {
	switch {
	case age > r.Settings.archive():
		return Archived
	case age > r.Settings.stale():
		return Stale
	}
	return Active
}

// action is one line of a transition's report.
type action struct {
	Skill  string `json:"skill"`
	Action string `json:"action"`
	Detail string `json:"detail"`

	skill *skill
	from  State
}

const blockedByVerifier = "blocked-by-verifier"

// judge returns what is due. A skill that this run amends counts as edited.
func (r *run) judge(amended map[string]string) []action {
	actions := []action{}
	for _, s := range r.skills.sorted() {
		why := r.exemption(s)
		if r.usage.entries[s.name] != nil || why == NotExempt {
			r.update(s)
		}
		if why == Unparsed && !s.isArchived {
			r.Warnf("%s is left alone, since its frontmatter cannot be read; skillspec lint says why", s.rel)
		} else if why == Namesake {
			r.Warnf("%s is left alone, since it is %s; rename one", s.rel, why)
		}
		if why != NotExempt || s.isArchived {
			continue
		}
		e, age := r.update(s), r.now.Sub(r.lastActive(s))
		if e.LastUsed.IsZero() && e.ActiveSince.IsZero() {
			e.ActiveSince = r.now
		}
		if amended[s.name] != "" {
			age = 0
		}
		due := action{s.name, string(r.stateAtAge(age)), "last_used=" + timestamp(e.LastUsed), s, e.State}
		switch State(due.Action) {
		case e.State:
			continue
		case Archived:
			if r.isBlind {
				r.Warnf("%s is not archived while a log cannot be read, which may tell of its use", s.name)
				continue
			}
			if err := checkMovable(s); err != nil {
				r.Warnf("%v", err)
				continue
			}
		case Active:
			if err := r.verify(s, "transition"); err != nil {
				r.Warnf("%v", err)
				due.Action = blockedByVerifier
			}
		}
		actions = append(actions, due)
	}
	return actions
}

func (r *run) transition(amended map[string]string) {
	actions := r.judge(amended)
	if len(amended) > 0 || slices.ContainsFunc(actions, func(a action) bool { return State(a.Action) == Archived }) {
		r.backUp(Backup{Reason: "pre-transition", Written: amended})
	}
	for _, a := range actions {
		switch State(a.Action) {
		case Archived:
			r.retire(a.skill, "auto-archive "+a.Detail)
		case Stale:
			r.logf("stale %s", a.Skill)
		case Active:
			r.logf("reactivate %s", a.Skill)
		default:
			continue
		}
		r.usage.of(a.Skill).State = State(a.Action)
		r.sayf("%s %s → %s (%s)", a.Skill, a.from, a.Action, a.Detail)
	}
	r.usage.lastRun = r.now
	r.writeReport(actions)
}

// Transition counts real use, and then ages each skill that an agent made.
func (c *Curator) Transition(ctx context.Context) error {
	return c.do(ctx, func(r *run) error {
		err := r.countUses()
		if err == nil {
			r.transition(nil)
		}
		return err
	})
}
