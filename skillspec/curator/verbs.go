package curator

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/skillspec"
)

func (c *Curator) on(ctx context.Context, name string, work func(*run, *skill) error) error {
	return c.do(ctx, func(r *run) error {
		s, err := r.skills.find(name)
		if err != nil {
			return err
		}
		return work(r, s)
	})
}

// Record counts one use.
func (c *Curator) Record(ctx context.Context, name string) error {
	return c.on(ctx, name, func(r *run, s *skill) error {
		e, note := r.update(s), ""
		e.Uses, e.LastUsed = e.Uses+1, r.now
		if e.State == Stale || e.State == Candidate {
			if err := r.verify(s, "record"); err != nil {
				c.Warnf("%v", err)
			} else {
				e.State, note = Active, fmt.Sprintf(" (promoted %s → active)", e.State)
			}
		}
		r.logf("record %s%s", name, note)
		return nil
	})
}

// Pin keeps a skill from ever being moved, or lets it be again.
func (c *Curator) Pin(ctx context.Context, name string, pinned bool) error {
	return c.on(ctx, name, func(r *run, s *skill) error {
		verb := "pin"
		if r.update(s).Pinned = pinned; !pinned {
			verb = "unpin"
		}
		r.logf("%s %s", verb, name)
		r.sayf("%s %s", verb, name)
		return nil
	})
}

// Archive retires a skill by hand.
func (c *Curator) Archive(ctx context.Context, name string) error {
	return c.on(ctx, name, func(r *run, s *skill) error {
		if s.isArchived {
			r.said = append(r.said, name+" is already archived")
			return nil
		}
		if why := r.exemption(s); why != NotExempt {
			return fmt.Errorf("cannot archive %s: it is %s", name, why)
		}
		if err := checkMovable(s); err != nil {
			return err
		}
		r.backUp(Backup{Reason: "pre-archive " + name})
		r.sayf("%s %s → archived", name, r.entry(s).State)
		r.retire(s, "manual")
		return nil
	})
}

// checkMovable knows that a folder's move changes its "..".
func checkMovable(s *skill) error {
	if info, err := os.Stat(s.dir); err == nil && info.Mode().Perm()&0o200 == 0 && os.Geteuid() > 0 {
		return fmt.Errorf("cannot archive %s: its folder is read-only", s.name)
	}
	return nil
}

func (r *run) retire(s *skill, reason string) {
	e := r.update(s)
	e.State, e.ArchivedAt = Archived, r.now
	r.change.moveSkill(s, r.Root.Path(r.archive()+"/"+s.name))
	r.change.Reindex = true
	r.logf("archive %s (from %s, reason=%s)", s.name, s.rel, reason)
}

// Restore brings any skill back from the archive, where the original may have put a human's.
func (c *Curator) Restore(ctx context.Context, name string) error {
	return c.on(ctx, name, func(r *run, s *skill) error {
		shelf := c.Shelf
		if shelf != plainShelf {
			shelf = skillspec.ShelfOf(s.read().Root.Get("tier").Str())
		}
		place := shelf + "/" + name
		switch {
		case !s.isArchived && fspath.Exists(c.Root.Path(c.archive()+"/"+name)):
			return fmt.Errorf("cannot restore %s: %s has taken its name; rename one", name, s.rel)
		case !s.isArchived:
			return fmt.Errorf("cannot restore %s: it is not in the archive", name)
		case fspath.Exists(c.Root.Path(place)):
			return fmt.Errorf("cannot restore %s: something is at %s", name, place)
		}
		if err := r.verify(s, "restore"); err != nil {
			return err
		}
		r.backUp(Backup{Reason: "pre-restore " + name})
		e := r.update(s)
		e.State, e.ArchivedAt, e.ActiveSince = Active, time.Time{}, r.now
		r.change.moveSkill(s, c.Root.Path(place))
		r.change.Reindex = true
		r.logf("restore %s → %s", name, place)
		r.sayf("%s archived → active (in %s)", name, place)
		return nil
	})
}

// Promote makes a stale skill or a candidate active, and has it age from now.
func (c *Curator) Promote(ctx context.Context, name string) error {
	return c.on(ctx, name, func(r *run, s *skill) error {
		from := r.entry(s).State
		switch from {
		case Archived:
			return fmt.Errorf("%s is archived; curator restore brings it back", name)
		case Active:
			r.said = append(r.said, name+" is already active")
			return nil
		}
		if err := r.verify(s, "promote"); err != nil {
			return err
		}
		e := r.update(s)
		e.State, e.ActiveSince = Active, r.now
		r.logf("promote %s (from %s)", name, from)
		r.sayf("%s %s → active", name, from)
		return nil
	})
}
