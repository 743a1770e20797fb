package curator

import (
	"archive/tar"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"time"

	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
)

const (
	tarballName  = "skills.tgz"
	manifestName = "manifest.json"
)

// Backup is what a backup's manifest.json says.
type Backup struct {
	ID        string `json:"-"`
	CreatedAt string `json:"created_at"`
	Reason    string `json:"reason"`
	Size      int64  `json:"size_bytes"`

	// The original's backups lack these.
	Skills    []string          `json:"skills"`              // by their paths below a shelf
	Written   map[string]string `json:"written,omitempty"`   // the digests of the skills that the run then wrote, which are no person's edits
	Discarded map[string]string `json:"discarded,omitempty"` // and of those that it took away
}

// stamps lists the entries of a folder that start with a stamp and end with suffix, oldest first.
func stamps(dir, suffix string) []string {
	entries, _ := os.ReadDir(dir) // There may be none yet.
	var names []string
	for _, e := range entries {
		if _, err := time.Parse(stampLayout+suffix, e.Name()); err == nil && e.IsDir() {
			names = append(names, e.Name())
		}
	}
	return names
}

// nextStamp comes after all the others, even within one second or after the clock has been put back.
func (r *run) nextStamp(taken []string) string {
	at := r.now
	if len(taken) > 0 {
		newest, _ := time.Parse(stampLayout, taken[len(taken)-1][:len(stampLayout)])
		at = latest(at, newest.Add(time.Second))
	}
	return at.Format(stampLayout)
}

// Backups lists them, oldest first.
func (l Layout) Backups() []Backup {
	var backups []Backup
	for _, id := range stamps(l.state(backupsDir), "") {
		backup := Backup{ID: id}
		content, _ := os.ReadFile(l.backupFile(id, manifestName))
		_ = json.Unmarshal(content, &backup) // The tarball is what counts.
		backups = append(backups, backup)
	}
	return backups
}

func (l Layout) backupFile(id, name string) string {
	return l.state(backupsDir + "/" + id + "/" + name)
}

// Backup takes one by hand. Its id is the last line that is printed.
func (c *Curator) Backup(ctx context.Context, reason string) error {
	return c.doWithoutUsage(ctx, func(r *run) error {
		r.sayf("%s", r.backUp(Backup{Reason: reason}))
		return nil
	})
}

// backUp stages a backup of the skills as they are now.
func (r *run) backUp(backup Backup, spared ...string) (id string) {
	older := r.Backups()
	backup.ID, backup.CreatedAt = r.nextStamp(stamps(r.state(backupsDir), "")), timestamp(r.now)
	if r.DryRun {
		backup.Skills = []string{}
		_ = r.walkBackedUp(func(_, name string, _ fs.DirEntry) error { // The real run reports what cannot be read.
			backup.Skills = r.noteSkill(backup.Skills, name)
			return nil
		})
		r.prune(append(older, backup), spared)
		return backup.ID
	}
	dir := r.change.stage()
	err := os.Mkdir(dir, 0o755)
	if err == nil {
		err = r.pack(dir+"/"+tarballName, &backup)
	}
	if err == nil {
		manifest, _ := json.MarshalIndent(backup, "", "  ") // Strings and numbers always encode.
		err = atomicfile.Write(dir+"/"+manifestName, append(manifest, '\n'), 0o644)
	}
	r.change.fail(err)
	r.change.move(dir, r.state(backupsDir+"/"+backup.ID))
	r.logf("backup %s reason=%q", backup.ID, backup.Reason)
	r.prune(append(older, backup), spared)
	return backup.ID
}

// prune drops the backups past the number to keep, but none that holds the only copy of a skill. The last is the new one.
func (r *run) prune(backups []Backup, spared []string) {
	keep := max(r.Settings.BackupKeep, 1)
	if len(backups) <= keep {
		return
	}
	held := text.Set(backups[len(backups)-1].Skills)
	isSole := func(name string) bool { return !held[name] }
	for i, backup := range slices.Backward(backups[:len(backups)-1]) {
		skills, err := backup.Skills, error(nil)
		if skills == nil || slices.ContainsFunc(skills, isSole) { // Then older ones depend on what it really holds.
			skills, err = r.skillsIn(backup)
		}
		if err != nil {
			r.Warnf("the backup %s is kept, since it cannot be read: %v", backup.ID, err)
			continue
		}
		if i < len(backups)-keep && !slices.Contains(spared, backup.ID) && !slices.ContainsFunc(skills, isSole) && r.hasAgain(backup.Discarded) {
			if r.sayf("drop the old backup %s", backup.ID); !r.DryRun {
				r.change.discard(r.state(backupsDir + "/" + backup.ID))
				r.logf("prune_backup %s", backup.ID)
			}
		}
		maps.Copy(held, text.Set(skills))
	}
}

// hasAgain reports whether all that a rollback took away is on the shelves once more.
func (r *run) hasAgain(discarded map[string]string) bool {
	for name, was := range discarded {
		if s := r.skills.byName[name]; s == nil || s.digest() != was {
			return false
		}
	}
	return true
}

func (l Layout) skillsIn(backup Backup) (names []string, err error) {
	err = l.readTarball(l.backupFile(backup.ID, tarballName), func(name string, _ *tar.Header, _ io.Reader) error {
		names = l.noteSkill(names, name)
		return nil
	})
	return names, err
}

// noteSkill adds the skill, at any depth, that a member of a tarball is the SKILL.md of.
func (l Layout) noteSkill(names []string, member string) []string {
	for _, shelf := range slices.Backward(l.shelves()) { // The archive lies within the first.
		if below, ok := fspath.Rel(path.Dir(member), shelf); ok && path.Base(member) == skillspec.FileName {
			return append(names, below)
		}
	}
	return names
}
