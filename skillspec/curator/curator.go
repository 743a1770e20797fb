// Package curator retires the skills that agents made and nobody uses. It moves
// no other skill, deletes none, and each of its runs happens wholly or not at all.
package curator

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/text"
)

// Curator looks after one collection of skills.
type Curator struct {
	Layout
	Settings Settings
	Home     copilot.Home // whose session logs tell of real use
	Clock    func() time.Time
	Out      io.Writer
	Warnf    func(format string, args ...any)
	DryRun   bool

	step func() // a test's chance to die between any two writes
}

// run is one verb at work, under the lock. Nothing reaches the disk until it commits.
type run struct {
	*Curator
	ctx       context.Context
	now       time.Time
	usage     *usage
	skills    inventory
	change    *change
	said      []string
	onlyLooks bool
	isBlind   bool             // some log could not be read, so a skill may be in use unseen
	verdicts  map[string]error // by verifier
}

// do runs work and commits what it has planned. Of its errors, only [blocked] is committed too.
func (c *Curator) do(ctx context.Context, work func(*run) error) error {
	return c.doWithoutUsage(ctx, func(r *run) (err error) {
		if r.usage, err = loadUsage(c.state(usageFile)); err != nil {
			return err
		}
		return work(r)
	})
}

// doWithoutUsage is for the verbs that mend a broken usage file.
func (c *Curator) doWithoutUsage(ctx context.Context, work func(*run) error) error {
	unlock, err := c.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := c.finishInterrupted(); err != nil {
		return err
	}
	r := &run{Curator: c, ctx: ctx, now: c.Clock().UTC().Truncate(time.Second), change: &change{Curator: c}, verdicts: map[string]error{}}
	defer r.change.abandon()
	if r.skills, err = c.inventory(); err != nil {
		return err
	}
	refusal := work(r)
	if _, isLogged := refusal.(blocked); refusal != nil && !isLogged { //nolint:errorlint // It is never wrapped.
		return refusal
	}
	if !c.DryRun && !r.onlyLooks {
		if r.usage != nil && r.usage.isChanged() {
			r.change.write(c.state(usageFile), r.usage.encode(r.now))
		}
		if err := r.change.commit(); err != nil {
			return err
		}
	}
	for _, line := range r.said {
		fmt.Fprintln(c.Out, text.Printable(line))
	}
	return refusal
}

// sayf tells of something that the run does, once it has.
func (r *run) sayf(format string, args ...any) {
	if r.DryRun {
		format = "would: " + format
	}
	r.said = append(r.said, fmt.Sprintf(format, args...))
}

func (r *run) logf(format string, args ...any) {
	r.change.Log += timestamp(r.now) + " " + text.Printable(fmt.Sprintf(format, args...)) + "\n"
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.UTC().Format(time.RFC3339)
}

// stampLayout names backups and reports.
const stampLayout = "20060102T150405Z"
