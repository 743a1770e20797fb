package curator

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// modelSkill is all that the manual says decides a skill's fate.
type modelSkill struct {
	state        State
	uses         int
	pinned       bool
	seen, edited time.Time // seen is its last use, or when it was first seen or brought back
}

type model map[string]modelSkill

func (m model) transition(now time.Time) {
	for name, s := range m {
		if name == "human" || s.pinned || s.state == Archived {
			continue
		}
		if s.seen.IsZero() {
			s.seen = now
		}
		switch age := now.Sub(latest(s.seen, s.edited)); {
		case age > 90*day:
			s.state = Archived
		case age > 30*day:
			s.state = Stale
		default:
			s.state = Active
		}
		m[name] = s
	}
}

func TestRandomVerbsAgreeWithAModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		d, random := newDojo(t), rand.New(rand.NewPCG(seed, 8))
		d.Settings.BackupKeep = 1000
		d.add("a", "b", "c")
		d.write("skills/human/SKILL.md", skillText("human", "human"))
		fresh := modelSkill{state: Active, edited: start}
		m, backups, history := model{"a": fresh, "b": fresh, "c": fresh, "human": fresh}, map[string]model{}, ""
		for range 80 {
			name := []string{"a", "b", "c", "human"}[random.IntN(4)]
			verb := []string{"record", "pin", "archive", "restore", "promote", "transition", "transition", "wait", "wait", "edit", "backup", "rollback"}[random.IntN(12)]
			history += fmt.Sprintf("%s %s, ", verb, name)
			s, before, refused := m[name], maps.Clone(m), false
			var err error
			switch verb {
			case "record":
				if err, s.uses, s.seen = d.Record(ctx, name), s.uses+1, d.time; s.state == Stale {
					s.state = Active
				}
			case "pin":
				s.pinned = random.IntN(3) == 0
				err = d.Pin(ctx, name, s.pinned)
			case "archive":
				if err, refused = d.Archive(ctx, name), s.state != Archived && (s.pinned || name == "human"); !refused {
					s.state = Archived
				}
			case "restore":
				if err, refused = d.Restore(ctx, name), s.state != Archived; !refused {
					s.state, s.seen = Active, d.time
				}
			case "promote":
				if err, refused = d.Promote(ctx, name), s.state == Archived; s.state == Stale {
					s.state, s.seen = Active, d.time
				}
			case "wait":
				d.wait([]int{1, 29, 30, 31, 60, 91}[random.IntN(6)])
			case "edit":
				if s.state != Archived && name != "human" {
					d.write("skills/"+name+"/notes.md", timestamp(d.time))
					s.edited = d.time
				}
			case "backup":
				err = d.Backup(ctx, "manual")
			}
			switch m[name] = s; verb {
			case "transition":
				err = d.Transition(ctx)
				m.transition(d.time)
			case "rollback":
				// What becomes of a skill that is pinned has a test of its own.
				if ids := slices.Sorted(maps.Keys(backups)); len(ids) > 0 && !m["a"].pinned && !m["b"].pinned && !m["c"].pinned {
					id := ids[random.IntN(len(ids))]
					err, m = d.Rollback(ctx, id), maps.Clone(backups[id])
				}
			}
			for _, backup := range d.Backups() {
				if backups[backup.ID] == nil {
					backups[backup.ID] = before
				}
			}
			statuses, statusErr := d.Statuses(ctx, "")
			d.must(statusErr)
			for _, got := range statuses {
				if want := m[got.Name]; (err != nil) != refused || len(statuses) != len(m) || len(d.places()) != len("a b c human")+len(".archive/")*m.archived() ||
					got.State != want.state || got.Uses != want.uses || got.Pinned != want.pinned {
					t.Fatalf("seed %d: %s\nerror %v; in %q got %+v, want %+v", seed, history, err, d.places(), got, want)
				}
			}
		}
	}
}

func (m model) archived() (count int) {
	for _, s := range m {
		if s.state == Archived {
			count++
		}
	}
	return count
}
