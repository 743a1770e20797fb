package curator

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/fspath"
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
	// Was is the fingerprint of a skill that is moved, or the digest of a file that is replaced, when the
	// run looked at it. A person may edit it while the run works, or between a crash and the next run.
	Was string `json:"was,omitempty"`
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
	c.Moves = append(c.Moves, move{From: c.Root.Rel(from), To: c.Root.Rel(to)})
}

// moveSkill does so only if it is still what was judged.
func (c *change) moveSkill(s *skill, to string) {
	c.Moves = append(c.Moves, move{c.Root.Rel(s.dir), c.Root.Rel(to), s.survey().fingerprint})
}

// discard deletes, by a move into the staging folder, which can be undone until the end.
func (c *change) discard(path string) { c.move(path, c.stage()) }

// write replaces a file and keeps its mode.
func (c *change) write(path string, content []byte) {
	staged := c.stage()
	c.fail(atomicfile.Write(staged, content, atomicfile.ModeOf(path, 0o644)))
	c.replace(staged, path)
}

// edit is write for a file that people write too, and that held was when it was read.
func (c *change) edit(path, was, content string) {
	c.write(path, []byte(content))
	c.Replaces[len(c.Replaces)-1].Was = digest(was)
}

func (c *change) replace(staged, path string) {
	c.Replaces = append(c.Replaces, move{From: c.Root.Rel(staged), To: c.Root.Rel(path)})
}

// flush has all below a path reach the disk, before a rename that may.
func flush(top string) {
	_ = filepath.WalkDir(top, func(path string, e fs.DirEntry, err error) error { // Not every system can, for a folder.
		if err == nil && e.Type()&^fs.ModeDir == 0 {
			flushOne(path)
		}
		return nil
	})
}

func flushOne(path string) {
	if file, err := os.Open(path); err == nil {
		_, _ = file.Sync(), file.Close()
	}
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
	if len(c.Moves) > 0 {
		flushOne(c.state(stagingDir))
	}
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
