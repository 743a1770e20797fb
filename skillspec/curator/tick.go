package curator

import (
	"context"
	"os"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// A last run in the future was by a wrong clock, and must not stop all later ones.
func (c *Curator) isDue(lastRun time.Time) bool {
	since := c.Clock().Sub(lastRun)
	return since >= c.Settings.interval() || since < -time.Hour
}

// Tick is Transition for cron: it waits until one is due and the skills are idle. When they are, it also applies deferred amendments.
func (c *Curator) Tick(ctx context.Context, force bool) error {
	if !force && !c.DryRun && !fspath.Exists(c.state(pendingFile)) && !fspath.Exists(c.state(stagingDir)) {
		// Most ticks end here, with no lock and no decoding. A file that is broken gives no time, and is reported below.
		content, _ := os.ReadFile(c.state(usageFile))
		if lastRun, err := time.Parse(time.RFC3339, gjson.GetBytes(content, "last_run_at").Str); err == nil && !c.isDue(lastRun) {
			return nil
		}
	}
	return c.do(ctx, func(r *run) error {
		if err := r.countUses(); err != nil {
			return err
		}
		if !force && !r.isIdle() {
			if c.DryRun {
				r.said = append(r.said, "the tick waits, since a skill was used in the last "+text.Count(c.Settings.MinIdleHours, "hour"))
			}
			return nil
		}
		lessons, amendments, err := r.deferredAmendments()
		if err != nil {
			return err
		}
		switch amended := digests(amendments); {
		case force || c.isDue(r.usage.lastRun):
			r.transition(amended)
		case len(amended) > 0:
			r.backUp(Backup{Reason: "pre-lessons", Written: amended})
		case c.DryRun:
			r.said = append(r.said, "no transition is due until "+timestamp(r.usage.lastRun.Add(c.Settings.interval())))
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
