package curator

import (
	"context"
	"fmt"
	"os"
	"path"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
)

// The curator's files, in the root's .dojo.
const (
	usageFile    = "skill-usage.json"
	settingsFile = "curator.env"
	logFile      = "curator.log"
	pendingFile  = "pending-amendments.md"
	backupsDir   = "curator-backups"
	stagingDir   = "curator-staging"
	reportsDir   = "logs/curator"
	cursorsFile  = "logs/curator-sessions.json"
)

const (
	archiveName = ".archive" // Copilot loads nothing from a dot folder.
	plainShelf  = ".github/skills"
)

// Layout is where a collection's skills are.
type Layout struct {
	Root  skillspec.Root
	Shelf string // from the root: "skills", or ".github/skills" where a plain repository has a .dojo at its top
}

// Find takes a dojo, a repository, Copilot's own folder, or the skills folder of any of them.
func Find(given skillspec.Root) (Layout, error) {
	has := func(root skillspec.Root, rel string) bool { return fspath.IsDir(root.Path(rel)) }
	root := given
	if path.Base(string(root)) == skillspec.SkillsDir && !has(root, skillspec.SkillsDir) && !has(root, skillspec.StateDir) && !has(root, plainShelf) {
		root = skillspec.Root(root.Path(".."))
	}
	if !has(root, skillspec.SkillsDir) && has(root, plainShelf) {
		root = skillspec.Root(root.Path(".github"))
	}
	if repository := skillspec.Root(root.Path("..")); path.Base(string(root)) == ".github" && !has(root, skillspec.StateDir) {
		switch {
		case fspath.Real(root.Path(skillspec.SkillsDir)) == repository.Path(skillspec.SkillsDir): // The link that skillspec init makes.
			root = repository
		case has(repository, skillspec.StateDir) && !has(repository, skillspec.SkillsDir) && !has(repository, skillspec.OptionalDir):
			return Layout{repository, plainShelf}, nil
		}
	}
	if has(root, skillspec.SkillsDir) || has(root, skillspec.OptionalDir) || has(root, skillspec.StateDir) {
		return Layout{root, skillspec.SkillsDir}, nil
	}
	return Layout{}, fmt.Errorf("%s has neither skills/ nor %s/; name the folder with --root or DOJO_ROOT", text.Quote(string(given)), plainShelf)
}

func (l Layout) state(name string) string { return l.Root.Path(skillspec.StateDir + "/" + name) }
func (l Layout) archive() string          { return l.Shelf + "/" + archiveName }

// liveShelves lists, from the root, the folders of skills that are not archived.
func (l Layout) liveShelves() []string {
	if l.Shelf == plainShelf {
		return []string{l.Shelf}
	}
	return []string{l.Shelf, skillspec.OptionalDir}
}

// shelves is in the order in which a name is looked up.
func (l Layout) shelves() []string { return append(l.liveShelves(), l.archive()) }

// lock waits for other runs. The system frees the lock if the process dies.
func (l Layout) lock(ctx context.Context) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	defer cancel()
	// With the folder itself as the lock, looking at a dojo leaves no trace in it. Windows and NFS need a file.
	lock := flock.New(string(l.Root), flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLock(); err != nil || runtime.GOOS == "windows" {
		if err := os.MkdirAll(l.state(""), 0o755); err != nil {
			return nil, err
		}
		lock = flock.New(l.state("curator.lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	}
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("another curator seems to be at work in %s: %w", l.Root, err)
	}
	return func() { lock.Close() }, nil
}
