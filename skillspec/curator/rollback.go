package curator

import (
	"bytes"
	"context"
	"crypto/sha256"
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
	backup  Backup
	earlier skillspec.Root
	moves   [][2]string // from and to; to "" is into the new backup alone
	kept    []string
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
			return sameTree(fspath.Real(c.Root.Path(rel)), b.earlier.Path(rel))
		})
		if len(b.moves)+len(files) == 0 {
			r.said = append(r.said, "there is nothing to roll back to "+backup.ID)
			return nil
		}
		b.carryOut(files)
		return nil
	})
}

func (b *rollback) carryOut(files []string) {
	undo := b.backUp(Backup{Reason: "pre-rollback to " + b.backup.ID}, b.backup.ID)
	for _, m := range b.moves {
		if m[1] == "" {
			b.change.discard(m[0])
		} else {
			b.change.move(m[0], m[1])
		}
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

// keepProtections carries the pins and manifest lines of the skills that are left into the earlier files, and tells of other pins.
func (b *rollback) keepProtections() {
	earlier, err := loadUsage(b.earlier.Path(usagePath))
	manifest, _ := os.ReadFile(b.earlier.Path(skillspec.ManifestFile)) // There may have been none.
	listed := skillspec.ManifestNames(string(manifest))
	names := slices.Clone(listed)
	for _, name := range slices.Sorted(maps.Keys(b.skills.byName)) {
		isKept := slices.Contains(b.kept, name)
		if isKept && b.skills.bundled[name] && !slices.Contains(listed, name) {
			names = append(names, name)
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
				return slices.ContainsFunc(those, func(other *skill) bool { return other.rel == s.rel && sameTree(s.dir, other.dir) })
			})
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
		for _, s := range going {
			if b.moves = append(b.moves, [2]string{s.dir, ""}); len(coming) == 0 {
				b.sayf("take away %s, which is newer; the new backup keeps it", s.rel)
			}
		}
		for _, s := range coming {
			b.moves = append(b.moves, [2]string{s.dir, b.Root.Path(s.rel)})
			b.sayf("put back %s", s.rel)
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
		// What is in the archive by mistake may come out, and the curator's own amendment may go.
		isUntouched := slices.ContainsFunc(earlier, func(old *skill) bool {
			return s.isArchived && sameTree(s.dir, old.dir) ||
				old.rel == s.rel && s.read() != nil && b.backup.Amended[s.name] == digest(s.read().Content) && sameTreeBut(s.dir, old.dir, skillspec.FileName)
		})
		if why != NotExempt && !isUntouched {
			return why
		}
	}
	return NotExempt
}

func digest(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// sameTree compares names, modes, bytes and links. Two that are missing are the same; one that cannot be read is not.
func sameTree(a, b string) bool { return sameTreeBut(a, b, "") }

func sameTreeBut(a, b, skipped string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	switch {
	case errA != nil || errB != nil:
		return errors.Is(errA, fs.ErrNotExist) && errors.Is(errB, fs.ErrNotExist)
	case infoA.Mode() != infoB.Mode():
		return false
	case infoA.IsDir():
		entriesA, errA := os.ReadDir(a)
		entriesB, errB := os.ReadDir(b)
		return errA == nil && errB == nil && slices.EqualFunc(entriesA, entriesB, func(x, y fs.DirEntry) bool {
			return x.Name() == y.Name() && (x.Name() == skipped || sameTree(a+"/"+x.Name(), b+"/"+y.Name()))
		})
	case infoA.Mode().IsRegular():
		contentA, errA := os.ReadFile(a)
		contentB, errB := os.ReadFile(b)
		return errA == nil && errB == nil && bytes.Equal(contentA, contentB)
	}
	targetA, errA := os.Readlink(a)
	targetB, errB := os.Readlink(b)
	return errA == nil && errB == nil && targetA == targetB
}
