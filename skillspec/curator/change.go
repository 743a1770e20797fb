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
	"strconv"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/skillspec"
)

const journalName = "journal.json"

// change is what a run does to the disk. All that is new is first written into
// a staging folder, so that a full disk changes nothing. Then the journal is,
// and from there on only renames are needed, which the next run can finish.
type change struct {
	*Curator `json:"-"`

	Moves    []move   `json:"moves"`    // each to where nothing is
	Replaces []move   `json:"replaces"` // of files, by staged ones
	Folders  []string `json:"folders"`  // that should exist afterwards
	Emptied  []string `json:"emptied"`  // that should not, if they are empty
	Reindex  bool     `json:"reindex"`
	Log      string   `json:"log"`
	LogSize  int64    `json:"log_size"`

	staged      int
	madeState   bool
	isCommitted bool
	err         error // the first of the staging
}

// move has paths from the root, so that a dojo can be moved with a journal in it.
type move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (c *Curator) stepped() {
	if c.step != nil {
		c.step()
	}
}

// stage returns a path in the staging folder at which nothing is yet.
func (c *change) stage() string {
	if c.staged++; c.staged == 1 {
		c.madeState = !fspath.Exists(c.state(""))
		c.fail(os.MkdirAll(c.state(stagingDir), 0o755))
	}
	c.stepped()
	return c.state(stagingDir) + "/" + strconv.Itoa(c.staged)
}

func (c *change) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *change) move(from, to string) {
	c.Moves = append(c.Moves, move{c.Root.Rel(from), c.Root.Rel(to)})
}

// discard takes something away that a backup has, or that is itself an old backup or report.
func (c *change) discard(path string) { c.move(path, c.stage()) }

// write replaces a file and keeps its mode.
func (c *change) write(path string, content []byte) {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	staged := c.stage()
	c.fail(atomicfile.Write(staged, content, mode))
	c.replace(staged, path)
}

func (c *change) replace(staged, path string) {
	c.Replaces = append(c.Replaces, move{c.Root.Rel(staged), c.Root.Rel(path)})
}

func (c *change) commit() error {
	if c.staged == 0 && len(c.Moves) == 0 && c.Log == "" {
		return nil
	}
	if c.stage(); c.madeState {
		c.write(c.state(".gitignore"), []byte("/*\n!/.gitignore\n!/bundled-manifest.txt\n!/curator.env\n!/skill-usage.json\n"))
	}
	if info, err := os.Stat(c.state(logFile)); err == nil {
		c.LogSize = info.Size()
	}
	journal, _ := json.Marshal(c) // Strings and numbers always encode.
	if c.err == nil {
		c.fail(atomicfile.Write(c.state(stagingDir+"/"+journalName), journal, 0o644))
	}
	if c.err != nil {
		return fmt.Errorf("nothing was changed: %w", c.err)
	}
	c.isCommitted = true
	return c.apply()
}

// abandon removes what was staged for a change that is not made.
func (c *change) abandon() {
	if c.staged > 0 && !c.isCommitted {
		_ = c.clearStaging() // The next run tries again.
		if c.madeState {
			_ = os.Remove(c.state("")) // Only if it is empty.
		}
	}
}

// apply can be repeated from any point.
func (c *change) apply() error {
	for i, m := range c.Moves {
		if c.stepped(); !fspath.Exists(c.Root.Path(m.From)) || fspath.Exists(c.Root.Path(m.To)) {
			continue
		}
		if err := c.rename(m.From, c.Root.Path(m.To)); err != nil {
			return c.undo(c.Moves[:i], err)
		}
	}
	if err := c.finish(); err != nil {
		return fmt.Errorf("the next run will finish what this one could not: %w", err)
	}
	return nil
}

func (c *change) rename(from, to string) error {
	if err := os.MkdirAll(path.Dir(to), 0o755); err != nil {
		return err
	}
	return robustio.Rename(c.Root.Path(from), to)
}

func (c *change) undo(done []move, cause error) error {
	for _, m := range slices.Backward(done) {
		if !fspath.Exists(c.Root.Path(m.To)) || fspath.Exists(c.Root.Path(m.From)) {
			continue
		}
		if err := c.rename(m.To, c.Root.Path(m.From)); err != nil {
			return fmt.Errorf("the next run will finish what this one could not: %w", cause)
		}
	}
	return errors.Join(fmt.Errorf("nothing was changed: %w", cause), c.clearStaging())
}

func (c *change) finish() error {
	for _, m := range c.Replaces {
		if c.stepped(); fspath.Exists(c.Root.Path(m.From)) {
			if err := c.rename(m.From, fspath.Real(c.Root.Path(m.To))); err != nil { // A link stays one.
				return err
			}
		}
	}
	for _, dir := range c.Folders {
		if err := os.MkdirAll(c.Root.Path(dir), 0o755); err != nil {
			return err
		}
	}
	for _, dir := range c.Emptied {
		if info, err := os.Lstat(c.Root.Path(dir)); err == nil && info.IsDir() {
			_ = os.Remove(c.Root.Path(dir)) // Only if it is empty.
		}
	}
	c.stepped()
	if err := errors.Join(c.reindex(), c.appendLog()); err != nil {
		return err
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
		c.Warnf("the index is out of step: %v", err)
		return nil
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
	c.Warnf("finishing a run that was interrupted")
	return interrupted.apply()
}

func (l Layout) mayTouch(rel string) bool {
	return filepath.IsLocal(rel) && path.Clean(rel) == rel &&
		(rel == skillspec.LessonsFile || slices.ContainsFunc(append(l.liveShelves(), skillspec.StateDir), func(dir string) bool { return fspath.Within(rel, dir) }))
}
