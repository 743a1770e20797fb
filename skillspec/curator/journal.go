package curator

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/skillspec"
)

// errGivenUp marks a change that was not made, and left nothing to finish.
var errGivenUp = errors.New("nothing was changed")

func (c *change) has(rel string) bool { return fspath.Exists(c.Root.Path(rel)) }

func isStaged(rel string) bool { return fspath.Within(rel, skillspec.StateDir+"/"+stagingDir) }

// apply can be repeated from any point.
func (c *change) apply() error {
	if slices.ContainsFunc(c.Replaces, func(m move) bool { return !c.has(m.From) }) { // All moves have been made.
		return c.finish()
	}
	for _, m := range c.Moves {
		if m.Was != "" && c.has(m.From) && !c.has(m.To) && surveyFolder(c.Root.Path(m.From)).fingerprint != m.Was {
			return c.undo(fmt.Errorf("%s was edited meanwhile", m.From))
		}
	}
	if i := slices.IndexFunc(c.Replaces, c.wasEdited); i >= 0 {
		return c.undo(fmt.Errorf("%s was edited meanwhile", c.Replaces[i].To))
	}
	for _, m := range c.Moves {
		var err error
		switch c.stepped(); {
		case !c.has(m.From):
		case !c.has(m.To):
			err = c.rename(m.From, c.Root.Path(m.To))
		case isStaged(m.From):
			err = fmt.Errorf("something else is at %s", m.To)
		}
		if err != nil {
			return c.undo(err)
		}
	}
	return c.finish()
}

func (c *change) wasEdited(replace move) bool {
	if replace.Was == "" {
		return false
	}
	content, _ := os.ReadFile(c.Root.Path(replace.To)) // To be missing is to be empty.
	return digest(string(content)) != replace.Was
}

func (c *change) rename(from, to string) error {
	if err := os.MkdirAll(path.Dir(to), 0o755); err != nil {
		return err
	}
	return robustio.Rename(c.Root.Path(from), to)
}

// undo takes back the moves that have been made.
func (c *change) undo(cause error) error {
	needsBackup := false
	for _, m := range slices.Backward(c.Moves) {
		isBackup := fspath.Within(m.To, skillspec.StateDir+"/"+backupsDir)
		switch {
		case !c.has(m.To) || isBackup && needsBackup:
		case c.has(m.From):
			needsBackup = needsBackup || isStaged(m.To) // Its place has been taken, so only the backup will have it.
		case m.Was != "" && isStaged(m.From) && surveyFolder(c.Root.Path(m.To)).fingerprint != m.Was: // Someone has edited what was put back.
		case c.rename(m.To, c.Root.Path(m.From)) != nil:
			return c.unfinished(cause)
		}
	}
	if needsBackup {
		cause = fmt.Errorf("%w; the newest backup has the skills as they were", cause)
	}
	return errors.Join(fmt.Errorf("%w: %w", errGivenUp, cause), c.clearStaging())
}

func (c *change) unfinished(cause error) error {
	return fmt.Errorf("the next run will try to finish the work in %s: %w", c.state(stagingDir), cause)
}

func (c *change) install(m move) error {
	target := fspath.Real(c.Root.Path(m.To)) // A link stays one.
	err := c.rename(m.From, target)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	content, err := os.ReadFile(c.Root.Path(m.From))
	info, statErr := os.Stat(c.Root.Path(m.From))
	if err = errors.Join(err, statErr); err == nil {
		err = atomicfile.Write(target, content, info.Mode().Perm())
	}
	return err
}

func (c *change) finish() error {
	for _, m := range c.Replaces {
		if c.stepped(); c.has(m.From) && !c.wasEdited(m) {
			if err := c.install(m); err != nil {
				return c.unfinished(err)
			}
		}
	}
	for _, dir := range c.Folders {
		if err := os.MkdirAll(c.Root.Path(dir), 0o755); err != nil {
			return c.unfinished(err)
		}
	}
	for _, dir := range c.Emptied {
		if info, err := os.Lstat(c.Root.Path(dir)); err == nil && info.IsDir() {
			_ = os.Remove(c.Root.Path(dir)) // Only if it is empty.
		}
	}
	c.stepped()
	if err := errors.Join(c.reindex(), c.appendLog()); err != nil { // Neither is worth stopping every later run for.
		c.Warnf("the index or the log is behind: %v", err)
	}
	return c.clearStaging()
}

// reindex leaves the manifest alone: no skill that it lists is ever moved.
func (c *change) reindex() error {
	if !c.Reindex || c.Shelf == plainShelf || !fspath.Exists(c.Root.Path(skillspec.IndexFile)) {
		return nil
	}
	index, err := c.Root.Load(nil).Index()
	if err != nil {
		return err
	}
	return index.Write()
}

func (c *change) appendLog() error {
	if c.stepped(); c.Log == "" {
		return nil
	}
	file, err := os.OpenFile(c.state(logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		written := min(max(info.Size()-c.LogSize, 0), int64(len(c.Log))) // By a run that was cut short.
		_, err = file.WriteString(c.Log[written:])
	}
	return errors.Join(err, file.Close())
}

// clearStaging removes the journal first: a replay would take a half-cleared folder for moves still to make.
func (c *Curator) clearStaging() error {
	c.stepped()
	dir := c.state(stagingDir)
	if err := os.Remove(dir + "/" + journalName); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if c.stepped(); os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, _ error) error { // A skill may have read-only folders.
		if e != nil && e.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// finishInterrupted completes a change whose journal was written, and forgets one whose was not.
func (c *Curator) finishInterrupted() error {
	if !fspath.Exists(c.state(stagingDir)) {
		return nil
	}
	journal, err := os.ReadFile(c.state(stagingDir + "/" + journalName))
	if errors.Is(err, fs.ErrNotExist) {
		return c.clearStaging()
	}
	interrupted := &change{Curator: c}
	if err == nil {
		err = json.Unmarshal(journal, interrupted)
	}
	for _, m := range slices.Concat(interrupted.Moves, interrupted.Replaces) { // It may have come with a clone.
		if err == nil && !(c.mayTouch(m.From) && c.mayTouch(m.To)) {
			err = fmt.Errorf("it would move %s to %s, which the curator never does", m.From, m.To)
		}
	}
	if err == nil && slices.ContainsFunc(slices.Concat(interrupted.Folders, interrupted.Emptied), func(dir string) bool { return !c.mayTouch(dir) }) {
		err = errors.New("it names a folder that is no shelf")
	}
	if err != nil {
		return fmt.Errorf("cannot finish the interrupted run in %s: %w", c.state(stagingDir), err)
	}
	if c.DryRun {
		return errors.New("a run was interrupted, and must be finished first; any verb does so, such as curator status")
	}
	if err = interrupted.apply(); errors.Is(err, errGivenUp) {
		c.Warnf("a run that was interrupted is given up, and %v", err)
		return nil
	} else if err == nil {
		c.Warnf("a run that was interrupted has been finished")
	}
	return err
}

func (l Layout) mayTouch(rel string) bool {
	return filepath.IsLocal(rel) && path.Clean(rel) == rel &&
		(rel == skillspec.LessonsFile || slices.ContainsFunc(append(l.liveShelves(), skillspec.StateDir), func(dir string) bool { return fspath.Within(rel, dir) }))
}
