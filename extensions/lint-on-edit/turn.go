package lintonedit

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/state"
)

// maxFiles bounds what is copied at the start of a turn, and what git adds to the check at its end.
const maxFiles = 500

// turn is the checkout as a turn began. The files that were not as in Head are copied beside it.
type turn struct {
	Root  string    `json:"root"`
	Began time.Time `json:"began"`

	// The rest is filled in before the first call that may change files without naming them.
	// A turn without one has nothing to ask git.
	Surveyed bool     `json:"surveyed,omitempty"`
	Head     string   `json:"head,omitempty"`
	Stash    string   `json:"stash,omitempty"`
	Skipped  []string `json:"skipped,omitempty"` // past maxFiles
}

func (c *checker) turn() state.Value[turn] {
	return state.Value[turn]{Folder: c.store("turn"), Name: "turn.json"}
}

func (c *checker) surveyFile() string { return string(c.store("turn")) + "/survey" }

func (c *checker) hasCopyForTurn(abs string) bool {
	return fspath.Exists(string(c.store("turn/files")) + "/" + state.Key(abs))
}

// keepForTurn keeps the first copy of a file that a tool is about to edit.
func (c *checker) keepForTurn(abs, content string) {
	if c.hasCopyForTurn(abs) {
		return
	}
	// A command of this turn may have changed it already. Then git has the older one.
	if began := c.turn().Load(); began.Root != c.env.Root || !began.Surveyed || !fspath.ChangedSince(abs, began.Began) {
		c.copyForTurn(abs, content)
	}
}

// copyForTurn stores the content after its path.
func (c *checker) copyForTurn(abs, content string) {
	c.failed(c.store("turn/files").Write(state.Key(abs), []byte(abs+"\x00"+content)))
}

// startTurn leaves git to look at the checkout while the model thinks.
func (c *checker) startTurn() {
	if !c.env.Claim(c.e, policyName) {
		return
	}
	c.forget(c.store("turn"))
	if c.env.Repo != nil && !c.failed(c.turn().Save(turn{Root: c.env.Root, Began: time.Now()})) {
		c.failed(c.env.Inspector(c.ctx).Checkout(c.env.Repo).StartSurvey(c.ctx, c.surveyFile()))
	}
}

func (c *checker) mayWriteUnnamedFiles() bool {
	if c.e.Script == nil {
		return c.e.Writes == nil && c.e.Reads == nil && c.e.Search == nil
	}
	script, err := c.env.Read(c.ctx, c.e.Script)
	return err != nil || script.MayWrite()
}

// beforeUnnamedWrites copies the files that git could not give back as they are now.
func (c *checker) beforeUnnamedWrites() {
	if c.env.Repo == nil || !c.mayWriteUnnamedFiles() {
		return
	}
	began := c.turn().Load()
	if began.Surveyed || began.Root != c.env.Root {
		return
	}
	co := c.env.Inspector(c.ctx).Checkout(c.env.Repo)
	survey, err := co.Survey(c.ctx, c.surveyFile())
	if c.failed(err) || c.turn().Load().Surveyed { // A parallel call may be running by now.
		return
	}
	began.Surveyed, began.Head, began.Stash = true, survey.Head, co.NewestStash()
	for i, abs := range c.dirtyFiles(survey.Changes) {
		if i >= maxFiles {
			began.Skipped = append(began.Skipped, abs)
		} else if !c.hasCopyForTurn(abs) {
			c.copyForTurn(abs, smallfile.Text(abs))
		}
	}
	c.failed(c.turn().Save(began))
}

func (c *checker) dirtyFiles(changes []git.Change) (files []string) {
	for _, change := range changes {
		if change.Visible() && !change.IsDir && c.isCovered(change.Path) {
			files = append(files, change.Path)
		}
	}
	return files
}

func (c *checker) endTurn() {
	if c.e.Continued || !c.env.Claim(c.e, policyName) { // Twice would be a loop.
		return
	}
	ch := newChanges()
	copies := c.store("turn/files")
	entries, _ := os.ReadDir(string(copies)) // Most turns change nothing.
	for _, entry := range entries {
		if abs, content, ok := strings.Cut(string(copies.Read(entry.Name())), "\x00"); ok && c.isCovered(abs) {
			ch.before[abs] = content
		}
	}
	if began := c.turn().Load(); began.Root == c.env.Root && c.env.Repo != nil && began.Surveyed {
		c.addFromGit(began, ch.before)
	}
	for abs, before := range ch.before {
		if ch.after[abs] = smallfile.Text(abs); ch.after[abs] == before {
			delete(ch.before, abs)
			delete(ch.after, abs)
		}
	}
	followMoves(ch)
	found := c.check(ch, true)
	if c.forget(c.store("turn")); slices.ContainsFunc(found, func(f finding) bool { return !f.Warning }) {
		c.findings = append(c.findings, lintLeft.Findingf("This turn introduced these findings. Mend them, or say why they stay:\n%s", c.list(found)))
	}
}

// addFromGit adds the files that commands have changed, as the turn's first commit found them.
func (c *checker) addFromGit(began turn, before map[string]string) {
	inspector := c.env.Inspector(c.ctx)
	co := inspector.Checkout(c.env.Repo)
	files := c.dirtyFiles(co.Changes(git.Everything, co.Root))
	base, visited := ownBase(co, began.Head)
	if base != co.Head() && base != "" {
		for _, name := range co.Names(co.Root, "diff-tree", "-r", "--name-only", "-z", base, "HEAD") {
			files = append(files, co.Root+"/"+name)
		}
	}
	var names []string
	for _, abs := range files {
		if _, copied := before[abs]; !copied && c.isCovered(abs) && len(names) < maxFiles && !slices.Contains(began.Skipped, abs) {
			names = append(names, abs[len(co.Root)+1:])
		}
	}
	contents, err := co.Contents(c.ctx, base, names)
	if c.failed(inspector.Err) || c.failed(err) {
		return
	}
	for _, name := range names {
		before[co.Root+"/"+name] = checkedOut(co, name, contents[name])
	}
	// A file that is just as some older commit or stash has it was put there by git.
	names = nil
	for abs := range before {
		names = append(names, abs[len(co.Root)+1:])
	}
	for _, commit := range slices.Compact(append(visited, began.Head, began.Stash)) {
		contents, err := co.Contents(c.ctx, commit, names)
		c.failed(err)
		for name, content := range contents {
			if abs, old := co.Root+"/"+name, checkedOut(co, name, content); old == smallfile.Text(abs) {
				before[abs] = old
			}
		}
	}
}

// checkedOut gives a blob the line ends that git would.
func checkedOut(co *gitcall.Checkout, name, blob string) string {
	if strings.Contains(blob, "\r") || !strings.Contains(smallfile.Text(co.Root+"/"+name), "\r\n") ||
		co.Ask("config", "core.autocrlf") != "true" && !strings.HasSuffix(co.Ask("check-attr", "eol", "--", name), "crlf") {
		return blob
	}
	return strings.ReplaceAll(blob, "\n", "\r\n")
}

// ownBase goes back over the turn's own commits and resets. What a pull or a
// switch has brought is not its doing, nor are the other commits that it visited.
func ownBase(co *gitcall.Checkout, first string) (base string, visited []string) {
	if co.Head() == first || first == "" {
		return first, nil
	}
	log := strings.Split(co.Ask("log", "--walk-reflogs", "--no-show-signature", "--max-count=200", "--format=%H %gs", "HEAD"), "\n")
	for i, line := range log {
		var action string
		switch base, action, _ = strings.Cut(line, " "); {
		case base == first:
			return base, visited
		case strings.HasPrefix(action, "commit:") || strings.HasPrefix(action, "commit (amend)"):
		case i+1 < len(log) && strings.HasPrefix(log[i+1], base): // Such as git switch -c.
		case strings.HasPrefix(action, "reset:"):
			visited = append(visited, base)
		default:
			return base, append(visited, base)
		}
	}
	return cmp.Or(base, co.Head()), visited
}

// followMoves takes a new file for the deleted one with which it shares most lines.
func followMoves(ch changes) {
	owners := map[string]string{}
	for abs, content := range ch.before {
		if ch.after[abs] == "" {
			owners[content] = abs
			for line := range strings.Lines(content) {
				owners[path.Ext(abs)+line] = abs
			}
		}
	}
	for abs, content := range ch.after {
		if twin := owners[content]; twin != "" && ch.before[abs] == "" && content != "" {
			ch.before[abs], ch.before[twin] = content, ""
		}
	}
	for abs, content := range ch.after {
		if ch.before[abs] != "" {
			continue
		}
		votes, best := map[string]int{}, ""
		for line := range strings.Lines(content) {
			if owner := owners[path.Ext(abs)+line]; ch.before[owner] != "" {
				if votes[owner]++; votes[owner] > votes[best] {
					best = owner
				}
			}
		}
		if 2*votes[best] > strings.Count(content, "\n") {
			ch.before[abs], ch.before[best] = ch.before[best], ""
		}
	}
}
