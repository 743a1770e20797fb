package curator

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/fspath"
)

// lastActive is the time from which a skill ages.
func (r *run) lastActive(s *skill) time.Time {
	e := r.entry(s)
	if e.LastUsed.IsZero() && e.ActiveSince.IsZero() { // It is seen for the first time.
		return r.now
	}
	return latest(e.LastUsed, e.ActiveSince, s.edited())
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
func (r *run) judge(amendments []amendment) []action {
	actions := []action{}
	for _, s := range r.skills.sorted() {
		why := r.exemption(s)
		if r.usage.entries[s.name] != nil || why == NotExempt {
			r.update(s)
		}
		if why == Unparsed && !s.isArchived {
			r.Warnf("%s is left alone, since its frontmatter cannot be read; skillspec lint says why", s.rel)
		}
		if why != NotExempt || s.isArchived {
			continue
		}
		e, age := r.update(s), r.now.Sub(r.lastActive(s))
		if e.LastUsed.IsZero() && e.ActiveSince.IsZero() {
			e.ActiveSince = r.now
		}
		if slices.ContainsFunc(amendments, func(a amendment) bool { return a.skill == s }) {
			age = 0
		}
		due := action{s.name, string(r.stateAtAge(age)), "last_used=" + timestamp(e.LastUsed), s, e.State}
		switch State(due.Action) {
		case e.State:
			continue
		case Archived:
			if err := r.checkRoom(s); err != nil {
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

func (r *run) transition(amendments []amendment) {
	actions := r.judge(amendments)
	if len(amendments) > 0 || slices.ContainsFunc(actions, func(a action) bool { return State(a.Action) == Archived }) {
		r.backUp(Backup{Reason: "pre-transition", Amended: digests(amendments)})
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

// A last run in the future was by a wrong clock, and must not stop all later ones.
func (c *Curator) isDue(lastRun time.Time) bool {
	since := c.Clock().Sub(lastRun)
	return since >= c.Settings.interval() || since < -time.Hour
}

// Tick is Transition for cron: it waits until one is due and the skills are idle. When they are, it also applies deferred amendments.
func (c *Curator) Tick(ctx context.Context, force bool) error {
	if !force && !fspath.Exists(c.state(pendingFile)) && !fspath.Exists(c.state(stagingDir)) {
		// Most ticks end here, with no lock and no decoding. A file that is broken gives no time, and is reported below.
		content, _ := os.ReadFile(c.state(usageFile))
		if lastRun, err := time.Parse(time.RFC3339, gjson.GetBytes(content, "last_run_at").Str); err == nil && !c.isDue(lastRun) {
			return nil
		}
	}
	return c.do(ctx, func(r *run) error {
		if err := r.countUses(); err != nil || !force && !r.isIdle() {
			return err
		}
		lessons, amendments, err := r.deferredAmendments()
		if err != nil {
			return err
		}
		if force || c.isDue(r.usage.lastRun) {
			r.transition(amendments)
		} else if len(amendments) > 0 {
			r.backUp(Backup{Reason: "pre-lessons", Amended: digests(amendments)})
		}
		r.amend(lessons, amendments)
		return nil
	})
}

func (r *run) isIdle() bool {
	for _, e := range r.usage.entries {
		if r.now.Sub(e.LastUsed).Abs() < r.Settings.idle() {
			return false
		}
	}
	return true
}
