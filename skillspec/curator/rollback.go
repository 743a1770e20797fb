package curator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
)

// FindBackup returns the backup with an id, or with "" the newest.
func (l Layout) FindBackup(id string) (Backup, error) {
	backups := l.Backups()
	for _, backup := range slices.Backward(backups) {
		if backup.ID == id || id == "" {
			return backup, nil
		}
	}
	if len(backups) == 0 {
		return Backup{}, errors.New("there is no backup")
	}
	return Backup{}, fmt.Errorf("there is no backup %s; curator rollback --list shows them", text.Quote(id))
}

// rollback compares the shelves with those of a backup that has been unpacked.
type rollback struct {
	*run
	backup        Backup
	earlier       skillspec.Root
	going, coming []*skill
	kept          []string
}

// Rollback puts back the skills, the usage file and the manifest as a backup has them.
func (c *Curator) Rollback(ctx context.Context, id string) error {
	return c.doWithoutUsage(ctx, func(r *run) error {
		backup, err := c.FindBackup(id)
		if err != nil {
			return err
		}
		b := &rollback{run: r, backup: backup, earlier: skillspec.Root(r.change.stage())}
		if err := c.unpack(c.backupFile(backup.ID, tarballName), string(b.earlier)); err != nil {
			return fmt.Errorf("nothing was changed, since the backup %s cannot be unpacked: %w", backup.ID, err)
		}
		r.usage, _ = loadUsage(c.state(usageFile)) // A broken one may be the reason for the rollback.
		if err := b.planSkills(); err != nil {
			return err
		}
		files := slices.DeleteFunc([]string{usagePath, skillspec.ManifestFile}, func(rel string) bool {
			return treeDigest(fspath.Real(c.Root.Path(rel)), nil) == treeDigest(b.earlier.Path(rel), nil)
		})
		if len(b.going)+len(b.coming)+len(files) == 0 {
			r.said = append(r.said, "nothing needs to change to be as in "+backup.ID)
			return nil
		}
		b.carryOut(files)
		return nil
	})
}

func (b *rollback) carryOut(files []string) {
	before := Backup{Reason: "pre-rollback to " + b.backup.ID, Written: map[string]string{}, Discarded: map[string]string{}}
	for _, s := range b.coming {
		before.Written[s.name] = s.digest()
	}
	for _, s := range b.going {
		if before.Written[s.name] != s.digest() {
			before.Discarded[s.name] = s.digest()
		}
	}
	undo := b.backUp(before, b.backup.ID)
	for _, s := range b.going { // All of these first: where letter case is ignored, one may hold another's place.
		b.change.moveSkill(s, b.change.stage())
	}
	for _, s := range b.coming {
		flush(s.dir)
		b.change.moveSkill(s, b.Root.Path(s.rel))
	}
	for _, shelf := range slices.Backward(b.shelves()) {
		if fspath.Exists(b.earlier.Path(shelf)) {
			b.change.Folders = append(b.change.Folders, shelf)
		} else {
			b.change.Emptied = append(b.change.Emptied, shelf)
		}
	}
	b.keepProtections()
	for _, rel := range files {
		if fspath.Exists(b.earlier.Path(rel)) {
			flush(b.earlier.Path(rel))
			b.change.replace(b.earlier.Path(rel), b.Root.Path(rel))
		} else {
			b.change.discard(b.Root.Path(rel))
		}
	}
	if fspath.Exists(b.state(cursorsFile)) { // The uses since then are counted again from the logs.
		b.change.discard(b.state(cursorsFile))
	}
	b.change.Reindex = true
	b.logf("rollback to %s", b.backup.ID)
	if b.sayf("roll back to %s", b.backup.ID); !b.DryRun {
		b.said = append(b.said, "to undo this: curator rollback --id "+undo)
	}
}

// keepProtections carries the pins and manifest lines of the skills that are left into the earlier files, and tells of the others.
func (b *rollback) keepProtections() {
	earlier, err := loadUsage(b.earlier.Path(usagePath))
	manifest, _ := os.ReadFile(b.earlier.Path(skillspec.ManifestFile)) // There may have been none.
	listed := skillspec.ManifestNames(string(manifest))
	names, wasBundled := slices.Clone(listed), text.Set(listed)
	for _, name := range slices.Sorted(maps.Keys(b.skills.byName)) {
		isKept := slices.Contains(b.kept, name)
		if isNew := b.skills.bundled[name] && !wasBundled[name]; isNew && isKept {
			names = append(names, name)
		} else if isNew {
			b.sayf("take %s off the bundled list, as it was then", name)
		}
		if err != nil || b.usage == nil || !b.usage.peek(name).Pinned || earlier.peek(name).Pinned {
			continue
		}
		if isKept {
			*earlier.of(name) = b.usage.peek(name)
		} else {
			b.sayf("unpin %s, as it was then", name)
		}
	}
	b.change.fail(os.MkdirAll(b.earlier.Path(skillspec.StateDir), 0o755))
	if err == nil && earlier.isChanged() {
		b.change.fail(os.WriteFile(b.earlier.Path(usagePath), earlier.encode(b.now), 0o644))
	}
	if len(names) > len(listed) {
		slices.Sort(names)
		b.change.fail(os.WriteFile(b.earlier.Path(skillspec.ManifestFile), []byte(strings.Join(names, "\n")+"\n"), 0o644))
	}
}

// copiesIn returns, by name, all that stands on the shelves under a root: skills, and anything else.
func (l Layout) copiesIn(root skillspec.Root) (map[string][]*skill, error) {
	copies := map[string][]*skill{}
	for _, shelf := range l.shelves() {
		entries, err := os.ReadDir(root.Path(shelf))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, e := range entries {
			if shelf+"/"+e.Name() != l.archive() {
				copies[e.Name()] = append(copies[e.Name()], newSkill(root, shelf, e))
			}
		}
	}
	return copies, nil
}

// planSkills goes name by name, so that none ends up both live and archived.
func (b *rollback) planSkills() error {
	now, err := b.copiesIn(b.Root)
	then, thenErr := b.copiesIn(b.earlier)
	if err = errors.Join(err, thenErr); err != nil {
		return err
	}
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(now)), slices.Collect(maps.Keys(then))))))
	for _, name := range names {
		without := func(these, those []*skill) []*skill {
			return slices.DeleteFunc(slices.Clone(these), func(s *skill) bool {
				return slices.ContainsFunc(those, func(other *skill) bool { return other.rel == s.rel && other.digest() == s.digest() })
			})
		}
		for _, s := range now[name] {
			s.survey() // Before it is compared, so that no later edit goes unnoticed.
		}
		going := without(now[name], then[name])
		if len(going) == 0 && len(now[name]) == len(then[name]) {
			continue
		}
		if why := b.whyKept(going, then[name]); why != NotExempt {
			b.kept = append(b.kept, name)
			b.sayf("leave %s as it is: it is %s, and was made or changed since", name, why)
			continue
		}
		coming := without(then[name], now[name])
		b.going, b.coming = append(b.going, going...), append(b.coming, coming...)
		for _, s := range going {
			if len(coming) == 0 {
				b.sayf("take away %s, which is newer; the new backup keeps it", s.rel)
			}
		}
		for _, s := range coming {
			b.sayf("put back %s", s.rel)
		}
		if b.backup.Written[name] != "" && !strings.HasPrefix(b.backup.Reason, "pre-rollback") {
			b.said = append(b.said, "the lessons that "+name+" had absorbed stay amended-to-skill; set them to active to have them applied again")
		}
	}
	return nil
}

// whyKept finds a person's work among the copies that would go.
func (b *rollback) whyKept(going, earlier []*skill) Exemption {
	for _, s := range going {
		why := b.exemption(s)
		if s.read() == nil {
			why = HumanMade
		}
		if why == NotExempt && slices.ContainsFunc(earlier, func(old *skill) bool { return old.read() != nil && old.read().IsParsed() && !old.read().IsAgentMade() }) {
			why = HumanMade // Someone has handed it over since.
		}
		// A person's skill that the original has archived by mistake may come out.
		wasRetired := s.isArchived && b.usage != nil && b.usage.peek(s.name).State == Archived &&
			slices.ContainsFunc(earlier, func(old *skill) bool { return old.digest() == s.digest() })
		if why != NotExempt && !wasRetired && b.backup.Written[s.name] != s.digest() {
			return why
		}
	}
	return NotExempt
}
