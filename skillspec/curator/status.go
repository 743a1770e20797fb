package curator

import (
	"context"
	"fmt"
	"time"

	"github.com/gustlock/gustlock/internal/text"
)

// Status is one skill's standing.
type Status struct {
	Name      string    `json:"name"`
	Path      string    `json:"path"`
	State     State     `json:"state"`
	Uses      int       `json:"uses"`
	Lessons   int       `json:"lessons_logged"`
	Pinned    bool      `json:"pinned"`
	LastUsed  time.Time `json:"last_used,omitzero"`
	Exemption Exemption `json:"exempt,omitempty"`
	Next      State     `json:"next_state,omitempty"`
	Due       time.Time `json:"next_due,omitzero"`

	now time.Time
}

// Statuses describes one skill, or with "" all. It counts real use, but saves nothing.
func (c *Curator) Statuses(ctx context.Context, name string) ([]Status, error) {
	statuses := []Status{}
	err := c.do(ctx, func(r *run) error {
		r.onlyLooks = true
		skills := r.skills.sorted
		if name != "" {
			one, err := r.skills.find(name)
			if err != nil {
				return err
			}
			skills = func() []*skill { return []*skill{one} }
		}
		err := r.countUses()
		for _, s := range skills() {
			statuses = append(statuses, r.status(s))
		}
		return err
	})
	return statuses, err
}

func (r *run) status(s *skill) Status {
	e := r.entry(s)
	status := Status{Name: s.name, Path: s.rel, State: e.State, Uses: e.Uses, Lessons: e.Lessons, Pinned: e.Pinned, LastUsed: e.LastUsed, Exemption: r.exemption(s), now: r.now}
	if status.Exemption != NotExempt || s.isArchived {
		return status
	}
	since := r.lastActive(s)
	status.Next, status.Due = r.stateAtAge(r.now.Sub(since)), r.now
	switch {
	case status.Next != e.State:
	case e.State == Active && r.Settings.stale() < r.Settings.archive():
		status.Next, status.Due = Stale, since.Add(r.Settings.stale())
	default:
		status.Next, status.Due = Archived, since.Add(r.Settings.archive())
	}
	return status
}

// Outlook words what comes next.
func (s Status) Outlook() string {
	switch {
	case s.State == Archived:
		return "none"
	case s.Exemption != NotExempt:
		return "never: it is " + string(s.Exemption)
	case !s.Due.After(s.now):
		return string(s.Next) + ", due now"
	}
	days := int((s.Due.Sub(s.now) + day - 1) / day)
	return fmt.Sprintf("%s in %s, on %s", s.Next, text.Count(days, "day"), s.Due.Format(time.DateOnly))
}

// LastUse words when it was.
func (s Status) LastUse() string { return timestamp(s.LastUsed) }
